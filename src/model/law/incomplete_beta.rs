//! The distribution function of a beta law, by its continued fraction (DLMF 8.17.22).
//!
//! The series in the crate `special` takes as many terms as a shape is large, and may never end in a far tail.

use libm::{exp, log, log1p};
use special::Beta;

/// The fraction needs about the root of the larger shape in terms, so this is ample for the largest that a law may
/// have.
const MOST_TERMS: u32 = 20_000;
/// Stands in for a denominator of zero.
const TINY: f64 = 1e-300;

/// xᵃ(1 − x)ᵇ / B(a, b).
pub fn beta_front(a: f64, b: f64, x: f64) -> f64 {
    exp(a * log(x) + b * log1p(-x) - a.ln_beta(b))
}

/// The probabilities below and above `x`, given the [`beta_front`] there. A far tail keeps its digits.
pub fn beta_tails(a: f64, b: f64, x: f64, front: f64) -> [f64; 2] {
    let tail =
        |a: f64, b: f64, x: f64| if front > 0.0 { (front / (a * fraction(a, b, x))).min(1.0) } else { 0.0 };
    // The fraction converges fast on this side.
    if x < (a + 1.0) / (a + b + 2.0) {
        let below = tail(a, b, x);
        [below, 1.0 - below]
    } else {
        let above = tail(b, a, 1.0 - x);
        [1.0 - above, above]
    }
}

/// 1 + d₁/(1 + d₂/(1 + …)), by Lentz's method.
fn fraction(a: f64, b: f64, x: f64) -> f64 {
    let nonzero = |value: f64| if value.abs() < TINY { TINY } else { value };
    // The ratios of successive numerators, and the inverse ratios of successive denominators.
    let (mut value, mut numerators, mut denominators) = (1.0, 1.0, 0.0);
    for m in (0..MOST_TERMS).map(f64::from) {
        let (before, base) = (value, a + 2.0 * m);
        let odd = -(a + m) * (a + b + m) * x / (base * (base + 1.0));
        let even = (m + 1.0) * (b - m - 1.0) * x / ((base + 1.0) * (base + 2.0));
        for term in [odd, even] {
            denominators = 1.0 / nonzero(1.0 + term * denominators);
            numerators = nonzero(1.0 + term / numerators);
            value *= numerators * denominators;
        }
        if (value - before).abs() <= 2.0 * f64::EPSILON * value.abs() {
            break;
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use libm::{asin, lgamma, pow};

    use super::*;

    #[track_caller]
    fn assert_tails(a: f64, b: f64, x: f64, expected: [f64; 2]) {
        for (found, expected) in beta_tails(a, b, x, beta_front(a, b, x)).into_iter().zip(expected) {
            let rounding = 1e-13 + 1e-14 * (a + b);
            assert!((found - expected).abs() <= rounding * expected, "{a}, {b}, {x}: {found} for {expected}");
        }
    }

    #[test]
    fn both_tails_match_closed_forms() {
        for x in [0.0, 1e-9, 0.01, 0.3, 0.5, 0.75, 1.0] {
            let arcsine = |x: f64| asin(x.sqrt()) / asin(1.0);
            assert!((beta_tails(0.5, 0.5, x, beta_front(0.5, 0.5, x))[0] - arcsine(x)).abs() < 1e-14);
        }
        assert_tails(1.0, 1000.0, 0.25, [1.0, pow(0.75, 1000.0)]);
        assert_tails(1e7, 1e7, 0.5, [0.5; 2]);
        assert_tails(0.5, 1000.0, 0.9, [1.0, 0.0]);
    }

    /// For whole shapes, the chance of a or more successes in a + b − 1 trials.
    #[test]
    fn both_tails_match_binomial_sums() {
        for (a, b, x) in [(2, 3, 0.3), (30, 500, 0.01), (30, 500, 0.056), (30, 500, 0.4), (900, 4, 0.99)] {
            let n = f64::from(a + b - 1);
            let chance = |k: f64| {
                exp(lgamma(n + 1.0) - lgamma(k + 1.0) - lgamma(n - k + 1.0)
                    + k * log(x)
                    + (n - k) * log1p(-x))
            };
            let sums = [a..a + b, 0..a].map(|successes| successes.map(f64::from).map(chance).sum());
            assert_tails(a.into(), b.into(), x, sums);
        }
    }
}
