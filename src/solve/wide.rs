//! Numbers with twice the digits, so that neighbouring relative values stay distinct on top of a huge offset.

use crate::extremes::extremes;

/// The unevaluated sum `high + low`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wide {
    pub high: f64,
    pub low: f64,
}

impl Wide {
    pub fn new(high: f64) -> Self {
        Self { high, low: 0.0 }
    }

    /// `a + b` exactly (Knuth's two-sum).
    #[inline]
    pub fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let part = high - a;
        Self { high, low: (a - (high - part)) + (b - part) }
    }

    #[inline]
    pub fn plus(self, term: f64) -> Self {
        let sum = Self::sum(self.high, term);
        Self::sum(sum.high, sum.low + self.low)
    }

    /// Like [`plus`](Self::plus) and quicker, but `high` alone is no longer the rounded sum until the next `plus`.
    #[inline]
    pub fn pile(&mut self, term: f64) {
        let sum = Self::sum(self.high, term);
        *self = Self { high: sum.high, low: self.low + sum.low };
    }

    pub fn less(self, other: Self) -> Self {
        self.plus(-other.high).plus(-other.low)
    }

    /// The difference, rounded to ordinary length.
    #[inline]
    pub fn minus(self, other: Self) -> f64 {
        (self.high - other.high) + (self.low - other.low)
    }
}

/// The greatest absolute value.
pub fn magnitude(values: impl IntoIterator<Item = f64>) -> f64 {
    extremes(values.into_iter().map(f64::abs))[1]
}
