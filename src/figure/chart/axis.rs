//! What an axis shows.

use crate::format;

#[derive(Clone, Debug, PartialEq)]
pub struct ChartAxis {
    pub label: String,
    pub kind: AxisKind,
    /// Exactly this range; marks outside it are clipped. Otherwise the range fits the marks.
    pub range: Option<[f64; 2]>,
    /// Values that a fitted range must cover too.
    pub included: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AxisKind {
    Linear,
    /// Linear, with ticks at whole numbers only.
    Integer,
    Log,
    /// Names for the positions 0, 1, 2, …
    Categories(Vec<String>),
    /// Linear, and not drawn.
    Hidden,
}

impl ChartAxis {
    pub fn new(label: impl Into<String>, kind: AxisKind) -> Self {
        Self { label: label.into(), kind, range: None, included: Vec::new() }
    }

    pub fn linear(label: impl Into<String>) -> Self {
        Self::new(label, AxisKind::Linear)
    }

    pub fn integer(label: impl Into<String>) -> Self {
        Self::new(label, AxisKind::Integer)
    }

    pub fn log(label: impl Into<String>) -> Self {
        Self::new(label, AxisKind::Log)
    }

    pub fn categories(label: impl Into<String>, names: Vec<String>) -> Self {
        let last = names.len() as f64 - 1.0;
        Self::new(label, AxisKind::Categories(names)).range(-0.5, last + 0.5)
    }

    pub fn hidden() -> Self {
        Self::new("", AxisKind::Hidden)
    }

    #[must_use]
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some([low, high]), ..self }
    }

    /// Makes room for these values, which keeps an axis steady while data arrive.
    #[must_use]
    pub fn including(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.included.extend(values);
        self
    }

    /// A position on this axis in words: its category, or a number of so many significant digits.
    pub fn name_of(&self, value: f64, digits: usize) -> String {
        match &self.kind {
            AxisKind::Categories(names) => names.get(value.round() as usize).cloned().unwrap_or_default(),
            _ => format::label(value, digits),
        }
    }

    /// The same for a bin, or for the single value that stands at its middle on a discrete axis.
    pub fn name_of_span(&self, [low, high]: [f64; 2], digits: usize) -> String {
        if matches!(self.kind, AxisKind::Integer | AxisKind::Categories(_)) {
            return self.name_of(low.midpoint(high), digits);
        }
        let [from, to] = [low, high].map(|end| self.name_of(end, digits));
        if from == to { from } else { format!("{from} to {to}") }
    }
}
