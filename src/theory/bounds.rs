//! The paper's bounds on what quantizing costs. They hold for the exact policy of the finite model.

use libm::pow;
use serde::{Deserialize, Serialize};

use super::cost_and_kernel::CostAndKernel;
use super::{Constant, Constants, Losses, Obstacle};
use crate::quantize::INTEGRATION_ERROR;
use crate::statistics::Estimate;

/// What rounding may leave of a gap that is truly 0, and of the relative difference between equal bounds.
const ROUNDING: f64 = 1e-12;

/// Each step of the search for an exponent keeps two thirds of the range, so these narrow it to about 2e-9.
const SEARCH_STEPS: usize = 50;

/// What a bound is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// Between the optima of the finite model and of the continuous one with the same actions.
    Value,
    /// Between the policy's average and that continuous optimum.
    Regret,
    /// Between the optima with the levels and with any action.
    Actions,
    /// Between the policy's average and the optimum with any action.
    Total,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Theorem {
    ActionsByContraction,
    ActionsByMinorization,
    MeasuredByMinorization,
    MeasuredByContraction,
    MeasuredRegret,
    Regret,
    Total,
    ValueByContraction,
    ValueByMinorization,
}

use Theorem::*;

impl Theorem {
    /// In the paper's order.
    pub const ALL: [Self; 9] = [
        ActionsByContraction,
        ActionsByMinorization,
        MeasuredByMinorization,
        MeasuredByContraction,
        MeasuredRegret,
        Regret,
        Total,
        ValueByContraction,
        ValueByMinorization,
    ];

    pub fn gap(self) -> Gap {
        match self {
            ActionsByContraction | ActionsByMinorization => Gap::Actions,
            MeasuredRegret | Regret => Gap::Regret,
            Total => Gap::Total,
            _ => Gap::Value,
        }
    }

    /// Whether it rests on the estimated [`Losses`] too, and not on `assume` lines alone.
    pub fn is_estimated(self) -> bool {
        matches!(self, MeasuredByMinorization | MeasuredByContraction | MeasuredRegret)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    pub value: f64,
    /// The Hölder exponent δ that makes it least.
    pub exponent: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// What each theorem gives, or why it does not apply.
    pub each: Vec<(Theorem, Result<Bound, Obstacle>)>,
    pub losses: Option<Losses>,
    /// Whether the measured gaps broke a bound, so that some `assume` is false.
    pub is_refuted: bool,
}

/// The averages that bounds can be held against, in the model's own sign.
pub struct Measured {
    /// The optimum of the finite model, of the continuous one, and of that with any action.
    pub model_average: f64,
    pub optimum: Estimate,
    pub continuous_optimum: Option<Estimate>,
    pub regret: Option<Estimate>,
}

impl Bounds {
    pub fn new(constants: &Constants, l_x: f64, mut losses: Option<Losses>) -> Self {
        if let Some(losses) = &mut losses
            && let Ok(lipschitz) = trusted(&constants.in_states)
        {
            // Lemma 12.
            losses.cost = losses.cost.min(lipschitz.cost * l_x);
            losses.kernel = losses.kernel.min(lipschitz.kernel * l_x);
        }
        let each = Theorem::ALL.map(|theorem| (theorem, bound(theorem, constants, l_x, losses)));
        Self { each: each.into(), losses, is_refuted: false }
    }

    /// The least bound on a gap that follows from the `assume` lines alone.
    pub fn on(&self, gap: Gap) -> Option<f64> {
        let vouched = self.each.iter().filter(|(theorem, _)| theorem.gap() == gap && !theorem.is_estimated());
        vouched.filter_map(|(_, bound)| Some(bound.as_ref().ok()?.value)).reduce(f64::min)
    }

    /// Withdraws every bound if the measured averages break one of them, even with twice their errors allowed for.
    pub fn confront(&mut self, measured: &Measured) {
        let Measured { model_average, optimum, continuous_optimum, regret } = *measured;
        let allowance = 2.0 * optimum.error + INTEGRATION_ERROR * optimum.value.abs() + ROUNDING;
        self.confront_gap(Gap::Value, (model_average - optimum.value).abs() - allowance);
        if let Some(regret) = regret {
            self.confront_gap(Gap::Regret, regret.value - 2.0 * regret.error - allowance);
        }
        if let Some(any) = continuous_optimum {
            self.confront_gap(Gap::Actions, (optimum.value - any.value).abs() - 2.0 * any.error - allowance);
        }
    }

    /// The gap is known to be at least `measured`.
    fn confront_gap(&mut self, gap: Gap, measured: f64) {
        if self.on(gap).is_some_and(|bound| measured > bound) {
            self.is_refuted = true;
            for (_, bound) in self.each.iter_mut().filter(|(_, bound)| bound.is_ok()) {
                *bound = Err(Obstacle::Refuted);
            }
        }
    }
}

fn trusted(constants: &CostAndKernel<Constant>) -> Result<CostAndKernel<f64>, Obstacle> {
    Ok(CostAndKernel { cost: constants.cost.trusted()?, kernel: constants.kernel.trusted()? })
}

fn bound(
    theorem: Theorem,
    constants: &Constants,
    l_x: f64,
    losses: Option<Losses>,
) -> Result<Bound, Obstacle> {
    if constants.has_allow {
        return Err(Obstacle::LimitedActions);
    }
    let is_on_actions = matches!(theorem.gap(), Gap::Actions | Gap::Total);
    let action_error =
        if is_on_actions { constants.action_error.ok_or(Obstacle::NoRealAction)? } else { 0.0 };
    let CostAndKernel { cost: mut k_c, kernel: mut k_t } = trusted(&constants.in_states)?;
    if is_on_actions {
        // Assumption 3 has one constant for states and actions together.
        let in_actions = trusted(&constants.in_actions)?;
        k_c = k_c.max(in_actions.cost);
        k_t = k_t.max(in_actions.kernel);
    }
    let losses = losses.ok_or(Obstacle::LossesUnknown);

    if matches!(theorem, ActionsByContraction | MeasuredByContraction | ValueByContraction) {
        if k_t >= 1.0 {
            return Err(Obstacle::NoContraction);
        }
        let lipschitz = k_c / (1.0 - k_t);
        let value = match theorem {
            ActionsByContraction => lipschitz * action_error,
            ValueByContraction => lipschitz * l_x,
            _ => losses.map(|losses| losses.cost + lipschitz * losses.kernel)?,
        };
        return Ok(Bound { value, exponent: 1.0 });
    }

    let mass = constants.minorization.trusted()?;
    if mass <= 0.0 {
        return Err(Obstacle::ZeroMinorization);
    }
    let kappa = 1.0 - mass;
    let losses = if theorem.is_estimated() { losses? } else { Losses { cost: 0.0, kernel: 0.0 } };
    least_over_exponents(&|delta| {
        let room = 1.0 - pow(k_t, delta) * pow(kappa, 1.0 - delta);
        if room <= 0.0 {
            return f64::INFINITY;
        }
        // Lemma 4: the Hölder constant of the relative values.
        let holder = k_c * pow(constants.diameter, 1.0 - delta) / room;
        let over = |distance: f64| holder * pow(distance, delta);
        // The paper's step to equation 11 takes E to be at most D, which it need not be.
        let reach = constants.diameter.max(action_error);
        let of_actions = k_c * pow(reach, 1.0 - delta) / room * pow(action_error, delta);
        let measured = || losses.cost + pow(kappa, 1.0 - delta) * over(losses.kernel);
        match theorem {
            ActionsByMinorization => of_actions,
            MeasuredByMinorization => measured(),
            MeasuredRegret => 2.0 / mass * measured(),
            Regret => 2.0 / mass * over(l_x),
            Total => 2.0 / mass * over(l_x) + of_actions,
            _ => over(l_x),
        }
    })
    .ok_or(Obstacle::NoExponent)
}

/// Each bound is log-convex in δ, and infinite above the admissible exponents, so a ternary search finds the least.
fn least_over_exponents(bound: &dyn Fn(f64) -> f64) -> Option<Bound> {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..SEARCH_STEPS {
        let (left, right) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
        if bound(left) <= bound(right) { high = right } else { low = left }
    }
    let [inner, whole] = [low.midpoint(high), 1.0].map(|exponent| Bound { value: bound(exponent), exponent });
    let least = if whole.value <= inner.value * (1.0 + ROUNDING) { whole } else { inner };
    least.value.is_finite().then_some(least)
}
