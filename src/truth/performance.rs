//! What a policy really earns on the continuous model.

use serde::{Deserialize, Serialize};

use super::cross_check::contradiction;
use super::simulation::Simulated;
use super::{Effort, Estimate, Ladder, Subject};
use crate::Result;
use crate::grid::{Policy, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// Nothing is quantized, so the finite model is the model.
    Exact,
    /// Ever finer grids.
    Grids,
    /// Simulation: errors are at least half a 95% confidence interval.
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
        policy: &Policy,
        effort: Effort,
        seed: u64,
        preview: &(dyn Fn(Self) + Sync),
    ) -> Result<Self> {
        let mut ladder = Ladder::new(problem, Subject::Policy(policy), effort.reach())?;
        while ladder.climb().await? {
            Self::from_ladder(problem, &ladder).into_iter().for_each(preview);
        }
        let simulated = match (Self::from_ladder(problem, &ladder), ladder.estimate(0)) {
            (Some(graded), _) if ladder.is_beyond_doubt => return Ok(graded),
            (Some(graded), Some(claim)) => {
                match contradiction(&ladder, claim, problem, policy, effort, seed).await? {
                    Some(simulated) => simulated,
                    None => return Ok(graded),
                }
            }
            _ => Simulated::new(problem, policy, seed, effort.simulation_steps()).await?,
        };
        Ok(Self::new(problem, Basis::Simulation, simulated.averages, simulated.shares))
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
}
