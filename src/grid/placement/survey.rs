//! One look at a fine grid, from which the edges of any number of bins follow.

use super::adaptive::{self, FineSolution};
use super::level_sets;
use crate::grid::{Axis, Grid, Problem};
use crate::{Error, Result};

/// The most states × actions of the fine grid, unless that would leave it with fewer than [`LEAST_BINS`].
const MAX_PAIRS: usize = 25_000;
const LEAST_BINS: usize = 4;
/// The bins along each axis of the fine grid, for one, two, and more real states.
const FINE_BINS: [usize; 3] = [512, 64, 16];

/// Where edges belong along each state. It does not depend on how many there will be, so a sweep makes one.
pub struct Survey {
    fine: Grid,
    guides: Vec<Guide>,
}

enum Guide {
    /// How much the cost has varied up to each edge of the fine grid.
    Variation(Vec<f64>),
    /// The inner edges of the fine grid, the most useful first.
    Cuts(Vec<usize>),
}

impl Survey {
    /// The grid that a survey looks at.
    pub fn fine_grid(states: &Grid, actions: &Grid) -> Grid {
        let mut bins = FINE_BINS[states.bins().len().clamp(1, FINE_BINS.len()) - 1];
        let pairs = |bins: usize| states.recut(bins).count().saturating_mul(actions.count());
        while bins > LEAST_BINS && pairs(bins) > MAX_PAIRS {
            bins /= 2;
        }
        states.recut(bins)
    }

    /// Edges at evenly spaced levels of the cost, from the mean cost of each pair of the fine problem.
    pub fn of_costs(fine: &Problem, costs: &[f64]) -> Self {
        let guides = level_sets::variations(fine, costs).into_iter().map(Guide::Variation).collect();
        Self { fine: Grid::clone(&fine.states), guides }
    }

    /// Edges where splitting a bin gains the most.
    pub async fn of_gains(fine: &Problem, solution: &FineSolution) -> Self {
        let guides = adaptive::cuts(fine, solution).await.into_iter().map(Guide::Cuts).collect();
        Self { fine: Grid::clone(&fine.states), guides }
    }

    /// An axis for the state numbered `state`, which is real.
    pub fn axis(&self, state: usize, bins: usize) -> Result<Axis> {
        let Some(fine) = self.fine.axes[state].edges() else { return Ok(self.fine.axes[state].clone()) };
        let inner = match &self.guides[state] {
            Guide::Variation(so_far) => level_sets::edges(fine, so_far, bins),
            Guide::Cuts(cuts) if bins > cuts.len() + 1 => {
                let message =
                    format!("adaptive spacing places at most {} bins on this model", cuts.len() + 1);
                return Err(Error::setting(message).hint("lower `bins`"));
            }
            Guide::Cuts(cuts) => {
                let mut chosen = cuts[..bins - 1].to_vec();
                chosen.sort_unstable();
                chosen.into_iter().map(|cut| fine[cut]).collect()
            }
        };
        Ok(Axis::Bins { edges: [&fine[..1], &inner, &fine[fine.len() - 1..]].concat(), is_uniform: false })
    }
}
