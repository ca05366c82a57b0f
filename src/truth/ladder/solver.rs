//! Solves the finite models of a ladder within a budget, and counts the work.

use crate::grid::Policy;
use crate::solve::{FiniteModel, Options, Solution, occupancy, optimise};
use crate::{Error, Result, work};

pub struct Solver {
    /// The most work that one solution may take.
    pub budget: u64,
    pub work: u64,
}

impl Solver {
    pub async fn optimise(&mut self, finite: &FiniteModel, guess: Option<&[f64]>) -> Result<Solution> {
        self.run(optimise(finite, Options { guess, ..Options::default() })).await
    }

    pub async fn occupancy(
        &mut self,
        finite: &FiniteModel,
        policy: &Policy,
        start: &[f64],
    ) -> Result<Vec<f64>> {
        self.run(occupancy(finite, policy, start)).await
    }

    async fn run<T>(&mut self, solving: impl Future<Output = Result<T>>) -> Result<T> {
        let solved = work::within(self.budget, solving).await;
        let (result, work) =
            solved.ok_or_else(|| Error::too_large("a grid takes more work than the effort allows"))?;
        self.work += work;
        result
    }
}

/// What has no weight is left out, even if it is infinite.
pub fn mean(weights: &[f64], values: impl Iterator<Item = f64>) -> f64 {
    weights
        .iter()
        .zip(values)
        .filter(|(weight, _)| **weight != 0.0)
        .map(|(weight, value)| weight * value)
        .sum()
}
