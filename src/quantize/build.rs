//! The finite models that can be built: which rows each has, and how finely they are integrated.

use super::Quantized;
use super::factored::Factored;
use crate::Result;
use crate::grid::{Grid, Problem, Weights};
use crate::integrate::{Fineness, Patch, Patches, Task};
use crate::model::{Depth, Kernel, Variable};
use crate::simulate::System;

/// The points of the rules for draws, and the most strata that they take for each deviation. Where the states are
/// finite, a row starts from one point and not from all over a bin, so it can afford more.
const IN_BINS: (f64, f64) = (256.0, 4.0);
const AT_POINTS: (f64, f64) = (2048.0, 16.0);
/// The same for a look at a fine grid, and the points that the states get over a whole grid, alone and with others.
const ROUGHLY: (f64, f64) = (64.0, 1.0);
const STATE_POINTS: [f64; 2] = [512.0, 8192.0];
/// The same where one of several states has no noise to smooth its steps over the edges.
const NOISELESS_POINTS: f64 = 160_000.0;
/// A finite model takes fewer points than these where they would take more work than this.
const BUDGET: u64 = 200_000_000;

impl Quantized {
    /// The finite model of a problem, accurate to about 1e-7 where that is affordable. Its pairs are the problem's.
    pub async fn new(problem: &Problem, weights: &Weights) -> Result<Self> {
        Self::to_depth(problem, weights, Depth::Usual).await
    }

    pub(crate) async fn to_depth(problem: &Problem, weights: &Weights, depth: Depth) -> Result<Self> {
        let mut task = Task { depth, ..finest_task(problem, weights.grid(problem))? };
        if let Weights::Centre = weights {
            task.fineness.panels = 0;
        }
        let patches = |pair: usize, patches: &mut Vec<Patch>| {
            let (cell, action) = problem.pair(pair);
            match weights {
                Weights::Fine(fine) => {
                    patches.extend(fine.shares(pair).map(|(cell, weight)| Patch { cell, action, weight }))
                }
                _ => patches.push(Patch::whole(cell, action)),
            }
        };
        task.fineness = task.affordable(problem.pair_count(), &patches, BUDGET).await?;
        Self::with_all_pairs(problem, task, &patches).await
    }

    /// Does a task that has a row for each of a problem's pairs.
    async fn with_all_pairs(problem: &Problem, task: Task<'_>, patches: Patches<'_>) -> Result<Self> {
        match Factored::new(problem) {
            Some(factored) => factored.build(task).await,
            None => Self::from_rows(task, problem.pair_count(), patches, &|pair| problem.pair(pair)).await,
        }
    }

    /// The finite model of a problem on a fine grid, which needs few points in each bin.
    pub(crate) async fn fine(problem: &Problem) -> Result<Self> {
        let rules = if problem.model.is_finite() { AT_POINTS } else { ROUGHLY };
        let task = task(problem, &problem.states, rules)?;
        Self::with_all_pairs(problem, task, &whole_pairs(problem)).await
    }

    /// The mean cost and reports at the middle of each cell, for each pair. Next states are not told apart.
    pub(crate) async fn means(problem: &Problem) -> Result<Self> {
        let mut task = Task { to: &Grid::new(Vec::new()), ..task(problem, &problem.states, ROUGHLY)? };
        task.fineness.panels = 0;
        Self::from_rows(task, problem.pair_count(), &whole_pairs(problem), &|_| (0, 0)).await
    }

    /// The finite model of a problem for grading, with the doubts of its cost.
    pub(crate) async fn of_pairs(problem: &Problem, fineness: Fineness, depth: Depth) -> Result<Self> {
        let fineness = fineness.shared_by(problem.pair_count());
        let task = Task {
            fineness,
            depth,
            quantities: 1,
            is_graded: true,
            ..task(problem, &problem.states, ROUGHLY)?
        };
        Self::with_all_pairs(problem, task, &whole_pairs(problem)).await
    }

    /// The steps of a system from some cells of a grid of its variables, with one row for each of them. The grid
    /// refines that of a table. Without a fineness, they are integrated as for finite states.
    pub(crate) async fn of_system(
        system: &System,
        grid: &Grid,
        cells: &[usize],
        fineness: Option<Fineness>,
        depth: Depth,
    ) -> Result<Self> {
        let patches = |row: usize, patches: &mut Vec<Patch>| {
            patches.push(Patch::whole(cells[row], system.action_in(grid, grid.code(cells[row]))));
        };
        let mut task = system_task(system, grid, fineness, depth);
        task.fineness = task.fineness.shared_by(cells.len());
        if fineness.is_none() {
            task.fineness = task.affordable(cells.len(), &patches, BUDGET).await?;
        }
        Self::from_rows(task, cells.len(), &patches, &|row| (row, 0)).await
    }
}

/// The task of [`Quantized::new`], before it is made affordable.
pub(super) fn finest_task<'a>(problem: &'a Problem, from: &'a Grid) -> Result<Task<'a>> {
    let mut task = task(problem, from, if problem.model.is_finite() { AT_POINTS } else { IN_BINS })?;
    task.fineness.panels = panels(from, task.kernel);
    Ok(task)
}

pub(super) fn system_task<'a>(
    system: &'a System,
    grid: &'a Grid,
    fineness: Option<Fineness>,
    depth: Depth,
) -> Task<'a> {
    let kernel = &system.kernel;
    let finest = Fineness::new(1, Fineness::affordable(kernel, AT_POINTS.0, AT_POINTS.1), 1);
    Task {
        kernel,
        problem: system.table.as_ref().map(|(problem, _)| problem),
        from: grid,
        to: grid,
        fineness: fineness.unwrap_or(finest),
        depth,
        quantities: kernel.quantities.len(),
        is_graded: true,
    }
}

pub(super) fn rough_task<'a>(problem: &'a Problem, grid: &'a Grid) -> Result<Task<'a>> {
    Ok(Task { to: grid, quantities: 0, ..task(problem, grid, ROUGHLY)? })
}

fn task<'a>(problem: &'a Problem, from: &'a Grid, (points, finest): (f64, f64)) -> Result<Task<'a>> {
    let kernel = problem.model.transition()?;
    Ok(Task {
        kernel,
        problem: Some(problem),
        from,
        to: &problem.states,
        fineness: Fineness::new(1, Fineness::affordable(kernel, points, finest), problem.pair_count()),
        depth: Depth::Usual,
        quantities: kernel.quantities.len(),
        is_graded: false,
    })
}

/// One row for each of a problem's pairs.
pub(super) fn whole_pairs(problem: &Problem) -> impl Fn(usize, &mut Vec<Patch>) + Sync {
    |pair, patches| {
        let (cell, action) = problem.pair(pair);
        patches.push(Patch::whole(cell, action));
    }
}

/// The panels along each axis of a bin that give a grid about [`STATE_POINTS`].
fn panels(grid: &Grid, kernel: &Kernel) -> usize {
    let is_noiseless =
        |(state, target): (usize, &Variable)| target.domain.is_interval() && !kernel.has_noise_in(state);
    let dimensions = grid.bins().len().max(1) as f64;
    let points = if dimensions > 1.0 && kernel.targets.iter().enumerate().any(is_noiseless) {
        NOISELESS_POINTS
    } else {
        STATE_POINTS[usize::from(dimensions > 1.0)]
    };
    (libm::pow(points / grid.count() as f64, 1.0 / dimensions) / 2.0).ceil() as usize
}
