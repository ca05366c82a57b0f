//! The truth about a quantized problem: what a policy really earns, and the optimum of the continuous model.

mod certificate;
mod cross_check;
mod effort;
mod estimate;
mod ladder;
mod optimum;
mod performance;
mod placement;
mod simulation;
mod stress;
mod theory;

pub use certificate::Certificate;
pub use effort::Effort;
pub use estimate::Estimate;
pub use ladder::{Ladder, Reach, Rung, Subject};
pub use optimum::Optimum;
pub use performance::{Basis, Performance};
pub use placement::Survey;
pub use simulation::SamplePath;
pub use theory::*;

use crate::Result;
use crate::grid::{Axis, Grid, Problem};
use crate::quantize::{Patch, Quantized, Task};

/// The same grid with each real state cut afresh into equal bins.
fn recut(grid: &Grid, bins: usize) -> Grid {
    let afresh = |axis: &Axis| match axis.edges() {
        Some(edges) => Axis::uniform(edges[0], edges[axis.count()], bins),
        None => axis.clone(),
    };
    Grid { axes: grid.axes.iter().map(afresh).collect() }
}

/// The mean cost and reports at the middle of each cell, for each pair. Next states are not told apart.
pub(crate) async fn means(problem: &Problem) -> Result<Quantized> {
    let (kernel, to) = (problem.model.transition()?, &recut(&problem.states, 1));
    let task =
        Task { kernel, problem: Some(problem), from: &problem.states, to, panels: 0, level: 1, means: true };
    let patches = |pair: usize, patches: &mut Vec<Patch>| {
        let (cell, action) = problem.pair(pair);
        patches.push(Patch { cell, action, weight: 1.0 });
    };
    Quantized::from_rows(task, problem.pair_count(), &patches, &|_| (0, 0)).await
}
