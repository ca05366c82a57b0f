//! A rough estimate of an experiment's time and memory, from counts alone.
//!
//! The rates are those of one core of a laptop. Counts cannot tell how wide the noise is or how slowly a chain
//! mixes, so an estimate may be out by a factor of ten.

mod estimate;
mod size;

use std::iter::Sum;

pub use estimate::estimate;

/// More than this is too much to start unasked.
pub const LONG: Workload = Workload { seconds: 20.0, bytes: 600e6 };

/// The time that runs take on one core, and the memory that the largest needs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Workload {
    pub seconds: f64,
    pub bytes: f64,
}

impl Workload {
    pub fn is_long(self) -> bool {
        self.seconds > LONG.seconds || self.bytes > LONG.bytes
    }

    fn each_of(self, count: f64) -> Self {
        Self { seconds: self.seconds * count, bytes: self.bytes * count }
    }

    fn repeated(self, times: f64) -> Self {
        Self { seconds: self.seconds * times, ..self }
    }

    fn beside(self, other: Self) -> Self {
        Self { seconds: self.seconds + other.seconds, bytes: self.bytes + other.bytes }
    }

    /// The two, one after the other.
    #[must_use]
    pub fn then(self, other: Self) -> Self {
        Self { seconds: self.seconds + other.seconds, bytes: self.bytes.max(other.bytes) }
    }
}

impl Sum for Workload {
    fn sum<I: Iterator<Item = Self>>(runs: I) -> Self {
        runs.fold(Self::default(), Self::then)
    }
}
