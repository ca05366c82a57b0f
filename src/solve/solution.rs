//! What the solver returns.

use super::finite::FiniteModel;
use crate::extremes::extremes;
use crate::grid::Policy;

/// An optimal policy, with its averages and relative values.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// An optimal action for each state. Among tied actions it takes the first; [`break_ties`](super::break_ties) does
    /// better.
    pub policy: Policy,
    /// The optimal long-run average cost from each state.
    pub averages: Vec<f64>,
    /// For each state, the lower and upper end of an interval that holds the optimum from there.
    pub brackets: Vec<[f64; 2]>,
    /// How much more it costs in all to start from each state than from the best one. The least is 0.
    pub relative_values: Vec<f64>,
    /// In order, the pairs that lead to a higher average than their state's.
    pub losing_pairs: Vec<usize>,
    /// The number of policies or sweeps that it took, with the last.
    pub iterations: usize,
    /// Empty unless [`Options::trace`](super::Options::trace) asks for it. It ends with the solution; in a long run,
    /// later iterates are thinned.
    pub trace: Vec<Iterate>,
}

/// One step of the solver.
#[derive(Clone, Debug, PartialEq)]
pub struct Iterate {
    /// Counted from 1.
    pub iteration: usize,
    /// The lower and upper end of an interval that holds the optimum from every start.
    pub bracket: [f64; 2],
    /// The relative values so far. The least is 0.
    pub relative_values: Vec<f64>,
    /// The greedy policy for these relative values.
    pub policy: Policy,
}

impl Solution {
    /// Whether two starts have optima that their brackets tell apart.
    pub fn depends_on_start(&self) -> bool {
        let [_, greatest_low] = extremes(self.brackets.iter().map(|[low, _]| *low));
        let [least_high, _] = extremes(self.brackets.iter().map(|[_, high]| *high));
        greatest_low > least_high
    }

    /// c + P·h − average, for each pair. Where the average depends on the start, these do not rank the
    /// [`losing_pairs`](Self::losing_pairs).
    ///
    /// # Panics
    ///
    /// If the model has another number of states than the one that was solved.
    pub fn q_values(&self, model: &FiniteModel) -> Vec<f64> {
        let mut q_values = model.expect(&self.relative_values);
        for (state, average) in self.averages.iter().enumerate() {
            for pair in model.pairs(state) {
                q_values[pair] += model.costs()[pair] - average;
            }
        }
        q_values
    }
}
