//! Deterministic integration of a kernel over bins and draws.
//!
//! States are taken at Gauss points. Discrete draws are enumerated, skipping those on untaken branches. For
//! each next state one continuous draw, or else the state itself, is left free: the result is traced along it
//! as a polyline and the exact probability of each bin is read off. Other continuous draws get a quadrature rule.
//!
//! Rows become [`points`], and those split into [branches](branch). From there, [`place`] finds the next states and
//! [`mean`] the cost and reports, which [`tails`] runs as deep as they need.

mod branch;
mod kinds;
mod laws;
mod lines;
mod mean;
mod parabolas;
mod place;
mod points;
mod poles;
mod regime;
mod row;
mod ruler;
mod spread;
mod tails;
mod trace;

use std::ops::Range;

use branch::Branches;
pub use kinds::Kinds;
use mean::Mean;
use place::Placer;
use points::Points;
use tails::TailMeans;

use crate::grid::{Grid, Problem, Row};
use crate::model::{Discrete, Draw, DrawLaw, Family, Kernel, LANES, Law, show_values};
use crate::{Error, Result, work};

/// Chunks in each batch: enough to spread the cost of interpreting, few enough to stay in cache.
const CHUNKS: usize = 8;
const CAPACITY: usize = CHUNKS * LANES;

/// What to integrate, and how finely.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub kernel: &'a Kernel,
    /// The problem whose actions the kernel takes after its states, if it takes any.
    pub problem: Option<&'a Problem>,
    pub from: &'a Grid,
    pub to: &'a Grid,
    /// Panels of two Gauss points along each axis of a bin; with none, the middle stands for the bin.
    pub panels: usize,
    /// Each level doubles the quadrature of draws and quarters the tolerance of tracing.
    pub level: u32,
    /// Whether the means of the kernel's quantities are wanted.
    pub means: bool,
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

/// How much of a task to do.
#[derive(Clone, Copy)]
pub struct Scope {
    /// The outputs that are wanted, one bit each: the targets, the quantities or both.
    pub outputs: u64,
    /// Each step follows the tails of next states further.
    pub depth: u32,
}

/// Where a mixture of patches leads.
pub struct Integral<'a> {
    pub row: Row<'a>,
    /// The mean of each of the kernel's quantities.
    pub means: &'a [Mean],
    /// The probability that a state is clamped.
    pub clamped: f64,
}

/// Lists the patches of a row.
pub type Patches<'a> = &'a (dyn Fn(usize, &mut Vec<Patch>) + Sync);

impl Task<'_> {
    /// Enough panels for results that are good to about 1e-7, or fewer where each point has many outcomes.
    pub fn thorough_panels(&self) -> usize {
        let mut listed = Vec::new();
        let outcomes = |draw: &Draw| match &draw.law {
            DrawLaw::Fixed(Law::Discrete(law)) if law.list(&mut listed) => listed.len(),
            _ if draw.is_discrete() || draw.influence.nonlinear != 0 => 8,
            _ => 1,
        };
        let actions = self.problem.map_or(1, |problem| problem.actions.count());
        let per_point =
            self.kernel.dynamics.draws().iter().map(outcomes).fold(actions, usize::saturating_mul);
        let bins = self.from.bins();
        // Several states share the points, and a kink in one of them needs many along it.
        let has_kink =
            |state: usize| self.from.axes[state].edges().is_some() && self.bent_by_state(state) != 0;
        let extra = if bins.len() > 1 && (0..self.from.axes.len()).any(has_kink) { 8 } else { 1 };
        let points = (extra * (16_384 / per_point).clamp(256, 1024)) as f64;
        let cells = self.from.count() as f64;
        let fits = |panels: &usize| bins.iter().fold(cells, |all, _| all * (2 * panels) as f64) < points;
        (1..).take_while(|panels| !bins.is_empty() && fits(panels)).count() + 1
    }

    /// Integrates rows `0..rows`, and hands them to `emit` in order. Returns the work that it took.
    pub async fn run(
        self,
        rows: usize,
        scope: Scope,
        patches: Patches<'_>,
        emit: &mut (dyn FnMut(usize, Integral<'_>) -> Result<()> + Send),
    ) -> Result<u64> {
        let mut workers = vec![Worker::new(self, scope)];
        let (mut done, mut block, mut total) = (0, 4, 0);
        while done < rows {
            if done > 0 && rows - done > block && total > work::SLICE as u64 / 4 {
                workers.resize_with(work::threads(), || Worker::new(self, scope));
            }
            for worker in &mut workers {
                worker.rows = done..rows.min(done + block);
                done = worker.rows.end;
            }
            work::each(&mut workers, |worker| worker.outcome = worker.integrate(patches));
            let mut most = 1;
            for worker in &workers {
                let work = worker.outcome.clone()?;
                (total, most) = (total + work as u64, most.max(work));
                for (offset, row) in worker.rows.clone().enumerate() {
                    emit(row, worker.integral(offset))?;
                }
            }
            // Small blocks stay in cache, and large ones keep threads from waiting for each other.
            let aim = work::SLICE as u64 / if workers.len() > 1 { 2 } else { 32 };
            block = (block as u64 * aim / most as u64).clamp(1, 32 * block as u64) as usize;
            work::announce(done as f64 / rows as f64);
            work::spend(most).await;
        }
        Ok(total)
    }

    /// Whether a draw that moves a target may have a tail to cut off.
    pub(super) fn has_tails(&self) -> bool {
        let has_tail = |draw: &Draw| match &draw.law {
            DrawLaw::Fixed(Law::Continuous(law)) => law.is_unbounded()[1],
            DrawLaw::Fixed(Law::Discrete(law)) => {
                !matches!(law, Discrete::Bernoulli(_) | Discrete::Categorical(_))
            }
            DrawLaw::Varying(family, _) => {
                !matches!(family, Family::Beta | Family::Bernoulli | Family::Categorical)
            }
        };
        let targets = mask(0..self.to.axes.len());
        self.kernel.dynamics.draws().iter().any(|draw| draw.influence.total & targets != 0 && has_tail(draw))
    }

    /// How much mass times deviation a traced piece may have.
    #[inline]
    fn tolerance(&self) -> f64 {
        1e-5 / f64::from(1 << (2 * self.level))
    }

    /// The targets and the quantities, one bit each.
    pub(super) fn outputs(&self) -> u64 {
        mask(0..self.to.axes.len()) | mask(self.quantities())
    }

    /// The outputs in which the kernel may not be affine in a state.
    fn bent_by_state(&self, state: usize) -> u64 {
        let is_constrained = self.problem.is_some_and(Problem::availability_varies_in_a_bin);
        if is_constrained { u64::MAX } else { self.kernel.dynamics.influence(state).nonlinear }
    }

    /// The outputs whose means are wanted.
    #[inline]
    pub(super) fn quantities(&self) -> Range<usize> {
        let first = self.kernel.targets.len();
        first..first + if self.means { self.kernel.quantities.len() } else { 0 }
    }

    /// The states whose points each stand for a part of a bin.
    fn spread_states(&self) -> impl Iterator<Item = usize> {
        (0..self.from.axes.len()).filter(|state| self.panels > 0 && self.from.axes[*state].edges().is_some())
    }

    /// The draws in which one of these outputs may soar, one bit each.
    fn soaring(&self, outputs: u64) -> u64 {
        let draws = self.kernel.dynamics.draws().iter().rev();
        draws.fold(0, |set, draw| set << 1 | u64::from(draw.influence.explosive & outputs != 0))
    }

    fn without_mean(&self, output: usize, points: &Points<'_>, point: usize, cause: &str) -> Error {
        let Kernel { inputs, targets, quantities, dynamics, .. } = self.kernel;
        let mut given = vec![0.0; inputs.len()];
        given.chunks_mut(1).enumerate().for_each(|(input, value)| points.fill(input, point, value));
        let (name, given) = (&quantities[output - targets.len()], show_values(inputs, &given));
        Error::fault(format!("`{name}` has no mean at {given}: {cause}"))
            .at(dynamics.place(output))
            .hint("bound it, for example with `clamp`, or keep the draw away from where it is so large")
    }
}

/// Integrates one block of rows at a time. No result depends on how rows are divided into blocks.
struct Worker<'a> {
    rows: Range<usize>,
    outcome: Result<usize>,
    points: Points<'a>,
    // Next states and means are separate passes, so that each meets only the draws that it depends on.
    places: Option<(Branches<'a>, Placer<'a>)>,
    averages: Option<TailMeans<'a>>,
}

impl<'a> Worker<'a> {
    fn new(task: Task<'a>, Scope { outputs, depth }: Scope) -> Self {
        let quantities = outputs & mask(task.quantities());
        let targets = outputs & !quantities;
        Self {
            rows: 0..0,
            outcome: Ok(0),
            points: Points::new(task),
            places: (targets != 0)
                .then(|| (Branches::new(task, targets, Placer::roles(task)), Placer::new(task, depth))),
            averages: (quantities != 0).then(|| TailMeans::new(task)),
        }
    }

    fn integrate(&mut self, patches: Patches<'_>) -> Result<usize> {
        let (rows, points, mut work) = (&self.rows, &mut self.points, 0);
        points.list(rows.clone(), patches);
        if let Some((branches, placer)) = &mut self.places {
            placer.rows.clear();
            work += branches
                .run(points, 0..points.all.len(), placer.depth, &mut |leaves| placer.absorb(leaves))?;
            placer.rows.move_to(rows.len());
        }
        Ok(work + self.averages.as_mut().map_or(Ok(0), |averages| averages.run(points, rows.len()))?)
    }

    #[inline]
    fn integral(&self, offset: usize) -> Integral<'_> {
        let nowhere = (Row { states: &[], probabilities: &[], runs: &[] }, 0.0);
        let (row, clamped) = self.places.as_ref().map_or(nowhere, |(_, placer)| placer.rows.get(offset));
        Integral { row, means: self.averages.as_ref().map_or(&[], |all| all.of_row(offset)), clamped }
    }
}

/// The positions of the bits that are set.
#[inline]
fn bits(mut set: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// The bits of a range of outputs.
fn mask(outputs: Range<usize>) -> u64 {
    outputs.fold(0, |set, output| set | 1 << output)
}
