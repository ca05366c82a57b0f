//! Laws with a density, in standard form.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::LazyLock;

use libm::{erfc, exp, expm1, lgamma, log};
use special::Gamma;

use super::incomplete_beta::{beta_front, beta_tails};

/// Pieces of the tables of tails in each deviation.
const TAIL_STEPS: f64 = 128.0;

/// The upper tails of the normal law up to 8, and of the exponential law up to 28.
static NORMAL_TAILS: LazyLock<Vec<[f64; 4]>> =
    LazyLock::new(|| cubics(8, |x| (Continuous::Normal.cdf(-x), -Continuous::Normal.partial_moment(x))));
static EXPONENTIAL_TAILS: LazyLock<Vec<[f64; 4]>> = LazyLock::new(|| cubics(28, |x| (exp(-x), -exp(-x))));

/// For each piece up to an end, the cubic that has a function's value and slope at both its ends.
fn cubics(end: u32, function: fn(f64) -> (f64, f64)) -> Vec<[f64; 4]> {
    let at = |step: u32| {
        let (value, slope) = function(f64::from(step) / TAIL_STEPS);
        (value, slope / TAIL_STEPS)
    };
    let cubic = |((from, leaving), (to, arriving)): ((f64, f64), (f64, f64))| {
        [from, leaving, 3.0 * (to - from) - 2.0 * leaving - arriving, 2.0 * (from - to) + leaving + arriving]
    };
    (0..end * TAIL_STEPS as u32).map(|step| cubic((at(step), at(step + 1)))).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Continuous {
    Uniform,
    Normal,
    Gamma(f64),
    Beta(f64, f64),
}

impl Continuous {
    pub fn mean(self) -> f64 {
        match self {
            Self::Uniform => 0.5,
            Self::Normal => 0.0,
            Self::Gamma(shape) => shape,
            Self::Beta(a, b) => a / (a + b),
        }
    }

    pub fn cdf(self, x: f64) -> f64 {
        match self {
            Self::Uniform => x,
            Self::Normal => 0.5 * erfc(-x * FRAC_1_SQRT_2),
            Self::Gamma(1.0) => -expm1(-x),
            Self::Gamma(shape) => x.max(0.0).inc_gamma(shape),
            Self::Beta(a, b) => beta_tails(a, b, x, self.partial_moment(x))[0],
        }
    }

    /// [`cdf`](Self::cdf) to within 1e-11, several times faster for the normal and exponential laws.
    #[inline]
    pub fn quick_cdf(self, x: f64) -> f64 {
        let tails: &[_] = match self {
            Self::Normal => &NORMAL_TAILS,
            Self::Gamma(1.0) if x >= 0.0 => &EXPONENTIAL_TAILS,
            _ => return self.cdf(x),
        };
        let position = x.abs() * TAIL_STEPS;
        let at = position as usize;
        let tail = tails.get(at).map_or(0.0, |[a, b, c, d]| {
            let t = position - at as f64;
            a + t * (b + t * (c + t * d))
        });
        if x < 0.0 { tail } else { 1.0 - tail }
    }

    /// The share by which its probabilities may be off. The logarithms behind them grow with a shape.
    pub(crate) fn rounding(self) -> f64 {
        1e-14
            * match self {
                Self::Uniform | Self::Normal => 0.0,
                Self::Gamma(shape) => shape,
                Self::Beta(a, b) => a + b,
            }
    }

    /// The counted work of its distribution function.
    #[inline]
    pub(crate) fn work(self) -> u64 {
        match self {
            Self::Uniform => 5,
            Self::Normal | Self::Gamma(1.0) => 12,
            Self::Gamma(_) | Self::Beta(..) => 400,
        }
    }

    /// E[mean − X; X ≤ x], times a + b for a beta law.
    pub(super) fn partial_moment(self, x: f64) -> f64 {
        match self {
            Self::Uniform => x * (1.0 - x) / 2.0,
            Self::Normal => exp(-x * x / 2.0) / TAU.sqrt(),
            Self::Gamma(1.0) => x * exp(-x),
            Self::Gamma(shape) => exp(shape * log(x) - x - lgamma(shape)),
            Self::Beta(a, b) => beta_front(a, b, x),
        }
    }
}

/// Acklam's rational approximations to the normal quantile, as numerator and denominator from the highest power.
pub(crate) const NORMAL_CENTRE: [[f64; 6]; 2] = [
    [
        -39.69683028665376,
        220.9460984245205,
        -275.9285104469687,
        138.357751867269,
        -30.66479806614716,
        2.506628277459239,
    ],
    [-54.47609879822406, 161.5858368580409, -155.6989798598866, 66.80131188771972, -13.28068155288572, 1.0],
];
pub(crate) const NORMAL_TAIL: [[f64; 6]; 2] = [
    [
        -0.007784894002430293,
        -0.3223964580411365,
        -2.400758277161838,
        -2.549732539343734,
        4.374664141464968,
        2.938163982698783,
    ],
    [0.0, 0.007784695709041462, 0.3224671290700398, 2.445134137142996, 3.754408661907416, 1.0],
];
/// The mass of each tail that the central approximation leaves out.
pub(crate) const NORMAL_TAIL_MASS: f64 = 0.02425;

/// The value below which a standard normal draw falls with this probability, to a relative error of 1.2e-9.
pub fn normal_quantile(probability: f64) -> f64 {
    let rational = |coefficients: [[f64; 6]; 2], x: f64| {
        let [above, below] = coefficients.map(|row| row[1..].iter().fold(row[0], |sum, next| sum * x + next));
        above / below
    };
    let offset = probability - 0.5;
    if offset.abs() <= 0.5 - NORMAL_TAIL_MASS {
        offset * rational(NORMAL_CENTRE, offset * offset)
    } else {
        let tail = if offset < 0.0 { probability } else { 1.0 - probability };
        rational(NORMAL_TAIL, (-2.0 * log(tail)).sqrt()).copysign(offset)
    }
}
