//! A finite model that is at least as cheap as the real one: each step costs the least that it can in its cell,
//! and leads to the best cell that each of its outcomes can reach.

use std::ops::Range;

use super::Refusal;
use super::cover::{Block, Cover, Minima};
use super::outcomes::Outcomes;
use super::side::ProofSide;
use crate::grid::Row;
use crate::model::{Interval, MAX_QUANTITY};
use crate::solve::FiniteModel;
use crate::work;

const MAX_ENTRIES: usize = 8_000_000;
/// The work of a pair, besides that of its outcomes.
const PAIR_WORK: usize = 200;
/// A probability this small neither steers the search nor counts as typical of the cost. Both only affect how tight
/// the proof is.
const SLIGHT_MASS: f64 = 1e-9;
/// More than all the terms of a sum can lose to underflow.
const UNDERFLOW: f64 = 1e-290;

/// An action that may be taken somewhere in a cell.
pub struct Pair {
    pub action: usize,
    /// How finely its draws are cut.
    pub level: u32,
    /// Holds its mean cost, in the side's sign, from every state of the cell.
    pub cost: Interval,
    /// Holds every next state.
    reach: Block,
    entries: Range<usize>,
}

pub struct Relaxation {
    pub cover: Cover,
    pub pairs: Vec<Pair>,
    first_pair: Vec<usize>,
    /// Disjoint events, each with a lower bound on its probability and the cells that it leads into.
    entries: Vec<(f64, Block)>,
    /// The work that building it took.
    pub work: u64,
}

impl Relaxation {
    /// `level` gives the level of a cell and action. Gives up once the work passes `budget`.
    pub async fn new(
        side: &ProofSide<'_>,
        cover: Cover,
        level: &(dyn Fn(usize, usize) -> u32 + Sync),
        budget: u64,
    ) -> Result<Self, Refusal> {
        let states = side.problem.model.states.len();
        let mut moves = Outcomes::new(side.tape, (1 << states) - 1);
        let mut costs = Outcomes::new(side.tape, 1 << states);
        let mut allow = side.allow.map(|tape| Outcomes::new(tape, 1));
        let mut pairs = Vec::new();
        let mut first_pair = vec![0];
        let mut entries = Vec::new();
        let mut total = 0;
        for cell in 0..cover.count() {
            let mut inputs: Vec<Interval> = cover.states(cell).collect();
            let mut reached = inputs.clone();
            for action in side.actions(&cover, cell, allow.as_mut())? {
                inputs.truncate(states);
                inputs.extend(side.problem.actions.centre(action).into_iter().map(Interval::from));
                let (level, first) = (level(cell, action), entries.len());
                reached.fill(Interval { low: f64::INFINITY, high: f64::NEG_INFINITY });
                let mut spent = moves.each(&inputs, level, &mut |next, mass| {
                    for (reached, next) in reached.iter_mut().zip(next) {
                        *reached = reached.hull(*next);
                    }
                    let block = cover.block(next);
                    match entries[first..].last_mut() {
                        Some((weight, last)) if *last == block => {
                            *weight = (Interval::from(*weight) + mass).low
                        }
                        _ if mass.low > 0.0 => entries.push((mass.low, block)),
                        _ => {}
                    }
                })?;
                if reached[0].low > reached[0].high {
                    return Err(Refusal::InvalidProbabilities);
                }
                let (cost, cost_work) = mean_cost(&mut costs, states, &inputs, level)?;
                spent += cost_work + PAIR_WORK;
                let cost = if side.policy.is_some() { -cost } else { cost };
                pairs.push(Pair {
                    action,
                    level,
                    cost,
                    reach: cover.block(&reached),
                    entries: first..entries.len(),
                });
                total += spent as u64;
                if entries.len() > MAX_ENTRIES {
                    return Err(Refusal::TooManyOutcomesInAll(MAX_ENTRIES));
                } else if total > budget {
                    return Err(Refusal::TooMuchWork);
                }
                work::spend(spent).await;
            }
            first_pair.push(pairs.len());
        }
        Ok(Self { cover, pairs, first_pair, entries, work: total })
    }

    pub fn pairs(&self, cell: usize) -> Range<usize> {
        self.first_pair[cell]..self.first_pair[cell + 1]
    }

    /// The work of looking at one pair's outcomes.
    pub fn effort(&self, pair: usize) -> usize {
        20 + 4 * self.pairs[pair].entries.len()
    }

    /// The work of looking up the best and the worst cell of every outcome.
    pub fn pass_work(&self) -> u64 {
        let slices: u64 = self.entries.iter().map(|(_, block)| self.cover.slices(*block)).sum();
        40 * self.pairs.len() as u64 + 8 * slices
    }

    /// A proven lower bound on the mean value of the next state, from anywhere in the pair's cell.
    pub fn least_next(&self, pair: usize, minima: &Minima<'_>) -> Interval {
        let Pair { reach, entries, .. } = &self.pairs[pair];
        // Whatever probability the entries leave over goes to the best cell in reach.
        let floor = minima.value(*reach);
        let above = self.entries[entries.clone()]
            .iter()
            .map(|(weight, block)| weight * (minima.value(*block) - floor));
        // No term is negative, so each rounding adds at most one relative error, or an underflow.
        let kept = 1.0 - (entries.len() + 4) as f64 * f64::EPSILON;
        Interval::from(floor) + (above.sum::<f64>() * kept - UNDERFLOW).into()
    }

    /// The chain in which each cell takes the given pair, and each outcome goes to its best cell.
    pub async fn chain(&self, chosen: &[usize], minima: &Minima<'_>) -> FiniteModel {
        let mut chain = FiniteModel::new_unchecked(vec![1.0; chosen.len()]);
        let (mut states, mut probabilities) = (Vec::new(), Vec::new());
        for (cell, &pair) in chosen.iter().enumerate() {
            let Pair { cost, reach, entries, .. } = &self.pairs[pair];
            let entries = &self.entries[entries.clone()];
            let rest = 1.0 - entries.iter().map(|(weight, _)| weight).sum::<f64>();
            states.clear();
            probabilities.clear();
            let left_over = if rest > SLIGHT_MASS { &[(rest, *reach)][..] } else { &[] };
            for &(weight, block) in entries.iter().chain(left_over) {
                let next = minima.cell(block) as u32;
                match probabilities.last_mut() {
                    Some(last) if states.last() == Some(&next) => *last += weight,
                    _ => {
                        states.push(next);
                        probabilities.push(weight);
                    }
                }
            }
            chain.push_unchecked(
                cell,
                0,
                cost.low,
                Row { states: &states, probabilities: &probabilities, runs: &[] },
            );
            work::spend(2 * self.effort(pair)).await;
        }
        chain
    }
}

/// Encloses the mean of the cost, which is the output numbered `output`, over a box of inputs. Also returns the work.
fn mean_cost(
    costs: &mut Outcomes<'_>,
    output: usize,
    inputs: &[Interval],
    level: u32,
) -> Result<(Interval, usize), Refusal> {
    // Measured from a typical cost, so that the error of a probability is multiplied only by a difference.
    let mut origin = None;
    let mut excess = Interval::ZERO;
    let mut range: Option<Interval> = None;
    let work = costs.each(inputs, level, &mut |outputs, mass| {
        // A model stops with an error at a cost beyond these.
        let cost = outputs[output].within(Interval::new(-MAX_QUANTITY, MAX_QUANTITY));
        let is_typical = !mass.is_point() && mass.low > SLIGHT_MASS;
        let origin = *origin.get_or_insert(if is_typical { cost.low.midpoint(cost.high) } else { 0.0 });
        excess = excess + mass * (cost - origin.into());
        range = Some(range.map_or(cost, |range| range.hull(cost)));
    })?;
    let range = range.ok_or(Refusal::InvalidProbabilities)?;
    Ok(((excess + origin.unwrap_or(0.0).into()).within(range), work))
}
