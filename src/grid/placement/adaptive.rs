//! Splits bins where it pays, one at a time.
//!
//! A fine solution tells what a bin costs: it takes one action all over, where another may be better, and it has
//! one relative value, which misleads the bins that lead to it. Both are weighted by the time spent there.

use crate::grid::{Policy, Problem};
use crate::work;

/// The share of the weight that is spread evenly, since a coarser policy goes where the fine one does not.
const EVEN: f64 = 0.2;
/// What the variance of relative values in a bin counts for, once divided by their span.
const BLUR: f64 = 0.1;

/// The optimum on a fine grid, in costs.
pub struct FineSolution {
    pub policy: Policy,
    pub q_values: Vec<f64>,
    pub relative_values: Vec<f64>,
    /// The long-run share of time in each cell.
    pub shares: Vec<f64>,
}

/// For each state, the inner edges of a fine grid in the order in which to cut at them.
pub async fn cuts(fine: &Problem, solution: &FineSolution) -> Vec<Vec<usize>> {
    let FineSolution { policy, q_values: q, relative_values: values, shares } = solution;
    let grid = &fine.states;
    let span = values.iter().copied().fold(1e-200, f64::max);
    let terms = |cell: usize| {
        let (weight, value) = ((1.0 - EVEN) * shares[cell] + EVEN / grid.count() as f64, values[cell] / span);
        let loss = |action: usize| {
            let pair = fine.find_pair(cell, fine.nearest_offered(cell, action));
            pair.map_or(0.0, |pair| (q[pair] - q[fine.chosen_pair(policy, cell)]) / span)
        };
        let terms = [1.0, value * BLUR.sqrt(), BLUR * value * value]
            .into_iter()
            .chain((0..fine.actions.count()).map(loss));
        terms.map(|term| weight * term).collect::<Vec<_>>()
    };

    let mut all = Vec::new();
    for (state, axis) in grid.axes.iter().enumerate() {
        let (count, stride) = (axis.count(), grid.stride(state));
        let mut lines = Vec::new();
        for first in (0..grid.count()).filter(|cell| cell / stride % count == 0) {
            let mut sums = vec![vec![0.0; 3 + fine.actions.count()]];
            for at in 0..count {
                sums.push(
                    terms(first + at * stride).iter().zip(&sums[at]).map(|(term, sum)| term + sum).collect(),
                );
            }
            lines.push(sums);
        }
        all.push(if axis.edges().is_some() { Lines(lines).order_of_cuts(count).await } else { Vec::new() });
    }
    all
}

/// For each line of cells along one state, sums up to each edge: of the weight, and with that weight of the relative
/// value, its square, and each action's loss. The other states count as if they were not cut into bins.
struct Lines(Vec<Vec<Vec<f64>>>);

#[derive(Clone, Copy)]
struct Split {
    ends: [usize; 2],
    at: usize,
    gain: f64,
}

impl Lines {
    fn loss(&self, from: usize, to: usize) -> f64 {
        let of_line = |sums: &Vec<Vec<f64>>| {
            let sum = |term: usize| sums[to][term] - sums[from][term];
            let of_best_action = (3..sums[0].len()).map(sum).fold(f64::INFINITY, f64::min);
            of_best_action + sum(2) - sum(1) * sum(1) / sum(0)
        };
        // The last term halves the widest bin where nothing else matters.
        self.0.iter().map(of_line).sum::<f64>() + 1e-13 * ((to - from) * (to - from)) as f64
    }

    async fn best_split(&self, from: usize, to: usize) -> Option<Split> {
        work::spend(4 * (to - from) * self.0.len() * self.0[0][0].len()).await;
        let whole = self.loss(from, to);
        let split =
            |at| Split { ends: [from, to], at, gain: whole - self.loss(from, at) - self.loss(at, to) };
        (from + 1..to).map(split).reduce(|best, next| if next.gain > best.gain { next } else { best })
    }

    async fn order_of_cuts(&self, count: usize) -> Vec<usize> {
        let (mut open, mut order) = (Vec::from_iter(self.best_split(0, count).await), Vec::new());
        while !open.is_empty() {
            let best =
                (0..open.len()).fold(0, |best, at| if open[at].gain > open[best].gain { at } else { best });
            let Split { ends: [from, to], at, .. } = open.remove(best);
            order.push(at);
            open.extend(self.best_split(from, at).await);
            open.extend(self.best_split(at, to).await);
        }
        order
    }
}
