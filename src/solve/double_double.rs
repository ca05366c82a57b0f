//! Numbers with twice the digits, so that neighbouring relative values stay distinct on top of a huge offset.

/// The unevaluated sum `high + low`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DoubleDouble {
    pub high: f64,
    pub low: f64,
}

impl DoubleDouble {
    pub fn new(high: f64) -> Self {
        Self { high, low: 0.0 }
    }

    /// `a + b` exactly (Knuth's two-sum).
    #[inline]
    fn two_sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let part = high - a;
        Self { high, low: (a - (high - part)) + (b - part) }
    }

    #[inline]
    pub fn plus(self, term: f64) -> Self {
        let sum = Self::two_sum(self.high, term);
        Self::two_sum(sum.high, sum.low + self.low)
    }

    /// Like [`plus`](Self::plus) and quicker, but `high` alone is no longer the rounded sum until it is
    /// [`normalised`](Self::normalised).
    #[inline]
    pub fn accumulate(&mut self, term: f64) {
        let sum = Self::two_sum(self.high, term);
        *self = Self { high: sum.high, low: self.low + sum.low };
    }

    /// The same number, with `high` as its rounded value.
    #[inline]
    pub fn normalised(self) -> Self {
        self.plus(0.0)
    }

    /// The difference, in double length.
    pub fn subtract(self, other: Self) -> Self {
        self.plus(-other.high).plus(-other.low)
    }

    /// The difference, rounded to ordinary length.
    #[inline]
    pub fn minus(self, other: Self) -> f64 {
        (self.high - other.high) + (self.low - other.low)
    }
}
