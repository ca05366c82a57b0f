//! A sound convergence test, in the sense of Definition 2 of Grinberg and Precup.
//!
//! Let g be the average from each state, and h solve g + h = c + P·h. Then the total cost of t steps is
//!
//! ```text
//! Σ g(Xₖ) + h(X₀) − h(Xₜ) + Mₜ
//! ```
//!
//! for a martingale M, each of whose increments lies in a range of some length R. Hoeffding's lemma and Ville's
//! inequality give |Mₜ| ≤ a + b·t at all times at once, except with probability 2·exp(−8ab/R²). From the time τ at
//! which a run enters a recurrent class, g(Xₖ) is that run's limit. So at all times the running average is within
//!
//! ```text
//! b + (a + span h + τ·span g) / t
//! ```
//!
//! of the limit. This falls with t, so a test that has fired stays fired.

use serde::{Deserialize, Serialize};

use super::SolvedChain;
use super::chain::successors;
use super::cost_range::cost_range;
use crate::extremes::span;
use crate::simulate::System;

/// Limits this close together, as a share of the largest cost, are one: the rest is the solver's error.
const SAME_LIMIT: f64 = 1e-9;

/// Why nothing can be guaranteed of a system's runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NoGuarantee {
    UnboundedCost,
    /// There is a finite chain, but only by numerical integration.
    InexactChain,
    NoMinorization,
    /// The assumed minorization is of the states alone.
    PolicyHasMemory,
    /// The model contradicts the assumed minorization, as `solve` would find.
    MinorizationRefuted,
    /// The runs' verdict contradicts the assumed minorization.
    MinorizationContradicted,
}

pub struct ConvergenceTest {
    /// R.
    increments: f64,
    /// The span of h.
    values: f64,
    /// The span of g, or 0 if that is within the `residual`.
    limits: f64,
    /// What the numerical error of g and h can add to an average.
    residual: f64,
    /// Whether it rests on `assume minorization`, and not on an exact chain.
    pub is_assumed: bool,
}

impl ConvergenceTest {
    /// The test for a system, or why it has none.
    pub fn new(system: &System, chain: Option<&SolvedChain>) -> Result<Self, NoGuarantee> {
        let range = cost_range(&system.model);
        let cost_output = system.variables().len();
        let is_random = system.kernel.dynamics.draws().iter().any(|draw| draw.influence.reaches(cost_output));
        let noise = if is_random { range } else { 0.0 };
        let minorization = system.model.assumption("minorization").map_or(0.0, |assumed| assumed.value);
        if !noise.is_finite() {
            return Err(NoGuarantee::UnboundedCost);
        }
        if let Some(chain) = chain
            && chain.is_exact
        {
            return Ok(Self::of_chain(chain, noise));
        }
        if minorization == 0.0 {
            return Err(if chain.is_some() {
                NoGuarantee::InexactChain
            } else {
                NoGuarantee::NoMinorization
            });
        }
        if system.variables().len() > system.model.states.len() {
            return Err(NoGuarantee::PolicyHasMemory);
        }
        if !range.is_finite() {
            return Err(NoGuarantee::UnboundedCost);
        }
        // Two runs merge with this probability on each step, and differ by at most `range` until then.
        let values = range / minorization;
        Ok(Self { increments: noise + values, values, limits: 0.0, residual: 0.0, is_assumed: true })
    }

    fn of_chain(SolvedChain { steps, solution, reachable, .. }: &SolvedChain, noise: f64) -> Self {
        let (finite, values) = (&steps.finite, &solution.relative_values);
        let states = || (0..reachable.len()).filter(|state| reachable[*state]);
        let greatest = |of: &dyn Fn(usize) -> f64| states().map(of).fold(0.0, f64::max);
        let balances = solution.q_values(finite);
        let residual = 2.0 * greatest(&|state| (balances[state] - values[state]).abs());
        let limits = span(states().map(|state| solution.averages[state]));
        let is_one_limit = limits <= SAME_LIMIT * greatest(&|state| finite.costs()[state].abs());
        Self {
            increments: noise + greatest(&|state| span(successors(finite, state).map(|next| values[next]))),
            values: span(states().map(|state| values[state])),
            limits: if is_one_limit { 0.0 } else { limits },
            residual: if is_one_limit { residual + limits } else { residual },
            is_assumed: false,
        }
    }

    /// The step from which the test C(ε, δ, t, ω) is 1, for a run that was in a recurrent class at time
    /// `entered`. It is infinite if that time is, or if ε is below the numerical error.
    pub fn fires_at(&self, accuracy: f64, risk: f64, entered: f64) -> f64 {
        let room = accuracy - self.residual;
        let entered = self.heeded(entered);
        // With b = room / 2.
        let a = self.increments * self.increments * libm::log(2.0 / risk) / (4.0 * room);
        let time = 2.0 * (a + self.values + entered * self.limits) / room;
        if room > 0.0 { time.max(entered).max(1.0).ceil() } else { f64::INFINITY }
    }

    /// How near its limit a run's average stays from this step on, with probability 1 − `risk`.
    pub fn accuracy_from(&self, step: f64, risk: f64, entered: f64) -> f64 {
        // With a = b·step.
        let martingale = self.increments * (libm::log(2.0 / risk) / (2.0 * step)).sqrt();
        martingale + (self.values + self.heeded(entered) * self.limits) / step + self.residual
    }

    /// The length of an interval that holds the limits of all runs.
    pub(super) fn range_of_limits(&self) -> f64 {
        self.limits + self.residual
    }

    /// Where all runs have one limit, it does not matter which class they enter, or when.
    fn heeded(&self, entered: f64) -> f64 {
        if self.limits > 0.0 { entered } else { 0.0 }
    }
}
