//! Elimination without subtraction (Grassmann, Taksar and Heyman), accurate however weakly states are coupled.
//!
//! Removing a node reroutes the paths through it. Nodes that cause little fill go first. A node that has come
//! to hold the chain for long waits for all quicker ones, since a sum of costs over a long stay would swamp the
//! differences between its neighbours' values. A node left with nowhere to go is the root of a recurrent class.

use super::chain::Chain;
use super::factors::Factors;
use super::race::Budget;
use super::tree::Tree;
use super::vector::add;
use crate::extremes::{greater, lesser};

/// Probabilities are raised to this, so that no product of two underflows and cuts a path.
const LEAST_PROBABILITY: f64 = 1e-150;
/// Stays longer than this may have been shortened by [`LEAST_PROBABILITY`].
const LONGEST_STAY: f64 = 1e130;
/// How much longer than the quickest a node's stay may be for it to be eliminated.
const PATIENCE: f64 = 1e3;
/// A limit on memory, at 16 to 20 bytes an entry.
const MOST_ENTRIES: usize = 30_000_000;
const MOST_DENSE_NODES: usize = 4_500;
const ABSENT: u32 = u32::MAX;

#[inline(always)]
fn floored(probability: f64) -> f64 {
    greater(probability, LEAST_PROBABILITY)
}

pub struct Elimination {
    pub factors: Factors,
    /// Whether some part of the chain is left too rarely for floating point to say how rarely.
    pub underflowed: bool,
    /// The mean time that a move from each node takes.
    times: Vec<f64>,
    longest_stay: f64,
    onward: Vec<(u32, f64)>,
    inward: Vec<(u32, f64)>,
}

/// The nodes not yet eliminated, without their loops.
struct Graph {
    rows: Vec<Vec<(u32, f64)>>,
    /// The nodes that lead, or once led, to each node.
    sources: Vec<Vec<u32>>,
    source_counts: Vec<u32>,
    entries: usize,
    /// Scratch: where each node stands in the row at hand.
    places: Vec<u32>,
}

impl Graph {
    async fn new(chain: &Chain<'_>, tree: &Tree, budget: &mut Budget) -> Option<Self> {
        let nodes = tree.node_count();
        let (mut rows, mut source_counts, mut places) = (Vec::new(), vec![0; nodes], vec![ABSENT; nodes]);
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
            row.iter().for_each(|&(next, _)| places[next as usize] = ABSENT);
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
            row.iter().for_each(|&(next, _)| self.sources[next as usize].push(node));
            budget.spend(50 + 4 * row.len()).await?;
        }
        Some(())
    }

    /// Replaces the move from `from` to `node` by moves to `onward`, and returns its probability.
    fn reroute(&mut self, from: u32, node: u32, onward: &[(u32, f64)]) -> Option<f64> {
        let row = &mut self.rows[from as usize];
        let place = row.iter().position(|&(next, _)| next == node)?;
        let through = floored(row.swap_remove(place).1);
        self.entries -= 1;
        (0..).zip(row.iter()).for_each(|(place, &(next, _))| self.places[next as usize] = place);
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
        nodes <= 24 || (nodes <= MOST_DENSE_NODES && 5 * self.entries >= nodes * nodes)
    }
}

impl Elimination {
    /// Eliminates a chain, unless that takes more than the budget or too much memory.
    pub async fn new(chain: &Chain<'_>, tree: &Tree, budget: &mut Budget) -> Option<Self> {
        let mut times = vec![1.0; chain.state_count()];
        times.resize(tree.node_count(), 0.0);
        let (factors, onward, inward) = Default::default();
        let mut this = Self { factors, underflowed: false, times, longest_stay: PATIENCE, onward, inward };
        let mut graph = Graph::new(chain, tree, budget).await?;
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
        graph: &mut Graph,
        mut left: Vec<u32>,
        budget: &mut Budget,
    ) -> Option<Vec<u32>> {
        let (mut most_fill, mut count) = (4, left.len() as u64);
        while !graph.is_dense(left.len()) {
            let (mut kept, mut crowded, mut quickest) = (Vec::new(), 0, f64::INFINITY);
            for &node in &left {
                let row = &graph.rows[node as usize];
                if row.len() as u64 * u64::from(graph.source_counts[node as usize]) > most_fill
                    || graph.is_dense(count as usize)
                {
                    let exit: f64 = row.iter().map(|entry| entry.1).sum();
                    let stay = self.times[node as usize] / exit;
                    quickest = lesser(stay, quickest);
                    crowded += usize::from(stay <= self.longest_stay);
                    kept.push(node);
                    budget.spend(10 + row.len()).await?;
                    continue;
                }
                self.onward.clone_from(row);
                match self.leave(node) {
                    Ok(Some(exit)) => self.remove(graph, node, exit, budget).await?,
                    Ok(None) => {}
                    Err(stay) => {
                        quickest = lesser(stay, quickest);
                        kept.push(node);
                        continue;
                    }
                }
                count -= 1;
            }
            if kept.len() == left.len() && crowded == 0 {
                self.longest_stay = PATIENCE * quickest;
            } else if crowded > 4 * (left.len() - kept.len()) {
                most_fill += most_fill / 2;
                // Most of the crowded nodes will cost at least this much.
                budget.afford(crowded as u64 * most_fill / 4)?;
            }
            kept.reverse();
            left = kept;
        }
        Some(left)
    }

    /// Turns `onward` into the law of where a node goes when it leaves, and returns the probability that it
    /// does: none for a root. A node that must wait returns its mean stay as the error.
    fn leave(&mut self, node: u32) -> Result<Option<f64>, f64> {
        let time = self.times[node as usize];
        if self.onward.is_empty() {
            self.factors.roots.push((node as usize, time));
            return Ok(None);
        }
        let exit = floored(self.onward.iter().map(|entry| entry.1).sum());
        let stay = time / exit;
        if stay > self.longest_stay {
            return Err(stay);
        }
        self.underflowed |= stay > LONGEST_STAY;
        self.times[node as usize] = stay;
        self.onward.iter_mut().for_each(|entry| entry.1 = floored(entry.1 / exit));
        self.inward.clear();
        Ok(Some(exit))
    }

    fn record(&mut self, node: u32, exit: f64) {
        for &(from, probability) in &self.inward {
            self.times[from as usize] += probability * self.times[node as usize];
        }
        self.factors.push(node as usize, exit, &self.onward, &self.inward);
    }

    async fn remove(&mut self, graph: &mut Graph, node: u32, exit: f64, budget: &mut Budget) -> Option<()> {
        graph.entries -= std::mem::take(&mut graph.rows[node as usize]).len();
        self.onward.iter().for_each(|&(next, _)| graph.source_counts[next as usize] -= 1);
        for from in std::mem::take(&mut graph.sources[node as usize]) {
            if let Some(probability) = graph.reroute(from, node, &self.onward) {
                self.inward.push((from, probability));
                budget.spend(30 + 2 * graph.rows[from as usize].len() + 2 * self.onward.len()).await?;
            }
        }
        self.record(node, exit);
        (graph.entries + self.factors.entry_count() <= MOST_ENTRIES).then_some(())
    }

    /// Finishes in a matrix with a row for each node left, and a column for each of those and each root they reach.
    async fn dense(&mut self, mut graph: Graph, mut nodes: Vec<u32>, budget: &mut Budget) -> Option<()> {
        let mut count = nodes.len();
        budget.afford((count as u64).pow(2) * (graph.entries / count.max(1)) as u64 / 16)?;

        let mut columns: Vec<u32> = self.factors.roots.iter().map(|&(root, _)| root as u32).collect();
        columns.retain(|&root| graph.source_counts[root as usize] > 0);
        let roots = columns.len();
        columns.append(&mut nodes);
        (columns.len() as u64 * count as u64 <= MOST_ENTRIES as u64).then_some(())?;
        (0..).zip(&columns).for_each(|(place, &node)| graph.places[node as usize] = place);
        let mut matrix = Vec::with_capacity(count);
        for &node in &columns[roots..] {
            let mut row = vec![0.0; columns.len()];
            for (next, probability) in std::mem::take(&mut graph.rows[node as usize]) {
                row[graph.places[next as usize] as usize] = probability;
            }
            matrix.push(row);
            budget.spend(columns.len()).await?;
        }
        // New roots move to the first `settled` rows. A pivot moves to the last row and column, and is dropped.
        let (mut settled, mut candidate, mut quickest) = (0, count, f64::INFINITY);
        let mut law = Vec::new();
        while settled < count {
            if candidate <= settled {
                self.longest_stay = self.longest_stay.max(PATIENCE * quickest);
                (candidate, quickest) = (count, f64::INFINITY);
            }
            candidate -= 1;
            let (node, column) = (columns[roots + candidate], roots + candidate);
            matrix[candidate][column] = 0.0;
            self.onward.clear();
            self.onward.extend(
                columns.iter().copied().zip(matrix[candidate].iter().copied()).filter(|entry| entry.1 > 0.0),
            );
            let (exit, place) = match self.leave(node) {
                Ok(exit) => (exit, if exit.is_some() { count - 1 } else { settled }),
                Err(stay) => {
                    quickest = lesser(stay, quickest);
                    continue;
                }
            };
            matrix.swap(candidate, place);
            columns.swap(column, roots + place);
            matrix.iter_mut().for_each(|row| row.swap(column, roots + place));
            let Some(exit) = exit else {
                (settled, candidate) = (settled + 1, candidate + 1);
                continue;
            };
            count -= 1;
            columns.pop();
            law.clear();
            law.extend(matrix.pop()?.iter().map(|&p| if p > 0.0 { floored(p / exit) } else { 0.0 }));
            for (row, &from) in matrix.iter_mut().zip(&columns[roots..]) {
                let through = row.pop()?;
                if through > 0.0 {
                    let through = floored(through);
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
