//! A chain whose nodes have been eliminated one by one, which is an LU factorisation of I − P, and the
//! substitutions that solve its equations.

use std::ops::Range;

use super::double_double::DoubleDouble;
use super::tree::mix;
use crate::work;

/// One eliminated node, as it stood in the chain watched only on the nodes then left.
struct Pivot {
    node: usize,
    /// The probability of moving to another node.
    exit: f64,
    /// Where it moves, given that it does.
    onward: Range<usize>,
    /// The nodes that move to it, with the number of steps that it then takes for each of theirs.
    inward: Range<usize>,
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
    entries: Vec<(u32, f64)>,
    pub roots: Vec<Root>,
}

impl Factors {
    pub fn push(&mut self, node: usize, exit: f64, onward: &[(u32, f64)], inward: &[(u32, f64)]) {
        let (start, middle) = (self.entries.len(), self.entries.len() + onward.len());
        self.entries.extend_from_slice(onward);
        self.entries.extend(inward.iter().map(|&(from, probability)| (from, probability / exit)));
        self.pivots.push(Pivot { node, exit, onward: start..middle, inward: middle..self.entries.len() });
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    fn onward(&self, pivot: &Pivot) -> &[(u32, f64)] {
        &self.entries[pivot.onward.clone()]
    }

    fn inward(&self, pivot: &Pivot) -> &[(u32, f64)] {
        &self.entries[pivot.inward.clone()]
    }

    async fn spend(&self) {
        work::spend(self.entries.len() + 10 * self.pivots.len()).await;
    }

    /// Turns costs per step into the cost until a later node is reached, or for a root, until it returns.
    pub async fn forward_substitute(&self, costs: &mut [f64]) {
        for pivot in &self.pivots {
            let cost = costs[pivot.node];
            costs[pivot.node] = cost / pivot.exit;
            for &(from, steps) in self.inward(pivot) {
                costs[from as usize] += steps * cost;
            }
        }
        self.spend().await;
    }

    /// Extends values from the roots to every node, adding the summed costs on the way. Returns for each
    /// node how far apart the values that were mixed into it lay, which its rounding error follows.
    pub async fn back_substitute(&self, values: &mut [DoubleDouble], summed_costs: &[f64]) -> Vec<f64> {
        let mut spreads = vec![0.0; values.len()];
        for pivot in self.pivots.iter().rev() {
            let onward = self.onward(pivot);
            let (value, spread) = mix(onward, values, summed_costs[pivot.node]);
            values[pivot.node] = value;
            spreads[pivot.node] =
                onward.iter().fold(spread, |sum, &(next, p)| sum + p * spreads[next as usize]);
        }
        self.spend().await;
        spreads
    }

    /// Turns a start distribution into the long-run number of visits per step.
    pub async fn limiting_distribution(&self, mass: &mut [f64]) {
        for pivot in &self.pivots {
            for &(next, probability) in self.onward(pivot) {
                mass[next as usize] += probability * mass[pivot.node];
            }
        }
        for root in &self.roots {
            mass[root.node] /= root.return_time;
        }
        for pivot in self.pivots.iter().rev() {
            mass[pivot.node] =
                self.inward(pivot).iter().fold(0.0, |sum, &(from, steps)| sum + steps * mass[from as usize]);
        }
        self.spend().await;
    }
}
