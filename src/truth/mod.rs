//! The truth about a quantized problem: what a policy really earns, and the optimum of the continuous model.

mod cross_check;
mod effort;
mod estimate;
mod ladder;
mod optimum;
mod performance;
mod placement;
mod simulation;
mod stress;

pub use effort::Effort;
pub use estimate::Estimate;
pub use ladder::{Ladder, Reach, Rung, Subject};
pub use optimum::Optimum;
pub use performance::{Basis, Performance};
pub use placement::Survey;
pub use simulation::SamplePath;

use crate::Result;
use crate::grid::Problem;
use crate::integrate::{Patch, Task};
use crate::quantize::Quantized;

/// The mean cost and reports at the middle of each cell, for each pair. Next states are not told apart.
pub(crate) async fn means(problem: &Problem) -> Result<Quantized> {
    let (kernel, to) = (problem.model.transition()?, &problem.states.recut(1));
    let task =
        Task { kernel, problem: Some(problem), from: &problem.states, to, panels: 0, level: 1, means: true };
    let patches = |pair: usize, patches: &mut Vec<Patch>| {
        let (cell, action) = problem.pair(pair);
        patches.push(Patch { cell, action, weight: 1.0 });
    };
    Quantized::from_rows(task, problem.pair_count(), &patches, &|_| (0, 0)).await
}
