//! The ways in which each verb's results are told, and the phrases that they share.

use serde::Serialize;

use super::Table;
use super::json::Object;
use crate::format::{estimate, exact, percent};
use crate::statistics::{Basis, Estimate};
use crate::{Report, Verb};

/// Clamping on a smaller share of steps is not worth a note: it may be the integrator's error.
const NOTABLE_CLAMPING: f64 = 1e-6;

pub const OPTIMUM_HELP: &str = "The best average with these actions and no bins.";

pub trait Findings {
    fn verb(&self) -> Verb;
    fn json(&self, report: &Report, object: &mut Object);
    fn headlines(&self, report: &Report) -> Vec<Headline>;
    /// What a reader must know to read the headlines rightly.
    fn notes(&self, report: &Report) -> Vec<String>;
    fn table(&self, report: &Report) -> Table;
}

/// One of the few numbers that sum up a result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Headline {
    pub label: String,
    pub value: String,
    pub help: &'static str,
}

impl Headline {
    pub fn new(label: impl Into<String>, value: String, help: &'static str) -> Self {
        Self { label: label.into(), value, help }
    }
}

/// A value with its error, unless it is exact.
pub fn show(Estimate { value, error, basis }: Estimate) -> String {
    if basis == Basis::Exact { exact(value, error) } else { estimate(value, error) }
}

pub fn clamping_note(share: Estimate) -> Option<String> {
    (share.value >= NOTABLE_CLAMPING)
        .then(|| format!("A state is clamped to its range on {} of steps.", percent(share.value, 2)))
}
