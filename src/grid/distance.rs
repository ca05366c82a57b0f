//! The distance between actions, which decides what replaces one that is not allowed.
//!
//! The certificate must allow for every action that a run may take, so both sides of that rule are here.

use super::Grid;
use crate::model::Variable;

/// Distances that differ by less than this are a tie. They are sums of a few shares of a range, so this is rounding.
const TIE: f64 = 1e-12;

/// How much further than the nearest an action may be and still be taken. It is far more than [`TIE`], which is what
/// makes the certificate sound.
const TIE_MARGIN: f64 = 1e-9;

/// The sum, over the action variables, of the gap as a share of the variable's range.
pub struct ActionDistance<'a> {
    actions: &'a Grid,
    ranges: Vec<f64>,
}

impl<'a> ActionDistance<'a> {
    pub fn new(variables: &[Variable], actions: &'a Grid) -> Self {
        let ends = variables.iter().map(|variable| variable.domain.ends());
        Self { actions, ranges: ends.map(|(low, high)| high - low).collect() }
    }

    fn between(&self, wanted: &[f64], action: usize) -> f64 {
        let values = self.actions.position(action).map(|(axis, at)| axis.centre(at));
        let gaps = values.zip(wanted).map(|(value, wanted)| (value - wanted).abs());
        // A variable with one value has no range, and no gap either.
        gaps.zip(&self.ranges).filter(|(gap, _)| *gap > 0.0).map(|(gap, range)| gap / range).sum()
    }

    /// The first of the `candidates` that are nearest to `wanted`.
    pub fn nearest(&self, wanted: &[f64], candidates: impl Iterator<Item = usize>) -> usize {
        let (mut nearest, mut least) = (0, f64::INFINITY);
        for action in candidates {
            let distance = self.between(wanted, action);
            if distance < least - TIE {
                (nearest, least) = (action, distance);
            }
        }
        nearest
    }

    /// Those of the `possible` actions that [`nearest`](Self::nearest) may pick, from candidates that include all
    /// of the `certain` ones.
    pub fn may_be_nearest(&self, wanted: &[f64], possible: &[usize], certain: &[usize]) -> Vec<usize> {
        let distance = |action: &usize| self.between(wanted, *action);
        let furthest = certain.iter().map(distance).fold(f64::INFINITY, f64::min) + TIE_MARGIN;
        possible.iter().copied().filter(|action| distance(action) <= furthest).collect()
    }
}
