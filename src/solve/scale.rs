//! The size against which errors are measured, so that no tolerance depends on the unit of cost.

use super::vector::range;

/// A bound on the rounding error of a sum, relative to the sum of its terms' sizes. It is an estimate: the
/// worst case grows with the number of terms, but errors mostly cancel.
pub const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// The relative accuracy to which chains are evaluated: well above rounding, and well below a tie between actions.
pub const ACCURACY: f64 = 1e-12;
/// Costs this many times smaller than their span keep under seven digits in a sum with the largest.
const COST_RATIO: f64 = 1e9;
/// A bracket wider than this part of its average has under seven digits too.
const OPEN_BRACKET: f64 = 1e-7;

/// A summary of the costs that a policy pays.
#[derive(Clone, Copy)]
pub struct CostScale {
    pub least: f64,
    pub greatest: f64,
    /// The size of the model's least cost that is not 0, which gives a scale to an average of 0.
    least_nonzero: f64,
}

impl CostScale {
    /// A summary of every cost in a model.
    #[inline(never)]
    pub fn new(costs: &[f64]) -> Self {
        let sizes = costs.iter().map(|cost| cost.abs());
        let least_nonzero =
            sizes.fold(f64::INFINITY, |least, size| if size < least && size > 0.0 { size } else { least });
        Self { least: 0.0, greatest: 0.0, least_nonzero }.restricted_to(costs)
    }

    /// The same, for a policy that pays only these of them.
    pub fn restricted_to(self, costs: &[f64]) -> Self {
        let [least, greatest] = range(costs);
        Self { least, greatest, ..self }
    }

    /// Whether over a tenth of these costs are so far below the largest that its rounding keeps a bracket open.
    pub fn is_badly_scaled(self, costs: &[f64], brackets: &[[f64; 2]], tolerance: f64) -> bool {
        let is_open = |&[low, high]: &[f64; 2]| {
            high - low > tolerance.max(OPEN_BRACKET * low.midpoint(high).abs().max(self.least_nonzero))
        };
        let is_tiny = |cost: &&f64| **cost != 0.0 && COST_RATIO * cost.abs() < self.greatest - self.least;
        brackets.iter().any(is_open) && 10 * costs.iter().filter(is_tiny).count() > costs.len()
    }

    /// The natural scale of an average of these costs.
    ///
    /// Costs of one sign are measured by their average, so a huge penalty that is rarely paid does not count.
    /// Costs of both signs can cancel, and are measured by the smaller side. The scale is at most the costs' span,
    /// so a huge constant does not count either.
    pub fn of(self, average: f64) -> f64 {
        let span = self.greatest - self.least;
        if self.least == 0.0 && self.greatest == 0.0 && self.least_nonzero.is_finite() {
            return self.least_nonzero;
        }
        let smaller_side = self.greatest.min(-self.least);
        average.abs().max(smaller_side).max(self.least_nonzero).max(ACCURACY * span).min(span)
    }
}
