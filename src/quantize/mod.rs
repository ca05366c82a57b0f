//! The finite model of Kara and Yüksel's equation 15: costs and transitions averaged over bins.

mod assemble;
mod exploration;
mod factored;
mod start;
mod survey;

use crate::grid::{Grid, Policy, Problem, Weights};
use crate::integrate::{Patch, Patches, Task};
use assemble::Pairs;
pub(crate) use exploration::Exploration;
use factored::Factored;
pub(crate) use start::{start_distribution, start_distribution_at_level};
pub(crate) use survey::{survey_costs, survey_gains};

use crate::Result;
use crate::simulate::System;
use crate::solve::FiniteModel;
use crate::statistics::Averages;

/// The most transition entries that a finite model may store.
pub(crate) const MAX_ENTRIES: usize = 50_000_000;

/// A finite model, with what else a step from each pair leads to.
pub struct Quantized {
    /// The mean cost and the row of each pair.
    pub finite: FiniteModel,
    /// For each `report`, its mean at each pair.
    pub reports: Vec<Vec<f64>>,
    /// For each pair, the probability that a state is clamped.
    pub clamped: Vec<f64>,
    /// For each quantity, the most that a mean may be off by for tails that were cut off or extrapolated.
    pub(crate) doubts: Vec<f64>,
    pub(crate) poles: Vec<Pole>,
    /// The work that building it took.
    pub(crate) work: u64,
}

/// A pair in whose bin a quantity has no bound.
pub(crate) struct Pole {
    pub quantity: usize,
    pub pair: usize,
    /// How far off its mean may be. This is infinite if there is none, and the pole is then left out.
    pub doubt: f64,
}

impl Quantized {
    /// Adds to the doubts those about poles that have a mean, given the long-run share of each pair.
    pub(crate) fn weigh_poles(&mut self, share: &dyn Fn(usize) -> f64) {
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
        let (kernel, problem) = (&system.kernel, system.table.as_ref().map(|(problem, _)| problem));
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

    /// The long-run averages under a policy that spends these shares of its time in each state, with so many reports.
    pub(crate) fn averages(&self, policy: &Policy, shares: &[f64], reports: usize) -> Averages<f64> {
        let mean = |of_pair: &[f64]| self.finite.mean_under(policy, shares, of_pair);
        Averages {
            payoff: mean(self.finite.costs()),
            reports: self.reports[..reports].iter().map(|report| mean(report)).collect(),
            clamped: mean(&self.clamped),
        }
    }

    /// What those averages may be off by, for tails that were cut off or extrapolated.
    pub(crate) fn tail_errors(&self, reports: usize) -> Averages<f64> {
        Averages { payoff: self.doubts[0], reports: self.doubts[1..=reports].to_vec(), clamped: 0.0 }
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
