//! Relative value iteration.

use super::Solution;
use super::solution::Progress;
use super::sweeps::Sweeps;
use super::wide::magnitude;
use crate::{Error, Result};

/// The part of each step that is taken. Less than all of it breaks up cycles.
const STEP: f64 = 0.8;
const MOST_SWEEPS: u64 = 250_000;
const MOST_WORK: u64 = 20_000_000_000;

/// Gives no solution if the bracket stops narrowing.
pub async fn value_iteration(
    sweeps: &mut Sweeps<'_>,
    progress: &mut Progress<'_>,
) -> Result<Option<Solution>> {
    let model = sweeps.matrix.model;
    let work = model.entry_count() as u64 + 8 * model.pair_count() as u64;
    let most = (MOST_WORK / work).clamp(1_000, MOST_SWEEPS);
    let mut previous = vec![f64::INFINITY; model.state_count()];
    for _ in 0..most {
        if sweeps.is_settled() {
            return Ok(sweeps.solution(progress));
        }
        let movement = magnitude(sweeps.increments.iter().zip(&previous).map(|(new, old)| new - old));
        if movement <= 1e-5 * sweeps.span() + sweeps.resolution / 2.0 {
            return Ok(None);
        }
        previous.copy_from_slice(&sweeps.increments);
        sweep(sweeps, progress).await;
    }
    let [low, high] = sweeps.bracket();
    Err(Error::numerical(format!(
        "value iteration reached its limit of {most} sweeps with the average between {low} and {high}"
    ))
    .hint("use policy iteration"))
}

/// Sweeps while that changes the policy, a few times at most, since a sweep is cheaper than an evaluation.
pub async fn warm_up(sweeps: &mut Sweeps<'_>, progress: &mut Progress<'_>) {
    for _ in 0..if sweeps.matrix.model.is_chain() { 0 } else { 8 } {
        if sweep(sweeps, progress).await == 0 {
            break;
        }
    }
}

/// Returns how many states changed their action.
async fn sweep(sweeps: &mut Sweeps<'_>, progress: &mut Progress<'_>) -> usize {
    sweeps.record(progress);
    sweeps.step(STEP).await;
    sweeps.improve().await
}
