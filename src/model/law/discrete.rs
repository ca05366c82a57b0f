//! Laws on the integers from 0.

use super::{Depth, Law};
use libm::{exp, lgamma, log, log1p};

/// Outcomes in an unbounded tail are left out once they are less likely than this, which is near the rounding of
/// their sum.
const NEGLIGIBLE: f64 = 1e-15;
/// The most outcomes that are listed for one draw.
const MAX_OUTCOMES: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Discrete {
    Bernoulli(f64),
    Binomial(f64, f64),
    Poisson(f64),
    Geometric(f64),
    Categorical(Vec<f64>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointMass {
    pub value: f64,
    pub probability: f64,
}

impl Discrete {
    /// About the most probability that the usual listing leaves out. A wider law has more outcomes that are nearly as
    /// likely as the last.
    pub(crate) fn unlisted(&self) -> f64 {
        let (_, deviation) = Law::Discrete(self.clone()).mean_and_deviation();
        NEGLIGIBLE * (4.0 + 2.0 * deviation)
    }

    /// Lists the possible outcomes in order, with probabilities that sum to 1. Returns false if there are
    /// too many to list.
    pub fn list(&self, outcomes: &mut Vec<PointMass>) -> bool {
        self.list_to(Depth::Usual, outcomes)
    }

    /// Lists them as far into the tails as `depth` says.
    pub(crate) fn list_to(&self, depth: Depth, outcomes: &mut Vec<PointMass>) -> bool {
        let least = if depth == Depth::Usual { NEGLIGIBLE } else { depth.tail() };
        self.gather(least, MAX_OUTCOMES + 1, outcomes);
        outcomes.retain(|outcome| outcome.probability > 0.0);
        outcomes.sort_unstable_by_key(|outcome| outcome.value as u64);
        let sum: f64 = outcomes.iter().map(|outcome| outcome.probability).sum();
        for outcome in outcomes.iter_mut() {
            outcome.probability /= sum;
        }
        outcomes.len() <= MAX_OUTCOMES
    }

    /// Whether a listing may leave out some unlikely outcomes.
    pub(crate) fn has_tails(&self) -> bool {
        !matches!(self, Self::Bernoulli(_) | Self::Categorical(_))
    }

    /// The first few outcomes in the order in which [`sample`](Self::sample) uses up its uniform number.
    pub(crate) fn list_as_sampled(&self, most: usize, outcomes: &mut Vec<PointMass>) {
        self.gather(NEGLIGIBLE, most, outcomes);
    }

    fn gather(&self, least: f64, most: usize, outcomes: &mut Vec<PointMass>) {
        outcomes.clear();
        self.walk(least, |value, probability| {
            outcomes.push(PointMass { value, probability });
            outcomes.len() < most
        });
    }

    pub fn sample(&self, uniform: f64) -> f64 {
        match *self {
            Self::Bernoulli(p) => f64::from(uniform < p),
            Self::Geometric(p) => (log(uniform) / log1p(-p)).floor(),
            _ => {
                let (mut drawn, mut left) = (0.0, uniform);
                self.walk(NEGLIGIBLE, |value, probability| {
                    drawn = if probability > 0.0 { value } else { drawn };
                    left -= probability;
                    left >= 0.0
                });
                drawn
            }
        }
    }

    /// Visits values with their probabilities, the likely ones early, until `visit` returns false. A tail
    /// ends where they fall to `least`.
    fn walk(&self, least: f64, mut visit: impl FnMut(f64, f64) -> bool) {
        match *self {
            Self::Bernoulli(p) => _ = visit(0.0, 1.0 - p) && visit(1.0, p),
            Self::Categorical(ref weights) => {
                _ = weights.iter().enumerate().all(|(at, p)| visit(at as f64, *p))
            }
            Self::Geometric(p) => outwards(0.0, p, least, |_| 1.0 - p, visit),
            Self::Poisson(mean) if mean < 1.0 => {
                outwards(0.0, exp(-mean), least, |k| mean / (k + 1.0), visit)
            }
            Self::Poisson(mean) => {
                let mode = mean.floor();
                let peak = exp(mode * log(mean) - mean - lgamma(mode + 1.0));
                outwards(mode, peak, least, |k| mean / (k + 1.0), visit);
            }
            Self::Binomial(n, p) if p == 0.0 || p == 1.0 => _ = visit(n * p, 1.0),
            Self::Binomial(n, p) => {
                let mode = ((n + 1.0) * p).floor().min(n);
                let ways = lgamma(n + 1.0) - lgamma(mode + 1.0) - lgamma(n - mode + 1.0);
                let peak = exp(ways + mode * log(p) + (n - mode) * log1p(-p));
                outwards(mode, peak, least, |k| (n - k) / (k + 1.0) * p / (1.0 - p), visit);
            }
        }
    }
}

/// Walks from the mode to both tails, given `ratio(k)` = P(k + 1) / P(k).
fn outwards(
    mode: f64,
    peak: f64,
    least: f64,
    ratio: impl Fn(f64) -> f64,
    mut visit: impl FnMut(f64, f64) -> bool,
) {
    let (mut up, mut above) = (mode, peak);
    let below_of = |k: f64, p: f64| if k > 0.0 { p / ratio(k - 1.0) } else { 0.0 };
    let (mut down, mut below) = (mode - 1.0, below_of(mode, peak));
    while above.max(below) > least {
        if above >= below {
            if !visit(up, above) {
                return;
            }
            above *= ratio(up);
            up += 1.0;
        } else {
            if !visit(down, below) {
                return;
            }
            below = below_of(down, below);
            down -= 1.0;
        }
    }
}
