//! Time and memory, and how they add up.

use std::iter::Sum;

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

    /// So many, all in memory at once.
    pub(super) fn each_of(self, count: f64) -> Self {
        Self { seconds: self.seconds * count, bytes: self.bytes * count }
    }

    /// So many, one after another.
    pub(super) fn repeated(self, times: f64) -> Self {
        Self { seconds: self.seconds * times, ..self }
    }

    /// The two, both in memory at once.
    pub(super) fn beside(self, other: Self) -> Self {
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
