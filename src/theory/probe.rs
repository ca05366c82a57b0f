//! The mean cost and the law of one next state, from chosen points.

use std::ops::Range;

use crate::grid::{Axis, Grid, Problem, StateRun};
use crate::integrate::{Patches, Task};
use crate::quantize::Quantized;
use crate::solve::FiniteModel;
use crate::{Result, work};

/// The most probabilities that one probe holds, and the most work that it may be expected to take.
const MAX_SIZE: usize = 4_000_000;
const MAX_WORK: u64 = 300_000_000;

pub struct Probe {
    /// The rows, whose next states are told apart along one axis.
    finite: FiniteModel,
    /// For each next state, its cell along that axis.
    cells: Vec<u32>,
    /// The middle of each of those cells, and of one more.
    centres: Vec<f64>,
    /// For each of them while two rows are compared: what single states add to the lead of one, and the change in
    /// what runs add from there on. Those that are not zero have a bit in `touched`.
    changes: Vec<[f64; 2]>,
    touched: Vec<u64>,
    /// The most by which cutting the axis into bins can change a distance.
    pub blur: f64,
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
            Axis::Integers { .. } => axis.clone(),
        };
        let to = Grid { axes: problem.states.axes.iter().enumerate().map(cut).collect() };
        if from.rows.saturating_mul(to.count()) > MAX_SIZE {
            return Ok(None);
        }
        let kernel = problem.model.transition()?;
        let task = Task {
            kernel,
            problem: Some(problem),
            from: from.grid,
            to: &to,
            panels: 0,
            level: 3,
            means: true,
        };
        let integrate = |rows| Quantized::from_rows(task, rows, from.patches, &|_| (0, 0));
        if integrate(1).await?.work * from.rows as u64 > MAX_WORK {
            return Ok(None);
        }
        let finite = integrate(from.rows).await?.finite;

        let (axis, stride) = (&to.axes[state], to.stride(state));
        let cells = (0..to.count()).map(|cell| (cell / stride % axis.count()) as u32).collect();
        let (mut centres, (low, high)) =
            (Grid { axes: vec![axis.clone()] }.columns().remove(0), axis.bounds(0));
        centres.push(centres[axis.count() - 1] + (high - low));
        let (changes, touched) = (vec![[0.0; 2]; centres.len()], vec![0; centres.len().div_ceil(64)]);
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
    pub async fn overlap(&self, pool: usize) -> [f64; 2] {
        let mut law = vec![0.0; self.centres.len() - 1];
        let (mut fine, mut pooled) = (vec![1.0; law.len()], vec![1.0; law.len().div_ceil(pool)]);
        let lower = |least: &mut f64, mass: f64| *least = if mass < *least { mass } else { *least };
        for row in (0..self.finite.pair_count()).map(|row| self.finite.row(row)) {
            law.fill(0.0);
            row.singles().for_each(|(next, mass)| law[self.cells[next] as usize] += mass);
            for (cells, mass) in row.runs().iter().map(|run| self.spread(run)) {
                law[cells].iter_mut().for_each(|sum| *sum += mass);
            }
            fine.iter_mut().zip(&law).for_each(|(least, mass)| lower(least, *mass));
            pooled.iter_mut().zip(law.chunks(pool)).for_each(|(least, part)| lower(least, part.iter().sum()));
            work::spend(4 * law.len()).await;
        }
        [fine.iter().sum(), pooled.iter().sum()]
    }

    /// The Wasserstein distance W₁ between the laws of two rows: the area between their distribution functions.
    pub fn distance(&mut self, a: usize, b: usize) -> f64 {
        let (mut changes, mut touched) =
            (std::mem::take(&mut self.changes), std::mem::take(&mut self.touched));
        let mut add = |cell: usize, kind: usize, mass: f64| {
            changes[cell][kind] += mass;
            touched[cell / 64] |= 1 << (cell % 64);
        };
        for (row, sign) in [(self.finite.row(a), 1.0), (self.finite.row(b), -1.0)] {
            row.singles().for_each(|(next, mass)| add(self.cells[next] as usize, 0, sign * mass));
            for (cells, mass) in row.runs().iter().map(|run| self.spread(run)) {
                add(cells.start, 1, sign * mass);
                add(cells.end, 1, -sign * mass);
            }
        }
        // Between two cells that are touched, the lead changes by the same step from each cell to the next.
        let (mut last, mut lead, mut step, mut area) = (0, 0.0, 0.0, 0.0);
        for (first, word) in (0..).step_by(64).zip(&mut touched) {
            while *word != 0 {
                let cell = first + word.trailing_zeros() as usize;
                *word &= *word - 1;
                let (count, [single, change]) = ((cell - last) as f64, std::mem::take(&mut changes[cell]));
                area += (self.centres[cell] - self.centres[last]) * mean_size(lead, step, count);
                (last, lead, step) = (cell, lead + step * count + change + single, step + change);
            }
        }
        (self.changes, self.touched) = (changes, touched);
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
