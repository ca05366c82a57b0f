//! The law of a draw as pieces, each with proven bounds on its probability.
//!
//! The incomplete gamma and beta functions are summed here in interval arithmetic, because the library that the
//! integrator uses for them states no error.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Add;

use super::Refusal;
use crate::model::{Continuous, Discrete, Family, Interval, Law, PROBABILITY_ROUNDING, near};

/// A tail is followed until it is this unlikely, so that the largest cost there can be, 1e100, adds nothing.
const FAINT: f64 = 1e-130;
/// Outcomes are listed one by one until the rest are this unlikely.
const RARE: f64 = 1e-14;
const MAX_OUTCOMES: usize = 5000;
/// Each piece of a far tail ends about this many times as far out as it starts.
const TAIL_GROWTH: f64 = 1.5;
/// Holds the sum of a categorical law's probabilities: a model with one that is further from 1 is refused.
const TOTAL_PROBABILITY: Interval = Interval { low: 0.9999, high: 1.0001 };
const _: () = assert!(
    TOTAL_PROBABILITY.contains(1.0 - PROBABILITY_ROUNDING)
        && TOTAL_PROBABILITY.contains(1.0 + PROBABILITY_ROUNDING)
);
/// The shape of a law counts as fixed if its interval is no longer than this share of it, which allows for rounding.
const FIXED_SHAPE: f64 = 1e-9;

/// A series for a probability is summed until the rest is below this, a tenth of the rounding of 1, or it has so many
/// terms. Either way the rest is enclosed.
const SERIES_REST: f64 = 1e-17;
const MAX_TERMS: usize = 100_000;
/// Near the zeros and the minimum of ln Γ no relative error holds, so this much is allowed for outright.
const LOG_GAMMA_ERROR: f64 = 1e-14;

/// The pieces of a law do not overlap, but for ends that have no probability, and cover all of it.
#[derive(Clone, Copy, Debug)]
pub struct LawPiece {
    pub values: Interval,
    pub mass: Interval,
}

/// A law's family and parameters.
pub fn describe(law: &Law) -> (Family, Vec<f64>) {
    match *law {
        Law::Continuous(Continuous::Uniform) => (Family::Uniform, Vec::new()),
        Law::Continuous(Continuous::Normal) => (Family::Normal, Vec::new()),
        Law::Continuous(Continuous::Gamma(shape)) => (Family::Gamma, vec![shape]),
        Law::Continuous(Continuous::Beta(a, b)) => (Family::Beta, vec![a, b]),
        Law::Discrete(Discrete::Bernoulli(p)) => (Family::Bernoulli, vec![p]),
        Law::Discrete(Discrete::Binomial(n, p)) => (Family::Binomial, vec![n, p]),
        Law::Discrete(Discrete::Poisson(mean)) => (Family::Poisson, vec![mean]),
        Law::Discrete(Discrete::Geometric(p)) => (Family::Geometric, vec![p]),
        Law::Discrete(Discrete::Categorical(ref weights)) => (Family::Categorical, weights.clone()),
    }
}

/// Every value that a draw of this family can have.
pub fn support(family: Family) -> Interval {
    match family {
        Family::Uniform | Family::Beta | Family::Bernoulli => Interval::UNIT,
        Family::Normal => Interval::ENTIRE,
        _ => Interval::POSITIVE,
    }
}

/// Pieces that serve for every law with parameters in these intervals; about `count` of them if it is continuous.
/// Also returns the work that they took.
pub fn pieces(
    family: Family,
    parameters: &[Interval],
    count: usize,
) -> Result<(Vec<LawPiece>, usize), Refusal> {
    let (mut pieces, mut terms) = (Vec::new(), 0);
    if family.is_discrete() {
        outcomes(family, parameters, &mut pieces)?;
    } else {
        stretches(family, parameters, count, &mut pieces, &mut terms)?;
    }
    for piece in &mut pieces {
        piece.mass = piece.mass.within(Interval::UNIT);
    }
    pieces.retain(|piece| piece.mass.high > 0.0);
    let work = 20 * terms + 200 * pieces.len();
    Ok((pieces, work))
}

fn outcomes(family: Family, parameters: &[Interval], pieces: &mut Vec<LawPiece>) -> Result<(), Refusal> {
    const TOO_MANY: Refusal = Refusal::TooManyOutcomesOfADraw(MAX_OUTCOMES);
    let one = Interval::ONE;
    let chance = parameters[parameters.len() - 1].within(Interval::UNIT);
    let mut add =
        |value: usize, mass: Interval| pieces.push(LawPiece { values: (value as f64).into(), mass });
    let whole = |count: usize| Interval::from(count as f64);
    let log_factorial = |count: usize| log_gamma(whole(count + 1));
    match family {
        Family::Bernoulli => {
            add(0, one - chance);
            add(1, chance);
        }
        Family::Categorical => {
            let weights = || parameters.iter().map(|weight| weight.within(Interval::UNIT));
            let total = weights().fold(Interval::ZERO, Interval::add).within(TOTAL_PROBABILITY);
            for (at, weight) in weights().enumerate() {
                add(at, weight / total);
            }
        }
        Family::Binomial if parameters[0].low.round() != parameters[0].high.round() => {
            // The number of trials changes within this cell.
            pieces.push(LawPiece {
                values: Interval::new(0.0, parameters[0].high.round().max(0.0)),
                mass: one,
            });
        }
        Family::Binomial => {
            let trials = parameters[0].low.round() as usize;
            if trials > MAX_OUTCOMES {
                return Err(TOO_MANY);
            }
            let (all, hit, miss) = (log_factorial(trials), chance.log(), (one - chance).log());
            for hits in 0..=trials {
                let ways = all - log_factorial(hits) - log_factorial(trials - hits);
                add(hits, (ways + whole(hits) * hit + whole(trials - hits) * miss).exp());
            }
        }
        _ => {
            let mean = parameters[0].within(Interval::POSITIVE);
            let (log_mean, log_miss) = (mean.log(), (one - chance).log());
            let mass = |k: f64| match (family, Interval::from(k)) {
                (Family::Poisson, k) => (k * log_mean - mean - log_gamma(k + one)).exp(),
                (_, k) => chance * (k * log_miss).exp(),
            };
            // P(X ≥ k). Each outcome is at most `ratio` times as likely as the one before.
            let tail = |k: f64| {
                let ratio = if family == Family::Poisson { mean / (k + 1.0).into() } else { one - chance };
                if ratio.high < 1.0 { (mass(k) / (one - ratio)).high } else { 1.0 }
            };
            let listed = (1..=MAX_OUTCOMES).find(|k| tail(*k as f64) < RARE).ok_or(TOO_MANY)?;
            for k in 0..listed {
                add(k, mass(k as f64));
            }
            pieces.extend(far_tail(listed as f64, &tail));
        }
    }
    Ok(())
}

fn stretches(
    family: Family,
    parameters: &[Interval],
    count: usize,
    pieces: &mut Vec<LawPiece>,
    terms: &mut usize,
) -> Result<(), Refusal> {
    let varies =
        |shape: &Interval| shape.high - shape.low > FIXED_SHAPE * shape.low || shape.high.is_infinite();
    if parameters.iter().any(varies) {
        return Err(Refusal::VaryingShape);
    }
    let shapes: Vec<f64> = parameters.iter().map(|shape| shape.low).collect();
    let Ok(Law::Continuous(law)) = family.law(&shapes) else { return Err(Refusal::InvalidShape) };
    let one = Interval::ONE;
    let below_normal = |x: f64| (Interval::from(-x) * near(FRAC_1_SQRT_2)).through(libm::erfc) * 0.5.into();
    let mut cdf = |x: f64| match (law, Interval::from(x)) {
        (Continuous::Uniform, x) => x,
        (Continuous::Normal, _) => below_normal(x),
        (Continuous::Gamma(_), x) => {
            let shape = parameters[0];
            let first = (shape * x.log() - x - log_gamma(shape + one)).exp();
            series(first, &|n| x / (shape + n + one), 0.0, terms)
        }
        (Continuous::Beta(a, b), point) if x * (a + b + 2.0) <= a + 1.0 => {
            below_beta(point, parameters[0], parameters[1], terms)
        }
        (Continuous::Beta(..), x) => one - below_beta(one - x, parameters[1], parameters[0], terms),
    };
    // Any rising knots would do. These follow the density.
    let mut knots = law.knots(count);
    knots.dedup_by(|next, last| *next <= *last);
    let below: Vec<Interval> = knots.iter().map(|knot| cdf(*knot).within(Interval::UNIT)).collect();
    let inner = knots
        .windows(2)
        .zip(below.windows(2))
        .map(|(ends, below)| LawPiece { values: Interval::new(ends[0], ends[1]), mass: below[1] - below[0] });
    let last = knots[knots.len() - 1];
    if law == Continuous::Normal {
        let lower = far_tail(-knots[0], &|x| below_normal(-x).high).into_iter().rev();
        pieces.extend(lower.map(|piece| LawPiece { values: -piece.values, ..piece }));
    }
    pieces.extend(inner);
    match law {
        Continuous::Normal => pieces.extend(far_tail(last, &|x| below_normal(-x).high)),
        Continuous::Gamma(_) => pieces.extend(far_tail(last, &|x| {
            // Chernoff's bound.
            let (shape, x) = (parameters[0], Interval::from(x));
            let chernoff =
                if x.low > shape.high { (shape * (x / shape).log() + shape - x).exp().high } else { 1.0 };
            chernoff.min((one - below[below.len() - 1]).high)
        })),
        _ => {}
    }
    Ok(())
}

/// Ever longer pieces from `start` on, given an upper bound on the probability of each value and beyond.
fn far_tail(mut start: f64, beyond: &dyn Fn(f64) -> f64) -> Vec<LawPiece> {
    let mut pieces = Vec::new();
    while start.is_finite() {
        let mass = Interval::new(0.0, beyond(start));
        let end = if mass.high < FAINT { f64::INFINITY } else { (TAIL_GROWTH * start).ceil() + 1.0 };
        pieces.push(LawPiece { values: Interval::new(start, end), mass });
        start = end;
    }
    pieces
}

fn below_beta(x: Interval, a: Interval, b: Interval, terms: &mut usize) -> Interval {
    let one = Interval::ONE;
    let first =
        (a * x.log() + b * (one - x).log() + log_gamma(a + b) - log_gamma(a + one) - log_gamma(b)).exp();
    series(first, &|n| x * (a + b + n) / (a + one + n), x.high, terms)
}

/// A sum of positive terms, in which term n + 1 is `ratio(n)` times term n, and the ratios move steadily to `limit`.
fn series(first: Interval, ratio: &dyn Fn(Interval) -> Interval, limit: f64, terms: &mut usize) -> Interval {
    let (mut total, mut term) = (Interval::ZERO, first);
    for n in 0..MAX_TERMS {
        let ratio = ratio((n as f64).into());
        let greatest = ratio.high.max(limit);
        if greatest < 1.0 && term.high < SERIES_REST * (1.0 - greatest) {
            return total + Interval::new(0.0, (term / (Interval::ONE - greatest.into())).high);
        }
        total = total + term;
        term = term * ratio;
        *terms += 1;
    }
    Interval::new(total.low, 1.0)
}

/// ln Γ on a narrow interval of positive numbers.
fn log_gamma(x: Interval) -> Interval {
    x.through(libm::lgamma) + Interval::new(-LOG_GAMMA_ERROR, LOG_GAMMA_ERROR)
}
