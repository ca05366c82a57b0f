//! The mean cost and the law of one next state, from chosen points.

use std::ops::Range;

use crate::extremes::lesser;
use crate::grid::{Axis, Grid, Problem, StateRun};
use crate::integrate::Fineness;
use crate::integrate::{Patches, Task};
use crate::model::Depth;
use crate::quantize::Quantized;
use crate::solve::FiniteModel;
use crate::{Result, work};

/// The most probabilities that one probe holds, and the most work that it may be expected to take.
const MAX_SIZE: usize = 4_000_000;
const MAX_WORK: u64 = 300_000_000;
/// The points of the rules for draws, and the most strata that they take for each deviation.
const POINTS: f64 = 256.0;
const FINEST: f64 = 4.0;

pub struct Probe {
    /// The rows, whose next states are told apart along one axis.
    finite: FiniteModel,
    /// For each next state, its cell along that axis.
    cells: Vec<u32>,
    /// The middle of each of those cells, and of one more.
    centres: Vec<f64>,
    /// One for each of them while two rows are compared. Those that are not zero have a bit in `touched`.
    changes: Vec<LeadChange>,
    touched: Vec<u64>,
    /// The most by which cutting the axis into bins can change a distance.
    pub blur: f64,
}

/// What happens at a cell to the lead of one distribution function over another.
#[derive(Clone, Copy, Default)]
struct LeadChange {
    /// What single states add to it.
    jump: f64,
    /// The change in what runs add to it in each cell from there on.
    slope: f64,
}

/// The probability that some laws all have in common, in fine cells and in groups of them.
#[derive(Clone, Copy)]
pub struct Overlap {
    pub fine: f64,
    pub pooled: f64,
}

/// Where the rows of a probe start from.
pub struct Origins<'a> {
    pub grid: &'a Grid,
    pub rows: usize,
    pub patches: Patches<'a>,
}

impl Probe {
    /// Follows the state numbered `state`, in so many bins if it is real. Gives nothing if that is too much work.
    pub async fn new(
        problem: &Problem,
        from: &Origins<'_>,
        state: usize,
        bins: usize,
    ) -> Result<Option<Self>> {
        let cut = |(at, axis): (usize, &Axis)| match axis {
            Axis::Bins { edges, .. } => {
                Axis::uniform(edges[0], edges[axis.count()], if at == state { bins } else { 1 })
            }
            Axis::Values(values) => {
                let mut rising = values.clone();
                rising.sort_by(f64::total_cmp);
                Axis::Values(rising)
            }
            Axis::Integers { .. } | Axis::Points(_) => axis.clone(),
        };
        let to = Grid::new(problem.states.axes.iter().enumerate().map(cut).collect());
        if from.rows.saturating_mul(to.count()) > MAX_SIZE {
            return Ok(None);
        }
        let kernel = problem.model.transition()?;
        let task = Task {
            kernel,
            problem: Some(problem),
            from: from.grid,
            to: &to,
            fineness: Fineness::new(0, Fineness::affordable(kernel, POINTS, FINEST), from.rows),
            depth: Depth::Usual,
            quantities: 1,
            is_graded: false,
        };
        let integrate = |rows| Quantized::from_rows(task, rows, from.patches, &|_| (0, 0));
        if integrate(1).await?.work * from.rows as u64 > MAX_WORK {
            return Ok(None);
        }
        let finite = integrate(from.rows).await?.finite;

        let (axis, stride) = (&to.axes[state], to.stride(state));
        let cells = (0..to.count()).map(|cell| (cell / stride % axis.count()) as u32).collect();
        let (low, high) = axis.bounds(0);
        let mut centres: Vec<f64> = (0..axis.count()).map(|cell| axis.centre(cell)).collect();
        centres.push(centres[axis.count() - 1] + (high - low));
        let changes = vec![LeadChange::default(); centres.len()];
        let touched = vec![0; centres.len().div_ceil(64)];
        Ok(Some(Self { finite, cells, centres, changes, touched, blur: high - low }))
    }

    /// The mean cost of each row.
    pub fn costs(&self) -> &[f64] {
        self.finite.costs()
    }

    /// The cells of the axis that a run covers, and its probability in each. Only this axis has the bins for a
    /// run, and they are even.
    fn spread(&self, run: &StateRun) -> (Range<usize>, f64) {
        let first = self.cells[run.start as usize] as usize;
        (first..first + (run.end - run.start) as usize, run.density * self.blur)
    }

    /// The probability that all rows have in common, in cells of the axis and in groups of `pool` of them.
    pub async fn overlap(&self, pool: usize) -> Overlap {
        let mut law = vec![0.0; self.centres.len() - 1];
        let mut fine = vec![1.0; law.len()];
        let mut pooled = vec![1.0; law.len().div_ceil(pool)];

        for row in (0..self.finite.pair_count()).map(|row| self.finite.row(row)) {
            law.fill(0.0);
            for (next, mass) in row.singles() {
                law[self.cells[next] as usize] += mass;
            }
            for (cells, mass) in row.runs().iter().map(|run| self.spread(run)) {
                for sum in &mut law[cells] {
                    *sum += mass;
                }
            }
            for (least, mass) in fine.iter_mut().zip(&law) {
                *least = lesser(*mass, *least);
            }
            for (least, part) in pooled.iter_mut().zip(law.chunks(pool)) {
                *least = lesser(part.iter().sum(), *least);
            }
            work::spend(4 * law.len()).await;
        }
        Overlap { fine: fine.iter().sum(), pooled: pooled.iter().sum() }
    }

    /// The Wasserstein distance W₁ between the laws of two rows: the area between their distribution functions.
    pub fn distance(&mut self, a: usize, b: usize) -> f64 {
        let mut changes = std::mem::take(&mut self.changes);
        let mut touched = std::mem::take(&mut self.touched);
        let mut touch = |cell: usize| {
            touched[cell / 64] |= 1 << (cell % 64);
            cell
        };
        for (row, sign) in [(self.finite.row(a), 1.0), (self.finite.row(b), -1.0)] {
            for (next, mass) in row.singles() {
                changes[touch(self.cells[next] as usize)].jump += sign * mass;
            }
            for (cells, mass) in row.runs().iter().map(|run| self.spread(run)) {
                changes[touch(cells.start)].slope += sign * mass;
                changes[touch(cells.end)].slope -= sign * mass;
            }
        }
        // Between two cells that are touched, the lead changes by the same step from each cell to the next.
        let mut last = 0;
        let mut lead = 0.0;
        let mut step = 0.0;
        let mut area = 0.0;
        for (first, word) in (0..).step_by(64).zip(&mut touched) {
            while *word != 0 {
                let cell = first + word.trailing_zeros() as usize;
                *word &= *word - 1;
                let count = (cell - last) as f64;
                let change = std::mem::take(&mut changes[cell]);
                area += (self.centres[cell] - self.centres[last]) * mean_size(lead, step, count);
                lead = lead + step * count + change.slope + change.jump;
                step += change.slope;
                last = cell;
            }
        }
        self.changes = changes;
        self.touched = touched;
        area
    }
}

/// The mean of |first + k × step| for k from 0 and below `count`.
fn mean_size(first: f64, step: f64, count: f64) -> f64 {
    let middle = |from: f64, to: f64| (first + step * (from + to - 1.0) / 2.0).abs();
    if first * (first + step * (count - 1.0)) >= 0.0 || count <= 1.0 {
        return middle(0.0, count);
    }
    let turn = (-first / step).ceil();
    (turn * middle(0.0, turn) + (count - turn) * middle(turn, count)) / count
}
