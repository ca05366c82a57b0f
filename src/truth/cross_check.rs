//! Checks the answer of grids against a simulation.
//!
//! A grid blurs each state over its bin, and no refinement stops that from carrying the chain off an orbit, over a
//! barrier or out of a trap that holds the real system for ever. But runs mislead too: they miss rare steps, and
//! may be too short to forget their start.

use super::simulation::{RUNS, Simulated};
use super::stress::Stress;
use super::{Effort, Estimate, Ladder};
use crate::Result;
use crate::grid::{Policy, Problem};

/// The steps of each run in a first check.
const QUICK_STEPS: usize = 384;
/// Runs may well miss altogether what is expected so many times in all their steps.
const UNSEEN_EVENTS: f64 = 6.0;

/// A simulation that contradicts the average cost that a ladder claims for a policy, in a way that the runs' own
/// shortcomings do not explain.
pub async fn contradiction(
    ladder: &Ladder<'_>,
    claim: Estimate,
    problem: &Problem,
    policy: &Policy,
    effort: Effort,
    seed: u64,
) -> Result<Option<Simulated>> {
    let gap = |Simulated { averages, .. }: &Simulated| {
        (averages[0].value - claim.value).abs()
            - claim.error
            - 2.0 * averages[0].error
            - 1e-3 * claim.value.abs()
    };
    if gap(&Simulated::new(problem, policy, seed, QUICK_STEPS).await?) <= 0.0 {
        return Ok(None);
    }
    let steps = effort.simulation_steps();
    let mut simulated = Simulated::new(problem, policy, seed, steps).await?;
    let unseen = Stress::new(problem, Some(policy))?.cost_range * UNSEEN_EVENTS / (steps * RUNS) as f64;
    let gap = gap(&simulated) - unseen;
    if gap <= 0.0 {
        return Ok(None);
    }
    let memory = ladder.memory().await?;
    if memory.is_some_and(|memory| gap <= 2.0 * memory / steps as f64) {
        return Ok(None);
    }
    for (at, average) in simulated.averages.iter_mut().enumerate() {
        // Only a known, short memory of the cost shows that the runs were long enough. Otherwise the error
        // reaches to both answers.
        let reach = match ladder.estimate(at) {
            _ if at == 0 && memory.is_some() => average.error + unseen,
            other => other.map_or(0.0, |other| (other.value - average.value).abs() + other.error),
        };
        average.error = average.error.max(reach);
    }
    Ok(Some(simulated))
}
