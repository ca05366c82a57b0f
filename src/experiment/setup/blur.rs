//! Wide bins can blur a state out of its range. If it never really leaves, it is clamped.

use crate::grid::{Grid, Problem, Survey};
use crate::model::{Depth, Model};
use crate::quantize::reachable;
use crate::truth::listed_states;
use crate::{ErrorKind, Result, work};

/// The most work of each search that looks closer, which is about a second.
const CLOSER_SEARCH_WORK: u64 = 1_000_000_000;

/// The part of a grid that some sequence of actions reaches, with the model to build there.
pub async fn reachable_despite_blur(model: Model, grid: &Grid, actions: &Grid) -> Result<(Model, Grid)> {
    let fault = match reachable(&model, grid, actions, None, Depth::Full).await {
        Err(error) if error.kind == ErrorKind::Fault && !model.is_finite() => error,
        reached => return Ok((model, reached?)),
    };
    let mut clamped = model.clone();
    clamped.clamp_real_states();
    let fine = closer_grid(&clamped, grid, actions).await;
    let search = reachable(&model, &fine, actions, None, Depth::Usual);
    match work::within(CLOSER_SEARCH_WORK, search).await {
        Some((Ok(_), _)) => {}
        // The first fault may have been only blur, in front of a real one.
        Some((Err(closer), _)) if closer.kind == ErrorKind::Fault && closer.place != fault.place => {
            return Err(closer);
        }
        _ => return Err(fault),
    }
    let reached = reachable(&clamped, grid, actions, None, Depth::Full).await?;
    Ok((clamped, reached))
}

/// Fine bins, but exact values for a state that moves in whole steps. No bins would keep a clock on time.
async fn closer_grid(model: &Model, grid: &Grid, actions: &Grid) -> Grid {
    let mut axes = grid.axes.clone();
    if let Ok(problem) = Problem::new(model.clone(), grid.clone(), actions.clone()).await {
        for (state, values) in listed_states(&problem, CLOSER_SEARCH_WORK).await {
            axes[state] = values;
        }
    }
    Survey::fine_grid(&Grid::new(axes), actions)
}
