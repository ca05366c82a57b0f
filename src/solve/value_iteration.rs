//! Relative value iteration: h ← h + τ·(Th − h), less a constant.
//!
//! With τ < 1 this is value iteration on a model that stays put with probability 1 − τ, which has the same optimal
//! policies and no periodic chain (Schweitzer's aperiodicity transformation).

use super::bellman::Bellman;
use super::iteration_log::IterationLog;
use super::solution::Solution;
use super::vector::magnitude;
use crate::{Error, Result};

/// τ. A smaller one breaks up cycles sooner, and slows all else.
const STEP: f64 = 0.8;
/// The limit on sweeps is what `MOST_WORK` pays for, within this range.
const FEWEST_SWEEPS: u64 = 1_000;
const MOST_SWEEPS: u64 = 250_000;
const MOST_WORK: u64 = 20_000_000_000;
/// The bracket has stopped narrowing if a sweep moves no increment by more than this part of their span. At that
/// pace it could not close within the limit.
const STALLED: f64 = 1e-5;
/// The most sweeps before policy iteration starts.
const WARM_UP_SWEEPS: usize = 8;

/// Gives no solution if the bracket stops narrowing.
pub async fn value_iteration(
    bellman: &mut Bellman<'_>,
    log: &mut IterationLog<'_>,
) -> Result<Option<Solution>> {
    let model = bellman.matrix.model;
    let work = model.sweep_work() as u64;
    let most = (MOST_WORK / work).clamp(FEWEST_SWEEPS, MOST_SWEEPS);
    let mut previous = vec![f64::INFINITY; model.state_count()];
    for _ in 0..most {
        if bellman.has_converged() {
            return Ok(bellman.solution(log));
        }
        let movement = magnitude(bellman.increments.iter().zip(&previous).map(|(new, old)| new - old));
        if movement <= STALLED * bellman.span() + bellman.resolution / 2.0 {
            return Ok(None);
        }
        previous.copy_from_slice(&bellman.increments);
        sweep(bellman, log).await;
    }
    let [low, high] = bellman.bracket();
    Err(Error::numerical(format!(
        "value iteration reached its limit of {most} sweeps with the average between {low} and {high}"
    ))
    .hint("use policy iteration"))
}

/// Sweeps while that changes the policy, a few times at most, since a sweep is cheaper than an evaluation.
pub async fn warm_up(bellman: &mut Bellman<'_>, log: &mut IterationLog<'_>) {
    if bellman.matrix.model.is_chain() {
        return;
    }
    for _ in 0..WARM_UP_SWEEPS {
        if sweep(bellman, log).await == 0 {
            break;
        }
    }
}

/// Returns how many states changed their action.
async fn sweep(bellman: &mut Bellman<'_>, log: &mut IterationLog<'_>) -> usize {
    bellman.record(log);
    bellman.step(STEP).await;
    bellman.improve().await
}
