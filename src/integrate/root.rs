//! Where along a dimension a switch turns.

use super::program::Program;
use crate::model::{Instruction, Op};

/// Enough to close in on any root, since at least every other round halves the bracket.
const MOST_ROUNDS: usize = 200;

/// A position at which a step switches, if it is on different sides at the two ends. `middle` is near the root that is
/// wanted of a rounding, which may have many.
pub fn root(
    program: &mut Program<'_>,
    dimension: usize,
    step: usize,
    piece: [f64; 3],
    closeness: f64,
) -> Option<f64> {
    let ([mut low, middle, mut high], Instruction { op, operands: [a, b, _], .. }) =
        (piece, program.steps[step]);
    let mut argument = |at: f64| {
        program.vary(dimension, at);
        match op {
            Op::Div => program.values[b],
            Op::Min | Op::Max | Op::Eq | Op::Ne | Op::Lt | Op::Le => program.values[a] - program.values[b],
            Op::Round | Op::Index => program.values[a] + 0.5,
            _ => program.values[a],
        }
    };
    let ends = [argument(low), argument(high)];
    let level = if matches!(op, Op::Floor | Op::Ceil | Op::Round | Op::Index) {
        argument(middle)
            .round()
            .max(ends[0].min(ends[1]).floor() + 1.0)
            .min(ends[0].max(ends[1]).ceil() - 1.0)
    } else {
        0.0
    };
    let [mut at_low, mut at_high] = ends.map(|end| end - level);
    if !((at_low < 0.0 && at_high > 0.0) || (at_low > 0.0 && at_high < 0.0)) {
        return None;
    }

    // False position, which is exact for a line, with a halving whenever it is slow.
    let mut earlier_widths = [f64::INFINITY; 2];
    for round in 0..MOST_ROUNDS {
        let (width, step) = (high - low, closeness.max(2e-13 * low.abs().min(high.abs())) / 4.0);
        if width <= 2.0 * step {
            break;
        }
        let secant = if at_low.abs() < at_high.abs() {
            low + width * (at_low / (at_low - at_high))
        } else {
            high - width * (at_high / (at_high - at_low))
        };
        let is_slow = round > 2 && width > earlier_widths[0] / 2.0;
        let at = if is_slow || secant.is_nan() {
            low.midpoint(high)
        } else {
            secant.max(low + step).min(high - step)
        };
        earlier_widths = [earlier_widths[1], width];
        match argument(at) - level {
            0.0 => return Some(at),
            value if (value < 0.0) == (at_low < 0.0) => (low, at_low) = (at, value),
            value => (high, at_high) = (at, value),
        }
    }
    Some(if at_low.abs() < at_high.abs() { low } else { high })
}
