//! The distributions of draws.
//!
//! Location and scale are applied by the tape, so `normal(m, s)` is `m + s·Z` for a draw `Z` of the standard
//! law. Only shapes and probabilities belong to the law itself.

mod continuous;
mod discrete;
mod incomplete_beta;
mod strata;
mod support;

pub use continuous::Continuous;
pub(crate) use continuous::{NORMAL_CENTRE, NORMAL_TAIL, NORMAL_TAIL_MASS};
pub use discrete::{Discrete, PointMass};
pub(crate) use strata::Cut;
pub(crate) use support::Depth;

use crate::format::number;
use crate::{Error, Result};

/// How far from 1 rounding may leave a sum of probabilities. It lets a third be typed as 0.33333.
pub(crate) const PROBABILITY_ROUNDING: f64 = 1e-5;
/// The same with a margin, so that a sum which misses 1 by just that much in decimals passes in binary too.
const SUM_ROUNDING: f64 = 1.0001 * PROBABILITY_ROUNDING;
/// How far from a whole number rounding may carry a count, an index or the end of a range. It is a choice: far
/// above what a formula of modest numbers loses, and far below any fraction that is meant.
pub(super) const INTEGER_ROUNDING: f64 = 1e-9;
/// How far below zero rounding may carry the mean of a Poisson law, by the same choice.
const MEAN_ROUNDING: f64 = 1e-9;
/// The largest count or shape. Enumerating a law takes time in proportion to its deviation.
const MAX_PARAMETER: f64 = 1e7;

#[derive(Clone, Debug, PartialEq)]
pub enum Law {
    Continuous(Continuous),
    Discrete(Discrete),
}

/// A kind of law, before its parameters are known. Each variant lists those that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `[]`: uniform on (0, 1).
    Uniform,
    /// `[]`: normal with mean 0 and deviation 1.
    Normal,
    /// `[shape]`: gamma with scale 1.
    Gamma,
    /// `[a, b]`: beta, between 0 and 1.
    Beta,
    /// `[p]`: 1 with probability `p`, else 0.
    Bernoulli,
    /// `[n, p]`: the successes in `n` trials.
    Binomial,
    /// `[mean]`: a Poisson count.
    Poisson,
    /// `[p]`: the failures before the first success.
    Geometric,
    /// `[p, q, …]`: an index from 0, with these probabilities.
    Categorical,
}

impl Family {
    pub(crate) fn is_discrete(self) -> bool {
        !matches!(self, Self::Uniform | Self::Normal | Self::Gamma | Self::Beta)
    }

    /// The law with these parameters, if they are valid.
    pub(crate) fn law(self, parameters: &[f64]) -> Result<Law> {
        use {Continuous as C, Discrete as D};
        Ok(match (self, parameters) {
            (Self::Uniform, []) => Law::Continuous(C::Uniform),
            (Self::Normal, []) => Law::Continuous(C::Normal),
            (Self::Gamma, &[a]) => Law::Continuous(C::Gamma(shape(a)?)),
            (Self::Beta, &[a, b]) => Law::Continuous(C::Beta(shape(a)?, shape(b)?)),
            (Self::Bernoulli, &[p]) => Law::Discrete(D::Bernoulli(probability(p)?)),
            (Self::Binomial, &[n, p]) => {
                let is_count =
                    (n - n.round()).abs() < INTEGER_ROUNDING && (0.0..=MAX_PARAMETER).contains(&n.round());
                require(is_count, "the number of trials must be a whole number from 0 to 10,000,000", n)?;
                Law::Discrete(D::Binomial(n.round(), probability(p)?))
            }
            (Self::Poisson, &[mean]) => {
                let rule = "the mean of `poisson` must be from 0 to 10,000,000";
                require((-MEAN_ROUNDING..=MAX_PARAMETER).contains(&mean), rule, mean)?;
                Law::Discrete(D::Poisson(mean.max(0.0)))
            }
            (Self::Geometric, &[p]) => {
                require(p > 0.0, "the probability of `geometric` must be above 0", p)?;
                Law::Discrete(D::Geometric(probability(p)?))
            }
            (Self::Categorical, weights) => {
                let mut weights = weights.iter().map(|p| probability(*p)).collect::<Result<Vec<_>>>()?;
                let sum: f64 = weights.iter().sum();
                require((sum - 1.0).abs() <= SUM_ROUNDING, "the sum of the probabilities must be 1", sum)?;
                for weight in &mut weights {
                    *weight /= sum;
                }
                Law::Discrete(D::Categorical(weights))
            }
            _ => return Err(Error::model(format!("{self:?} does not take {} parameters", parameters.len()))),
        })
    }

    /// A draw from the discrete law with these parameters, or NaN if they are not valid.
    pub(crate) fn sample(self, parameters: &[f64], uniform: f64) -> f64 {
        // Building a categorical law would allocate.
        if let Some(sum) = plain_sum(parameters).filter(|_| self == Self::Categorical) {
            let below = parameters.iter().scan(0.0, |below, probability| {
                *below += probability;
                Some(*below)
            });
            return below.filter(|below| *below < uniform * sum).count() as f64;
        }
        match self.law(parameters) {
            Ok(Law::Discrete(law)) => law.sample(uniform),
            _ => f64::NAN,
        }
    }
}

/// The sum of a categorical law's probabilities, if they can be used as they are.
pub(crate) fn plain_sum(probabilities: &[f64]) -> Option<f64> {
    let sum: f64 = probabilities.iter().sum();
    let are_plain = probabilities.iter().all(|p| (0.0..=1.0).contains(p));
    (are_plain && (sum - 1.0).abs() <= PROBABILITY_ROUNDING).then_some(sum)
}

impl Law {
    /// A value that the law can take, for a draw whose value does not matter.
    pub fn typical(&self) -> f64 {
        match self {
            Self::Continuous(law) => law.mean(),
            Self::Discrete(law) => law.sample(0.5),
        }
    }
}

fn require(holds: bool, rule: &str, value: f64) -> Result<f64> {
    if holds { Ok(value) } else { Err(Error::model(format!("{rule}, but is {}", number(value)))) }
}

fn probability(p: f64) -> Result<f64> {
    let holds = (-PROBABILITY_ROUNDING..=1.0 + PROBABILITY_ROUNDING).contains(&p);
    Ok(require(holds, "a probability must be from 0 to 1", p)?.clamp(0.0, 1.0))
}

#[inline]
pub(crate) fn is_shape(value: f64) -> bool {
    value > 0.0 && value <= MAX_PARAMETER
}

fn shape(value: f64) -> Result<f64> {
    require(is_shape(value), "a shape must be above 0 and at most 10,000,000", value)
}
