//! Methods that stop on one bracket for all starts: min (Th − h) ≤ optimum ≤ max (Th − h), for any h (Odoni).
//!
//! They work in plain floating point and know nothing of chain structure. Where that is not enough they return
//! no solution, and leave a policy for policy iteration to start from.

use super::krylov::System;
use super::product::Product;
use super::race::Budget;
use super::scale::{ROUNDING, Scale};
use super::solution::Progress;
use super::wide::{extremes, magnitude};
use super::{FiniteModel, Solution};
use crate::{Error, Result, work};

/// The width at which a bracket is closed, relative to the natural scale.
const CLOSED: f64 = 1e-10;
/// The width that is accepted where rounding allows no better.
const NEARLY_CLOSED: f64 = 1e-8;
/// The part of each step that value iteration takes. Less than all of it breaks up cycles.
const STEP: f64 = 0.8;
const MOST_SWEEPS: u64 = 250_000;
const MOST_WORK: u64 = 20_000_000_000;
const MOST_NEWTON_STEPS: usize = 60;
/// How many Newton steps may fail to narrow the bracket.
const MOST_SETBACKS: usize = 8;

pub struct Sweeps<'a> {
    model: &'a FiniteModel,
    product: Product<'a>,
    pub values: Vec<f64>,
    pub policy: Vec<u32>,
    /// c + P·h − h, for each pair.
    pair_increments: Vec<f64>,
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
        Self {
            model,
            product: Product::new(model),
            policy: (0..values.len()).map(|state| model.pairs(state).start as u32).collect(),
            pair_increments: vec![0.0; model.pair_count()],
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
        let (model, costs) = (self.model, self.model.costs());
        let [least, greatest] = extremes(self.values.iter().copied());
        self.values.iter_mut().for_each(|value| *value -= least);
        self.product.load(&self.values);
        let (mut changes, mut state) = (0, 0);
        while state < self.values.len() {
            let mut work = 0;
            while state < self.values.len() && work < 100_000 {
                let (mut best, mut choice) = (f64::INFINITY, self.policy[state]);
                for pair in model.pairs(state) {
                    let row = model.row(pair);
                    let increment = costs[pair] + self.product.drift(row, &self.values, self.values[state]);
                    self.pair_increments[pair] = increment;
                    if increment < best {
                        (best, choice) = (increment, pair as u32);
                    }
                    work += 8 + row.entry_count();
                }
                changes += usize::from(choice != self.policy[state]);
                (self.increments[state], self.policy[state]) = (best, choice);
                state += 1;
            }
            work::spend(work).await;
        }
        self.range = extremes(self.increments.iter().copied());
        self.rounding = ROUNDING * (greatest - least) + 2.0 * f64::EPSILON * magnitude(self.range);
        self.scale = self.costs.paying(costs, self.policy.iter().copied()).of(self.middle());
        changes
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
            let is_tied = |&pair: &usize| self.pair_increments[pair] <= self.increments[state] + tie;
            self.model.pairs(state).find(is_tied).map_or(self.policy[state], |pair| pair as u32)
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

    /// Policy iteration as an inexact Newton method. Early policies are evaluated roughly and over a short
    /// horizon, which also keeps the values bounded under a policy that traps the chain.
    pub async fn accelerate(&mut self, progress: &mut Progress) -> Option<Solution> {
        let (model, states) = (self.model, self.values.len());
        let (mut damping, mut narrowest, mut setbacks) = (0.1f64, f64::INFINITY, 0);
        for _ in 0..MOST_NEWTON_STEPS {
            let changes = self.sweep().await;
            if self.is_settled() {
                return self.solution(progress);
            }
            self.record(progress);

            let enough = (0.01 * CLOSED * self.scale).max(0.1 * self.rounding) / self.span();
            let openness = (self.span() / self.scale).min(1.0);
            damping = (0.25 * damping).max(2e-3 * openness).min(openness);
            let is_final = model.is_chain() || (changes == 0 && damping < 4e-3);
            let goal = if is_final { 0.0 } else { 0.03 * openness };

            let chain = model.chain(&self.policy).await;
            let mut system = System::new(&chain, vec![0; states]).await;
            system.damping = if is_final { 0.0 } else { damping };
            let residuals = self.increments.iter().map(|increment| increment - self.middle()).collect();
            let correction =
                system.solve(residuals, goal.max(enough).max(1e-13), Budget::steps(&chain, 100)).await;
            setbacks += usize::from(!correction.converged || self.span() > 0.7 * narrowest);
            narrowest = narrowest.min(self.span());
            if correction.remainder > 0.1 || setbacks > MOST_SETBACKS {
                break;
            }
            self.values.iter_mut().zip(correction.values).for_each(|(value, change)| *value += change);
        }
        None
    }
}
