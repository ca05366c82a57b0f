//! The one error type: a kind, a message, the place in the model that caused it, and the likely fix.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::format::excerpt;

/// The most characters of a message or hint, which may quote its input, and of the line shown with it.
const LONGEST_MESSAGE: usize = 600;
const LONGEST_LINE: usize = 120;

/// A name is taken for a misspelling of another if no more than one letter in so many is wrong.
const LETTERS_PER_TYPO: usize = 3;

/// A value, or an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an experiment cannot run or finish, in words meant for the person who set it up.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Error {
    /// What a program can tell it by. The wording may change between releases.
    pub kind: ErrorKind,
    /// What is wrong.
    pub message: String,
    /// The likely fix.
    pub hint: Option<String>,
    /// The formula that is to blame, if one is.
    pub place: Option<Box<Place>>,
}

/// What an [`Error`] blames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model is not valid as written.
    Model,
    /// The model fails in some state: a formula is undefined, leaves its range or has no mean, or no action is
    /// allowed.
    Fault,
    /// A setting or an argument is not valid, or does not suit the model.
    Setting,
    /// A link is damaged, or is not one.
    Link,
    /// A log, a policy table or a stored result cannot be understood.
    Data,
    /// A file cannot be read or written.
    Io,
    /// The experiment is past one of the stated limits of size.
    TooLarge,
    /// A solver or a learner did not converge, or rounding swamped its answer.
    Numerical,
}

/// A stretch of one line of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The line, counted from 1.
    pub line: usize,
    /// The first character, counted from 1.
    pub column: usize,
    /// The number of characters.
    pub length: usize,
    /// The whole line.
    pub text: String,
}

impl Place {
    /// The line, or the part of a long one around the stretch, above a line that marks the stretch.
    fn underlined(&self) -> String {
        let is_far_right = self.column + self.length > LONGEST_LINE;
        let skipped = if is_far_right { self.column.saturating_sub(LONGEST_LINE / 2) } else { 0 };
        let lead = if skipped > 0 { "…" } else { "" };
        let text = excerpt(&self.text.chars().skip(skipped).collect::<String>(), LONGEST_LINE);
        let indent = self.column - 1 - skipped;
        let spaces = " ".repeat(lead.chars().count() + indent);
        let carets = "^".repeat(self.length.min(LONGEST_LINE - indent));
        format!("    {lead}{text}\n    {spaces}{carets}")
    }
}

/// Declares a constructor for each kind, as `name => Kind`.
macro_rules! constructors {
    ($($name:ident => $kind:ident),+) => {
        $(pub(crate) fn $name(message: impl Into<String>) -> Self {
            Self::new(ErrorKind::$kind, &message.into())
        })+
    };
}

impl Error {
    constructors!(
        model => Model, fault => Fault, setting => Setting, link => Link, data => Data, io => Io,
        too_large => TooLarge, numerical => Numerical
    );

    fn new(kind: ErrorKind, message: &str) -> Self {
        Self { kind, message: excerpt(message, LONGEST_MESSAGE), hint: None, place: None }
    }

    /// The same error where the caller knows better what to blame, as for a value that was read from a file.
    #[must_use]
    pub(crate) fn blaming(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    #[must_use]
    pub(crate) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(excerpt(&hint.into(), LONGEST_MESSAGE)), ..self }
    }

    #[must_use]
    pub(crate) fn at(self, place: Option<Place>) -> Self {
        Self { place: place.map(Box::new), ..self }
    }

    /// Says what the error is about, as in `log.csv, row 7: …`.
    #[must_use]
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: excerpt(&format!("{subject}: {}", self.message), LONGEST_MESSAGE), ..self }
    }

    /// Hints at the known name that `written` most likely misspells, if any is close.
    #[must_use]
    pub(crate) fn suggest<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let lower = written.to_lowercase();
        let length = lower.chars().count();
        let reach = (length / LETTERS_PER_TYPO).max(1);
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
            Some(place) => {
                write!(
                    f,
                    "line {}, column {}: {}\n{}",
                    place.line,
                    place.column,
                    self.message,
                    place.underlined()
                )?;
            }
            None => f.write_str(&self.message)?,
        }
        match &self.hint {
            Some(hint) => write!(f, "\nhint: {hint}"),
            None => Ok(()),
        }
    }
}

/// The same as `Display`, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
