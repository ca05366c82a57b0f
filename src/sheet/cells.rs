//! Splits rows into cells, and gives their text.

use std::borrow::Cow;
use std::io::Read;

use csv::ByteRecord;

/// The most characters of a cell that a message quotes.
const SHOWN_CHARACTERS: usize = 40;

pub fn reader<R: Read>(separator: u8, bytes: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(bytes)
}

/// Quotes that follow padding are still there after parsing, so they go with it.
pub fn cell(record: &ByteRecord, position: Option<usize>) -> Cow<'_, str> {
    let is_padding = |c: char| c.is_whitespace() || c == '"';
    match String::from_utf8_lossy(position.and_then(|position| record.get(position)).unwrap_or_default()) {
        Cow::Borrowed(text) => text.trim_matches(is_padding).into(),
        Cow::Owned(text) => text.trim_matches(is_padding).to_owned().into(),
    }
}

/// The start of a cell, fit to be shown in a message.
pub fn excerpt(text: &str) -> String {
    crate::format::excerpt(text, SHOWN_CHARACTERS)
}
