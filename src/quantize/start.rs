//! Where runs begin.

use super::Quantized;
use crate::Result;
use crate::grid::Grid;
use crate::integrate::{Patch, Task};
use crate::model::Model;

/// How finely the start's draws are integrated, unless a caller compares levels. See [`Task::level`].
const USUAL_LEVEL: u32 = 2;

/// The probability of starting in each cell of a grid of the states, or of the states and memories.
pub async fn start_distribution(model: &Model, grid: &Grid) -> Result<Vec<f64>> {
    start_distribution_at_level(model, grid, USUAL_LEVEL).await
}

pub async fn start_distribution_at_level(model: &Model, grid: &Grid, level: u32) -> Result<Vec<f64>> {
    let nowhere = &Grid { axes: Vec::new() };
    let task =
        Task { kernel: &model.start, problem: None, from: nowhere, to: grid, panels: 0, level, means: false };
    let patches = |_, patches: &mut Vec<Patch>| patches.push(Patch::whole(0, 0));
    Ok(Quantized::from_rows(task, 1, &patches, &|_| (0, 0)).await?.finite.dense_row(0))
}
