//! Integrates many rows, on all threads.

use std::ops::Range;

use super::Fineness;
use super::joint::JointLaws;
use super::landing::{FAINT, Lander};
use super::mean::{Averager, Mean};
use super::place::Placer;
use super::program::Program;
use super::regions::Regions;
use crate::grid::{Grid, Problem, Row};
use crate::model::{Depth, Draw, DrawLaw, Family, Kernel, Law};
use crate::{Result, work};

/// One row in so many is tried, within these bounds, and their work stands for that of all.
const TRIED_ONE_IN: usize = 200;
const TRIED_ROWS: [usize; 2] = [3, 64];
/// What is taken for the least chance of an outcome, where that depends on the state.
const LEAST_VARYING_CHANCE: f64 = 1e-6;
/// The fineness of draws that is never halved to save work.
const COARSEST: f64 = 0.25;

/// What to integrate, and how finely.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub kernel: &'a Kernel,
    /// The problem whose actions the kernel takes after its states, if it takes any.
    pub problem: Option<&'a Problem>,
    pub from: &'a Grid,
    pub to: &'a Grid,
    pub fineness: Fineness,
    /// How far the tails of next states are followed. Those of quantities are followed as far as they matter.
    pub depth: Depth,
    /// How many of the kernel's quantities are wanted, from the first.
    pub quantities: usize,
    /// Whether all that is in doubt is wanted, row by row.
    pub is_graded: bool,
}

/// A cell of the grid `from`, taken uniformly, and an action. A row mixes patches by weights that sum to 1.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub cell: usize,
    pub action: usize,
    pub weight: f64,
}

impl Patch {
    /// The only patch of a row.
    pub fn whole(cell: usize, action: usize) -> Self {
        Self { cell, action, weight: 1.0 }
    }
}

/// What was integrated of one row.
pub enum Integral<'a> {
    Targets {
        row: Row<'a>,
        /// The probability that a state is clamped.
        clamped: f64,
        /// The probability that may be in the wrong cell, for switches that were not found.
        misplaced: f64,
    },
    Quantity(Mean),
}

/// Lists the patches of a row.
pub type Patches<'a> = &'a (dyn Fn(usize, &mut Vec<Patch>) + Sync);

type Emit<'a> = &'a mut (dyn FnMut(usize, Integral<'_>) -> Result<()> + Send);

impl<'a> Task<'a> {
    /// Sets of outputs that are integrated together, so that each meets only the draws that it depends on: the
    /// targets, and then each quantity.
    pub fn groups(&self) -> impl Iterator<Item = u64> + use<> {
        let first = self.kernel.targets.len();
        [self.targets()].into_iter().chain((first..first + self.quantities).map(|output| 1 << output))
    }

    /// Integrates one group of outputs in rows `0..rows`, and hands them to `emit` in order. Returns the work that
    /// it took.
    pub async fn run(self, outputs: u64, rows: usize, patches: Patches<'_>, emit: Emit<'_>) -> Result<u64> {
        let joint = JointLaws::new(self, outputs, rows, patches).await?;
        let mut workers = vec![Worker::new(self, outputs)];
        let (mut done, mut block, mut total) = (0, 1, 0);
        while done < rows {
            if done > 0 && rows - done > block && total > work::SLICE as u64 / 4 {
                workers.resize_with(work::threads(), || Worker::new(self, outputs));
            }
            for worker in &mut workers {
                worker.rows = done..rows.min(done + block);
                done = worker.rows.end;
            }
            work::each(&mut workers, |worker| worker.outcome = worker.integrate(patches, joint.as_ref()));
            let (before, mut most) = (total, 1);
            for worker in &workers {
                let work = worker.outcome.clone()?;
                (total, most) = (total + work, most.max(work));
                for (offset, row) in worker.rows.clone().enumerate() {
                    emit(row, worker.integral(offset))?;
                }
            }
            // Small blocks stay in cache, and large ones keep threads from waiting for each other.
            let aim = work::SLICE as u64 / if workers.len() > 1 { 2 } else { 32 };
            block = (block as u64 * aim / most).clamp(1, 32 * block as u64) as usize;
            work::announce(done as f64 / rows as f64);
            work::spend_many(total - before).await;
        }
        Ok(total)
    }

    /// The task's fineness, or a coarser one if a few rows show that all of them would take more work than `budget`.
    pub async fn affordable(self, rows: usize, patches: Patches<'_>, budget: u64) -> Result<Fineness> {
        let is_costly =
            |draw: &Draw| !draw.is_discrete() && (draw.is_parameter || draw.influence.nonlinear != 0);
        let has_rules =
            Fineness::outer_draws(self.kernel) > 0 || self.kernel.dynamics.draws().iter().any(is_costly);
        if !has_rules && (self.fineness.panels <= 1 || self.spread_states().len() < 2) {
            return Ok(self.fineness);
        }
        let tried = (rows / TRIED_ONE_IN).clamp(TRIED_ROWS[0], TRIED_ROWS[1]).min(rows);
        let some = |row: usize, listed: &mut Vec<Patch>| {
            patches(((row as f64 + 0.5) / tried as f64 * rows as f64) as usize, listed)
        };
        let halved = |&Fineness { panels, draws, .. }: &Fineness| {
            let coarser = Fineness::new(panels.div_ceil(2), (draws / 2.0).max(draws.min(COARSEST)), rows);
            (coarser.panels < panels || coarser.draws < draws).then_some(coarser)
        };
        let mut candidates: Vec<Fineness> = std::iter::successors(Some(self.fineness), halved).collect();
        let mut earlier = 0;
        while let Some(fineness) = candidates.pop() {
            let mut work = 0;
            for outputs in self.groups().filter(|_| !candidates.is_empty()) {
                work += Self { fineness, ..self }.run(outputs, tried, &some, &mut |_, _| Ok(())).await?;
            }
            let growth = if earlier > 0 { work as f64 / earlier as f64 } else { 4.0 };
            if candidates.is_empty() || work as f64 * growth * (rows / tried) as f64 > budget as f64 {
                return Ok(fineness);
            }
            earlier = work;
        }
        Ok(self.fineness)
    }

    /// The outputs that are placed on the grid `to`, one bit each.
    pub fn targets(&self) -> u64 {
        (1 << self.to.axes.len()) - 1
    }

    /// What finds where those land, and what puts that in cells.
    pub(super) fn landing(&self) -> (Lander<'a>, Placer<'a>) {
        let program = Program::new(self.kernel, self.targets(), &self.spread_states(), 0);
        (
            Lander::new(program, self.fineness, self.depth),
            Placer::new(self.to, &self.kernel.targets, self.depth),
        )
    }

    /// The states whose values are spread over their bins.
    pub(super) fn spread_states(&self) -> Vec<usize> {
        let is_spread = |state: &usize| self.fineness.panels > 0 && self.from.axes[*state].edges().is_some();
        (0..self.from.axes.len()).filter(is_spread).collect()
    }
}

/// About the most probability that a row leaves beyond the tails of its draws.
pub fn beyond_tails(kernel: &Kernel, targets: usize, depth: Depth) -> f64 {
    let moving =
        kernel.dynamics.draws().iter().filter(|draw| draw.influence.total & ((1 << targets) - 1) != 0);
    moving.map(|draw| left_out(kernel, draw, depth)).fold(0.0, f64::max)
}

/// The outputs that depend on a draw with more to it than its usual tails, one bit each.
pub fn moved_by_far_tails(kernel: &Kernel) -> u64 {
    let cut = kernel
        .dynamics
        .draws()
        .iter()
        .filter(|draw| left_out(kernel, draw, Depth::Usual) > Depth::Full.tail());
    cut.fold(0, |moved, draw| moved | draw.influence.total)
}

/// About the probability that lies beyond a draw's tails, or in combinations with others that are too faint to be kept.
fn left_out(kernel: &Kernel, draw: &Draw, depth: Depth) -> f64 {
    let faint = FAINT * depth.tail();
    match &draw.law {
        _ if least_chance(draw).is_some() => {
            let rarest: f64 = kernel.dynamics.draws().iter().filter_map(least_chance).product();
            if rarest > faint { 0.0 } else { faint }
        }
        DrawLaw::Fixed(Law::Discrete(law)) if depth == Depth::Usual => law.unlisted(),
        _ => depth.tail(),
    }
}

/// That of the rarest outcome of a draw that has no tails.
fn least_chance(draw: &Draw) -> Option<f64> {
    match &draw.law {
        DrawLaw::Fixed(Law::Discrete(law)) if !law.has_tails() => {
            let mut outcomes = Vec::new();
            law.list(&mut outcomes);
            outcomes.iter().map(|outcome| outcome.probability).filter(|chance| *chance > 0.0).reduce(f64::min)
        }
        DrawLaw::Varying(Family::Bernoulli | Family::Categorical, _) => Some(LEAST_VARYING_CHANCE),
        _ => None,
    }
}

/// Integrates one block of rows at a time. No result depends on how rows are divided into blocks.
struct Worker<'a> {
    task: Task<'a>,
    rows: Range<usize>,
    outcome: Result<u64>,
    regions: Regions<'a>,
    job: Job<'a>,
}

enum Job<'a> {
    /// With the misplaced probability of each row.
    Targets(Box<Lander<'a>>, Box<Placer<'a>>, Vec<f64>),
    Quantity(Box<Averager<'a>>, Vec<Mean>),
}

impl<'a> Worker<'a> {
    fn new(task: Task<'a>, outputs: u64) -> Self {
        let job = if outputs == task.targets() {
            let (lander, placer) = task.landing();
            Job::Targets(Box::new(lander), Box::new(placer), Vec::new())
        } else {
            let program = Program::new(task.kernel, outputs, &task.spread_states(), 0);
            let mut averager = Averager::new(program, task.fineness);
            averager.counts_rounding = task.is_graded;
            Job::Quantity(Box::new(averager), Vec::new())
        };
        Self { task, rows: 0..0, outcome: Ok(0), regions: Regions::new(task.kernel, task.problem), job }
    }

    /// Returns the work done.
    fn integrate(&mut self, patches: Patches<'_>, joint: Option<&JointLaws>) -> Result<u64> {
        match &mut self.job {
            Job::Targets(_, placer, misplaced) => {
                placer.rows.clear();
                misplaced.clear();
            }
            Job::Quantity(_, means) => means.clear(),
        }
        let mut listed = Vec::new();
        for row in self.rows.clone() {
            listed.clear();
            patches(row, &mut listed);
            self.integrate_row(&listed, joint)?;
        }
        let parts = match &mut self.job {
            Job::Targets(lander, ..) => &mut lander.parts,
            Job::Quantity(averager, _) => &mut averager.parts,
        };
        Ok(std::mem::take(&mut parts.inspector.program.work))
    }

    #[inline]
    fn integrate_row(&mut self, patches: &[Patch], joint: Option<&JointLaws>) -> Result<()> {
        match &mut self.job {
            Job::Targets(lander, placer, misplaced) => {
                for patch in patches {
                    let mut place = |landing: &super::Landing<'_>| placer.place(landing);
                    self.regions.of_patch(&self.task, *patch, |bounds, weight| {
                        let program = &mut lander.parts.inspector.program;
                        match joint.and_then(|joint| joint.land(program, bounds, weight, &mut place)) {
                            Some(()) => Ok(()),
                            None => lander.land(bounds, weight, &mut place),
                        }
                    })?;
                }
                placer.rows.finish_row();
                misplaced.push(std::mem::take(&mut lander.doubt) + std::mem::take(&mut placer.misplaced));
            }
            Job::Quantity(averager, means) => {
                let mut mean = Mean::default();
                for patch in patches {
                    self.regions.of_patch(&self.task, *patch, |bounds, weight| {
                        let inspector = &mut averager.parts.inspector;
                        let listed =
                            joint.and_then(|joint| joint.mean(inspector, bounds, self.task.is_graded));
                        listed.map_or_else(|| averager.mean(bounds), Ok).map(|part| mean.add(weight, part))
                    })?;
                }
                means.push(mean);
            }
        }
        Ok(())
    }

    #[inline]
    fn integral(&self, offset: usize) -> Integral<'_> {
        match &self.job {
            Job::Targets(_, placer, misplaced) => {
                let (row, clamped) = placer.rows.get(offset);
                Integral::Targets { row, clamped, misplaced: misplaced[offset] }
            }
            Job::Quantity(_, means) => Integral::Quantity(means[offset]),
        }
    }
}
