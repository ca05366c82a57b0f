//! Between the engine's values and JavaScript's.

use serde::Serialize;
use wasm_bindgen::JsValue;

use crate::figure::Theme;
use crate::{Error, Report, Result};

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        plain(&error)
    }
}

pub fn plain(value: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    value.serialize(&serializer).expect("plain data")
}

pub fn decode(report: &[u8]) -> Result<Report> {
    postcard::from_bytes(report).map_err(|error| Error::data(format!("a result could not be read: {error}")))
}

pub fn theme(dark: bool) -> &'static Theme {
    if dark { &Theme::DARK } else { &Theme::LIGHT }
}
