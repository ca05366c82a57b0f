//! The one error type: a message, the place in the model that caused it, and the likely fix.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::format::excerpt;

/// The most characters of a message or hint, which may quote its input, and of the line shown with it.
const LONGEST_MESSAGE: usize = 600;
const LONGEST_LINE: usize = 120;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an experiment cannot run or finish, in words meant for the person who set it up.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Error {
    pub message: String,
    /// The likely fix.
    pub hint: Option<String>,
    pub place: Option<Box<Place>>,
}

/// A stretch of one line of a model. Lines and columns count from 1, in characters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub line: usize,
    pub column: usize,
    pub length: usize,
    /// The whole line.
    pub text: String,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: excerpt(&message.into(), LONGEST_MESSAGE), hint: None, place: None }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(excerpt(&hint.into(), LONGEST_MESSAGE)), ..self }
    }

    #[must_use]
    pub fn at(self, place: Option<Place>) -> Self {
        Self { place: place.map(Box::new), ..self }
    }

    /// Says what the error is about, as in `log.csv, row 7: …`.
    #[must_use]
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: Self::new(format!("{subject}: {}", self.message)).message, ..self }
    }

    /// Hints at the known name that `written` most likely misspells, if any is close.
    #[must_use]
    pub fn suggest<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let lower = written.to_lowercase();
        let length = lower.chars().count();
        let reach = (length / 3).max(1);
        let candidates = known.into_iter().filter(|name| name.chars().count().abs_diff(length) <= reach);
        let distances = candidates.map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name));
        match distances.min().filter(|(distance, _)| *distance <= reach && *distance < length) {
            Some((_, name)) => self.hint(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place.as_deref() {
            Some(Place { line, column, length, text }) => {
                let skipped =
                    if column + length > LONGEST_LINE { column.saturating_sub(LONGEST_LINE / 2) } else { 0 };
                let (lead, indent) = (if skipped > 0 { "…" } else { "" }, column - 1 - skipped);
                let text =
                    lead.to_owned() + &excerpt(&text.chars().skip(skipped).collect::<String>(), LONGEST_LINE);
                let marker = " ".repeat(lead.chars().count() + indent)
                    + &"^".repeat(*length.min(&(LONGEST_LINE - indent)));
                write!(f, "line {line}, column {column}: {}\n    {text}\n    {marker}", self.message)?;
            }
            None => f.write_str(&self.message)?,
        }
        self.hint.iter().try_for_each(|hint| write!(f, "\nhint: {hint}"))
    }
}

/// The same as `Display`, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
