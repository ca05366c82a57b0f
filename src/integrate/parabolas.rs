//! The mean of a quantity along a traced curve, from a parabola through each two pieces.

use std::ops::Range;

use super::mean::{CROWDED, Mean};
use super::poles::{self, Joint};
use super::trace::{Curve, Piece, Tracer};
use crate::extremes::greater;
use crate::model::Continuous;

/// What a curve is measured from: the smallest of three likely values, since one may be at a pole. Taking one of
/// its own makes the mean of a constant exact.
#[inline]
pub fn base(tracer: &Tracer<'_>, curve: &Curve, output: usize) -> f64 {
    let Range { start, end } = curve.first_knots;
    let middle = if matches!(curve.law, Continuous::Gamma(_)) { start + 3 } else { (start + end) / 2 };
    let smaller = |a: f64, b: f64| if b.abs() < a.abs() { b } else { a };
    smaller(
        smaller(tracer.value(middle, output), tracer.value(middle - 1, output)),
        tracer.value(middle + 1, output),
    )
}

/// How far the middle of a piece is from the parabola through its ends and the knot nearby.
#[inline]
pub fn surprise(tracer: &Tracer<'_>, Piece { left, middle, right, nearby, .. }: Piece, output: usize) -> f64 {
    let [start, end, other] = [left, right, nearby].map(|knot| tracer.knots[knot].cut.at);
    let [a, b, c, found] = [left, right, nearby, middle].map(|knot| tracer.value(knot, output));
    let length = end - start;
    let bulge =
        ((c - b) * length - (b - a) * (other - end)) * length / (4.0 * (other - end) * (other - start));
    let gap = found - (a + b) / 2.0;
    // Another jump nearby could bend the parabola onto this one.
    if tracer.may_jump(left, middle, right) {
        greater(gap.abs(), (gap + bulge).abs())
    } else {
        (gap + bulge).abs()
    }
}

/// The mean of an output along a curve. `None` if it has none.
pub fn mean_along(tracer: &Tracer<'_>, curve: &Curve, output: usize) -> Option<Mean> {
    let (knots, base) = (&tracer.knots, base(tracer, curve, output));
    let joint = |knot: usize| Joint { cut: knots[knot].cut, value: tracer.value(knot, output) - base };
    let (first, last) = (joint(curve.first_knots.start), joint(curve.first_knots.end - 1));
    let beyond = first.cut.below * first.value.abs() + last.cut.above * last.value.abs();
    // What lies beyond an end is taken to stay at its value.
    let tails = first.cut.below * first.value + last.cut.above * last.value;
    let mut mean = Mean {
        value: tails,
        doubt: 0.0,
        size: base.abs() + beyond,
        fringe: 1e3 * beyond,
        doubt_at_poles: 0.0,
    };
    let mut add = |share: f64| (mean.value, mean.size) = (mean.value + share, mean.size + share.abs());

    let (mut left, mut joints, mut shares) = (curve.first_knots.start, Vec::new(), Vec::new());
    // A crowded curve is the same on every rung, so no comparison of them shows how roughly its jumps are placed.
    let mut unplaced = 0.0;
    while knots[left].next != 0 {
        let middle = knots[left].next as usize;
        let right = knots[middle].next as usize;
        let [mass, position, square] =
            curve.law.moments(knots[left].cut, knots[middle].cut, knots[right].cut);
        let [a, b, c] = [left, middle, right].map(|knot| joint(knot).value);
        let share = mass * (a + (4.0 * b - 3.0 * a - c) * position + 2.0 * (a - 2.0 * b + c) * square);
        if curve.knots as f64 > CROWDED && tracer.may_jump(left, middle, right) {
            unplaced += mass * ((b - a).abs() + (c - b).abs()) / 2.0;
        }
        if curve.is_stuck {
            joints.push(joint(left));
            shares.push(share);
        } else {
            add(share);
        }
        left = right;
    }
    if curve.is_stuck {
        joints.push(last);
        let resolution = tracer.resolution(curve);
        let doubt = poles::extrapolate(&joints, &mut shares, resolution);
        shares.into_iter().for_each(add);
        match doubt {
            // How much this matters depends on how often the state is there.
            _ if tracer.is_along_a_state(curve) => mean.doubt_at_poles = doubt.unwrap_or(f64::INFINITY),
            Some(0.0) if matches!(curve.law, Continuous::Gamma(_) | Continuous::Beta(..)) => {
                mean.doubt = poles::unresolved_ends(curve.law, &joints, resolution);
            }
            Some(doubt) => mean.doubt = doubt,
            None => return None,
        }
    }
    mean.value += base;
    mean.doubt += unplaced;
    Some(mean)
}
