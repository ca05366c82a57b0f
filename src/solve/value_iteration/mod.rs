//! Methods that stop on one bracket for all starts: min (Th − h) ≤ optimum ≤ max (Th − h), for any h (Odoni).
//!
//! They work in plain floating point and know nothing of chain structure. Where that is not enough they return
//! no solution, and leave a policy for policy iteration to start from.

mod newton;

use std::ops::Range;

use super::finite::blocks;
use super::product::Product;
use super::scale::{ROUNDING, Scale};
use super::solution::Progress;
use super::wide::magnitude;
use super::{FiniteModel, Solution};
use crate::extremes::extremes;
use crate::{Error, Result, work};

/// The width at which a bracket is closed, relative to the natural scale.
const CLOSED: f64 = 1e-10;
/// The width that is accepted where rounding allows no better.
const NEARLY_CLOSED: f64 = 1e-8;
/// The part of each step that value iteration takes. Less than all of it breaks up cycles.
const STEP: f64 = 0.8;
const MOST_SWEEPS: u64 = 250_000;
const MOST_WORK: u64 = 20_000_000_000;

pub struct Sweeps<'a> {
    model: &'a FiniteModel,
    product: Product<'a>,
    pub values: Vec<f64>,
    pub policy: Vec<u32>,
    /// The values at the last sweep.
    swept: Vec<f64>,
    /// For each pair, a lower bound on c + P·h − h .
    bounds: Vec<f64>,
    /// Th − h.
    increments: Vec<f64>,
    /// The extremes of the increments.
    range: [f64; 2],
    rounding: f64,
    costs: Scale,
    scale: f64,
}

impl<'a> Sweeps<'a> {
    pub fn new(model: &'a FiniteModel, values: Vec<f64>) -> Self {
        let cheaper =
            |best: usize, pair: usize| if model.costs()[pair] < model.costs()[best] { pair } else { best };
        let cheapest = |state: usize| model.pairs(state).reduce(cheaper).unwrap_or(0) as u32;
        Self {
            model,
            product: Product::new(model),
            policy: (0..values.len()).map(cheapest).collect(),
            swept: vec![0.0; values.len()],
            bounds: model.costs().to_vec(),
            increments: vec![0.0; values.len()],
            values,
            range: [0.0; 2],
            rounding: 0.0,
            costs: Scale::new(model.costs()),
            scale: 0.0,
        }
    }

    /// Applies the Bellman operator T once, and returns how many states changed their action.
    pub async fn sweep(&mut self) -> usize {
        let costs = self.model.costs();
        let [least, greatest] = extremes(self.values.iter().copied());
        self.values.iter_mut().for_each(|value| *value -= least);
        self.product.load(&self.values);
        let [least_change, _] = extremes(self.values.iter().zip(&self.swept).map(|(new, old)| new - old));
        let least_change = least_change - self.rounding - ROUNDING * (greatest - least);
        let mut changes = 0;
        for (states, work) in
            blocks(self.values.len(), self.model.entry_count() + 8 * self.model.pair_count())
        {
            changes += self.choose(states, least_change);
            work::spend(work).await;
        }
        self.swept.copy_from_slice(&self.values);
        self.range = extremes(self.increments.iter().copied());
        self.rounding = ROUNDING * (greatest - least) + 2.0 * f64::EPSILON * magnitude(self.range);
        self.scale = self.costs.paying(costs, self.policy.iter().copied()).of(self.middle());
        changes
    }

    /// Finds these states' best actions, and returns how many changed. P·h has risen by at least
    /// the least change in h, which rules out most actions without a look at their rows.
    #[inline(never)]
    fn choose(&mut self, states: Range<usize>, least_change: f64) -> usize {
        let mut changes = 0;
        for state in states {
            let chosen = self.policy[state] as usize;
            let fall = self.values[state] - self.swept[state] - least_change;
            let own = self.increment(state, chosen);
            let (mut best, mut choice) = (own, chosen);
            for pair in self.model.pairs(state) {
                let mut bound = self.bounds[pair] - fall;
                if bound < best && pair != chosen {
                    bound = self.increment(state, pair);
                    (best, choice) = if bound < best { (bound, pair) } else { (best, choice) };
                }
                self.bounds[pair] = bound;
            }
            self.bounds[chosen] = own;
            changes += usize::from(choice != chosen);
            (self.increments[state], self.policy[state]) = (best, choice as u32);
        }
        changes
    }

    /// c + P·h − h.
    #[inline(always)]
    fn increment(&self, state: usize, pair: usize) -> f64 {
        self.model.costs()[pair] + self.product.drift(self.model.row(pair), &self.values, self.values[state])
    }

    fn middle(&self) -> f64 {
        self.range[0].midpoint(self.range[1])
    }

    fn span(&self) -> f64 {
        self.range[1] - self.range[0]
    }

    fn bracket(&self) -> [f64; 2] {
        [self.range[0] - self.rounding, self.range[1] + self.rounding]
    }

    /// Whether more steps are of no use, because the bracket is closed or down to rounding.
    fn is_settled(&self) -> bool {
        !self.span().is_finite()
            || self.span() <= (CLOSED * self.scale - 2.0 * self.rounding).max(2.0 * self.rounding)
    }

    fn solution(&mut self, progress: &mut Progress) -> Option<Solution> {
        (self.span() + 2.0 * self.rounding <= NEARLY_CLOSED * self.scale).then_some(())?;
        let (states, tie) = (self.values.len(), CLOSED * self.scale + 2.0 * self.rounding);
        let first_tied = |state: usize| {
            let tied = self.increments[state] + tie;
            let is_tied = |&pair: &usize| self.bounds[pair] <= tied && self.increment(state, pair) <= tied;
            (self.model.pairs(state).start..self.policy[state] as usize)
                .find(is_tied)
                .map_or(self.policy[state], |pair| pair as u32)
        };
        let policy = (0..states).map(first_tied).collect();
        let (averages, brackets) = (vec![self.middle(); states], vec![self.bracket(); states]);
        Some(progress.finish(policy, averages, brackets, std::mem::take(&mut self.values)))
    }

    fn record(&self, progress: &mut Progress) {
        progress.step(self.bracket(), &self.values, &self.policy);
    }

    fn step(&mut self, progress: &mut Progress) {
        self.record(progress);
        let least = self.range[0];
        self.values
            .iter_mut()
            .zip(&self.increments)
            .for_each(|(value, rise)| *value += STEP * (rise - least));
    }

    /// Relative value iteration.
    pub async fn iterate(&mut self, progress: &mut Progress) -> Result<Option<Solution>> {
        let work = self.model.entry_count() as u64 + 8 * self.model.pair_count() as u64;
        let most = (MOST_WORK / work).clamp(1_000, MOST_SWEEPS);
        let mut previous = vec![f64::INFINITY; self.values.len()];
        for _ in 0..most {
            self.sweep().await;
            if self.is_settled() {
                return Ok(self.solution(progress));
            }
            let movement = magnitude(self.increments.iter().zip(&previous).map(|(new, old)| new - old));
            if movement <= 1e-5 * self.span() + self.rounding {
                return Ok(None);
            }
            previous.copy_from_slice(&self.increments);
            self.step(progress);
        }
        let [low, high] = self.bracket();
        Err(Error::new(format!(
            "value iteration reached its limit of {most} sweeps with the average between {low} and {high}"
        ))
        .hint("use policy iteration"))
    }

    /// Sweeps while that changes the policy, a few times at most, since a sweep is cheaper than an evaluation.
    pub async fn warm_up(&mut self, progress: &mut Progress) {
        if !self.model.is_chain() {
            self.sweep().await;
            for _ in 0..8 {
                self.step(progress);
                if self.sweep().await == 0 {
                    break;
                }
            }
        }
    }
}
