//! Where runs begin.

use super::Quantized;
use crate::Result;
use crate::grid::Grid;
use crate::integrate::{Fineness, Patch, Task};
use crate::model::{Depth, Model};

/// The points of the rules for the start's draws, and the most strata that they take for each deviation.
const POINTS: f64 = 1024.0;
const FINEST: f64 = 8.0;

/// The probability of starting in each cell of a grid of the states, or of the states and memories.
pub async fn start_distribution(model: &Model, grid: &Grid) -> Result<Vec<f64>> {
    Ok(start_with_doubt(model, grid, start_fineness(model)).await?.0)
}

/// The same at a fineness of the draws, with the probability that may be in the wrong cell.
pub async fn start_with_doubt(model: &Model, to: &Grid, draws: f64) -> Result<(Vec<f64>, f64)> {
    let nowhere = Grid::new(Vec::new());
    let patches = |_, patches: &mut Vec<Patch>| patches.push(Patch::whole(0, 0));
    let integrate = |depth| {
        Quantized::from_rows(Task { depth, ..start_task(model, &nowhere, to, draws) }, 1, &patches, &|_| {
            (0, 0)
        })
    };
    // The usual tails show faults. The far ones count too, since a start may never be forgotten.
    let mut start = integrate(Depth::Usual).await?;
    if start.beyond_tails > Depth::Full.tail() && !to.lacks_far_cells {
        start = integrate(Depth::Full).await.unwrap_or(start);
    }
    Ok((start.finite.dense_row(0), start.misplaced[0]))
}

pub(super) fn start_fineness(model: &Model) -> f64 {
    Fineness::affordable(&model.start, POINTS, FINEST)
}

/// The start as a step from a grid with no axes.
pub(super) fn start_task<'a>(model: &'a Model, from: &'a Grid, to: &'a Grid, draws: f64) -> Task<'a> {
    Task {
        kernel: &model.start,
        problem: None,
        from,
        to,
        fineness: Fineness::new(0, draws, 1),
        depth: Depth::Usual,
        quantities: 0,
        is_graded: true,
    }
}
