//! Marks that mean the same in every figure.

use crate::figure::{Datum, Ink, Mark, MarkShape, Stroke};
use crate::statistics::Estimate;

/// An error below this share of its value is only rounding, and not worth a mention.
const ROUNDING: f64 = 1e-9;

/// The colour of the pinned result.
pub const PINNED_SERIES: usize = 3;

pub fn estimated(x: f64, Estimate { value, error, .. }: Estimate) -> Datum {
    let datum = Datum::at(x, value);
    if error > ROUNDING * value.abs() { datum.within(value - error, value + error) } else { datum }
}

pub fn estimated_level(name: &str, estimate: Estimate) -> Mark {
    Mark::new(MarkShape::Level, name, [estimated(f64::NAN, estimate)])
}

/// An entry of the key that explains a style which marks of several colours share.
pub fn legend(shape: MarkShape, name: &str) -> Mark {
    Mark::new(shape, name, None::<Datum>).ink(Ink::Muted).keyed()
}

/// Styles a mark as the truth that lies behind an approximation.
pub fn behind(mark: Mark) -> Mark {
    mark.ink(Ink::Faint).stroke(Stroke::Broad).keyed()
}

/// Styles a mark as the pinned result.
pub fn as_pinned(mark: Mark) -> Mark {
    let shape = if mark.shape == MarkShape::Points { MarkShape::Rings } else { mark.shape };
    Mark { name: "pinned".into(), shape, ..mark }.series(PINNED_SERIES).stroke(Stroke::Thin).keyed()
}
