//! Splits bins where it pays, one at a time.
//!
//! A fine solution tells what a bin costs: it takes one action all over, where another may be better, and it has
//! one relative value, which misleads the bins that lead to it. Both are weighted by the time spent there.

use crate::grid::{Policy, Problem};
use crate::work;

/// The share of the weight that is spread evenly, since a coarser policy goes where the fine one does not.
const EVEN_SHARE: f64 = 0.2;
/// What the variance of relative values in a bin counts for, once divided by their span.
const VARIANCE_WEIGHT: f64 = 0.1;
/// Stands for the span of relative values that are all equal, so that nothing is divided by zero.
const LEAST_SPAN: f64 = 1e-200;
/// The loss for each squared fine cell of a bin's width. It only breaks ties: where nothing else matters, the widest
/// bin is halved.
const WIDTH_PENALTY: f64 = 1e-13;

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
    let grid = &fine.states;
    let span = solution.relative_values.iter().copied().fold(LEAST_SPAN, f64::max);
    let mut all = Vec::new();
    for (state, axis) in grid.axes.iter().enumerate() {
        if axis.edges().is_none() {
            all.push(Vec::new());
            continue;
        }
        let count = axis.count();
        let is_first =
            |cell: &usize| (0..grid.along(*cell, state)).all(|at| grid.moved(*cell, state, at).is_none());
        let mut lines = Vec::new();
        for first in (0..grid.count()).filter(is_first) {
            let nothing = || Moments::zero(fine.actions.count());
            let mut sums = vec![nothing()];
            for at in 0..count {
                let own =
                    grid.moved(first, state, at).map(|cell| Moments::of_cell(fine, solution, span, cell));
                sums.push(own.unwrap_or_else(nothing).plus(&sums[at]));
            }
            lines.push(sums);
        }
        all.push(LineSums(lines).order_of_cuts(count).await);
    }
    all
}

/// Weighted sums over some fine cells, from which the loss of making them one bin follows.
struct Moments {
    weight: f64,
    /// Of the relative value and of its square, scaled by [`VARIANCE_WEIGHT`].
    value: f64,
    square: f64,
    /// Of what each action loses against the best one.
    losses: Vec<f64>,
}

impl Moments {
    fn zero(actions: usize) -> Self {
        Self { weight: 0.0, value: 0.0, square: 0.0, losses: vec![0.0; actions] }
    }

    /// Values and losses are divided by the `span` of the relative values.
    fn of_cell(fine: &Problem, solution: &FineSolution, span: f64, cell: usize) -> Self {
        let FineSolution { policy, q_values, relative_values, shares } = solution;
        let weight = (1.0 - EVEN_SHARE) * shares[cell] + EVEN_SHARE / fine.states.count() as f64;
        let value = relative_values[cell] / span;
        let best = q_values[fine.chosen_pair(policy, cell)];
        let loss = |action: usize| {
            let pair = fine.find_pair(cell, fine.nearest_offered(cell, action));
            pair.map_or(0.0, |pair| (q_values[pair] - best) / span)
        };
        Self {
            weight,
            value: weight * (value * VARIANCE_WEIGHT.sqrt()),
            square: weight * (VARIANCE_WEIGHT * value * value),
            losses: (0..fine.actions.count()).map(|action| weight * loss(action)).collect(),
        }
    }

    fn plus(mut self, other: &Self) -> Self {
        self.weight += other.weight;
        self.value += other.value;
        self.square += other.square;
        for (loss, other) in self.losses.iter_mut().zip(&other.losses) {
            *loss += other;
        }
        self
    }

    /// The loss of a bin of the cells that are summed here and not in `before`.
    fn loss_since(&self, before: &Self) -> f64 {
        if self.weight == before.weight {
            // None of them can be reached.
            return 0.0;
        }
        let losses = self.losses.iter().zip(&before.losses).map(|(sum, before)| sum - before);
        let of_best_action = losses.fold(f64::INFINITY, f64::min);
        let value = self.value - before.value;
        of_best_action + (self.square - before.square) - value * value / (self.weight - before.weight)
    }

    /// How many sums there are.
    fn size(&self) -> usize {
        3 + self.losses.len()
    }
}

/// For each line of cells along one state, the sums up to each edge. The other states count as if they were not cut
/// into bins.
struct LineSums(Vec<Vec<Moments>>);

/// A cut of the bin between two edges, at a third.
#[derive(Clone, Copy)]
struct Split {
    from: usize,
    to: usize,
    at: usize,
    gain: f64,
}

impl LineSums {
    fn loss(&self, from: usize, to: usize) -> f64 {
        let of_lines: f64 = self.0.iter().map(|sums| sums[to].loss_since(&sums[from])).sum();
        of_lines + WIDTH_PENALTY * ((to - from) * (to - from)) as f64
    }

    async fn best_split(&self, from: usize, to: usize) -> Option<Split> {
        work::spend(4 * (to - from) * self.0.len() * self.0[0][0].size()).await;
        let whole = self.loss(from, to);
        let split = |at| Split { from, to, at, gain: whole - self.loss(from, at) - self.loss(at, to) };
        (from + 1..to).map(split).reduce(|best, next| if next.gain > best.gain { next } else { best })
    }

    async fn order_of_cuts(&self, count: usize) -> Vec<usize> {
        let mut open = Vec::from_iter(self.best_split(0, count).await);
        let mut order = Vec::new();
        while !open.is_empty() {
            let best =
                (0..open.len()).fold(0, |best, at| if open[at].gain > open[best].gain { at } else { best });
            let Split { from, to, at, .. } = open.remove(best);
            order.push(at);
            open.extend(self.best_split(from, at).await);
            open.extend(self.best_split(at, to).await);
        }
        order
    }
}
