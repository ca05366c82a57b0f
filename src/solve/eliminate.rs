//! Elimination without subtraction (Grassmann, Taksar and Heyman), accurate however weakly states are coupled.
//!
//! Removing a node reroutes the paths through it. A node left with nowhere to go is the root of a recurrent class.
//!
//! Nodes whose removal adds no moves go first, one by one. That finishes paths, trees and most chains that only move
//! onward, where direction matters most. What is left goes to the [`multifrontal()`] method.

use super::assembly_tree::AssemblyTree;
use super::budget::Budget;
use super::chain::Chain;
use super::chosen::ChosenPairs;
use super::factors::Factors;
use super::multifrontal::{multifrontal, plan};
use super::pivoting::{SHORT_DETOUR, clamped, detour};
use super::tree::RunTree;
use crate::extremes::greater;

/// A node waits while it, or one that leads to it, has more moves than this. Rewriting those could take quadratic time.
const MOST_MOVES: usize = 64;
/// Stands for the place of a node that is not in the row at hand.
const ABSENT: u32 = u32::MAX;

/// Eliminates one chain of a model after another, in the same memory.
#[derive(Default)]
pub struct Eliminator {
    factors: Factors,
    /// Whether to find one order for the moves of all actions, which then serves every policy.
    pub shares_order: bool,
    shared: Option<AssemblyTree>,
    /// The policy whose whole chain the factors are of.
    policy: Option<ChosenPairs>,
}

impl Eliminator {
    /// Eliminates a chain, unless that takes more than the budget or too much memory. Given a distribution of starts,
    /// it takes the states that are never reached for absorbing ones.
    pub async fn eliminate(
        &mut self,
        chain: &Chain<'_>,
        tree: &RunTree,
        start: Option<&[f64]>,
        budget: &mut Budget,
    ) -> Option<&Factors> {
        // A failure leaves no memory taken, and each policy to its own order.
        let Self { mut factors, shares_order, mut shared, .. } = std::mem::take(self);
        factors.clear(chain.state_count(), tree.node_count());
        if shares_order && shared.is_none() {
            let graph = CensoredChain::new(chain, tree, Moves::OfAllActions, budget).await?;
            shared = Some(plan(&graph.into_rows(), budget).await?);
        }
        let mut graph = CensoredChain::new(chain, tree, Moves::OfPolicy { start }, budget).await?;
        if !shares_order {
            graph.reduce(&mut factors, budget).await?;
        }
        let rows = graph.into_rows();
        let fronts = match shared {
            Some(fronts) => fronts,
            None => plan(&rows, budget).await?,
        };
        multifrontal(rows, &fronts, &mut factors, budget).await?;
        let policy = start.is_none().then(|| chain.policy.clone());
        *self = Self { factors, shares_order, shared: shares_order.then_some(fronts), policy };
        Some(&self.factors)
    }

    /// The policy of the last chain and its factors, if all of it was eliminated.
    pub fn into_latest(self) -> Option<(ChosenPairs, Factors)> {
        self.policy.map(|policy| (policy, self.factors))
    }
}

/// Which moves a graph has.
#[derive(Clone, Copy)]
enum Moves<'a> {
    OfAllActions,
    OfPolicy { start: Option<&'a [f64]> },
}

/// The chain watched only on the nodes not yet eliminated, without their loops.
struct CensoredChain {
    rows: Vec<Vec<(u32, f64)>>,
    /// For each node, the first link in a list of those that lead, or once led, to it.
    first_links: Vec<u32>,
    /// A node, and the next link.
    links: Vec<(u32, u32)>,
    /// How many still lead to each node.
    source_counts: Vec<u32>,
    /// Scratch: where each node stands in the row at hand, and the moves to the node at hand.
    places: Vec<u32>,
    inward: Vec<(u32, f64)>,
}

impl CensoredChain {
    async fn new(chain: &Chain<'_>, tree: &RunTree, moves: Moves<'_>, budget: &mut Budget) -> Option<Self> {
        let nodes = tree.node_count();
        let mut graph = Self {
            rows: vec![Vec::new(); nodes],
            first_links: vec![ABSENT; nodes],
            links: Vec::with_capacity(chain.entry_count),
            source_counts: vec![0; nodes],
            places: vec![ABSENT; nodes],
            inward: Vec::new(),
        };
        let mut row: Vec<(u32, f64)> = Vec::new();
        let is_start = |node: usize| match moves {
            Moves::OfPolicy { start: Some(start) } => start.get(node).is_some_and(|&mass| mass > 0.0),
            _ => true,
        };
        let mut pending: Vec<u32> = (0..nodes as u32).rev().filter(|&node| is_start(node as usize)).collect();
        while let Some(node) = pending.pop().map(|node| node as usize) {
            let mut add = |next: usize, probability: f64| match graph.places[next] {
                _ if next == node => {}
                ABSENT => {
                    graph.places[next] = row.len() as u32;
                    row.push((next as u32, probability));
                }
                place => row[place as usize].1 += probability,
            };
            let mut work = tree.successors(chain, node, &mut add);
            if let Moves::OfAllActions = moves {
                for pair in chain.model.pairs(node) {
                    work += tree.targets(chain.model.row(pair), &mut add);
                }
            }
            for &(next, _) in &row {
                graph.places[next as usize] = ABSENT;
                if graph.source_counts[next as usize] == 0 && !is_start(next as usize) {
                    pending.push(next);
                }
                graph.link(node as u32, next);
            }
            graph.rows[node] = row.clone();
            row.clear();
            budget.spend(50 + 2 * work).await?;
        }
        Some(graph)
    }

    fn into_rows(self) -> Vec<Vec<(u32, f64)>> {
        self.rows
    }

    #[inline(always)]
    fn link(&mut self, from: u32, to: u32) {
        let next_link = std::mem::replace(&mut self.first_links[to as usize], self.links.len() as u32);
        self.links.push((from, next_link));
        self.source_counts[to as usize] += 1;
    }

    /// Eliminates every node that adds no moves, looking again at the neighbours of each.
    async fn reduce(&mut self, factors: &mut Factors, budget: &mut Budget) -> Option<()> {
        let mut pending: Vec<u32> = (0..self.rows.len() as u32).rev().collect();
        while let Some(node) = pending.pop() {
            let (successors, sources) = (self.rows[node as usize].len(), self.source_counts[node as usize]);
            // Successors × sources moves replace successors + sources.
            let adds_moves = successors > 1 && sources > 1 && successors + sources as usize > 4;
            if successors == 0 || adds_moves || successors + sources as usize > MOST_MOVES {
                continue;
            }
            let mut work = 20;
            if let Some(exit) = self.exit_if_ready(node, factors.times[node as usize], &mut work) {
                work += self.remove(node, exit, factors, &mut pending)?;
            }
            budget.spend(work).await?;
        }
        Some(())
    }

    /// Lists the moves to a node, and returns its probability of leaving unless it must wait.
    fn exit_if_ready(&mut self, node: u32, time: f64, work: &mut usize) -> Option<f64> {
        let exit: f64 = self.rows[node as usize].iter().map(|entry| entry.1).sum();
        let (mut link, mut likeliest) = (self.first_links[node as usize], 0.0);
        let mut last_kept = None;
        self.inward.clear();
        while link != ABSENT {
            let (from, next_link) = self.links[link as usize];
            let row = &self.rows[from as usize];
            if row.len() > MOST_MOVES {
                return None;
            }
            if let Some(&(_, probability)) = row.iter().find(|&&(next, _)| next == node) {
                self.inward.push((from, clamped(probability)));
                likeliest = greater(probability, likeliest);
                last_kept = Some(link as usize);
            } else if let Some(kept) = last_kept {
                self.links[kept].1 = next_link;
            } else {
                self.first_links[node as usize] = next_link;
            }
            *work += 5 + row.len();
            link = next_link;
        }
        (detour(time, exit, likeliest) <= SHORT_DETOUR).then_some(clamped(exit))
    }

    /// Eliminates the node whose inward moves are listed, and returns the work done.
    fn remove(
        &mut self,
        node: u32,
        exit: f64,
        factors: &mut Factors,
        pending: &mut Vec<u32>,
    ) -> Option<usize> {
        let (mut onward, inward) =
            (std::mem::take(&mut self.rows[node as usize]), std::mem::take(&mut self.inward));
        factors.reserve((onward.len() + inward.len()) as u64)?;
        let (first, middle) = (factors.nodes.len(), factors.nodes.len() + onward.len());
        factors.push(node, exit, first..middle, middle..middle + inward.len());
        for (next, probability) in &mut onward {
            *probability = clamped(*probability / exit);
            self.source_counts[*next as usize] -= 1;
            factors.nodes.push(*next);
            factors.onward.push(*probability);
        }
        let stay = factors.times[node as usize];
        for &(from, through) in &inward {
            self.reroute(from, node, through, &onward);
            factors.times[from as usize] += through * stay;
            factors.nodes.push(from);
            factors.inward.push(through / exit);
        }
        pending.extend_from_slice(&factors.nodes[first..]);
        self.inward = inward;
        Some(30 * (factors.nodes.len() - first))
    }

    /// Replaces the move from `from` to `node` by moves to `onward`.
    fn reroute(&mut self, from: u32, node: u32, through: f64, onward: &[(u32, f64)]) {
        let mut row = std::mem::take(&mut self.rows[from as usize]);
        row.retain(|&(next, _)| next != node);
        for (place, &(next, _)) in (0..).zip(&row) {
            self.places[next as usize] = place;
        }
        for &(next, probability) in onward {
            match row.get_mut(self.places[next as usize] as usize) {
                Some(entry) if entry.0 == next => entry.1 += through * probability,
                _ if next == from => {}
                _ => {
                    row.push((next, through * probability));
                    self.link(from, next);
                }
            }
        }
        self.rows[from as usize] = row;
    }
}
