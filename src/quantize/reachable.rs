//! The cells of a grid that can be reached from the start.
//!
//! The search takes the steps that a finite model on those cells would have, so that no row of it leads elsewhere.

use fnv::FnvHashSet;

use super::Quantized;
use super::build::{finest_task, system_task};
use super::pace::Pace;
use super::start::{start_fineness, start_task};
use crate::format::count;
use crate::grid::{Availability, Code, Grid, MAX_PAIRS, Problem};
use crate::integrate::{Fineness, Patch, Successors, Task, moved_by_far_tails};
use crate::model::{Depth, Model};
use crate::simulate::System;
use crate::{Error, Result, work};

/// The most cells that a search finds before it gives up.
pub const MAX_REACHED: usize = 1_000_000;

/// The most work that a search may be expected to take, which is about half a minute.
const MAX_WORK: u64 = 30_000_000_000;

/// The far tails may take so many times the work of the usual ones, and in any case a few seconds.
const FAR_FACTOR: u64 = 10;
const FAR_WORK: u64 = 3_000_000_000;

/// The work of setting up a step, and of looking up a cell that it leads to.
const STEP_WORK: u64 = 200;
const LOOKUP_WORK: u64 = 50;

/// Lists the actions that may be taken in a cell, and returns the work done.
type Choices<'a> = &'a mut (dyn FnMut(Code, &mut Vec<usize>) -> Result<usize> + Send);

/// The part of a grid that some sequence of actions reaches. Without a fineness, steps are integrated as in
/// [`Quantized::new`].
///
/// At [`Depth::Full`] it has the cells that only far tails lead to as well, or else says that it
/// [lacks them](Grid::lacks_far_cells).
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

/// Follows the usual tails, and then those of the task's depth.
async fn search(model: &Model, task: Task<'_>, most: usize, choices: Choices<'_>) -> Result<Grid> {
    let mut search = Search { model, most, choices, found: FnvHashSet::default(), pending: Vec::new() };
    search.add_starts(task.to, Depth::Usual)?;
    let work = search.follow(Task { depth: Depth::Usual, ..task }, MAX_WORK).await?;
    let mut usual = search.grid(task);
    let moved = moved_by_far_tails(task.kernel) | moved_by_far_tails(&model.start);
    if task.depth == Depth::Usual || usual.is_whole_along(moved) {
        return Ok(usual);
    }
    let far_work = (FAR_FACTOR * work).clamp(FAR_WORK, MAX_WORK);
    match work::within(far_work, search.with_far_cells(task, &usual, far_work)).await {
        Some((Ok(grid), _)) => Ok(grid),
        _ => {
            usual.lacks_far_cells = true;
            Ok(usual)
        }
    }
}

struct Search<'a> {
    model: &'a Model,
    /// The most cells that it may find.
    most: usize,
    choices: Choices<'a>,
    found: FnvHashSet<Code>,
    /// Those from which no step has been taken yet.
    pending: Vec<Code>,
}

impl Search<'_> {
    fn add(&mut self, codes: &[Code], shift: Code) {
        self.pending.extend(codes.iter().map(|code| code + shift).filter(|code| self.found.insert(*code)));
    }

    fn add_starts(&mut self, grid: &Grid, depth: Depth) -> Result<()> {
        let nowhere = Grid::new(Vec::new());
        let task = Task { depth, ..start_task(self.model, &nowhere, grid, start_fineness(self.model)) };
        let mut starts = Successors::new(task, self.most);
        starts.step(0, 0)?.ok_or_else(|| self.given_up())?;
        self.add(&starts.codes, 0);
        Ok(())
    }

    fn grid(&self, task: Task<'_>) -> Grid {
        task.to.keeping(self.found.iter().copied().collect())
    }

    /// Takes steps until no cell is pending, and returns their work. Going depth first finds new cells fastest, and so
    /// soonest shows that there are too many.
    async fn follow(&mut self, task: Task<'_>, most_work: u64) -> Result<u64> {
        // As in a factored model, the certain part of a step between exact states only shifts what the noisy part
        // reaches.
        let is_exact = task.kernel.targets.iter().all(|target| !target.domain.is_interval());
        let first: Vec<f64> = task.to.axes.iter().map(|axis| axis.centre(0)).collect();
        let parts = task.kernel.split(&first).filter(|_| is_exact && task.problem.is_some());
        let kernel = parts.as_ref().map_or(task.kernel, |[noisy, _]| noisy);
        let mut noisy = Successors::new(Task { kernel, ..task }, self.most);
        let mut certain =
            parts.as_ref().map(|[_, kernel]| Successors::new(Task { kernel, ..task }, self.most));
        let mut pace = Pace::new(most_work, task.to.product() <= self.most as f64);
        let (mut actions, mut latest_shift) = (Vec::new(), 0);
        while let Some(cell) = self.pending.pop() {
            // Building finds any fault, and does so faster. Between bins it must be known here, since blur may be to
            // blame.
            if is_exact && self.found.len() as f64 == task.to.product() {
                break;
            }
            actions.clear();
            let mut work = (self.choices)(cell, &mut actions)? as u64;
            for action in &actions {
                work += STEP_WORK + noisy.step(cell, *action)?.ok_or_else(|| self.given_up())?;
                let mut shift = 0;
                if let Some(certain) = &mut certain {
                    work += certain.step(cell, *action)?.ok_or_else(|| self.given_up())?;
                    shift = certain.codes[0];
                }
                if std::mem::replace(&mut latest_shift, shift) != shift || !noisy.is_repeat {
                    self.add(&noisy.codes, shift);
                    work += LOOKUP_WORK * noisy.codes.len() as u64;
                }
                work::spend_many(work).await;
                if self.found.len() > self.most {
                    return Err(self.refusal(&format!(
                        "found more states than the limit of {}",
                        count(self.most as u64)
                    )));
                } else if !pace.allows(std::mem::take(&mut work), self.found.len(), self.pending.len()) {
                    return Err(self.given_up());
                }
            }
        }
        Ok(pace.spent)
    }

    fn given_up(&self) -> Error {
        self.refusal("would take too long to find the states that can be reached")
    }

    fn refusal(&self, outcome: &str) -> Error {
        Error::too_large(format!("a search from the start {outcome}")).hint(self.model.how_to_shrink(&[]))
    }

    /// The usual cells and those that far tails lead to, unless the latter have a fault.
    async fn with_far_cells(&mut self, task: Task<'_>, usual: &Grid, most_work: u64) -> Result<Grid> {
        self.pending = (0..usual.count()).map(|cell| usual.code(cell)).collect();
        self.add_starts(task.to, task.depth)?;
        self.follow(task, most_work).await?;
        let grid = self.grid(task);

        // Far tails pass over faults, so only building the new cells' usual rows shows whether they have any.
        let (mut pairs, mut actions) = (Vec::new(), Vec::new());
        for cell in (0..grid.count()).filter(|cell| usual.find(grid.code(*cell)).is_none()) {
            work::spend((self.choices)(grid.code(cell), &mut actions)?).await;
            pairs.extend(actions.drain(..).map(|action| Patch::whole(cell, action)));
        }
        if !pairs.is_empty() {
            let task = Task { from: &grid, to: &grid, depth: Depth::Usual, is_graded: false, ..task };
            let patches = |row: usize, patches: &mut Vec<Patch>| patches.push(pairs[row]);
            Quantized::from_rows(task, pairs.len(), &patches, &|_| (0, 0)).await?;
        }
        Ok(grid)
    }
}
