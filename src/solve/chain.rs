//! The Markov chain that a policy makes of a model.

use super::chosen::ChosenPairs;
use super::finite::FiniteModel;
use super::rows::ShiftedRow;
use crate::grid::{Row, StateRun};
use crate::work;

pub struct Chain<'a> {
    pub model: &'a FiniteModel,
    pub policy: &'a ChosenPairs,
    /// The cost in each state.
    pub costs: Vec<f64>,
    /// The entries of all the states' rows.
    pub entry_count: usize,
}

impl<'a> Chain<'a> {
    pub fn new(model: &'a FiniteModel, policy: &'a ChosenPairs) -> Self {
        let costs = policy.iter().map(|pair| model.costs()[pair]).collect();
        let entry_count = policy.iter().map(|pair| model.row(pair).entry_count()).sum();
        Self { model, policy, costs, entry_count }
    }

    pub fn state_count(&self) -> usize {
        self.policy.state_count()
    }

    #[inline(always)]
    pub fn row(&self, state: usize) -> ShiftedRow<'a> {
        self.model.row(self.policy.pair(state))
    }

    /// The chain on these states alone, numbered anew. They are in order, and lead only to each other.
    pub async fn restricted_to(&self, kept: &[usize]) -> FiniteModel {
        let mut numbers = vec![0; self.state_count()];
        for (number, &state) in (0..).zip(kept) {
            numbers[state] = number;
        }
        let mut part =
            FiniteModel::new_unchecked(kept.iter().map(|&state| self.model.widths()[state]).collect());
        let (mut states, mut probabilities, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        for (number, &state) in kept.iter().enumerate() {
            let row = self.row(state);
            states.extend(row.singles().map(|(next, _)| numbers[next]));
            probabilities.extend(row.singles().map(|(_, probability)| probability));
            runs.extend(row.runs().iter().map(|run| {
                let start = numbers[run.start as usize];
                StateRun { start, end: start + (run.end - run.start), ..*run }
            }));
            let renumbered = Row { states: &states, probabilities: &probabilities, runs: &runs };
            part.push_unchecked(number, 0, self.costs[state], renumbered);
            states.clear();
            probabilities.clear();
            runs.clear();
            work::spend(30 + 3 * row.entry_count()).await;
        }
        part
    }
}
