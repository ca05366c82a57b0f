//! Elimination without subtraction (Grassmann, Taksar and Heyman), accurate however weakly states are coupled.
//!
//! Removing a node reroutes the paths through it. Nodes that cause little fill go first. A node that has come
//! to hold the chain for long waits for all quicker ones, since a sum of costs over a long stay would drown the
//! differences between its neighbours' values. A node left with nowhere to go is the root of a recurrent class.

use super::budget::Budget;
use super::chain::Chain;
use super::factors::{Factors, Root};
use super::tree::RunTree;
use super::vector::add;
use crate::Error;
use crate::extremes::{greater, lesser};

/// Probabilities are raised to this, so that no product of two underflows and cuts a path.
const LEAST_PROBABILITY: f64 = 1e-150;
/// Stays longer than this may have been shortened by [`LEAST_PROBABILITY`].
const LONGEST_STAY: f64 = 1e130;
/// How much longer than the quickest a node's stay may be for it to be eliminated. A greater ratio
/// leaves more choice to avoid fill, and loses more digits.
const STAY_RATIO: f64 = 1e3;
/// A limit on memory, at 16 to 20 bytes an entry.
const MOST_ENTRIES: usize = 30_000_000;
/// The nodes left go into a dense matrix if they are this few, or if it is at least one part in `SPARSEST` full and
/// they are at most `MOST_DENSE_NODES`, which takes 160 MB.
const FEW_NODES: usize = 24;
const SPARSEST: usize = 5;
const MOST_DENSE_NODES: usize = 4_500;
/// The fill that the first pass allows a node: its successors times its sources (Markowitz's count). Four lets a
/// node on a path go.
const FIRST_FILL: u64 = 4;
/// Stands for the place of a node that is not in the row at hand.
const ABSENT: u32 = u32::MAX;

#[inline(always)]
fn clamped(probability: f64) -> f64 {
    greater(probability, LEAST_PROBABILITY)
}

/// The error for a chain that [has underflowed](Elimination::underflowed).
pub fn underflow() -> Error {
    Error::numerical(
        "some states are left so rarely (less than once in 1e130 steps) that the long run cannot be computed",
    )
    .hint("add a small chance of a reset, or more noise")
}

/// What is to become of a node.
enum Pivoting {
    /// It is eliminated. It moves to another node with this probability.
    Eliminate { exit: f64 },
    /// It has nowhere to go, and stays as the root of a class.
    Root,
    /// It holds the chain for this long on average, and must wait for quicker nodes.
    Wait { stay: f64 },
}

pub struct Elimination {
    pub factors: Factors,
    /// Whether some part of the chain is left too rarely for floating point to say how rarely.
    pub underflowed: bool,
    /// The mean time that a move from each node takes.
    times: Vec<f64>,
    /// The longest mean stay of a node that may be eliminated yet.
    longest_stay: f64,
    /// The moves from the node at hand, and those to it.
    onward: Vec<(u32, f64)>,
    inward: Vec<(u32, f64)>,
}

/// The chain watched only on the nodes not yet eliminated, without their loops.
struct CensoredChain {
    rows: Vec<Vec<(u32, f64)>>,
    /// The nodes that lead, or once led, to each node.
    sources: Vec<Vec<u32>>,
    /// How many still do.
    source_counts: Vec<u32>,
    entries: usize,
    /// Scratch: where each node stands in the row at hand.
    places: Vec<u32>,
}

impl CensoredChain {
    async fn new(chain: &Chain<'_>, tree: &RunTree, budget: &mut Budget) -> Option<Self> {
        let nodes = tree.node_count();
        let mut rows = Vec::new();
        let mut source_counts = vec![0; nodes];
        let mut places = vec![ABSENT; nodes];
        let mut row: Vec<(u32, f64)> = Vec::new();
        for node in 0..nodes {
            let work = tree.successors(chain, node, |next, probability| match places[next] {
                _ if next == node => {}
                ABSENT => {
                    places[next] = row.len() as u32;
                    source_counts[next] += 1;
                    row.push((next as u32, probability));
                }
                place => row[place as usize].1 += probability,
            });
            for &(next, _) in &row {
                places[next as usize] = ABSENT;
            }
            rows.push(row.clone());
            row.clear();
            budget.spend(50 + 2 * work).await?;
        }
        let entries = rows.iter().map(Vec::len).sum();
        Some(Self { rows, sources: Vec::new(), source_counts, entries, places })
    }

    async fn list_sources(&mut self, budget: &mut Budget) -> Option<()> {
        self.sources = self.source_counts.iter().map(|&count| Vec::with_capacity(count as usize)).collect();
        for (node, row) in (0..).zip(&self.rows) {
            for &(next, _) in row {
                self.sources[next as usize].push(node);
            }
            budget.spend(50 + 4 * row.len()).await?;
        }
        Some(())
    }

    /// Replaces the move from `from` to `node` by moves to `onward`, and returns its probability.
    fn reroute(&mut self, from: u32, node: u32, onward: &[(u32, f64)]) -> Option<f64> {
        let row = &mut self.rows[from as usize];
        let place = row.iter().position(|&(next, _)| next == node)?;
        let through = clamped(row.swap_remove(place).1);
        self.entries -= 1;
        for (place, &(next, _)) in (0..).zip(row.iter()) {
            self.places[next as usize] = place;
        }
        for &(next, probability) in onward {
            match row.get_mut(self.places[next as usize] as usize) {
                Some(entry) if entry.0 == next => entry.1 += through * probability,
                _ if next == from => {}
                _ => {
                    row.push((next, through * probability));
                    self.sources[next as usize].push(from);
                    self.source_counts[next as usize] += 1;
                    self.entries += 1;
                }
            }
        }
        Some(through)
    }

    fn is_dense(&self, nodes: usize) -> bool {
        nodes <= FEW_NODES || (nodes <= MOST_DENSE_NODES && SPARSEST * self.entries >= nodes * nodes)
    }
}

impl Elimination {
    /// Eliminates a chain, unless that takes more than the budget or too much memory.
    pub async fn new(chain: &Chain<'_>, tree: &RunTree, budget: &mut Budget) -> Option<Self> {
        let mut times = vec![1.0; chain.state_count()];
        times.resize(tree.node_count(), 0.0);
        let mut this = Self {
            factors: Factors::default(),
            underflowed: false,
            times,
            longest_stay: STAY_RATIO,
            onward: Vec::new(),
            inward: Vec::new(),
        };
        let mut graph = CensoredChain::new(chain, tree, budget).await?;
        let mut left: Vec<u32> = (0..tree.node_count() as u32).collect();
        if !graph.is_dense(left.len()) {
            graph.list_sources(budget).await?;
            left = this.sparse(&mut graph, left, budget).await?;
        }
        this.dense(graph, left, budget).await?;
        Some(this)
    }

    /// Makes passes over the nodes, allowing ever more fill, and returns those left once they are dense.
    async fn sparse(
        &mut self,
        graph: &mut CensoredChain,
        mut left: Vec<u32>,
        budget: &mut Budget,
    ) -> Option<Vec<u32>> {
        let mut most_fill = FIRST_FILL;
        let mut count = left.len();
        while !graph.is_dense(left.len()) {
            let mut kept = Vec::new();
            // How many nodes are kept only because of their fill, and the shortest stay of any that is kept.
            let mut crowded = 0;
            let mut quickest = f64::INFINITY;
            for &node in &left {
                let row = &graph.rows[node as usize];
                let fill = row.len() as u64 * u64::from(graph.source_counts[node as usize]);
                if fill > most_fill || graph.is_dense(count) {
                    let exit: f64 = row.iter().map(|entry| entry.1).sum();
                    let stay = self.times[node as usize] / exit;
                    quickest = lesser(stay, quickest);
                    crowded += usize::from(stay <= self.longest_stay);
                    kept.push(node);
                    budget.spend(10 + row.len()).await?;
                    continue;
                }
                self.onward.clone_from(row);
                match self.prepare_pivot(node) {
                    Pivoting::Eliminate { exit } => self.remove(graph, node, exit, budget).await?,
                    Pivoting::Root => {}
                    Pivoting::Wait { stay } => {
                        quickest = lesser(stay, quickest);
                        kept.push(node);
                        continue;
                    }
                }
                count -= 1;
            }
            if kept.len() == left.len() && crowded == 0 {
                self.longest_stay = STAY_RATIO * quickest;
            } else if crowded > 4 * (left.len() - kept.len()) {
                most_fill += most_fill / 2;
                // Most of the crowded nodes will cost at least this much.
                if !budget.covers(crowded as u64 * most_fill / 4) {
                    return None;
                }
            }
            kept.reverse();
            left = kept;
        }
        Some(left)
    }

    /// Decides about a node whose moves are in `onward`. If it is to be eliminated, those become the law of where it
    /// goes when it leaves. A root is entered among the factors.
    fn prepare_pivot(&mut self, node: u32) -> Pivoting {
        let time = self.times[node as usize];
        if self.onward.is_empty() {
            self.factors.roots.push(Root { node: node as usize, return_time: time });
            return Pivoting::Root;
        }
        let exit = clamped(self.onward.iter().map(|entry| entry.1).sum());
        let stay = time / exit;
        if stay > self.longest_stay {
            return Pivoting::Wait { stay };
        }
        self.underflowed |= stay > LONGEST_STAY;
        self.times[node as usize] = stay;
        for (_, probability) in &mut self.onward {
            *probability = clamped(*probability / exit);
        }
        self.inward.clear();
        Pivoting::Eliminate { exit }
    }

    /// Enters an eliminated node among the factors, and adds its time to the nodes that move to it.
    fn record(&mut self, node: u32, exit: f64) {
        for &(from, probability) in &self.inward {
            self.times[from as usize] += probability * self.times[node as usize];
        }
        self.factors.push(node as usize, exit, &self.onward, &self.inward);
    }

    /// Eliminates a node of the sparse graph.
    async fn remove(
        &mut self,
        graph: &mut CensoredChain,
        node: u32,
        exit: f64,
        budget: &mut Budget,
    ) -> Option<()> {
        graph.entries -= std::mem::take(&mut graph.rows[node as usize]).len();
        for &(next, _) in &self.onward {
            graph.source_counts[next as usize] -= 1;
        }
        for from in std::mem::take(&mut graph.sources[node as usize]) {
            if let Some(probability) = graph.reroute(from, node, &self.onward) {
                self.inward.push((from, probability));
                budget.spend(30 + 2 * graph.rows[from as usize].len() + 2 * self.onward.len()).await?;
            }
        }
        self.record(node, exit);
        if graph.entries + self.factors.entry_count() <= MOST_ENTRIES { Some(()) } else { None }
    }

    /// Finishes in a matrix with a row for each node left, and a column for each of those and each root they reach.
    async fn dense(
        &mut self,
        mut graph: CensoredChain,
        mut nodes: Vec<u32>,
        budget: &mut Budget,
    ) -> Option<()> {
        let mut count = nodes.len();
        let least_work = (count as u64).pow(2) * (graph.entries / count.max(1)) as u64 / 16;
        if !budget.covers(least_work) {
            return None;
        }

        let mut columns: Vec<u32> = self.factors.roots.iter().map(|root| root.node as u32).collect();
        columns.retain(|&root| graph.source_counts[root as usize] > 0);
        let roots = columns.len();
        columns.append(&mut nodes);
        if columns.len() as u64 * count as u64 > MOST_ENTRIES as u64 {
            return None;
        }
        for (place, &node) in (0..).zip(&columns) {
            graph.places[node as usize] = place;
        }
        let mut matrix = Vec::with_capacity(count);
        for &node in &columns[roots..] {
            let mut row = vec![0.0; columns.len()];
            for (next, probability) in std::mem::take(&mut graph.rows[node as usize]) {
                row[graph.places[next as usize] as usize] = probability;
            }
            matrix.push(row);
            budget.spend(columns.len()).await?;
        }

        // New roots move to the first rows. A pivot moves to the last row and column, and is dropped.
        let mut new_roots = 0;
        let mut candidate = count;
        let mut quickest = f64::INFINITY;
        let mut law = Vec::new();
        while new_roots < count {
            if candidate <= new_roots {
                self.longest_stay = self.longest_stay.max(STAY_RATIO * quickest);
                candidate = count;
                quickest = f64::INFINITY;
            }
            candidate -= 1;
            let (node, column) = (columns[roots + candidate], roots + candidate);
            matrix[candidate][column] = 0.0;
            self.onward.clear();
            let moves = columns.iter().copied().zip(matrix[candidate].iter().copied());
            self.onward.extend(moves.filter(|&(_, probability)| probability > 0.0));
            let pivoting = self.prepare_pivot(node);
            let place = match pivoting {
                Pivoting::Eliminate { .. } => count - 1,
                Pivoting::Root => new_roots,
                Pivoting::Wait { stay } => {
                    quickest = lesser(stay, quickest);
                    continue;
                }
            };
            matrix.swap(candidate, place);
            columns.swap(column, roots + place);
            for row in &mut matrix {
                row.swap(column, roots + place);
            }
            let Pivoting::Eliminate { exit } = pivoting else {
                new_roots += 1;
                candidate += 1;
                continue;
            };
            count -= 1;
            columns.pop();
            law.clear();
            law.extend(matrix.pop()?.iter().map(|&p| if p > 0.0 { clamped(p / exit) } else { 0.0 }));
            for (row, &from) in matrix.iter_mut().zip(&columns[roots..]) {
                let through = row.pop()?;
                if through > 0.0 {
                    let through = clamped(through);
                    add(row, through, &law, 0.0);
                    self.inward.push((from, through));
                }
            }
            self.record(node, exit);
            budget.spend((8 + self.inward.len() / 2) * columns.len()).await?;
        }
        Some(())
    }
}
