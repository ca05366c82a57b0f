//! Deterministic integration of a kernel over bins and draws.
//!
//! States are taken at Gauss points. Discrete draws are enumerated, skipping those on untaken branches. For
//! each next state one continuous draw, or else the state itself, is left free: the result is traced along it
//! as a polyline and the exact probability of each bin is read off. Other continuous draws get a quadrature rule.

mod branch;
mod mean;
mod place;
mod row;
mod trace;

use branch::{Branches, Leaves};
use mean::Means;
use place::Placer;

use crate::grid::{Grid, Problem};
use crate::model::{DrawLaw, Kernel, Law};
use crate::solve::Row;
use crate::{Result, work};

/// Chunks in each batch: enough to spread the cost of interpreting, few enough to stay in cache.
const CHUNKS: usize = 8;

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

/// Where a mixture of patches leads.
pub struct Integral<'a> {
    pub row: Row<'a>,
    /// The mean of each of the kernel's quantities.
    pub means: &'a [f64],
    /// The probability that a state is clamped.
    pub clamped: f64,
}

/// Lists the patches of a row.
pub type Patches<'a> = &'a (dyn Fn(usize, &mut Vec<Patch>) + Sync);

impl Task<'_> {
    /// Enough panels for results that are good to about 1e-7, or fewer where each point has many outcomes.
    pub fn thorough_panels(&self) -> usize {
        let mut listed = Vec::new();
        let outcomes = |draw: &crate::model::Draw| match &draw.law {
            DrawLaw::Fixed(Law::Discrete(law)) if law.list(&mut listed) => listed.len(),
            _ if draw.is_discrete() || draw.influence.bends != 0 => 8,
            _ => 1,
        };
        let actions = self.problem.map_or(1, |problem| problem.actions.count());
        let per_point =
            self.kernel.dynamics.draws().iter().map(outcomes).fold(actions, usize::saturating_mul);
        let points = (16_384 / per_point).clamp(256, 1024) as f64;
        let bins = self.from.bins();
        let cells = self.from.count() as f64;
        let fits = |panels: &usize| bins.iter().fold(cells, |all, _| all * (2 * panels) as f64) < points;
        (1..).take_while(|panels| !bins.is_empty() && fits(panels)).count() + 1
    }

    /// Integrates rows `0..rows`, and hands them to `emit` in order. Returns the work that it took.
    pub async fn run(
        self,
        rows: usize,
        patches: Patches<'_>,
        emit: &mut (dyn FnMut(usize, Integral<'_>) -> Result<()> + Send),
    ) -> Result<u64> {
        let mut workers = vec![Worker::new(self)];
        let (mut done, mut block, mut total) = (0, 4, 0);
        while done < rows {
            if done > 0 && rows - done > block && total > work::SLICE as u64 / 4 {
                workers.resize_with(work::threads(), || Worker::new(self));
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
                    let (placed, clamped) = worker.places.leaves.rows.get(offset);
                    emit(row, Integral { row: placed, means: worker.means.leaves.of_row(offset), clamped })?;
                }
            }
            block = (block as u64 * work::SLICE as u64 / most as u64).clamp(1, 32 * block as u64) as usize;
            work::announce(done as f64 / rows as f64);
            work::spend(most).await;
        }
        Ok(total)
    }
}

/// Integrates one block of rows at a time. No result depends on how rows are divided into blocks.
struct Worker<'a> {
    task: Task<'a>,
    rows: std::ops::Range<usize>,
    outcome: Result<usize>,
    // Next states and means are separate passes, so that each meets only the draws that it depends on.
    places: Branches<'a, Placer<'a>>,
    means: Branches<'a, Means<'a>>,
}

impl<'a> Worker<'a> {
    fn new(task: Task<'a>) -> Self {
        let (places, means) = (Branches::new(task, Placer::new(task)), Branches::new(task, Means::new(task)));
        Self { task, rows: 0..0, outcome: Ok(0), places, means }
    }

    fn integrate(&mut self, patches: Patches<'_>) -> Result<usize> {
        let mut listed = Vec::new();
        let mut points = Points::default();
        for (offset, row) in self.rows.clone().enumerate() {
            listed.clear();
            patches(row, &mut listed);
            listed.iter().for_each(|patch| points.add(&self.task, offset, patch));
        }
        self.places.leaves.begin(self.rows.len());
        self.means.leaves.begin(self.rows.len());
        Ok(self.places.run(&points)? + self.means.run(&points)?)
    }
}

/// A state and action at which the kernel is evaluated.
#[derive(Clone, Copy)]
struct Point {
    row: u32,
    weight: f64,
}

#[derive(Default)]
struct Points {
    points: Vec<Point>,
    /// For each point, each input of the kernel.
    inputs: Vec<Coordinate>,
    /// The cell and action being added, with the number of points along each axis.
    bounds: Vec<(f64, f64, usize)>,
}

/// One input of a point, and the part of its bin that the point stands for.
#[derive(Clone, Copy)]
struct Coordinate {
    value: f64,
    low: f64,
    width: f64,
}

impl Points {
    fn add(&mut self, task: &Task<'_>, row: usize, patch: &Patch) {
        /// How far a Gauss point is from the outer end of its half of a panel, as a share of that half.
        const INSET: f64 = 0.422_649_730_810_374_2;
        let action = task.problem.into_iter().flat_map(|problem| problem.actions.position(patch.action));
        self.bounds.clear();
        self.bounds.extend(task.from.position(patch.cell).chain(action).map(
            |(axis, at)| match axis.bounds(at) {
                (low, high) if high > low && task.panels > 0 => {
                    (low, (high - low) / (2 * task.panels) as f64, 2 * task.panels)
                }
                _ => (axis.centre(at), 0.0, 1),
            },
        ));
        let count: usize = self.bounds.iter().map(|(_, _, points)| points).product();
        for point in 0..count {
            self.points.push(Point { row: row as u32, weight: patch.weight / count as f64 });
            let mut rest = point;
            for &(start, width, points) in &self.bounds {
                let at = if points > 1 { rest % points } else { 0 };
                rest = if points > 1 { rest / points } else { rest };
                let low = start + width * at as f64;
                let value = low + width * if at % 2 == 0 { INSET } else { 1.0 - INSET };
                self.inputs.push(Coordinate { value, low, width });
            }
        }
    }

    fn coordinates(&self, point: usize) -> &[Coordinate] {
        &self.inputs[point * self.bounds.len()..][..self.bounds.len()]
    }
}
