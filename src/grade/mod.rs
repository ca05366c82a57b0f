//! The truth about a quantized problem: what a policy really earns, and the optimum of the continuous model.

mod certificate;
mod effort;
mod estimate;
mod ladder;
mod optimum;
mod performance;
mod simulation;
mod theory;

pub use certificate::Certificate;
pub use effort::Effort;
pub use estimate::Estimate;
pub use ladder::{Ladder, Reach, Rung, Subject};
pub use optimum::Optimum;
pub use performance::{Basis, Performance};
pub use simulation::SamplePath;
pub use theory::*;

use crate::grid::{Axis, Grid};

/// The same grid with each real state cut afresh into equal bins.
fn recut(grid: &Grid, bins: usize) -> Grid {
    let afresh = |axis: &Axis| match axis.edges() {
        Some(edges) => Axis::uniform(edges[0], edges[axis.count()], bins),
        None => axis.clone(),
    };
    Grid { axes: grid.axes.iter().map(afresh).collect() }
}
