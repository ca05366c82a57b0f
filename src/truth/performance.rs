//! What a policy really earns on the continuous model.

use serde::{Deserialize, Serialize};

use super::Effort;
use super::cross_check::contradiction;
use super::ladder::{Ladder, Subject};
use super::simulation::Simulated;
use crate::Result;
use crate::grid::{Policy, Problem};
use crate::statistics::{Averages, Estimate};

/// What a policy does on the continuous model, in the model's own sign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Performance {
    pub averages: Averages<Estimate>,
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
            if let Some(so_far) = Self::from_ladder(problem, &ladder) {
                preview(so_far);
            }
        }
        let simulated = match (Self::from_ladder(problem, &ladder), ladder.average_cost()) {
            (Some(graded), _) if ladder.is_beyond_doubt => return Ok(graded),
            (Some(graded), Some(claim)) => {
                match contradiction(&ladder, claim, problem, policy, effort, seed).await? {
                    Some(simulated) => simulated,
                    None => return Ok(graded),
                }
            }
            _ => Simulated::new(problem, policy, seed, effort.simulation_steps()).await?,
        };
        Ok(Self::new(problem, simulated.averages, simulated.shares))
    }

    /// From averages whose payoff is a cost.
    pub fn new(problem: &Problem, mut averages: Averages<Estimate>, stationary: Vec<f64>) -> Self {
        // Extrapolation can carry a share past its ends.
        averages.clamped.value = averages.clamped.value.clamp(0.0, 1.0);
        Self { averages: averages.signed(problem.model.objective), stationary }
    }

    fn from_ladder(problem: &Problem, ladder: &Ladder<'_>) -> Option<Self> {
        let (averages, top) = (ladder.averages()?, ladder.top.as_ref()?);
        let mut stationary = vec![0.0; problem.states.count()];
        for (cell, share) in problem.states.parents(&top.grid).into_iter().zip(&top.per_cell) {
            stationary[cell as usize] += share;
        }
        Some(Self::new(problem, averages, stationary))
    }
}
