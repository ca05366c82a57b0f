//! Links: a whole experiment as readable keys after `#`.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::origin::InLink;
use super::settings::value::{Textual, whole};
use super::settings::{Group, Settings, View, Widget, refused};
use super::{Experiment, Origin, Verb, setup};
use crate::format::{count, excerpt};
use crate::model::MAX_LENGTH;
use crate::{Error, Result};

/// The version of the link format.
const FORMAT: u64 = 1;
const FRAME_KEYS: [&str; 6] = ["v", "verb", "model", "source", "engine", "fingerprint"];
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b',')
    .remove(b'=')
    .remove(b':')
    .remove(b'/');

/// An experiment as it is shared.
#[derive(Clone)]
pub struct Link {
    pub experiment: Experiment,
    pub view: View,
    /// The engine that the sender ran, and the fingerprint that it gave.
    pub engine: Option<u32>,
    pub fingerprint: Option<String>,
}

impl From<Experiment> for Link {
    fn from(experiment: Experiment) -> Self {
        Self { experiment, view: View::default(), engine: None, fingerprint: None }
    }
}

impl Link {
    /// Reads a whole address, or only what follows its `#`.
    pub fn parse(address: &str) -> Result<Self> {
        let pairs = pairs(address)?;

        let get = |key: &str| pairs.iter().find(|(known, _)| known == key).map(|(_, value)| value.as_str());
        let bad = |key: &str, wanted: &str| refused(key, get(key).unwrap_or_default(), wanted);
        if get("v").is_some_and(|version| whole(version, 1, FORMAT).is_err()) {
            let hint =
                format!("this Longrun reads links of version {FORMAT}; a later one may have made this link");
            return Err(bad("v", "").hint(hint));
        }
        let (mut settings, mut view) = (Settings::default(), View::default());
        for (key, value) in pairs.iter().filter(|(key, _)| !FRAME_KEYS.contains(&key.as_str())) {
            if !settings.set(key, value)? && !view.set(key, value)? {
                return Err(unknown_key(key));
            }
        }
        let origin = match (get("model"), get("source")) {
            (Some(id), None) => Origin::gallery(id)?,
            (None, Some(packed)) => Origin::typed(&unpack(packed)?),
            (None, None) => {
                return Err(
                    Error::link("the link names no model").hint("it needs `model=case-study` or the like")
                );
            }
            _ => return Err(Error::link("the link has both `model` and `source`")),
        };
        let verb = match get("verb").map(Verb::from_text) {
            None => Verb::Solve,
            Some(Ok(verb)) if verb != Verb::Export => verb,
            Some(_) => return Err(bad("verb", "solve, learn, sweep or evaluate")),
        };
        let engine = get("engine")
            .map(|engine| whole(engine, 1, u32::MAX.into()).map_err(|wanted| bad("engine", &wanted)));
        let fingerprint = get("fingerprint");
        if fingerprint
            .is_some_and(|hex| hex.len() != 16 || !hex.bytes().all(|digit| digit.is_ascii_hexdigit()))
        {
            return Err(bad("fingerprint", "16 hexadecimal digits; the link may have been cut short"));
        }
        Ok(Self {
            experiment: Experiment { settings, ..Experiment::new(verb, origin) },
            view,
            engine: engine.transpose()?.map(|engine| engine as u32),
            fingerprint: fingerprint.map(str::to_lowercase),
        })
    }

    /// The fragment, from `#`.
    pub fn write(&self) -> String {
        let mut link = fragment(&self.experiment);
        for (declared, value, _) in
            self.view.list().into_iter().filter(|(declared, value, _)| value != declared.default)
        {
            append(&mut link, declared.key, &value);
        }
        signed(&link, self.engine, self.fingerprint.as_deref())
    }
}

/// See [`Experiment::link`].
pub fn fragment(experiment: &Experiment) -> String {
    let mut link = format!("#v={FORMAT}&verb={}", experiment.verb.name());
    match experiment.origin.in_link(pack) {
        InLink::Id(id) => append(&mut link, "model", id),
        InLink::Packed(packed) => append(&mut link, "source", packed),
    }
    for (declared, value, widget) in setup::explicit(experiment).settings.list() {
        let is_off = widget == Widget::Flag && value == "0";
        if experiment.is_affected_by(declared) && !value.is_empty() && !is_off {
            append(&mut link, declared.key, &value);
        }
    }
    link
}

/// The keys of a link, each with its value decoded.
fn pairs(address: &str) -> Result<Vec<(String, String)>> {
    let fragment = address.split_once('#').map_or(address, |(_, fragment)| fragment);
    // Mail clients fold long lines and escape ampersands.
    let fragment = fragment.split_whitespace().collect::<String>().replace("&amp;", "&");
    let mut pairs: Vec<(String, String)> = Vec::new();
    for item in fragment.split('&').filter(|item| !item.is_empty()) {
        let (key, value) = item.split_once('=').filter(|(_, value)| !value.is_empty()).ok_or_else(|| {
            Error::link(format!("`{}` in the link has no value", shorten(item)))
                .hint("the link may have been cut short")
        })?;
        let value = percent_decode_str(value).decode_utf8();
        let value = value
            .map_err(|_| Error::link(format!("the value of `{}` in the link is not text", shorten(key))))?;
        if pairs.iter().any(|(known, _)| known == key) {
            return Err(Error::link(format!("the link gives `{}` twice", shorten(key))));
        } else if pairs.len() > 100 {
            return Err(Error::link("the link has more keys than there are settings"));
        }
        pairs.push((key.into(), value.into_owned()));
    }
    Ok(pairs)
}

/// Adds what the sender got. It goes before the settings, so that a link which is cut short still has it.
pub fn signed(link: &str, engine: Option<u32>, fingerprint: Option<&str>) -> String {
    let (start, settings) = link.split_at(link.match_indices('&').nth(2).map_or(link.len(), |(at, _)| at));
    let mut signed = start.to_owned();
    engine.iter().for_each(|engine| append(&mut signed, "engine", &engine.to_string()));
    fingerprint.iter().for_each(|fingerprint| append(&mut signed, "fingerprint", fingerprint));
    signed + settings
}

fn append(link: &mut String, key: &str, value: &str) {
    link.extend(["&", key, "="].into_iter().chain(utf8_percent_encode(value, ESCAPED)));
}

fn pack(text: &str) -> String {
    // A page packs the model at each edit, and no care would make the link of a long one short.
    let level = if text.len() < 50_000 { 6 } else { 1 };
    BASE64.encode(miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), level))
}

fn unpack(packed: &str) -> Result<String> {
    use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
    let damaged = || {
        Error::link("the model in this link is damaged")
            .hint("the link may have been cut short; ask for it again, or for the model's file")
    };
    match decompress_to_vec_zlib_with_limit(&BASE64.decode(packed).map_err(|_| damaged())?, MAX_LENGTH) {
        Ok(bytes) => String::from_utf8(bytes).map_err(|_| damaged()),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(Error::too_large(format!(
            "the model in this link is longer than the limit of {} bytes",
            count(MAX_LENGTH as u64)
        ))),
        Err(_) => Err(damaged()),
    }
}

fn shorten(text: &str) -> String {
    excerpt(text, 60)
}

pub fn unknown_key(key: &str) -> Error {
    let declared = Settings::default().list().into_iter().chain(View::default().list());
    let known = declared.map(|(declared, ..)| declared.key).chain(FRAME_KEYS);
    Error::link(format!("`{}` is not a setting", shorten(key))).suggest(&shorten(key), known)
}
