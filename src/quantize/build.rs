//! The finite models that can be built: which rows each has, and how finely they are integrated.

use super::Quantized;
use super::assemble::Pairs;
use super::factored::Factored;
use crate::Result;
use crate::grid::{Grid, Policy, Problem, Weights};
use crate::integrate::{Patch, Task};
use crate::simulate::System;

/// How finely draws are integrated; see [`Task::level`]. Where the states are finite, a row starts from one point
/// and not from all over a bin, so it can afford more.
const LEVEL_IN_BINS: u32 = 2;
const LEVEL_AT_POINTS: u32 = 5;

impl Quantized {
    /// The finite model of a problem, accurate to about 1e-7 where that is affordable. Its pairs are the problem's.
    pub async fn new(problem: &Problem, weights: &Weights) -> Result<Self> {
        let level = if problem.model.is_finite() { LEVEL_AT_POINTS } else { LEVEL_IN_BINS };
        let mut task = Self::task(problem, weights.grid(problem), level)?;
        if let Some(factored) = Factored::new(problem, task) {
            let built = factored.build().await?;
            if built.depth_needed(&task) == 0 {
                return Ok(built);
            }
        }
        task.panels = if let Weights::Centre = weights { 0 } else { task.thorough_panels() };
        let patches = |pair: usize, patches: &mut Vec<Patch>| {
            let (cell, action) = problem.pair(pair);
            match weights {
                Weights::Fine(fine) => {
                    patches.extend(fine.shares(pair).map(|(cell, weight)| Patch { cell, action, weight }))
                }
                _ => patches.push(Patch::whole(cell, action)),
            }
        };
        Self::from_rows(task, problem.pair_count(), &patches, &|pair| problem.pair(pair)).await
    }

    /// The finite model of a problem on a fine grid, which needs few points in each bin. See [`Task::level`].
    pub(crate) async fn fine(problem: &Problem, level: u32) -> Result<Self> {
        Self::of_pairs(problem, Self::task(problem, &problem.states, level)?, &|pair| problem.pair(pair))
            .await
    }

    /// The mean cost and reports at the middle of each cell, for each pair. Next states are not told apart.
    pub(crate) async fn means(problem: &Problem) -> Result<Self> {
        let to = &problem.states.recut(1);
        let task = Task { to, panels: 0, ..Self::task(problem, &problem.states, 1)? };
        Self::of_pairs(problem, task, &|_| (0, 0)).await
    }

    /// The steps of a system from some cells of a grid of its variables, with one row for each of them.
    pub(crate) async fn of_system(system: &System, grid: &Grid, cells: &[usize], level: u32) -> Result<Self> {
        let kernel = &system.kernel;
        let problem = system.table.as_ref().map(|(problem, _)| problem);
        let task = Task { kernel, problem, from: grid, to: grid, panels: 0, level, means: true };
        let patches = |row: usize, patches: &mut Vec<Patch>| {
            let action = system.table.as_ref().map_or(0, |(_, policy)| policy.action(cells[row]));
            patches.push(Patch::whole(cells[row], action));
        };
        Self::from_rows(task, cells.len(), &patches, &|row| (row, 0)).await
    }

    /// The chain that a policy of the problem gives on a finer grid.
    pub(crate) async fn chain(problem: &Problem, policy: &Policy, grid: &Grid, level: u32) -> Result<Self> {
        let parents = problem.states.parents(grid);
        let action = |cell: usize| policy.action(parents[cell] as usize);
        let patches = |cell: usize, patches: &mut Vec<Patch>| patches.push(Patch::whole(cell, action(cell)));
        let task = Task { to: grid, ..Self::task(problem, grid, level)? };
        Self::from_rows(task, grid.count(), &patches, &|cell| (cell, action(cell))).await
    }

    /// With one row for each of a problem's pairs.
    async fn of_pairs(problem: &Problem, task: Task<'_>, pairs: Pairs<'_>) -> Result<Self> {
        let patches = |pair: usize, patches: &mut Vec<Patch>| {
            let (cell, action) = problem.pair(pair);
            patches.push(Patch::whole(cell, action));
        };
        Self::from_rows(task, problem.pair_count(), &patches, pairs).await
    }

    fn task<'a>(problem: &'a Problem, from: &'a Grid, level: u32) -> Result<Task<'a>> {
        let kernel = problem.model.transition()?;
        Ok(Task { kernel, problem: Some(problem), from, to: &problem.states, panels: 1, level, means: true })
    }
}
