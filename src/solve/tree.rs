//! Runs as a sparse graph.
//!
//! A binary tree over the states lets a run enter through O(log n) nodes, each of which passes probability to
//! its two halves at no cost and in no time. The graph's first nodes are the states; the tree's follow.

use super::chain::Chain;
use super::double_double::DoubleDouble;
use super::finite::FiniteModel;
use super::rows::ShiftedRow;

/// Up to this many states, runs are simply spelled out, since a tree would double the nodes to save little.
const MOST_WITHOUT_TREE: usize = 64;

pub struct RunTree {
    states: usize,
    /// The width under each node.
    widths: Vec<f64>,
}

impl RunTree {
    pub fn new(model: &FiniteModel) -> Self {
        let states = model.state_count();
        let mut tree = Self { states, widths: model.widths().to_vec() };
        if model.has_runs() && states > MOST_WITHOUT_TREE {
            tree.widths.resize(2 * states - 1, 0.0);
            for node in tree.inner().rev() {
                tree.widths[node] = tree.children(node).iter().map(|&child| tree.widths[child]).sum();
            }
        }
        tree
    }

    pub fn node_count(&self) -> usize {
        self.widths.len()
    }

    /// The nodes that are not states, parents first.
    pub fn inner(&self) -> std::ops::Range<usize> {
        self.states..self.widths.len()
    }

    /// The node at a place in heap order, where the root is 1 and the states come last.
    fn node(&self, place: usize) -> usize {
        if place >= self.states { place - self.states } else { place + self.states - 1 }
    }

    fn children(&self, node: usize) -> [usize; 2] {
        let place = node + 1 - self.states;
        [self.node(2 * place), self.node(2 * place + 1)]
    }

    /// An inner node's halves, with their probabilities.
    pub fn halves(&self, node: usize) -> ([u32; 2], [f64; 2]) {
        let [one, other] = self.children(node);
        (
            [one as u32, other as u32],
            [self.widths[one] / self.widths[node], self.widths[other] / self.widths[node]],
        )
    }

    /// Visits the nodes that a row leads to, with their probabilities, and returns the work done.
    #[inline]
    pub fn targets(&self, row: ShiftedRow<'_>, mut visit: impl FnMut(usize, f64)) -> usize {
        for (next, probability) in row.singles() {
            visit(next, probability);
        }
        let mut visits = row.singles().len();
        for run in row.runs() {
            // Places in heap order. An end whose sibling is outside the run is visited, and the rest move up a level.
            let (mut start, mut end) = (run.start as usize + self.states, run.end as usize + self.states);
            while start < end {
                let node = self.node(if start % 2 == 1 || end % 2 == 0 { start } else { end - 1 });
                if start % 2 == 1 || (end % 2 == 0 && self.states <= MOST_WITHOUT_TREE) {
                    start += 1;
                } else if end % 2 == 1 {
                    end -= 1;
                } else {
                    (start, end) = (start / 2, end / 2);
                    continue;
                }
                visit(node, run.density * self.widths[node]);
                visits += 1;
            }
        }
        10 + 4 * visits
    }

    /// Visits the nodes that follow any node of a chain's graph, and returns the work done.
    pub fn successors(&self, chain: &Chain<'_>, node: usize, mut visit: impl FnMut(usize, f64)) -> usize {
        if node < self.states {
            return self.targets(chain.row(node), visit);
        }
        let (halves, probabilities) = self.halves(node);
        for (half, probability) in halves.into_iter().zip(probabilities) {
            visit(half as usize, probability);
        }
        10
    }

    /// Gives each inner node the mean of the values under it.
    pub fn average(&self, values: &mut [DoubleDouble]) {
        for node in self.inner().rev() {
            let (halves, probabilities) = self.halves(node);
            values[node] = mix(&halves, &probabilities, values, 0.0).0;
        }
    }

    /// Σ P(j)·(values(j) − own), and the same sum of absolute values, which its rounding error follows.
    #[inline]
    pub fn drift(
        &self,
        row: ShiftedRow<'_>,
        values: &[DoubleDouble],
        own: DoubleDouble,
        work: &mut usize,
    ) -> (f64, f64) {
        let (mut drift, mut size) = (0.0, 0.0);
        *work += self.targets(row, |next, probability| {
            let term = probability * values[next].minus(own);
            drift += term;
            size += term.abs();
        });

        (drift, size + own.low.abs())
    }
}

/// `extra` plus the mean of the values under a law, and their mean distance from the likeliest one. Working
/// from that one keeps equal values exactly equal, and keeps the effect of a tiny probability.
pub fn mix(nodes: &[u32], probabilities: &[f64], values: &[DoubleDouble], extra: f64) -> (DoubleDouble, f64) {
    let law = nodes.iter().copied().zip(probabilities.iter().copied());
    let likeliest = law.clone().fold((0, -1.0), |best, entry| if entry.1 > best.1 { entry } else { best });
    let base = values[likeliest.0 as usize];
    let (mut shift, mut distance) = (extra, 0.0);
    for (next, probability) in law {
        let term = probability * values[next as usize].minus(base);
        shift += term;
        distance += term.abs();
    }
    // After a large shift the low digits are noise. Clearing them leaves room for the neighbours' differences.
    let mean = base.plus(shift);
    let is_large = 4.0 * shift.abs() > base.high.abs();
    (if is_large { DoubleDouble::new(mean.high) } else { mean }, distance)
}
