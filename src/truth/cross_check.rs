//! Checks the answer of grids against a simulation.
//!
//! A grid blurs each state over its bin, and no refinement stops that from carrying the chain off an orbit, over a
//! barrier or out of a trap that holds the real system for ever. But runs mislead too: they miss rare steps, and
//! may be too short to forget their start.

use super::Effort;
use super::ladder::Ladder;
use super::simulation::{RUNS, Simulated};
use crate::Result;
use crate::grid::{Policy, Problem};
use crate::simulate::Stress;
use crate::statistics::Estimate;

/// The steps of each run in a first check.
const QUICK_STEPS: usize = 384;
/// Runs may well miss altogether what is expected so many times in all their steps.
const UNSEEN_EVENTS: f64 = 6.0;

/// Runs contradict the grids only by more than this share of the average. Less is not worth a longer simulation.
const NEGLIGIBLE_GAP: f64 = 1e-3;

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
    let gap = |simulated: &Simulated| {
        let found = simulated.averages.payoff;
        (found.value - claim.value).abs()
            - claim.error
            - 2.0 * found.error
            - NEGLIGIBLE_GAP * claim.value.abs()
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
    // Only a known, short memory of the cost shows that the runs were long enough. Otherwise each error reaches to
    // both answers.
    let own_cost = simulated.averages.payoff;
    if let Some(claims) = ladder.averages() {
        simulated.averages.update(&claims, |own, claim| {
            own.error = own.error.max((claim.value - own.value).abs() + claim.error);
        });
    }
    if memory.is_some() {
        simulated.averages.payoff = own_cost.widened(unseen);
    }
    Ok(Some(simulated))
}
