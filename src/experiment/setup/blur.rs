//! Wide bins can blur a state out of its range. If it never really leaves, it is clamped.

use crate::grid::{Grid, Problem, Survey};
use crate::model::{Depth, Model};
use crate::quantize::reachable;
use crate::truth::lists_a_state;
use crate::{ErrorKind, Result, work};

/// The most work of each search that looks closer, which is about a second.
const CLOSER_SEARCH_WORK: u64 = 1_000_000_000;

/// The part of a grid that some sequence of actions reaches, with the model to build there.
pub async fn reachable_despite_blur(mut model: Model, grid: &Grid, actions: &Grid) -> Result<(Model, Grid)> {
    let fault = match reachable(&model, grid, actions, None, Depth::Full).await {
        Err(error) if error.kind == ErrorKind::Fault && !model.is_finite() => error,
        reached => return Ok((model, reached?)),
    };
    if !is_faultless_on_fine_bins(&model, grid, actions).await
        && !is_faultless_exactly(&model, grid, actions).await
    {
        return Err(fault);
    }
    model.clamp_real_states();
    let reached = reachable(&model, grid, actions, None, Depth::Full).await?;
    Ok((model, reached))
}

async fn is_faultless_on_fine_bins(model: &Model, grid: &Grid, actions: &Grid) -> bool {
    let fine = Survey::fine_grid(grid, actions);
    let search = reachable(model, &fine, actions, None, Depth::Usual);
    matches!(work::within(CLOSER_SEARCH_WORK, search).await, Some((Ok(_), _)))
}

/// No bins are fine enough for a state that moves in whole steps right up to its end, as a clock does.
async fn is_faultless_exactly(model: &Model, grid: &Grid, actions: &Grid) -> bool {
    let Ok(problem) = Problem::new(model.clone(), grid.clone(), actions.clone()).await else { return false };
    lists_a_state(&problem, CLOSER_SEARCH_WORK).await
}
