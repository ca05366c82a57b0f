//! The values that a draw can take, as far into its tails as they are followed.

use libm::{exp, log};

use super::{Continuous, Discrete, Family, Law};
use crate::model::tape::Interval;

/// How far the tails of a law are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// To where no simulation goes.
    Usual,
    /// To where probabilities can no longer be stored.
    Full,
}

impl Depth {
    /// The most probability that is left beyond each end.
    pub const fn tail(self) -> f64 {
        match self {
            Self::Usual => 1e-12,
            Self::Full => 1e-300,
        }
    }

    /// The logarithm of that with its sign changed, and the deviations of a normal law that leave so much.
    const fn exponent_and_deviations(self) -> (f64, f64) {
        match self {
            Self::Usual => (27.632, 7.034_5),
            Self::Full => (690.776, 37.047_1),
        }
    }
}

impl Continuous {
    /// Where integration stops on each side. Numbers near 1 are too coarse to go further there at full depth.
    #[inline]
    pub(crate) fn support(self, depth: Depth) -> [f64; 2] {
        let (exponent, deviations) = depth.exponent_and_deviations();
        // Near an end, the mass is about the distance to the power of a shape.
        let gap = |shape: f64| {
            if shape < 1.0 { exp(-exponent / shape).max(Depth::Full.tail()) } else { depth.tail() }
        };
        match self {
            Self::Uniform => [depth.tail(), 1.0 - Depth::Usual.tail()],
            Self::Normal => [-deviations, deviations],
            Self::Gamma(shape) if shape <= 1.0 => [gap(shape), exponent],
            Self::Gamma(shape) => [gap(shape), beyond(shape, exponent)],
            Self::Beta(a, _) => [gap(a), 1.0 - Depth::Usual.tail()],
        }
    }
}

/// Where the upper tail of a gamma law falls to e^−exponent, by Chernoff's bound.
fn beyond(shape: f64, exponent: f64) -> f64 {
    let above = shape + (2.0 * shape * exponent).sqrt() + exponent;
    shape + exponent + shape * log(above / shape)
}

impl Law {
    pub(crate) fn support(&self, depth: Depth) -> Interval {
        // Discrete laws are listed a little further than continuous ones are followed.
        let exponent = 1.3 * depth.exponent_and_deviations().0;
        let [low, high] = match self {
            Self::Continuous(law) => law.support(depth),
            Self::Discrete(Discrete::Bernoulli(p)) => [p.floor(), p.ceil()],
            Self::Discrete(Discrete::Binomial(trials, p)) => [trials * p.floor(), trials * p.ceil()],
            Self::Discrete(Discrete::Poisson(mean)) => {
                [0.0, if *mean > 0.0 { beyond(*mean, exponent).ceil() } else { 0.0 }]
            }
            Self::Discrete(Discrete::Geometric(p)) => [0.0, (exponent / p).ceil()],
            Self::Discrete(Discrete::Categorical(weights)) => [0.0, (weights.len() - 1) as f64],
        };
        Interval { low, high }
    }

    pub(crate) fn mean_and_deviation(&self) -> (f64, f64) {
        let (mean, variance) = match self {
            Self::Continuous(Continuous::Uniform) => (0.5, 1.0 / 12.0),
            Self::Continuous(Continuous::Normal) => (0.0, 1.0),
            Self::Continuous(Continuous::Gamma(mean)) | Self::Discrete(Discrete::Poisson(mean)) => {
                (*mean, *mean)
            }
            Self::Continuous(Continuous::Beta(a, b)) => {
                (a / (a + b), a * b / ((a + b) * (a + b) * (a + b + 1.0)))
            }
            Self::Discrete(Discrete::Bernoulli(p)) => (*p, p * (1.0 - p)),
            Self::Discrete(Discrete::Binomial(trials, p)) => (trials * p, trials * p * (1.0 - p)),
            Self::Discrete(Discrete::Geometric(p)) => ((1.0 - p) / p, (1.0 - p) / (p * p)),
            Self::Discrete(Discrete::Categorical(weights)) => {
                let moment =
                    |of: &dyn Fn(f64) -> f64| (0..).zip(weights).map(|(at, p)| p * of(f64::from(at))).sum();
                let mean: f64 = moment(&|value| value);
                (mean, moment(&|value| (value - mean) * (value - mean)))
            }
        };
        (mean, variance.sqrt())
    }

    /// The value that the law can take which is nearest to so many deviations from its mean.
    pub(crate) fn deviating_by(&self, deviations: f64) -> f64 {
        let ((mean, deviation), support) = (self.mean_and_deviation(), self.support(Depth::Usual));
        let value = (mean + deviations * deviation).max(support.low).min(support.high);
        if matches!(self, Self::Discrete(_)) { value.round() } else { value }
    }
}

impl Family {
    /// The values that a draw can take for any parameters in some intervals.
    pub(crate) fn support(self, parameters: &[Interval], depth: Depth) -> Interval {
        let widest = match self {
            Self::Categorical => return Interval::new(0.0, (parameters.len() - 1) as f64),
            Self::Binomial => return Interval::new(0.0, parameters[0].high.max(0.0)),
            Self::Uniform | Self::Beta | Self::Bernoulli => Interval::UNIT,
            Self::Normal => Interval::ENTIRE,
            Self::Gamma | Self::Poisson | Self::Geometric => Interval::POSITIVE,
        };
        // With one parameter, each end of the support moves one way with it.
        let [only] = parameters else { return widest };
        let at = |parameter: f64| self.law(&[parameter]).ok().map(|law| law.support(depth));
        at(only.low).zip(at(only.high)).map_or(widest, |(one, other)| one.hull(other))
    }
}
