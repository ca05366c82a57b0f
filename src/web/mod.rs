//! The wasm-bindgen facade. `www/engine/types.d.ts` gives the shapes of the plain objects that it returns.
//!
//! A refusal is thrown as a plain object and a panic as an `Error`, after which the instance is unusable.
//! Reports travel from workers to the page as postcard bytes.

mod board;
mod controls;
mod job;
mod picture;
mod plan;
mod setup;
mod view;

use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::experiment::gallery;
use crate::figure::{self, Theme};
use crate::{Error, Experiment, Origin, Report, Result, model};

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        plain(&error)
    }
}

fn plain(value: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    value.serialize(&serializer).expect("plain data")
}

fn decode(report: &[u8]) -> Result<Report> {
    postcard::from_bytes(report).map_err(|error| Error::data(format!("a result could not be read: {error}")))
}

fn theme(dark: bool) -> &'static Theme {
    if dark { &Theme::DARK } else { &Theme::LIGHT }
}

/// What the command line prints with `--json`.
#[wasm_bindgen(js_name = reportJson)]
pub fn report_json(report: &[u8]) -> Result<String> {
    Ok(decode(report)?.to_json().to_string())
}

#[wasm_bindgen]
pub fn thumbnail(report: &[u8], dark: bool) -> Result<String> {
    Ok(figure::thumbnail(&decode(report)?, theme(dark)))
}

#[wasm_bindgen]
pub fn vocabulary() -> JsValue {
    plain(&model::vocabulary())
}

#[wasm_bindgen]
pub fn gallery() -> JsValue {
    #[derive(Serialize)]
    struct Example {
        id: &'static str,
        verb: String,
        title: &'static str,
        description: String,
        source: &'static str,
        link: String,
    }
    let example = |entry: &'static gallery::Entry| Example {
        id: entry.id,
        verb: entry.verb.name(),
        title: entry.title(),
        description: entry.description(),
        source: entry.text,
        link: Experiment::new(entry.verb, Origin::of_entry(entry)).link(),
    };
    plain(&gallery::entries().iter().map(example).collect::<Vec<_>>())
}
