//! The Markov chain that a policy makes of a model.

use super::{FiniteModel, Moves, Row, StateRun};
use crate::work;

pub struct Chain<'a> {
    pub model: &'a FiniteModel,
    /// A pair for each state.
    pub policy: &'a [u32],
    pub costs: Vec<f64>,
    pub entry_count: usize,
}

impl<'a> Chain<'a> {
    pub fn new(model: &'a FiniteModel, policy: &'a [u32]) -> Self {
        let costs = policy.iter().map(|&pair| model.costs()[pair as usize]).collect();
        let entry_count = policy.iter().map(|&pair| model.row(pair as usize).entry_count()).sum();
        Self { model, policy, costs, entry_count }
    }

    pub fn state_count(&self) -> usize {
        self.policy.len()
    }

    #[inline(always)]
    pub fn row(&self, state: usize) -> Moves<'a> {
        self.model.row(self.policy[state] as usize)
    }

    /// The chain on these states alone, numbered anew. They are in order, and lead only to each other.
    pub async fn within(&self, kept: &[usize]) -> FiniteModel {
        let mut numbers = vec![0; self.state_count()];
        (0..).zip(kept).for_each(|(number, &state)| numbers[state] = number);
        let mut part =
            FiniteModel::new_unchecked(kept.iter().map(|&state| self.model.widths()[state]).collect());
        let (mut singles, mut runs) = ((Vec::new(), Vec::new()), Vec::new());
        for (number, &state) in kept.iter().enumerate() {
            let row = self.row(state);
            singles.extend(row.singles().map(|(next, probability)| (numbers[next], probability)));
            runs.extend(row.runs().iter().map(|run| {
                let start = numbers[run.start as usize];
                StateRun { start, end: start + (run.end - run.start), ..*run }
            }));
            part.push_unchecked(
                number,
                0,
                self.costs[state],
                Row { states: &singles.0, probabilities: &singles.1, runs: &runs },
            );
            singles.0.clear();
            singles.1.clear();
            runs.clear();
            work::spend(30 + 3 * row.entry_count()).await;
        }
        part
    }
}
