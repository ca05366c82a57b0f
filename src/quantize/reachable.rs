//! The cells of a grid that can be reached from the start.
//!
//! The search takes the steps that a finite model on those cells would have, so that no row of it leads elsewhere.

use fnv::FnvHashSet;

use super::build::{finest_task, system_task};
use super::start::{start_fineness, start_task};
use crate::format::count;
use crate::grid::{Availability, Code, Grid, MAX_PAIRS, Problem, Survey};
use crate::integrate::{Fineness, Successors, Task};
use crate::model::{Depth, Model};
use crate::simulate::System;
use crate::{Error, ErrorKind, Result, work};

/// The most cells that a search finds before it gives up.
pub const MAX_REACHED: usize = 1_000_000;

/// The most work of the search on fine bins, which is about a second.
const FINE_SEARCH_WORK: u64 = 1_000_000_000;

/// Lists the actions that may be taken in a cell, and returns the work done.
type Choices<'a> = &'a mut (dyn FnMut(Code, &mut Vec<usize>) -> Result<usize> + Send);

/// The part of a grid that some sequence of actions reaches. Without a fineness, steps are integrated as in
/// [`Quantized::new`](super::Quantized::new).
pub async fn reachable(
    model: &Model,
    grid: &Grid,
    actions: &Grid,
    fineness: Option<Fineness>,
    depth: Depth,
) -> Result<Grid> {
    let problem = Problem::new(model.clone(), grid.keeping(Vec::new()), actions.clone()).await?;
    let finest = finest_task(&problem, grid)?;
    let task = Task { fineness: fineness.unwrap_or(finest.fineness), depth, ..finest };
    let mut availability = model.allow().map(|allow| Availability::new(allow, actions, 1));
    let mut offered = vec![true; actions.count()];
    let mut choices = |cell: Code, listed: &mut Vec<usize>| {
        let work = availability.as_mut().map_or(Ok(0), |of| of.mark_offered(grid, cell, &mut offered))?;
        listed.extend((0..offered.len()).filter(|action| offered[*action]));
        Ok(10 * work)
    };
    search(model, task, MAX_REACHED.min(MAX_PAIRS / actions.count()), &mut choices).await
}

/// The same for [`Quantized::new`](super::Quantized::new), with the model to build there.
///
/// Wide bins can blur a state out of its range. If fine bins show that it never really leaves, it is clamped.
pub async fn reachable_despite_blur(mut model: Model, grid: &Grid, actions: &Grid) -> Result<(Model, Grid)> {
    let on = async |model: &Model, grid: &Grid| reachable(model, grid, actions, None, Depth::Usual).await;
    let fault = match on(&model, grid).await {
        Err(error) if error.kind == ErrorKind::Fault && !model.is_finite() => error,
        reached => return Ok((model, reached?)),
    };
    let fine = Survey::fine_grid(grid, actions);
    let Some((Ok(_), _)) = work::within(FINE_SEARCH_WORK, on(&model, &fine)).await else { return Err(fault) };
    model.clamp_real_states();
    let reached = on(&model, grid).await?;
    Ok((model, reached))
}

/// The part of a grid of a system's variables that it reaches.
pub async fn reachable_under(
    system: &System,
    grid: &Grid,
    fineness: Option<Fineness>,
    depth: Depth,
) -> Result<Grid> {
    let empty = grid.keeping(Vec::new());
    let task = Task { to: &empty, ..system_task(system, grid, fineness, depth) };
    let mut choices = |cell: Code, listed: &mut Vec<usize>| {
        listed.push(system.action_in(grid, cell));
        Ok(0)
    };
    search(&system.model, task, MAX_REACHED, &mut choices).await
}

/// Depth first, which finds new cells fastest, and so soonest shows that there are too many.
async fn search(model: &Model, task: Task<'_>, most: usize, choices: Choices<'_>) -> Result<Grid> {
    let mut found = Found::default();
    let nowhere = Grid::new(Vec::new());
    let start = start_task(model, &nowhere, task.to, start_fineness(model));
    let mut starts = Successors::new(start, most);
    starts.step(0, 0)?;
    found.add(&starts.codes, 0);

    // As in a factored model, the certain part of a step between exact states only shifts what the noisy part reaches.
    let is_exact = task.kernel.targets.iter().all(|target| !target.domain.is_interval());
    let first: Vec<f64> = task.to.axes.iter().map(|axis| axis.centre(0)).collect();
    let parts = task.kernel.split(&first).filter(|_| is_exact && task.problem.is_some());
    let mut noisy = Successors::new(
        Task { kernel: parts.as_ref().map_or(task.kernel, |[noisy, _]| noisy), ..task },
        most,
    );
    let mut certain = parts.as_ref().map(|[_, kernel]| Successors::new(Task { kernel, ..task }, most));
    let mut actions = Vec::new();
    while let Some(cell) = found.pending.pop() {
        // Building finds any fault, and does so faster. Between bins it must be known here, since blur may be to blame.
        if is_exact && found.all.len() as f64 == task.to.product() {
            break;
        }
        actions.clear();
        work::spend(choices(cell, &mut actions)?).await;
        for action in &actions {
            let (mut work, mut shift) = (noisy.step(cell, *action)?, 0);
            if let Some(certain) = &mut certain {
                work += certain.step(cell, *action)?;
                shift = certain.codes[0];
            }
            found.add(&noisy.codes, shift);
            work::spend_many(work + 50 * noisy.codes.len() as u64).await;
            if found.all.len() > most {
                let message = format!("more states can be reached than the limit of {}", count(most as u64));
                return Err(Error::too_large(message).hint(model.how_to_shrink(&[])));
            }
        }
    }
    Ok(task.to.keeping(found.all.into_iter().collect()))
}

#[derive(Default)]
struct Found {
    all: FnvHashSet<Code>,
    /// Those from which no step has been taken yet.
    pending: Vec<Code>,
}

impl Found {
    fn add(&mut self, codes: &[Code], shift: Code) {
        self.pending.extend(codes.iter().map(|code| code + shift).filter(|code| self.all.insert(*code)));
    }
}
