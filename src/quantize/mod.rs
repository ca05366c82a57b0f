//! The finite model of Kara and Yüksel's equation 15: costs and transitions averaged over bins.

mod assemble;
mod exploration;
mod factored;

use crate::grid::{Grid, Policy, Problem, Weights};
use crate::integrate::{Patch, Patches, Task};
pub use exploration::Exploration;
use factored::Factored;

use crate::Result;
use crate::model::Model;
use crate::solve::FiniteModel;

/// The most transition entries that a finite model may store.
pub const MAX_ENTRIES: usize = 50_000_000;

/// A finite model, with what else a step from each pair leads to.
pub struct Quantized {
    pub finite: FiniteModel,
    /// For each quantity after the cost, its mean at each pair.
    pub reports: Vec<Vec<f64>>,
    /// For each pair, the probability that a state is clamped.
    pub clamped: Vec<f64>,
    /// For each quantity, the most that a mean may be off by for tails that were cut off or extrapolated.
    pub doubts: Vec<f64>,
    pub poles: Vec<Pole>,
    /// The work that building it took.
    pub work: u64,
}

/// A pair in whose bin a quantity has no bound.
pub struct Pole {
    pub quantity: usize,
    pub pair: usize,
    /// How far off its mean may be. This is infinite if there is none, and the pole is then left out.
    pub doubt: f64,
}

impl Quantized {
    /// Adds to the doubts those about poles that have a mean, given the long-run share of each pair.
    pub fn weigh_poles(&mut self, share: &dyn Fn(usize) -> f64) {
        for pole in self.poles.iter().filter(|pole| pole.doubt.is_finite()) {
            self.doubts[pole.quantity] += share(pole.pair) * pole.doubt;
        }
    }

    /// The finite model of a problem, accurate to about 1e-7 where that is affordable. Its pairs are the problem's.
    pub async fn new(problem: &Problem, weights: &Weights) -> Result<Self> {
        let mut task =
            Self::task(problem, weights.grid(problem), if problem.model.is_finite() { 5 } else { 2 })?;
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
                _ => patches.push(Patch { cell, action, weight: 1.0 }),
            }
        };
        Self::from_rows(task, problem.pair_count(), &patches, &|pair| problem.pair(pair)).await
    }

    /// The finite model of a problem on a fine grid, which needs few points in each bin. See [`Task::level`].
    pub async fn fine(problem: &Problem, level: u32) -> Result<Self> {
        let patches = |pair: usize, patches: &mut Vec<Patch>| {
            let (cell, action) = problem.pair(pair);
            patches.push(Patch { cell, action, weight: 1.0 });
        };
        let task = Self::task(problem, &problem.states, level)?;
        Self::from_rows(task, problem.pair_count(), &patches, &|pair| problem.pair(pair)).await
    }

    /// The chain that a policy of the problem gives on a finer grid.
    pub async fn chain(problem: &Problem, policy: &Policy, grid: &Grid, level: u32) -> Result<Self> {
        let parents = problem.states.parents(grid);
        let action = |cell: usize| policy.action(parents[cell] as usize);
        let patches = |cell: usize, patches: &mut Vec<Patch>| {
            patches.push(Patch { cell, action: action(cell), weight: 1.0 })
        };
        let task = Task { to: grid, ..Self::task(problem, grid, level)? };
        Self::from_rows(task, grid.count(), &patches, &|cell| (cell, action(cell))).await
    }

    fn task<'a>(problem: &'a Problem, from: &'a Grid, level: u32) -> Result<Task<'a>> {
        let kernel = problem.model.transition()?;
        Ok(Task { kernel, problem: Some(problem), from, to: &problem.states, panels: 1, level, means: true })
    }
}

/// The probability of starting in each cell of a grid of the states, or of the states and memories.
pub async fn start_distribution(model: &Model, grid: &Grid) -> Result<Vec<f64>> {
    let task = Task {
        kernel: &model.start,
        problem: None,
        from: &Grid { axes: Vec::new() },
        to: grid,
        panels: 0,
        level: 2,
        means: false,
    };
    let whole = |_, patches: &mut Vec<Patch>| patches.push(Patch { cell: 0, action: 0, weight: 1.0 });
    Ok(Quantized::from_rows(task, 1, &whole, &|_| (0, 0)).await?.finite.dense_row(0))
}
