//! Refuses a finite model with too many transitions, if possible before it is built.

use crate::format::count;
use crate::integrate::{Integral, Patch, Patches, Task};
use crate::{Error, Result};

/// The most transitions that a finite model may store, and that the chain of one policy may have.
pub const MAX_ENTRIES: usize = 50_000_000;
/// The most over all pairs, many of which may share a stored row. It bounds the time of one sweep.
const MAX_TRANSITIONS: usize = 500_000_000;

/// The sizes of the samples of rows, each taken only if the last left doubt, and the rows that one sampled row needs.
const SAMPLES: [usize; 3] = [32, 256, 2048];
const ROWS_A_SAMPLE: usize = 32;
/// A sample decides if its mean is so many standard errors from the limit.
const STANDARD_ERRORS: f64 = 4.0;
/// Steps of this share of all rows spread evenly, and line up with no axis.
const GOLDEN_SHARE: f64 = 0.618_033_988_749_895;

/// The most transitions over so many rows of a task.
pub fn most_transitions(task: Task<'_>, rows: usize) -> usize {
    MAX_ENTRIES.saturating_mul(rows.div_ceil(task.from.count()).max(1)).min(MAX_TRANSITIONS)
}

#[inline]
pub fn check_size(task: Task<'_>, entries: usize, limit: usize) -> Result<()> {
    if entries <= limit { Ok(()) } else { Err(too_many(task, limit)) }
}

#[cold]
fn too_many(task: Task<'_>, limit: usize) -> Error {
    let message =
        format!("the finite model needs more transitions than the limit of {}", count(limit as u64));
    let error = Error::too_large(message);
    match task.problem {
        Some(problem) => error.hint(problem.model.how_to_shrink(&[])),
        None => error.hint("narrow the states' ranges"),
    }
}

/// Refuses rows if a sample of them shows that they have more entries than `limit`.
pub async fn foresee_size(task: Task<'_>, rows: usize, patches: Patches<'_>, limit: usize) -> Result<()> {
    let allowed = limit as f64 / rows as f64;
    if allowed >= task.to.count() as f64 {
        return Ok(());
    }
    let sampled = |at: usize, listed: &mut Vec<Patch>| {
        patches((((at + 1) as f64 * GOLDEN_SHARE).fract() * rows as f64) as usize, listed);
    };
    for size in SAMPLES.into_iter().filter(|size| size * ROWS_A_SAMPLE <= rows) {
        let (mut mean, mut square) = (0.0, 0.0);
        let mut add = |_, integral: Integral<'_>| {
            if let Integral::Targets { row, .. } = integral {
                let length = (row.states.len() + row.runs.len()) as f64;
                mean += length / size as f64;
                square += length * length / size as f64;
            }
            Ok(())
        };
        // Building reports a fault, and names the first state that has it.
        if task.run(task.targets(), size, &sampled, &mut add).await.is_err() {
            break;
        }
        let margin = STANDARD_ERRORS * ((square - mean * mean).max(0.0) / size as f64).sqrt();
        if mean - margin > allowed {
            return Err(too_many(task, limit));
        } else if mean + margin <= allowed {
            break;
        }
    }
    Ok(())
}
