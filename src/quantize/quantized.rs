//! A finite model as integration leaves it, and the averages that it gives.

use crate::grid::Policy;
use crate::solve::FiniteModel;
use crate::statistics::Averages;

/// A finite model, with what else a step from each pair leads to.
pub struct Quantized {
    /// The mean cost and the row of each pair.
    pub finite: FiniteModel,
    /// For each `report`, its mean at each pair.
    pub reports: Vec<Vec<f64>>,
    /// For each pair, the probability that a state is clamped.
    pub clamped: Vec<f64>,
    /// For each quantity, the most that a mean may be off by for tails that were cut off or extrapolated.
    pub(crate) errors: Vec<f64>,
    pub(crate) poles: Vec<Pole>,
    /// The work that building it took.
    pub(crate) work: u64,
}

/// A pair in whose bin a quantity has no bound.
pub(crate) struct Pole {
    pub quantity: usize,
    pub pair: usize,
    /// How far off its mean may be. This is infinite if there is none, and the pole is then left out.
    pub error: f64,
}

impl Quantized {
    /// Adds to the errors those of poles that have a mean, given the long-run share of each pair.
    pub(crate) fn weigh_poles(&mut self, share: &dyn Fn(usize) -> f64) {
        for pole in self.poles.iter().filter(|pole| pole.error.is_finite()) {
            self.errors[pole.quantity] += share(pole.pair) * pole.error;
        }
    }

    /// The long-run averages under a policy that spends these shares of its time in each state, with so many reports.
    pub(crate) fn averages(&self, policy: &Policy, shares: &[f64], reports: usize) -> Averages<f64> {
        let mean = |of_pair: &[f64]| self.finite.mean_under(policy, shares, of_pair);
        Averages {
            payoff: mean(self.finite.costs()),
            reports: self.reports[..reports].iter().map(|report| mean(report)).collect(),
            clamped: mean(&self.clamped),
        }
    }

    /// What those averages may be off by, for tails that were cut off or extrapolated.
    pub(crate) fn tail_errors(&self, reports: usize) -> Averages<f64> {
        Averages { payoff: self.errors[0], reports: self.errors[1..=reports].to_vec(), clamped: 0.0 }
    }
}
