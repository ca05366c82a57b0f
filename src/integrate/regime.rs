//! Which side of each comparison and which stair of each rounding a knot is on.
//!
//! The values at three knots can lie on a line by chance, with a staircase, a wave or a narrow window between them. The
//! operations that make such things show them all the same.

use crate::model::{Batch, Switch};

#[derive(Clone, Copy, Default)]
pub struct Regime {
    sides: u32,
    turns: u32,
    /// Stairs and radians, summed with unlike weights from 1 to 2, so that steps up and down do not cancel.
    stairs: f64,
}

impl Regime {
    /// Fills in the regime of each lane of a batch that has been stepped.
    pub fn read(switches: &[(Switch, usize)], batch: &Batch, regimes: &mut [Self]) {
        for (number, &(switch, column)) in (0u32..).zip(switches) {
            let weight = 1.0 + (f64::from(number) * 0.618_034).fract();
            for (regime, &value) in regimes.iter_mut().zip(batch.column(column)) {
                match switch {
                    Switch::Comparison => regime.sides ^= u32::from(value == 1.0).rotate_left(number),
                    Switch::Turn => regime.turns ^= u32::from(value < 0.0).rotate_left(number),
                    Switch::Rounding | Switch::Angle if value.abs() < 1e15 => regime.stairs += weight * value,
                    Switch::Rounding | Switch::Angle => {}
                }
            }
        }
    }

    /// About how many times the formula may jump between two knots. A turn may cross a threshold and come back.
    pub fn jumps_to(self, other: Self) -> f64 {
        let flips = (self.sides ^ other.sides).count_ones() + 2 * (self.turns ^ other.turns).count_ones();
        f64::from(flips) + (self.stairs - other.stairs).abs()
    }
}
