//! The settings of `evaluate`.

use std::ops::RangeInclusive;

use super::group::settings;
use super::value::{Textual, finite};
use crate::experiment::Verb::Evaluate;

/// So that the square of an accuracy neither underflows nor overflows.
const ACCURACIES: RangeInclusive<f64> = 1e-100..=1e100;

settings! {
    /// Which policies are evaluated, and what is guaranteed of them.
    pub struct EvaluationSettings {
        /// One of the model's policies, `solve` or `learn` for the policy that verb gives, or a CSV file. Several
        /// are compared: `stay,switch`. By default all of the model's own, or else `solve`.
        policy: String = "", "policy", "Policy", &[Evaluate];
        /// How near the truth an average must be guaranteed to lie. Giving one also runs the evaluator with resets.
        accuracy: Option<Accuracy> = "", "accuracy", "Accuracy", &[Evaluate];
        /// The probability with which guarantees hold. The interval from runs is always at 95%.
        confidence: Confidence = "0.95", "confidence", "Confidence", &[Evaluate];
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy(pub f64);

impl Textual for Accuracy {
    fn from_text(text: &str) -> Result<Self, String> {
        let accuracy = finite(text).filter(|value| ACCURACIES.contains(value));
        accuracy.map(Self).ok_or_else(|| "a number above 0, such as 0.05".into())
    }

    fn to_text(&self) -> String {
        self.0.to_string()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Confidence(pub f64);

impl Textual for Confidence {
    fn from_text(text: &str) -> Result<Self, String> {
        let confidence = finite(text).filter(|value| *value > 0.0 && *value < 1.0);
        confidence.map(Self).ok_or_else(|| "a number above 0 and below 1, such as 0.95".into())
    }

    fn to_text(&self) -> String {
        self.0.to_string()
    }
}
