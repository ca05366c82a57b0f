//! What a policy really earns on the continuous model.

use serde::{Deserialize, Serialize};

use super::simulation::Simulated;
use super::{Effort, Estimate, Ladder, Subject};
use crate::Result;
use crate::grid::Problem;
use crate::model::Variable;

/// Steps of each run that checks a grid's answer.
const CHECK_STEPS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// Nothing is quantized, so the finite model is the model.
    Exact,
    /// Ever finer grids.
    Grids,
    /// Simulation: errors are half a 95% confidence interval.
    Simulation,
}

/// What a policy does on the continuous model, in the model's own sign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Performance {
    pub basis: Basis,
    pub average: Estimate,
    /// The long-run average of each `report`.
    pub reports: Vec<Estimate>,
    /// The share of steps on which a state is clamped.
    pub clamped: f64,
    /// The share of time in each of the problem's cells.
    pub stationary: Vec<f64>,
}

impl Performance {
    /// Grades a policy on finer grids, or by simulation where those are out of reach or mislead. `preview` is
    /// shown the estimate from each rung.
    pub async fn of(
        problem: &Problem,
        policy: &[u32],
        effort: Effort,
        seed: u64,
        preview: &(dyn Fn(Self) + Sync),
    ) -> Result<Self> {
        let mut ladder = Ladder::new(problem, Subject::Policy(policy), effort.reach())?;
        while ladder.climb().await? {
            Self::from_ladder(problem, &ladder).into_iter().for_each(preview);
        }
        match Self::from_ladder(problem, &ladder) {
            Some(graded) if !may_lose_an_orbit(problem, &ladder)? => Ok(graded),
            Some(graded) if graded.agrees_with_simulation(problem, policy, seed).await? => Ok(graded),
            _ => {
                let Simulated { averages, shares } =
                    Simulated::new(problem, policy, seed, effort.simulation_steps()).await?;
                Ok(Self::new(problem, Basis::Simulation, averages, shares))
            }
        }
    }

    /// From the averages of the cost, the reports and clamping, in that order.
    pub fn new(problem: &Problem, basis: Basis, mut averages: Vec<Estimate>, stationary: Vec<f64>) -> Self {
        let clamped = averages.pop().map_or(0.0, |share| share.value.clamp(0.0, 1.0));
        let average = averages.remove(0).signed(problem.model.objective);
        Self { basis, average, reports: averages, clamped, stationary }
    }

    fn from_ladder(problem: &Problem, ladder: &Ladder<'_>) -> Option<Self> {
        let averages =
            (0..problem.model.reports.len() + 2).map(|at| ladder.estimate(at)).collect::<Option<_>>()?;
        let (top, mut stationary) = (ladder.top.as_ref()?, vec![0.0; problem.states.count()]);
        problem
            .states
            .parents(&top.grid)
            .iter()
            .zip(&top.per_cell)
            .for_each(|(cell, share)| stationary[*cell as usize] += share);
        Some(Self::new(
            problem,
            if problem.model.is_enumerable() { Basis::Exact } else { Basis::Grids },
            averages,
            stationary,
        ))
    }

    async fn agrees_with_simulation(&self, problem: &Problem, policy: &[u32], seed: u64) -> Result<bool> {
        // The difference between two run lengths allows for a slow start and for cycles cut short.
        let short = Simulated::new(problem, policy, seed, CHECK_STEPS / 4 + 16).await?.averages[0];
        let long = Simulated::new(problem, policy, seed, CHECK_STEPS).await?.averages[0];
        let allowance = self.average.error
            + 3.0 * long.error
            + 3.0 * (long.value - short.value).abs()
            + 1e-3 * long.value.abs();
        Ok((problem.model.objective.signed(long.value) - self.average.value).abs() <= allowance)
    }
}

/// A grid blurs each state over its bin. Without continuous noise to do the same, the real path may stay on an
/// orbit that every grid loses, however fine.
fn may_lose_an_orbit(problem: &Problem, ladder: &Ladder<'_>) -> Result<bool> {
    let continuous = problem.model.transition()?.dynamics.draws().iter().filter(|draw| !draw.is_discrete());
    let blurred = continuous.fold(0, |set, draw| set | draw.influence.moves);
    let is_sharp = |(at, state): (usize, &Variable)| state.domain.is_interval() && blurred >> at & 1 == 0;
    Ok(ladder.atoms.are_many || problem.model.states.iter().enumerate().any(is_sharp))
}
