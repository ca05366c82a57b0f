//! The mean cost and the law of one next state, from chosen points.

use crate::grid::{Axis, Grid, Problem};
use crate::quantize::{Patches, Quantized, Task};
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
    /// The distance from each of those cells to the next.
    gaps: Vec<f64>,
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
        let gaps = (1..axis.count()).map(|at| axis.centre(at) - axis.centre(at - 1)).collect();
        let (low, high) = axis.bounds(0);
        // What its user is about to spend on the rows.
        work::spend(2 * from.rows * axis.count()).await;
        Ok(Some(Self { finite, cells, gaps, blur: high - low }))
    }

    /// The mean cost of each row.
    pub fn costs(&self) -> &[f64] {
        self.finite.costs()
    }

    /// For each row, the probability of each cell of the axis.
    pub fn laws(&self) -> Vec<Vec<f64>> {
        let law = |row: usize| {
            let mut law = vec![0.0; self.gaps.len() + 1];
            self.finite
                .dense_row(row)
                .iter()
                .zip(&self.cells)
                .for_each(|(mass, cell)| law[*cell as usize] += mass);
            law
        };
        (0..self.finite.pair_count()).map(law).collect()
    }

    /// The Wasserstein distance W₁ between the laws of two rows: the area between their distribution functions.
    pub fn distance(&self, a: usize, b: usize) -> f64 {
        // For each cell: what single states add to the lead of `a`, and the change in what runs add from there on.
        let mut changes = vec![[0.0; 2]; self.gaps.len() + 2];
        for (row, sign) in [(self.finite.row(a), 1.0), (self.finite.row(b), -1.0)] {
            row.singles().for_each(|(next, mass)| changes[self.cells[next] as usize][0] += sign * mass);
            for run in row.runs() {
                // Only this axis has the bins for a run, and they are even.
                let (first, mass) = (self.cells[run.start as usize] as usize, sign * run.density * self.blur);
                changes[first][1] += mass;
                changes[first + (run.end - run.start) as usize][1] -= mass;
            }
        }
        let (mut from_runs, mut lead, mut area) = (0.0, 0.0, 0.0);
        for ([single, change], gap) in changes.iter().zip(&self.gaps) {
            from_runs += change;
            lead += single + from_runs;
            area += lead.abs() * gap;
        }
        area
    }
}

/// For each column, the least entry that any row has there.
pub fn common_part(rows: &[Vec<f64>]) -> Vec<f64> {
    let mut least = rows[0].clone();
    for row in rows {
        least.iter_mut().zip(row).for_each(|(least, entry)| *least = least.min(*entry));
    }
    least
}
