//! The kinds of value that many settings share.

use serde::Serialize;

use crate::format::count;
use crate::model::MAX_INTEGER;

/// How a value is entered.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Widget {
    Text,
    /// On as `1`, off as `0`.
    Flag,
    Number {
        min: f64,
        max: f64,
    },
    /// A slider covers the useful values; a number typed beside it may go further.
    Slider {
        min: f64,
        max: f64,
        step: f64,
    },
    Choice {
        choices: Vec<String>,
    },
}

/// The value of a setting. Writing it and parsing the text gives the same value again.
pub trait SettingValue {
    /// On failure, says what is wanted, to follow "it takes".
    fn parse(text: &str) -> Result<Self, String>
    where
        Self: Sized;

    fn read(&mut self, text: &str) -> Result<(), String>;

    fn write(&self) -> String;

    fn widget(&self) -> Widget;
}

/// A [`SettingValue`] as its implementers see it.
pub trait Textual: Sized {
    fn from_text(text: &str) -> Result<Self, String>;

    fn to_text(&self) -> String;

    fn widget() -> Widget {
        Widget::Text
    }
}

impl<T: Textual> SettingValue for T {
    fn parse(text: &str) -> Result<Self, String> {
        T::from_text(text)
    }

    fn read(&mut self, text: &str) -> Result<(), String> {
        *self = T::from_text(text)?;
        Ok(())
    }

    fn write(&self) -> String {
        self.to_text()
    }

    fn widget(&self) -> Widget {
        T::widget()
    }
}

/// `None` is written as empty text.
impl<T: Textual> Textual for Option<T> {
    fn from_text(text: &str) -> Result<Self, String> {
        if text.is_empty() { Ok(None) } else { T::from_text(text).map(Some) }
    }

    fn to_text(&self) -> String {
        self.as_ref().map_or_else(String::new, T::to_text)
    }

    fn widget() -> Widget {
        T::widget()
    }
}

impl Textual for String {
    fn from_text(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn to_text(&self) -> String {
        self.clone()
    }
}

impl Textual for bool {
    fn from_text(text: &str) -> Result<Self, String> {
        match text {
            "1" | "true" => Ok(true),
            "" | "0" | "false" => Ok(false),
            _ => Err("1 or 0".into()),
        }
    }

    fn to_text(&self) -> String {
        u8::from(*self).to_string()
    }

    fn widget() -> Widget {
        Widget::Flag
    }
}

/// A finite number, with either kind of minus sign.
pub fn finite(text: &str) -> Option<f64> {
    text.trim()
        .replace('−', "-")
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
        .map(|value| value + 0.0)
}

/// A whole number within limits, which may be written like `1e6`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Whole<const MIN: u64, const MAX: u64>(pub u64);

pub fn whole(text: &str, min: u64, max: u64) -> Result<u64, String> {
    let exact = |value: &f64| value.fract() == 0.0 && (0.0..MAX_INTEGER).contains(value);
    let value = text.trim().parse().ok().or_else(|| finite(text).filter(exact).map(|value| value as u64));
    value
        .filter(|value| (min..=max).contains(value))
        .ok_or_else(|| format!("a whole number from {min} to {}", count(max)))
}

impl<const MIN: u64, const MAX: u64> Textual for Whole<MIN, MAX> {
    fn from_text(text: &str) -> Result<Self, String> {
        whole(text, MIN, MAX).map(Self)
    }

    fn to_text(&self) -> String {
        self.0.to_string()
    }

    fn widget() -> Widget {
        Widget::Number { min: MIN as f64, max: MAX as f64 }
    }
}

/// Makes an enum a setting's value, as `Type: "name" => Variant, …`.
macro_rules! choices {
    ($type:ty: $($name:literal => $variant:ident),+ $(,)?) => {
        impl $crate::experiment::settings::value::Textual for $type {
            fn from_text(text: &str) -> Result<Self, String> {
                match text {
                    $($name => Ok(Self::$variant),)+
                    _ => Err(format!("one of {}", [$($name),+].join(", "))),
                }
            }

            fn to_text(&self) -> String {
                match self { $(Self::$variant => $name),+ }.into()
            }

            fn widget() -> $crate::experiment::settings::Widget {
                $crate::experiment::settings::Widget::Choice { choices: vec![$($name.into()),+] }
            }
        }
    };
}
pub(super) use choices;
