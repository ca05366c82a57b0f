//! What quantizing does to the cost and the kernel, measured instead of bounded by Lemma 12.

use serde::{Deserialize, Serialize};

use super::probe::{Origins, Probe};
use crate::Result;
use crate::grid::{Axis, Grid, Problem, Weights, spaced};
use crate::integrate::Patch;

/// Each bin is looked at in so many steps, and next states are told apart to so many parts of a bin.
const STEPS: usize = 4;
const PARTS: usize = 32;
/// Each pair has a row for each of the points that those steps join, and then one for its average.
const POINTS: usize = STEPS + 1;
const ROWS_A_PAIR: usize = POINTS + 1;

/// The suprema of L_c and L_T of equation 17, as far as a few points of each bin show.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Losses {
    pub cost: f64,
    pub kernel: f64,
}

impl Losses {
    /// Only for one real state, where W₁ is an area, and only if that is not too much work.
    pub async fn of(problem: &Problem, weights: &Weights) -> Result<Option<Self>> {
        let [Axis::Bins { edges, .. }] = &problem.states.axes[..] else { return Ok(None) };
        let (bins, actions) = (problem.states.count(), problem.actions.count());
        if !problem.offers_all() || !problem.states.is_whole() {
            return Ok(None);
        }
        // One list of points: the steps of each bin, then those over which the bins are averaged.
        let mut points: Vec<f64> =
            edges.windows(2).flat_map(|ends| spaced(ends[0], ends[1], STEPS)).collect();
        let first_averaged = points.len();
        let averaged = match weights {
            Weights::Uniform => problem.states.refined(PARTS / 2),
            _ => weights.grid(problem).clone(),
        };
        points.extend((0..averaged.count()).map(|cell| averaged.axes[0].centre(cell)));
        let shares = |pair: usize, bin: usize| -> Vec<(usize, f64)> {
            let parts = averaged.count() / bins;
            match weights {
                Weights::Fine(fine) => fine.shares(pair).collect(),
                _ => (bin * parts..(bin + 1) * parts).map(|cell| (cell, 1.0 / parts as f64)).collect(),
            }
        };
        let patches = |row: usize, patches: &mut Vec<Patch>| {
            let (pair, point) = (row / ROWS_A_PAIR, row % ROWS_A_PAIR);
            let (bin, action) = problem.pair(pair);
            if point < POINTS {
                return patches.push(Patch::whole(bin * POINTS + point, action));
            }
            let patch = |(cell, weight)| Patch { cell: first_averaged + cell, action, weight };
            patches.extend(shares(pair, bin).into_iter().map(patch));
        };
        let grid = Grid::new(vec![Axis::Values(points)]);
        let from = Origins { grid: &grid, rows: bins * actions * ROWS_A_PAIR, patches: &patches };
        let Some(mut probe) = Probe::new(problem, &from, 0, PARTS * bins).await? else { return Ok(None) };

        let mut losses = Self { cost: 0.0, kernel: 0.0 };
        for row in (0..from.rows).filter(|row| row % ROWS_A_PAIR < POINTS) {
            let average = row - row % ROWS_A_PAIR + POINTS;
            losses.cost = losses.cost.max((probe.costs()[row] - probe.costs()[average]).abs());
            losses.kernel = losses.kernel.max(probe.distance(row, average) + probe.blur);
        }
        Ok(Some(losses))
    }
}
