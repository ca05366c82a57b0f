//! A rough estimate of an experiment's time and memory, from counts alone.
//!
//! The rates are those of one core of a laptop. Counts cannot tell how wide the noise is or how slowly a chain
//! mixes, so an estimate may be out by a factor of ten.

mod estimate;
mod size;

use std::fmt;
use std::iter::Sum;

use crate::format::count;

/// More than this is too much to start unasked.
const LONG: Workload = Workload { seconds: 20.0, bytes: 600e6 };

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

/// As in `about 3 minutes and 700 MB of memory`, with one significant digit.
impl fmt::Display for Workload {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let roughly = |amount: f64, units: &[(f64, &str)]| {
            let (size, name) = units.iter().rfind(|(size, _)| amount >= 2.0 * size).unwrap_or(&units[0]);
            let amount = (amount / size).max(2.0);
            let place = libm::exp10(libm::floor(libm::log10(amount)));
            format!("{} {name}", count(((amount / place).round() * place).round() as u64))
        };
        let times =
            [(1.0, "seconds"), (60.0, "minutes"), (3600.0, "hours"), (86_400.0, "days"), (3.156e7, "years")];
        write!(out, "about {}", roughly(self.seconds, &times))?;
        if self.bytes > LONG.bytes / 4.0 {
            write!(out, " and {} of memory", roughly(self.bytes, &[(1e6, "MB"), (1e9, "GB")]))?;
        }
        Ok(())
    }
}
