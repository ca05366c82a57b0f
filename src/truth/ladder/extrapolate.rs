//! A limit and its error, from values on ever finer grids.

use crate::statistics::{Basis, Estimate};

/// From at least three values, each on a grid twice as fine as the last.
///
/// Smooth models converge at second order, but atoms and jumps lower the order or leave none, so it is
/// measured. Extrapolating needs two measurements that agree, or a first one that finds second order.
pub fn extrapolate(values: &[f64]) -> Estimate {
    let last = values[values.len() - 1];
    // The latest change comes first.
    let changes: Vec<f64> = values.windows(2).rev().take(3).map(|pair| pair[1] - pair[0]).collect();
    let ratio = changes[1] / changes[0];
    let is_steady =
        |earlier: &f64| (1.2..=20.0).contains(&ratio) && (earlier / changes[1] / ratio - 1.0).abs() < 0.15;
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
    if changes.len() == 2 && (ratio / 4.0 - 1.0).abs() < 0.1 {
        return Estimate { value: last + changes[0] / 3.0, error: changes[0].abs(), basis: Basis::Grids };
    }
    // As if first order from whichever change was worst, and slower still if the changes barely shrink.
    let worst =
        changes.iter().zip([1.0, 0.5, 0.25]).map(|(change, share)| change.abs() * share).fold(0.0, f64::max);
    let slow_tail = if ratio > 0.0 { changes[0].abs() / (ratio.max(1.2) - 1.0) } else { 0.0 };
    Estimate { value: last, error: (2.0 * worst).max(1.5 * slow_tail), basis: Basis::Grids }
}
