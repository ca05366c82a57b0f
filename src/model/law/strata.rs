//! Cutting a continuous law into pieces, and the mass and moments of each.

use libm::{asin, log, sin};

use super::Depth;
use super::continuous::{Continuous, normal_quantile};
use super::discrete::PointMass;
use super::incomplete_beta::beta_tails;

/// Even strata go as far as this score, and one more holds the rest of a tail. The normal law has 3e-7 beyond it.
const REACH: f64 = 5.0;
/// The scores that a uniform law spans, which gives it about as many strata as the middle of a normal law.
const UNIFORM_SCORES: f64 = 4.0;

/// The terms taken of the continued fraction for a far tail of a gamma law. More would gain digits and cost time.
const FRACTION_TERMS: f64 = 40.0;

/// A piece is thin if it has less than this share of the mass on each side of it, or is shorter than
/// [`THIN_LENGTH`]. Both trade the cancellation in the exact moments against the error of a straight density.
const THIN_SHARE: f64 = 1e-3;
const THIN_LENGTH: f64 = 1e-5;

/// How far a quadrature point may lie from its stratum's mean, as a share of the way to the end. It keeps the
/// points off the ends, where a formula may jump or have a pole.
const LONGEST_ARM: f64 = 0.9;

/// Halvings that place a knot or a quantile, to about 1e-8 of the range searched. Its masses are exact wherever it
/// falls.
const BISECTIONS: u32 = 26;

/// A value, with the probability on each side of it. Having both keeps the digits of either far tail.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cut {
    pub at: f64,
    pub below: f64,
    pub above: f64,
    /// See [`Continuous::partial_moment`].
    pub partial_moment: f64,
}

impl Cut {
    /// Cuts that have all the probability between them.
    #[inline]
    pub fn around([low, high]: [f64; 2]) -> [Self; 2] {
        [
            Self { at: low, below: 0.0, above: 1.0, partial_moment: 0.0 },
            Self { at: high, below: 1.0, above: 0.0, partial_moment: 0.0 },
        ]
    }

    /// The probability between this cut and a later one.
    #[inline]
    pub fn mass_to(self, later: Self) -> f64 {
        let mass = if self.below > 0.5 { self.above - later.above } else { later.below - self.below };
        if mass > 0.0 { mass } else { 0.0 }
    }
}

impl Continuous {
    #[inline]
    pub(crate) fn cut(self, at: f64) -> Cut {
        match self {
            Self::Uniform => Cut { at, below: at, above: 1.0 - at, partial_moment: 0.0 },
            _ => self.cut_curved(at),
        }
    }

    /// The ends of all of the law.
    #[inline]
    pub(crate) fn whole(self, depth: Depth) -> [Cut; 2] {
        Cut::around(self.support(depth))
    }

    fn cut_curved(self, at: f64) -> Cut {
        let partial_moment = self.partial_moment(at);
        let above = match self {
            Self::Normal if at > 0.0 => self.cdf(-at),
            Self::Gamma(1.0) if at > 1.0 => partial_moment / at,
            Self::Gamma(shape) if at > shape + 3.0 * shape.sqrt() + 4.0 => {
                partial_moment / legendre_fraction(shape, at)
            }
            Self::Beta(a, b) => {
                let [below, above] = beta_tails(a, b, at, partial_moment);
                return Cut { at, below, above, partial_moment };
            }
            _ => {
                let below = self.cdf(at);
                return Cut { at, below, above: 1.0 - below, partial_moment };
            }
        };
        Cut { at, below: 1.0 - above, above, partial_moment }
    }

    /// The mass between two cuts, and there the mean and the mean square of a position that runs from 0 to 1.
    #[inline]
    fn moments(self, from: Cut, to: Cut) -> [f64; 3] {
        let mass = from.mass_to(to);
        if self == Self::Uniform || mass == 0.0 {
            return [mass, 0.5, 1.0 / 3.0];
        }
        let is_light = mass < THIN_SHARE * from.below && mass < THIN_SHARE * to.above;
        if is_light || to.at - from.at < THIN_LENGTH {
            // The formulas below would cancel in so thin a piece, whose density is all but straight.
            let middle = self.cut(from.at.midpoint(to.at));
            let tilt = (middle.mass_to(to) - from.mass_to(middle)) / (3.0 * mass);
            return [mass, 0.5 + tilt, 1.0 / 3.0 + tilt];
        }
        let (start, length) = (from.at, to.at - from.at);
        // Integration by parts gives the first two moments of the value itself from these terms at the ends.
        let shortfall = (to.partial_moment - from.partial_moment) / mass;
        let weighted_shortfall = (to.at * to.partial_moment - start * from.partial_moment) / mass;
        let (first, second) = match self {
            Self::Gamma(shape) => {
                (shape - shortfall, (shape + 1.0) * (shape - shortfall) - weighted_shortfall)
            }
            Self::Beta(a, b) => {
                let first = (a - shortfall) / (a + b);
                (first, ((a + 1.0) * first - weighted_shortfall) / (a + b + 1.0))
            }
            _ => (-shortfall, 1.0 - weighted_shortfall),
        };
        let mean = ((first - start) / length).clamp(0.0, 1.0);
        let square = (second - 2.0 * start * first + start * start) / (length * length);
        [mass, mean, square.max(mean * mean).min(mean)]
    }

    /// The mean and the variance of a draw that falls between two cuts.
    #[inline]
    pub(crate) fn mean_and_variance(self, from: Cut, to: Cut) -> (f64, f64) {
        let ([_, mean, square], length) = (self.moments(from, to), to.at - from.at);
        (from.at + length * mean, length * length * (square - mean * mean))
    }

    /// Two points between two cuts that have the exact mass, mean and variance of that stratum.
    #[inline]
    pub(crate) fn gauss_points(self, from: Cut, to: Cut) -> [PointMass; 2] {
        let [mass, mean, square] = self.moments(from, to);
        let point = |position: f64, share: f64| PointMass {
            value: from.at + (to.at - from.at) * position,
            probability: mass * share,
        };
        // A skewed stratum gets unequal arms, so that both points stay inside it.
        let variance = (square - mean * mean).max(0.0);
        let down = variance.sqrt().min(LONGEST_ARM * mean).max(variance / (LONGEST_ARM * (1.0 - mean)));
        if down > 0.0 && down < mean {
            let up = variance / down;
            [point(mean - down, up / (up + down)), point(mean + up, down / (up + down))]
        } else {
            [point(mean, 0.5); 2]
        }
    }

    /// A scale on which the law is about normal, with a deviation of 1. It only places cuts, so it need not be exact.
    #[inline]
    pub(crate) fn score(self, at: f64) -> f64 {
        match self {
            Self::Uniform => UNIFORM_SCORES * (at - 0.5),
            Self::Normal => at,
            Self::Gamma(shape) => 1.5 * (at.sqrt() - shape.sqrt()),
            Self::Beta(a, b) => 1.5 * (a + b + 2.0).sqrt() * (asin(at.sqrt()) - asin(self.mean().sqrt())),
        }
    }

    /// The inverse of [`score`](Self::score), for the score of a value that the law can take.
    #[inline]
    pub(crate) fn at_score(self, score: f64) -> f64 {
        let square = |root: f64| root * root;
        match self {
            Self::Uniform => score / UNIFORM_SCORES + 0.5,
            Self::Normal => score,
            Self::Gamma(shape) => square(score / 1.5 + shape.sqrt()),
            Self::Beta(a, b) => square(sin(score / (1.5 * (a + b + 2.0).sqrt()) + asin(self.mean().sqrt()))),
        }
    }

    /// Cuts a piece into strata: so many for each unit of score, and no fewer than `least`.
    pub(crate) fn strata(
        self,
        ends: [Cut; 2],
        fineness: f64,
        least: usize,
    ) -> impl Iterator<Item = [Cut; 2]> {
        let (low, high) = (self.score(ends[0].at), self.score(ends[1].at));
        // The reach is measured from where the piece has most of its mass, which may be far out.
        let nearest = 0f64.max(low).min(high);
        let reach = (nearest * nearest + REACH * REACH + 2.0 * fineness.min(16.0)).sqrt();
        let (first, last) = (low.max(-reach), high.min(reach));
        let count = ((last - first) * fineness - 1e-9).ceil().max(least as f64) as usize;
        let mut from = ends[0];
        (1..=count).map(move |stratum| {
            let share = stratum as f64 / count as f64;
            // Scores cannot tell apart the points of a very short piece.
            let at = || {
                if high - low < 1e-3 {
                    ends[0].at + (ends[1].at - ends[0].at) * share
                } else {
                    self.at_score(first + (last - first) * share)
                }
            };
            let to = if stratum == count { ends[1] } else { self.cut(at().max(from.at).min(ends[1].at)) };
            [std::mem::replace(&mut from, to), to]
        })
    }

    /// The value that has a probability below it.
    pub(crate) fn quantile(self, below: f64) -> f64 {
        match self {
            Self::Uniform => below,
            Self::Normal => normal_quantile(below),
            Self::Gamma(1.0) => -libm::log1p(-below),
            _ => bisect(self.support(Depth::Usual)[1], &|x| self.cdf(x) < below),
        }
    }

    /// The ends of `pieces` pieces that cover all but a negligible tail. Their lengths follow the density to
    /// the power -1/3, which balances the error of a linear fit; equal masses would starve the tails.
    pub fn knots(self, pieces: usize) -> Vec<f64> {
        let [low, high] = match self.support(Depth::Usual) {
            ends if self == Self::Normal => ends,
            [_, high] if matches!(self, Self::Gamma(_)) => [0.0, high],
            _ => [0.0, 1.0],
        };
        let flatter = |shape: f64| (shape + 2.0) / 3.0;
        let knot = |share: f64| match self {
            Self::Uniform => share,
            Self::Normal => 3f64.sqrt() * normal_quantile(share),
            Self::Gamma(1.0) => -3.0 * log(1.0 - share),
            Self::Gamma(shape) => bisect(high, &|x| Self::Gamma(flatter(shape)).cdf(x / 3.0) < share),
            Self::Beta(a, b) => bisect(high, &|x| Self::Beta(flatter(a), flatter(b)).cdf(x) < share),
        };
        let inner = (1..pieces).map(|at| knot(at as f64 / pieces as f64).clamp(low, high));
        [low].into_iter().chain(inner).chain([high]).collect()
    }
}

/// The denominator of Legendre's continued fraction for the upper tail of a gamma law. It ends by itself for a
/// whole shape.
fn legendre_fraction(shape: f64, at: f64) -> f64 {
    let terms = if shape.fract() == 0.0 { shape.min(FRACTION_TERMS) } else { FRACTION_TERMS };
    let mut rest = at + 2.0 * terms + 1.0 - shape;
    for n in (1..=terms as u32).rev().map(f64::from) {
        rest = at + 2.0 * n - 1.0 - shape - n * (n - shape) / rest;
    }
    rest
}

/// Where between 0 and `high` a test stops holding.
fn bisect(mut high: f64, is_short: &dyn Fn(f64) -> bool) -> f64 {
    let mut low = 0.0;
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        if is_short(middle) {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}
