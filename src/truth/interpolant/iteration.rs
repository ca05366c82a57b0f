//! Solves the Bellman equation at the nodes, by modified policy iteration.

use super::action_levels::Place;
use super::anderson::Anderson;
use super::knots::{Blend, Weights};
use super::lookahead::{Lookahead, Step};
use super::nodes::Nodes;
use crate::extremes::{extremes, span};
use crate::solve::vector;
use crate::{Error, Result, work};

/// The share of each change that is made, so that a periodic chain converges too.
const DAMPING: f64 = 0.9;
/// A policy is evaluated until its residual has fallen to this share, or for so many times the work of improving it.
const EVALUATED: f64 = 0.01;
const EVALUATING_WORK: u64 = 3;
/// The iteration diverges if its residual grows to so many times the least that it has been.
const DIVERGING: f64 = 100.0;
/// Cubics are given up after so many rounds without progress.
const MAX_STALLED: usize = 9;
/// An iteration may take so many rounds however costly they are.
const LEAST_ROUNDS: usize = 10;
/// Acceleration starts anew if the residual grows by this factor.
const SETBACK: f64 = 2.0;
/// What rounding leaves of a bracket, as a share of the values.
const ROUNDING: f64 = 1e-14;
/// A real action is found to within this share of the tolerance.
const ACTION_SHARE: f64 = 0.25;
/// The most points that are stored.
const MAX_POINTS: usize = 4_000_000;

pub struct Solved {
    /// The least and the greatest that a step adds to the values. The optimum of the nodes is between them.
    pub bracket: [f64; 2],
    /// At each node, the number of the best action if it is a level.
    pub actions: Vec<u32>,
    pub spread_of_costs: f64,
}

/// Changes `values` until the bracket is narrower than a tolerance, which is a function of the spread of the costs.
/// Returns `None` if cubics diverge, or after more work than its `patience`, as where the average depends on the start.
pub async fn iterate(
    lookahead: &mut Lookahead<'_>,
    nodes: &Nodes,
    values: &mut [f64],
    tolerance: &(dyn Fn(f64) -> f64 + Sync),
    patience: u64,
) -> Result<Option<Solved>> {
    let (mut rows, mut anderson) = (Rows::default(), Anderson::default());
    let (mut widths, mut spent, mut wanted) = (Vec::new(), 0, tolerance(span(values.iter().copied())));
    loop {
        lookahead.weigh_by(nodes, values, ACTION_SHARE * wanted);
        let improving = rows.improve(lookahead, nodes).await?;
        rows.find_changes(&mut lookahead.step, values);
        let (bracket, spread_of_costs) =
            (extremes(rows.changes.iter().copied()), span(rows.costs.iter().copied()));
        let width = bracket[1] - bracket[0];
        wanted = tolerance(spread_of_costs).max(ROUNDING * vector::magnitude(values.iter().copied()));
        if rows.changes.iter().any(|change| change.is_nan()) {
            return Ok(None);
        } else if width <= wanted {
            return Ok(Some(Solved { bracket, actions: rows.actions, spread_of_costs }));
        } else if widths.last().is_some_and(|last| width > SETBACK * last) {
            anderson.forget();
        }
        widths.push(width);
        let is_overdue = widths.len() > LEAST_ROUNDS && spent > patience;
        if is_overdue || (nodes.blend() != Blend::LINEAR && diverges(&widths)) {
            return Ok(None);
        }
        let (before, goal) = (values.to_vec(), (EVALUATED * width).max(wanted / 2.0));
        let evaluating = rows.evaluate(lookahead, values, goal, EVALUATING_WORK * improving).await;
        spent += improving + evaluating;
        if span(rows.changes.iter().copied()) > goal {
            work::spend_many(anderson.accelerate(&before, values)).await;
        }
    }
}

/// From the width of each bracket so far.
fn diverges(widths: &[f64]) -> bool {
    let narrowest =
        (0..widths.len()).min_by(|one, other| widths[*one].total_cmp(&widths[*other])).unwrap_or(0);
    widths.len() - narrowest > MAX_STALLED || widths[widths.len() - 1] > DIVERGING * widths[narrowest]
}

/// The steps of one policy from every node.
#[derive(Default)]
struct Rows {
    actions: Vec<u32>,
    costs: Vec<f64>,
    /// How many points each has.
    lengths: Vec<u32>,
    /// The stencil of each point, with its probability in the weights of the first axis.
    firsts: Vec<u32>,
    weights: Vec<Weights>,
    /// What one step adds to the value of each node.
    changes: Vec<f64>,
}

impl Rows {
    /// Takes the best action at each node. Returns the work done.
    async fn improve(&mut self, lookahead: &mut Lookahead<'_>, nodes: &Nodes) -> Result<u64> {
        let Self { actions, costs, lengths, firsts, weights, .. } = self;
        actions.clear();
        costs.clear();
        lengths.clear();
        firsts.clear();
        weights.clear();
        let (mut inputs, mut spent) = (vec![[0.0; 2]; lookahead.kernel.inputs.len()], 0);
        for node in 0..nodes.count() {
            nodes.place(node, &mut inputs);
            let choice = lookahead.choose(&mut inputs, Place::Node(node))?;
            let before = firsts.len();
            lookahead.step.land(&inputs, |_, _, stencil, probability| {
                firsts.push(stencil.first as u32);
                weights.push(stencil.weights[0].map(|weight| probability * weight));
                weights.extend(&stencil.weights[1..nodes.spread.len()]);
            })?;
            actions.push(choice.action as u32);
            costs.push(choice.cost);
            lengths.push((firsts.len() - before) as u32);
            let done = lookahead.take_work();
            spent += done;
            if firsts.len() > MAX_POINTS {
                return Err(Error::too_large("the steps from all nodes have too many points to store"));
            }
            work::spend_many(done).await;
        }
        Ok(spent)
    }

    /// Steps the values on until their changes differ by no more than `goal`, or the budget is spent. Returns the work
    /// done.
    async fn evaluate(
        &mut self,
        lookahead: &mut Lookahead<'_>,
        values: &mut [f64],
        goal: f64,
        budget: u64,
    ) -> u64 {
        let mut spent = 0;
        while spent < budget && span(self.changes.iter().copied()) > goal {
            vector::add(values, DAMPING, &self.changes, -(values[0] + DAMPING * self.changes[0]));
            lookahead.step.smooth(values);
            self.find_changes(&mut lookahead.step, values);
            let done = lookahead.take_work();
            spent += done;
            work::spend_many(done).await;
        }
        spent
    }

    /// The values must have been smoothed.
    fn find_changes(&mut self, step: &mut Step<'_>, values: &[f64]) {
        let nodes = &step.smoother.nodes;
        let mut points = self.firsts.iter().zip(self.weights.chunks_exact(nodes.spread.len()));
        self.changes.clear();
        for ((cost, length), value) in self.costs.iter().zip(&self.lengths).zip(values) {
            let own = points.by_ref().take(*length as usize);
            let ahead: f64 =
                own.map(|(first, weights)| nodes.interpolate(&step.means[*first as usize..], weights)).sum();
            self.changes.push(cost + (ahead - value));
        }
        step.work += self.firsts.len() as u64 * nodes.stencil_work() + 4 * values.len() as u64;
    }
}
