//! The one error type: a message, the place in the model that caused it, and the likely fix.

use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an experiment cannot run or finish, in words meant for the person who set it up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
        Self { message: message.into(), hint: None, place: None }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    #[must_use]
    pub fn at(self, place: Option<Place>) -> Self {
        Self { place: place.map(Box::new), ..self }
    }

    /// Hints at the known name that `written` most likely misspells, if any is close.
    #[must_use]
    pub fn suggest<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let lower = written.to_lowercase();
        let reach = (written.chars().count() / 3).max(1);
        let distances =
            known.into_iter().map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name));
        match distances.min().filter(|(distance, _)| *distance <= reach && *distance < lower.chars().count())
        {
            Some((_, name)) => self.hint(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place.as_deref() {
            Some(Place { line, column, length, text }) => {
                let marker = " ".repeat(column - 1) + &"^".repeat(*length);
                let text = text.replace(char::is_control, " ");
                write!(f, "line {line}, column {column}: {}\n    {text}\n    {marker}", self.message)?;
            }
            None => f.write_str(&self.message)?,
        }
        self.hint.iter().try_for_each(|hint| write!(f, "\nhint: {hint}"))
    }
}

impl std::error::Error for Error {}
