//! Cutting a continuous law into pieces, and the mass and moments of each.

use libm::{log, pow};

use super::continuous::{Continuous, normal_quantile};
use super::discrete::PointMass;

/// An unbounded tail ends with this much probability left, and with a further power of it for each step of depth.
const TAIL: f64 = 1e-12;

/// The terms taken of the continued fraction for a far tail of a gamma law. More would gain digits and cost time.
const FRACTION_TERMS: f64 = 40.0;

/// A piece is thin if it has less than this share of the mass on each side of it, or is shorter than
/// [`THIN_LENGTH`]. Both trade the cancellation in the exact moments against the error of a straight density.
const THIN_SHARE: f64 = 1e-3;
const THIN_LENGTH: f64 = 1e-5;

/// How far a quadrature point may lie from its stratum's mean, as a share of the way to the end. It keeps the
/// points off the ends, where a formula may jump or have a pole.
const LONGEST_ARM: f64 = 0.9;

/// Halvings that place a knot, to about 1e-8 of the range searched. Its masses are exact wherever it falls.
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
    /// The probability between this cut and a later one.
    #[inline]
    pub fn mass_to(self, later: Self) -> f64 {
        let mass = if self.below > 0.5 { self.above - later.above } else { later.below - self.below };
        if mass > 0.0 { mass } else { 0.0 }
    }
}

impl Continuous {
    /// Whether its lower and its upper tail go on for ever.
    pub(crate) fn is_unbounded(self) -> [bool; 2] {
        [self == Self::Normal, matches!(self, Self::Normal | Self::Gamma(_))]
    }

    pub(crate) fn cut(self, at: f64) -> Cut {
        let partial_moment = self.partial_moment(at);
        let above = match self {
            Self::Normal if at > 0.0 => self.cdf(-at),
            Self::Gamma(1.0) if at > 1.0 => partial_moment / at,
            Self::Gamma(shape) if at > shape + 3.0 * shape.sqrt() + 4.0 => {
                partial_moment / legendre_fraction(shape, at)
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
    pub(crate) fn moments(self, from: Cut, middle: Cut, to: Cut) -> [f64; 3] {
        let mass = from.mass_to(to);
        if self == Self::Uniform || mass == 0.0 {
            return [mass, 0.5, 1.0 / 3.0];
        }
        let is_light = mass < THIN_SHARE * from.below && mass < THIN_SHARE * to.above;
        if is_light || to.at - from.at < THIN_LENGTH {
            // The formulas below would cancel in so thin a piece, whose density is all but straight.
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

    /// Where integration stops on each side.
    fn ends(self, depth: u32) -> [f64; 2] {
        let tail = pow(TAIL, f64::from(depth + 1));
        match self {
            Self::Uniform | Self::Beta(..) => [0.0, 1.0],
            Self::Normal => [normal_quantile(tail), -normal_quantile(tail)],
            Self::Gamma(1.0) => [0.0, -log(tail)],
            Self::Gamma(shape) => {
                // Forty deviations and 800 more leave less mass than a number can hold.
                let beyond = shape + 40.0 * shape.sqrt() + 800.0;
                [0.0, bisect(beyond, &|x| self.cut(x).above > tail)]
            }
        }
    }

    /// The ends of `pieces` pieces that cover all but a negligible tail. Their lengths follow the density to
    /// the power -1/3, which balances the error of a linear fit; equal masses would starve the tails.
    pub fn knots(self, pieces: usize) -> Vec<f64> {
        let [low, high] = self.ends(0);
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

    /// [`knots`](Self::knots), with the last piece of each unbounded tail cut into `parts`, and as many more
    /// pieces beyond it for each step of `depth`.
    pub(crate) fn knots_to(self, pieces: usize, depth: u32, parts: usize) -> Vec<f64> {
        let mut knots = self.knots(pieces);
        for side in 0..2 {
            knots.reverse();
            if self.is_unbounded()[side] && (depth > 0 || parts > 1) {
                knots.pop();
                for step in 0..=depth {
                    let (from, to) = (knots[knots.len() - 1], self.ends(step)[side]);
                    knots.extend((1..=parts).map(|part| from + (to - from) * part as f64 / parts as f64));
                }
            }
        }
        knots
    }

    /// A rule with two points between each two knots, which have that stratum's exact mass, mean and variance.
    pub(crate) fn quadrature(self, knots: &[f64], points: &mut Vec<PointMass>) {
        for ends in knots.windows(2) {
            let cuts = [ends[0], ends[0].midpoint(ends[1]), ends[1]].map(|at| self.cut(at));
            let [mass, mean, square] = self.moments(cuts[0], cuts[1], cuts[2]);
            let mut add = |position: f64, share: f64| {
                let value = ends[0] + (ends[1] - ends[0]) * position;
                if mass > 0.0 {
                    points.push(PointMass { value, probability: mass * share });
                }
            };
            // A skewed stratum gets unequal arms, so that both points stay inside it.
            let variance = (square - mean * mean).max(0.0);
            let down = variance.sqrt().min(LONGEST_ARM * mean).max(variance / (LONGEST_ARM * (1.0 - mean)));
            if down > 0.0 && down < mean {
                let up = variance / down;
                add(mean - down, up / (up + down));
                add(mean + up, down / (up + down));
            } else {
                add(mean, 1.0);
            }
        }
        let total: f64 = points.iter().map(|point| point.probability).sum();
        for point in points {
            point.probability /= total;
        }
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
