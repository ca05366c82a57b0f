//! The size against which errors are measured, so that no tolerance depends on the unit of cost.

use super::vector::range;

/// A bound on the rounding error of a sum, relative to the sum of its terms' sizes.
pub const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// The relative accuracy to which chains are evaluated.
pub const ACCURACY: f64 = 1e-12;

/// A summary of the costs that a policy pays.
#[derive(Clone, Copy)]
pub struct Scale {
    pub least: f64,
    pub greatest: f64,
    /// The size of the model's least cost that is not 0, which gives a scale to an average of 0.
    finest: f64,
}

impl Scale {
    /// A summary of every cost in a model.
    #[inline(never)]
    pub fn new(costs: &[f64]) -> Self {
        let finest = costs
            .iter()
            .map(|cost| cost.abs())
            .fold(f64::INFINITY, |finest, size| if size < finest && size > 0.0 { size } else { finest });
        Self { least: 0.0, greatest: 0.0, finest }.paying(costs)
    }

    /// The same, for a policy that pays only these of them.
    pub fn paying(self, costs: &[f64]) -> Self {
        let [least, greatest] = range(costs);
        Self { least, greatest, ..self }
    }

    /// Whether many of these costs are so much smaller than the largest that its rounding keeps a bracket open.
    pub fn swamps(self, costs: &[f64], brackets: &[[f64; 2]], tolerance: f64) -> bool {
        let is_open = |&[low, high]: &[f64; 2]| {
            high - low > tolerance.max(1e-7 * low.midpoint(high).abs().max(self.finest))
        };
        let is_tiny = |cost: &&f64| **cost != 0.0 && 1e9 * cost.abs() < self.greatest - self.least;
        brackets.iter().any(is_open) && 10 * costs.iter().filter(is_tiny).count() > costs.len()
    }

    /// The natural scale of an average of these costs.
    ///
    /// Costs of one sign are measured by their average, so a huge penalty that is rarely paid does not count.
    /// Costs of both signs can cancel, and are measured by the smaller side. The scale is at most the costs' span,
    /// so a huge constant does not count either.
    pub fn of(self, average: f64) -> f64 {
        let span = self.greatest - self.least;
        if self.least == 0.0 && self.greatest == 0.0 && self.finest.is_finite() {
            return self.finest;
        }
        average.abs().max(self.greatest.min(-self.least)).max(self.finest).max(ACCURACY * span).min(span)
    }
}
