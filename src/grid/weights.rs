//! The weight measure μ: how the points of a bin count towards its cost and transitions.

use super::{Grid, Problem};

/// How the points of a bin count towards its cost and transitions: the measure μ of Kara and Yüksel.
pub enum Weights {
    /// All points alike.
    Uniform,
    /// All on the middle of the bin.
    Centre,
    /// As the setting `density`, or exploration, gives them.
    Fine(FineWeights),
}

/// Weights that are uniform on each cell of a finer grid, and may differ from action to action.
pub struct FineWeights {
    grid: Grid,
    /// For each pair, fine cells with their shares summed up to and including them.
    shares: Vec<Vec<(u32, f64)>>,
}

impl Weights {
    /// The grid on whose cells the weights are spread.
    pub(crate) fn grid<'a>(&'a self, problem: &'a Problem) -> &'a Grid {
        match self {
            Self::Fine(fine) => &fine.grid,
            _ => &problem.states,
        }
    }

    /// L_X of Kara and Yüksel's equation 23: the greatest mean distance from a point of a bin to a draw from it.
    pub fn l_x(&self, problem: &Problem) -> f64 {
        let Self::Fine(fine) = self else { return problem.states.l_x() };
        // The mean distance is convex, so it is greatest at a corner, where it is the distance to the mean.
        let from_corner = |pair: usize| {
            let mut mean = vec![0.0; fine.grid.axes.len()];
            for (cell, share) in fine.shares(pair) {
                for (sum, (axis, at)) in mean.iter_mut().zip(fine.grid.position(cell)) {
                    *sum += share * axis.centre(at);
                }
            }
            let bounds = problem.states.position(problem.pair(pair).0).map(|(axis, at)| axis.bounds(at));
            let reach = |((low, high), mean): ((f64, f64), f64)| {
                if high > low { (mean - low).max(high - mean) } else { 0.0 }
            };
            bounds.zip(mean).map(reach).sum()
        };
        (0..problem.pair_count()).map(from_corner).fold(0.0, f64::max)
    }
}

impl FineWeights {
    /// Weights in proportion to `mass(fine cell, action)`, on a grid that refines the problem's. A pair with no
    /// mass at all gets equal shares.
    pub(crate) fn new(problem: &Problem, grid: Grid, mass: impl Fn(usize, usize) -> f64) -> Self {
        let mut shares = vec![Vec::new(); problem.pair_count()];
        for (cell, parent) in problem.states.parents(&grid).into_iter().enumerate() {
            for pair in problem.pairs(parent as usize) {
                shares[pair].push((cell as u32, mass(cell, problem.pair(pair).1)));
            }
        }
        for cells in &mut shares {
            if cells.iter().any(|(_, mass)| *mass > 0.0) {
                cells.retain(|(_, mass)| *mass > 0.0);
            } else {
                for (_, mass) in cells.iter_mut() {
                    *mass = 1.0;
                }
            }
            let total: f64 = cells.iter().map(|(_, mass)| mass).sum();
            let mut so_far = 0.0;
            for (_, mass) in cells {
                so_far += *mass;
                *mass = so_far / total;
            }
        }
        Self { grid, shares }
    }

    /// The fine cells of a pair's bin, with shares that sum to 1.
    pub(crate) fn shares(&self, pair: usize) -> impl Iterator<Item = (usize, f64)> {
        let mut below = 0.0;
        self.shares[pair]
            .iter()
            .map(move |(cell, above)| (*cell as usize, above - std::mem::replace(&mut below, *above)))
    }

    /// The fine cell that a uniform number picks.
    pub(crate) fn pick(&self, pair: usize, uniform: f64) -> usize {
        let cells = &self.shares[pair];
        cells[cells.partition_point(|(_, so_far)| *so_far < uniform)].0 as usize
    }
}
