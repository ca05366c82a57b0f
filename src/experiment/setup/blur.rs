//! Wide bins can blur a state out of its range. If it never really leaves, it is clamped.

use crate::grid::{Grid, Problem, Survey};
use crate::model::{Depth, Model};
use crate::quantize::reachable;
use crate::truth::listed_states;
use crate::{ErrorKind, Result, work};

/// The most work of each search that looks closer, which is about a second.
const CLOSER_SEARCH_WORK: u64 = 1_000_000_000;

/// The part of a grid that some sequence of actions reaches, with the model to build there.
pub async fn reachable_despite_blur(mut model: Model, grid: &Grid, actions: &Grid) -> Result<(Model, Grid)> {
    let search = async |model: &Model| reachable(model, grid, actions, None, Depth::Full).await;
    let is_real = !model.is_finite();
    let may_be_blur = |reached: &Result<Grid>| {
        is_real && reached.as_ref().is_err_and(|error| error.kind == ErrorKind::Fault)
    };

    let mut reached = search(&model).await;
    if may_be_blur(&reached) {
        // No bins are fine enough for a state that moves in whole steps right up to its end, as a clock does.
        let listed = listed(&model, grid, actions).await;
        if !listed.is_empty() {
            model.clamp_real_states(&listed);
            reached = search(&model).await;
        }
    }
    if may_be_blur(&reached) && is_faultless_on_fine_bins(&model, grid, actions).await {
        model.clamp_real_states(&Vec::from_iter(0..model.states.len()));
        reached = search(&model).await;
    }
    Ok((model, reached?))
}

async fn listed(model: &Model, grid: &Grid, actions: &Grid) -> Vec<usize> {
    match Problem::new(model.clone(), grid.clone(), actions.clone()).await {
        Ok(problem) => listed_states(&problem, CLOSER_SEARCH_WORK).await,
        Err(_) => Vec::new(),
    }
}

async fn is_faultless_on_fine_bins(model: &Model, grid: &Grid, actions: &Grid) -> bool {
    let fine = Survey::fine_grid(grid, actions);
    let search = reachable(model, &fine, actions, None, Depth::Usual);
    matches!(work::within(CLOSER_SEARCH_WORK, search).await, Some((Ok(_), _)))
}
