//! A limit and its error, from values on ever finer grids.

use crate::statistics::{Basis, Estimate};

/// The least and the greatest factor by which changes are believed to shrink.
const SLOWEST: f64 = 1.2;
const FASTEST: f64 = 20.0;
/// Two such factors agree if they differ by less than this share, and one alone is that of second order within this.
const STEADY: f64 = 0.15;
const SECOND_ORDER: f64 = 0.1;
/// Changes that grow are taken to shrink by only this factor from now on.
const GROWING: f64 = 1.05;
/// Changes that twice in a row shrink by this factor or more leave less than the last of them.
const FAST: f64 = 2.8;

/// From at least three values, each on a grid twice as fine as the last.
///
/// Smooth models converge at second order, but atoms and jumps lower the order or leave none, so it is
/// measured. Extrapolating needs two measurements that agree, or a first one that finds second order.
pub fn extrapolate(values: &[f64]) -> Estimate {
    let last = values[values.len() - 1];
    // The latest change comes first.
    let changes: Vec<f64> = values.windows(2).rev().take(3).map(|pair| pair[1] - pair[0]).collect();
    let ratio = changes[1] / changes[0];
    let is_steady = |earlier: &f64| {
        (SLOWEST..=FASTEST).contains(&ratio) && (earlier / changes[1] / ratio - 1.0).abs() < STEADY
    };
    if let Some(earlier) = changes.get(2).filter(|earlier| is_steady(earlier)) {
        let remaining = changes[0] / (ratio - 1.0);
        let foretold = changes[1] / (earlier / changes[1] - 1.0);
        let revision = changes[0] + remaining - foretold;
        return Estimate {
            value: last + remaining,
            error: remaining.abs().max(2.0 * revision.abs()),
            basis: Basis::Grids,
        };
    }
    let is_fast =
        changes.len() == 3 && changes.windows(2).all(|pair| (FAST..=FASTEST).contains(&(pair[1] / pair[0])));
    if is_fast || changes.len() == 2 && (ratio / 4.0 - 1.0).abs() < SECOND_ORDER {
        return Estimate {
            value: last + changes[0] / 3.0,
            error: changes[0].abs().max(changes[1].abs() / 5.0),
            basis: Basis::Grids,
        };
    }
    // As if first order from whichever change was worst, and slower still if the changes barely shrink.
    let worst = worst_at_first_order(&values[values.len() - 1 - changes.len()..]);
    let slowest = changes
        .get(2)
        .map(|earlier| earlier / changes[1])
        .filter(|earlier| *earlier > 0.0)
        .map_or(ratio, |earlier| earlier.min(ratio));
    let is_growing = changes.windows(2).all(|pair| pair[0].abs() > pair[1].abs());
    let slow_tail = if ratio > 0.0 {
        changes[0].abs() / (if is_growing { GROWING } else { slowest.max(SLOWEST) } - 1.0)
    } else {
        0.0
    };
    Estimate { value: last, error: (2.0 * worst).max(1.5 * slow_tail), basis: Basis::Grids }
}

/// The most that any change would be by the last grid, if it halved on each.
pub fn worst_at_first_order(values: &[f64]) -> f64 {
    values.windows(2).fold(0.0, |worst, pair| (worst / 2.0).max((pair[1] - pair[0]).abs()))
}
