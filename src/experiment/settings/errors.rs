//! The errors that blame a setting.

use crate::format::excerpt;
use crate::{Error, ErrorKind};

/// The most characters of a key or a value that a message repeats.
const LONGEST_QUOTE: usize = 60;

pub fn quotable(text: &str) -> String {
    excerpt(text, LONGEST_QUOTE)
}

/// The error for a value that a key does not take.
pub fn refused(key: &str, text: &str, wanted: &str) -> Error {
    Error::setting(format!("`{key}` cannot be `{}`", quotable(text))).hint(format!("it takes {wanted}"))
}

/// Blames a setting for an error, unless that is about a limit of size.
pub fn about(key: &str, error: Error) -> Error {
    let kind = if error.kind == ErrorKind::TooLarge { error.kind } else { ErrorKind::Setting };
    error.about(format_args!("in `{key}`")).blaming(kind)
}
