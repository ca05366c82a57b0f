//! How a ladder's chains forget their start, which tells whether to believe them or a simulation.

use super::{LEAST_RUNGS, Ladder, Subject, mean};
use crate::Result;
use crate::model::{Continuous, Draw, DrawLaw, Law};
use crate::quantize::start_distribution;
use crate::solve::FiniteModel;

impl Ladder<'_> {
    /// Whether each real state has normal noise of its own that is nowhere narrower than a bin. Then no barrier
    /// or orbit holds the real system either.
    pub(super) fn is_noisy(&self, finite: &FiniteModel) -> bool {
        let model = &self.problem.model;
        let (draws, targets) =
            (model.transition().map_or(&[][..], |of| of.dynamics.draws()), (1 << model.states.len()) - 1);
        let has_noise = |state: usize| {
            draws.iter().any(|Draw { law, guard, influence, .. }| {
                matches!(law, DrawLaw::Fixed(Law::Continuous(Continuous::Normal)))
                    && (guard, influence.total & targets, influence.nonlinear & targets)
                        == (&None, 1 << state, 0)
            })
        };
        model.states.iter().enumerate().all(|(at, state)| !state.domain.is_interval() || has_noise(at))
            && (0..finite.pair_count())
                .all(|pair| finite.row(pair).entry_count() >= 12usize.pow(self.dimensions()))
    }

    /// How much the start can add to the total cost of a run, if the last rungs agree on that. They do not where
    /// only the blurring of a grid lets the chain forget its start.
    pub(in crate::truth) async fn memory(&self) -> Result<Option<f64>> {
        let mut memories = self.memories.clone();
        if let Subject::Policy(policy) = self.subject {
            for level in self.found.len().saturating_sub(LEAST_RUNGS)..self.found.len() {
                let grid = self.grid(level);
                let start = start_distribution(&self.problem.model, &grid).await?;
                let Some((chain, _, rung)) = self.grade(policy, level, grid, &start).await? else {
                    return Ok(None);
                };
                let Some(solution) = self.solve(&chain.finite, None).await? else { return Ok(None) };
                memories.push(memory(&solution.relative_values, &start, &rung.per_cell));
            }
        }
        let floor = self.scale + 1e-9 * self.found[0][0].abs() + f64::MIN_POSITIVE;
        let changes: Vec<f64> =
            memories.windows(2).rev().map(|pair| libm::log((pair[1] + floor) / (pair[0] + floor))).collect();
        let is_steady = match changes[..] {
            [] => false,
            [last] => last.abs() < 0.02,
            [last, earlier, ..] => {
                let is_second_order = last.abs() < 0.3 && (3.0..5.0).contains(&(earlier / last));
                is_second_order || (last.abs() < 0.02 && earlier.abs() < 0.1)
            }
        };
        Ok(memories.pop().filter(|_| is_steady))
    }
}

/// The mean distance between the relative value of the start and those of the long run.
pub fn memory(relative_values: &[f64], start: &[f64], shares: &[f64]) -> f64 {
    let first = mean(start, relative_values);
    shares.iter().zip(relative_values).map(|(share, value)| share * (value - first).abs()).sum()
}
