//! A chain whose nodes have been eliminated one by one, which is an LU factorisation of I − P, and the
//! substitutions that solve its equations.

use std::ops::Range;

use super::double_double::DoubleDouble;
use super::tree::mix;
use crate::{Error, work};

/// Stays longer than this may have been shortened by the [least probability](super::pivoting::LEAST_PROBABILITY).
const LONGEST_STAY: f64 = 1e130;
/// A limit on the entries of each of the two factors, which together then take 1.4 GB.
const MOST_ENTRIES: u64 = 90_000_000;
/// The entries grow by one part in this many at a time, since twice as many might not fit in a browser.
const SPARE: usize = 8;

/// The error for a chain that [has underflowed](Factors::underflowed).
pub fn underflow() -> Error {
    Error::numerical(
        "some states are left so rarely (less than once in 1e130 steps) that the long run cannot be computed",
    )
    .hint("add a small chance of a reset, or more noise")
}

/// One eliminated node, as it stood in the chain watched only on the nodes then left.
struct Pivot {
    node: u32,
    /// The probability of moving to another node.
    exit: f64,
    onward: List,
    inward: List,
}

/// Where some nodes lie, and their entries.
struct List {
    nodes: Range<u32>,
    first_entry: u32,
}

/// The last node of a recurrent class.
pub struct Root {
    pub node: usize,
    /// The mean time between visits to it.
    pub return_time: f64,
}

#[derive(Default)]
pub struct Factors {
    pivots: Vec<Pivot>,
    /// Lists of nodes, which the pivots of a front share.
    pub nodes: Vec<u32>,
    /// For each pivot, the probability of each node that it moves to, given that it moves.
    pub onward: Vec<f64>,
    /// For each pivot, the steps that it takes for a step of each node that moves to it.
    pub inward: Vec<f64>,
    pub roots: Vec<Root>,
    /// The mean time that a move from each node takes, with its detours through eliminated nodes. Once the node is
    /// eliminated itself, this is its stay: the time until it reaches another.
    pub times: Vec<f64>,
    /// Whether some part of the chain is left too rarely for floating point to say how rarely.
    pub underflowed: bool,
}

impl Factors {
    /// Starts afresh, for a graph whose nodes after the states take no time.
    pub fn clear(&mut self, states: usize, nodes: usize) {
        self.pivots.clear();
        self.pivots.reserve(nodes);
        self.nodes.clear();
        self.onward.clear();
        self.inward.clear();
        self.roots.clear();
        self.times = vec![1.0; states];
        self.times.resize(nodes, 0.0);
        self.underflowed = false;
    }

    /// Makes room for so many more entries in each factor, unless they are too many.
    pub fn reserve(&mut self, more: u64) -> Option<()> {
        for entries in [&mut self.onward, &mut self.inward] {
            let needed = entries.len() as u64 + more;
            if needed > MOST_ENTRIES {
                return None;
            } else if needed > entries.capacity() as u64 {
                entries.reserve_exact(more as usize + needed as usize / SPARE);
            }
        }
        Some(())
    }

    /// Enters a pivot, with where the nodes lie that it moves to and that move to it. Their entries are to follow.
    pub fn push(&mut self, node: u32, exit: f64, onward: Range<usize>, inward: Range<usize>) {
        self.times[node as usize] /= exit;
        self.underflowed |= self.times[node as usize] > LONGEST_STAY;
        let list = |nodes: Range<usize>, entries: &[f64]| List {
            nodes: nodes.start as u32..nodes.end as u32,
            first_entry: entries.len() as u32,
        };
        self.pivots.push(Pivot {
            node,
            exit,
            onward: list(onward, &self.onward),
            inward: list(inward, &self.inward),
        });
    }

    /// Makes a root of each node that is not a pivot.
    pub fn list_roots(&mut self) {
        let mut is_root = vec![true; self.times.len()];
        for pivot in &self.pivots {
            is_root[pivot.node as usize] = false;
        }
        for (node, &return_time) in self.times.iter().enumerate().filter(|&(node, _)| is_root[node]) {
            self.roots.push(Root { node, return_time });
        }
    }

    #[inline(always)]
    fn list<'a>(&'a self, List { nodes, first_entry }: &List, entries: &'a [f64]) -> (&'a [u32], &'a [f64]) {
        (
            &self.nodes[nodes.start as usize..nodes.end as usize],
            &entries[*first_entry as usize..][..nodes.len()],
        )
    }

    #[inline(always)]
    fn onward(&self, pivot: &Pivot) -> (&[u32], &[f64]) {
        self.list(&pivot.onward, &self.onward)
    }

    #[inline(always)]
    fn inward(&self, pivot: &Pivot) -> (&[u32], &[f64]) {
        self.list(&pivot.inward, &self.inward)
    }

    /// Visits the pivots in the order of their elimination, or against it.
    async fn visit(&self, is_forward: bool, visit: &mut (dyn FnMut(usize, &Pivot) + Send)) {
        for index in 0..self.pivots.len() {
            let pivot = &self.pivots[if is_forward { index } else { self.pivots.len() - 1 - index }];
            visit(pivot.node as usize, pivot);
            work::spend(10 + pivot.onward.nodes.len()).await;
        }
    }

    /// Turns costs per step into the cost until a later node is reached, or for a root, until it returns. Two kinds of
    /// cost take no longer than one.
    pub async fn forward_substitute(&self, costs: &mut [[f64; 2]]) {
        self.visit(true, &mut |node, pivot| {
            let ([one, other], (nodes, steps)) = (costs[node], self.inward(pivot));
            costs[node] = [one / pivot.exit, other / pivot.exit];
            for (&from, steps) in nodes.iter().zip(steps) {
                let sums = &mut costs[from as usize];
                *sums = [sums[0] + steps * one, sums[1] + steps * other];
            }
        })
        .await;
    }

    /// Extends values from the roots to every node, adding the summed costs on the way. Given room, it finds for each
    /// node how far apart the values that were mixed into it lay, which its rounding error follows.
    pub async fn back_substitute(
        &self,
        values: &mut [DoubleDouble],
        summed_costs: &[f64],
        spreads: &mut [f64],
    ) {
        self.visit(false, &mut |node, pivot| {
            let (nodes, probabilities) = self.onward(pivot);
            let (value, spread) = mix(nodes, probabilities, values, summed_costs[node]);
            values[node] = value;
            if !spreads.is_empty() {
                spreads[node] = spread + gather((nodes, probabilities), spreads);
            }
        })
        .await;
    }

    /// Turns a start distribution into the long-run number of visits per step.
    pub async fn limiting_distribution(&self, mass: &mut [f64]) {
        self.visit(true, &mut |node, pivot| scatter(self.onward(pivot), mass[node], mass)).await;
        for root in &self.roots {
            mass[root.node] /= root.return_time;
        }
        self.visit(false, &mut |node, pivot| mass[node] = gather(self.inward(pivot), mass)).await;
    }
}

/// Adds a multiple of each weight to its node's sum.
fn scatter((nodes, weights): (&[u32], &[f64]), factor: f64, sums: &mut [f64]) {
    for (&node, weight) in nodes.iter().zip(weights) {
        sums[node as usize] += weight * factor;
    }
}

/// The weighted sum of the nodes' values.
fn gather((nodes, weights): (&[u32], &[f64]), values: &[f64]) -> f64 {
    nodes.iter().zip(weights).fold(0.0, |sum, (&node, weight)| sum + weight * values[node as usize])
}
