//! How settings are declared, listed, and set by key.

use super::errors::refused;
use super::value::{SettingValue, Widget};
use crate::Result;
use crate::experiment::Verb;

/// What is known of a setting apart from its value.
#[derive(Debug)]
pub struct Declared {
    /// The key in a link, and the flag on the command line.
    pub key: &'static str,
    pub label: &'static str,
    /// Empty where the model or another setting decides.
    pub default: &'static str,
    /// The verbs whose results it can affect.
    pub verbs: &'static [Verb],
    pub help: &'static str,
}

impl Declared {
    /// Whether it can change the policy that a verb gives, and not only how that is found or graded.
    pub fn shapes_policy_of(&self, verb: Verb) -> bool {
        self.verbs.contains(&verb) && !["no-grade", "method", "certify"].contains(&self.key)
    }

    /// `evaluate` also takes what shapes the policies of `solve` and `learn`.
    #[cfg(feature = "cli")]
    pub fn is_taken_by(&self, verb: Verb) -> bool {
        self.verbs.contains(&verb)
            || verb == Verb::Evaluate
                && (self.shapes_policy_of(Verb::Solve) || self.shapes_policy_of(Verb::Learn))
    }
}

/// Declares a group of settings, as `field: Type = "default", "key", "Label", VERBS;` below its help.
macro_rules! settings {
    ($(#[$about:meta])* pub struct $group:ident {
        $($(#[doc = $help:literal])+ $field:ident: $type:ty = $default:literal, $key:literal, $label:literal, $verbs:expr;)*
    }) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $group {
            $($(#[doc = $help])+ pub $field: $type,)*
        }

        impl Default for $group {
            fn default() -> Self {
                Self { $($field: $crate::experiment::settings::SettingValue::parse($default).expect("a valid default"),)* }
            }
        }

        impl $crate::experiment::settings::Group for $group {
            fn fields(&mut self) -> Vec<$crate::experiment::settings::group::Field<'_>> {
                use $crate::experiment::settings::Declared;
                vec![$((
                    const { &Declared { key: $key, label: $label, default: $default, verbs: $verbs, help: concat!($($help),+).trim_ascii() } },
                    &mut self.$field,
                ),)*]
            }
        }
    };
}
pub(super) use settings;

pub type Field<'a> = (&'static Declared, &'a mut dyn SettingValue);

/// Settings that can be listed, and read and written by key.
pub trait Group: Clone {
    fn fields(&mut self) -> Vec<Field<'_>>;

    /// Each setting with its value as text, and how it is entered.
    fn list(&self) -> Vec<(&'static Declared, String, Widget)> {
        self.clone()
            .fields()
            .into_iter()
            .map(|(declared, value)| (declared, value.write(), value.widget()))
            .collect()
    }

    /// Sets a setting from text; empty text restores its default. Returns false if there is no such key.
    fn set(&mut self, key: &str, text: &str) -> Result<bool> {
        let Some((declared, value)) = self.fields().into_iter().find(|(declared, _)| declared.key == key)
        else {
            return Ok(false);
        };
        let text = if text.trim().is_empty() { declared.default } else { text.trim() };
        value.read(text).map(|()| true).map_err(|wanted| refused(key, text, &wanted))
    }
}
