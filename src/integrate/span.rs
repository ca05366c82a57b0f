//! What is known of a value along a piece of one dimension: its enclosure, and whether it is smooth there.
//!
//! A value is smooth on a piece if every switch that it is computed through is decided there, and no function is
//! steep. A switch is a comparison, `min`, `max`, `abs`, a rounding, or the zero of a divisor, a root or a logarithm. A
//! function is steep if its argument varies by more than the function's own scale. Then nothing can hide between
//! the points of a Gauss rule.

use std::f64::consts::LOG2_E;

use crate::extremes::{greater, lesser};
use crate::model::{Instruction, Interval, Op};

/// The bit of the dimension in hand, in a set of dimensions. Later ones follow.
pub const THIS: u64 = 1;
/// The degree of anything but a line or a parabola.
pub const CURVED: u8 = 3;
/// The bit of [`Flaws::shared`] that stands for all steep functions.
pub const SHARED_STEEP: u64 = 1 << 63;

/// How far the argument of `exp` may vary in a smooth piece, and twice as far as that of `sin`, `cos` and `tanh` may.
const WIDEST_ARGUMENT: f64 = 2.0;
/// The greatest ratio between the ends of a divisor, or of the argument of a power or a logarithm.
const WIDEST_RATIO: f64 = 3.0;
/// Beyond this, `tanh` is 1 to the last bit.
const SATURATED: f64 = 20.0;
/// Two lines whose ends differ by less than this share of their size are the same but for rounding.
const CANCELLATION: f64 = 8.0 * f64::EPSILON;

/// What keeps a value from being smooth.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Flaws {
    /// The first step that may switch, of those that read no later dimension.
    pub switch: Option<u16>,
    /// Whether one of those steps is steep.
    pub is_steep: bool,
    /// The steps that may switch and read both this dimension and a later one, by their numbers modulo 63.
    pub shared: u64,
}

impl Flaws {
    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self {
            switch: match (self.switch, other.switch) {
                (Some(one), Some(other)) => Some(one.min(other)),
                (one, other) => one.or(other),
            },
            is_steep: self.is_steep | other.is_steep,
            shared: self.shared | other.shared,
        }
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self == Self::default()
    }
}

#[derive(Clone, Copy)]
pub struct Span {
    pub range: Interval,
    /// The values at the ends of the piece, with later dimensions at one point.
    pub ends: [f64; 2],
    /// If it is a curve in this dimension alone: its derivative, times the length of the piece.
    slope: Interval,
    /// The dimensions that it depends on there.
    pub depends: u64,
    /// Its degree as a polynomial in this dimension, or [`CURVED`].
    pub degree: u8,
    /// The column that it is a copy of. This shows that `min(a, b) < a` is false where a is the lesser.
    origin: u32,
    pub flaws: Flaws,
    /// How far it is from something smooth. This is less than its range if only a small term has a flaw.
    pub roughness: f64,
}

impl Span {
    #[inline]
    pub fn constant(value: f64) -> Self {
        let flaws = Flaws::default();
        Self {
            range: value.into(),
            ends: [value; 2],
            slope: Interval::ENTIRE,
            depends: 0,
            degree: 0,
            origin: u32::MAX,
            flaws,
            roughness: 0.0,
        }
    }

    /// The same with what it depends on, and an enclosure that may be all that is known of it.
    #[inline]
    pub fn varying(ends: [f64; 2], range: Interval, depends: u64, degree: u8) -> Self {
        Self { range, ends, depends, degree, ..Self::constant(0.0) }
    }

    #[inline]
    pub fn in_column(self, column: usize) -> Self {
        Self { origin: column as u32, ..self }
    }

    #[inline]
    fn slope(&self) -> Interval {
        if self.is_line() { (self.ends[1] - self.ends[0]).into() } else { self.slope }
    }

    /// Whether it is a straight line between its ends.
    #[inline]
    pub fn is_line(&self) -> bool {
        self.depends <= THIS && self.degree <= 1
    }

    /// Notes that a step which it is computed through may switch.
    #[inline]
    fn switching(mut self, step: usize, argument_depends: u64) -> Self {
        if argument_depends == THIS {
            self.flaws.switch = self.flaws.switch.or(Some(step as u16));
            self.roughness = width(self.range);
        } else if argument_depends & THIS != 0 {
            self.flaws.shared |= 1 << (step % 63);
        }
        self
    }

    #[inline]
    pub fn steep_if(mut self, is_steep: bool, argument_depends: u64) -> Self {
        if is_steep && argument_depends == THIS {
            self.flaws.is_steep = true;
            self.roughness = width(self.range);
        } else if is_steep && argument_depends & THIS != 0 {
            self.flaws.shared |= SHARED_STEEP;
        }
        self
    }

    /// The result of a step. With `keeps_points`, an equality that holds at one point is a switch and not false.
    #[inline]
    pub fn of(number: usize, step: &Instruction, spans: &[Self], tables: &[f64], keeps_points: bool) -> Self {
        let Instruction { op, operands: [a, b, c], .. } = *step;
        let (a, b, c) = (&spans[a], &spans[b], &spans[c]);
        let depends = a.depends | b.depends | c.depends;
        let at_end = |end: usize| op.apply([a.ends[end], b.ends[end], c.ends[end]], tables);
        if depends == 0 {
            return Self::constant(at_end(0));
        }
        let curved = if depends & THIS == 0 { 0 } else { CURVED };
        let smooth = |degree: u8| {
            let (ends, degree) = ([at_end(0), at_end(1)], degree.min(CURVED));
            let flaws = a.flaws.with(b.flaws).with(c.flaws);
            let mut span =
                Self { flaws, ..Self::varying(ends, hull(ends), depends, degree).in_column(step.result) };
            if !span.is_line() {
                span.range = if op == Op::Mul && a.origin == b.origin {
                    let size = Op::Abs.enclose([a.range; 3], tables);
                    size * size
                } else {
                    op.enclose([a.range, b.range, c.range], tables)
                };
            }
            if depends == THIS && degree > 1 {
                span.slope = slope(op, [a, b, c], span.range);
                span.range = narrowed(span.range, ends, span.slope);
            }
            if flaws.switch.is_some() || flaws.is_steep {
                span.roughness = lesser(roughness(op, a, b), width(span.range));
            }
            span
        };
        let undecided = || smooth(curved).switching(number, depends);
        let truth = |holds: bool| Self::constant(f64::from(holds));
        let is_zero = |span: &Self| span.depends == 0 && span.ends[0] == 0.0;

        match op {
            Op::Copy | Op::NonNegative => *a,
            Op::PropagateNan if b.ends[0].is_nan() && b.ends[1].is_nan() => smooth(curved),
            Op::PropagateNan => *a,
            Op::Neg => smooth(a.degree),
            Op::Sub if a.origin == b.origin => Self::constant(0.0),
            Op::Add | Op::Sub => smooth(a.degree.max(b.degree)).without_cancelled(a),
            Op::Mul if is_zero(a) || is_zero(b) => Self::constant(0.0),
            Op::Mul => smooth(a.degree + b.degree),
            Op::Between if gap(a, b) == Interval::ZERO => *a,
            Op::Between => smooth(a.degree.max(b.degree) + c.degree),
            Op::Div if b.depends & THIS == 0 => smooth(a.degree),
            Op::Div => smooth(CURVED).near_zero_of(b, number),
            Op::Sqrt | Op::Cbrt | Op::Log | Op::Log2 => smooth(curved).near_zero_of(a, number),
            Op::Pow => {
                let power = smooth(curved).near_zero_of(a, number);
                power.steep_if(ratio(power.range) > WIDEST_RATIO * WIDEST_RATIO, depends)
            }
            Op::Exp => smooth(curved).steep_if(width(a.range) > WIDEST_ARGUMENT, depends),
            Op::Tanh if a.range.low > SATURATED || a.range.high < -SATURATED => Self::constant(at_end(0)),
            Op::Sin | Op::Cos | Op::Tanh => {
                smooth(curved).steep_if(2.0 * width(a.range) > WIDEST_ARGUMENT, depends)
            }
            Op::Abs if a.range.low >= 0.0 => *a,
            Op::Abs if a.range.high <= 0.0 => smooth(a.degree),
            Op::Min | Op::Max => match gap(a, b) {
                gap if gap.high <= 0.0 => *if op == Op::Min { a } else { b },
                gap if gap.low >= 0.0 => *if op == Op::Min { b } else { a },
                _ => undecided(),
            },
            Op::Eq | Op::Ne if !keeps_points && depends == THIS && a.flaws.with(b.flaws).is_none() => {
                // Smooth curves are the same throughout, or meet only at points.
                truth((a.ends == b.ends || gap(a, b) == Interval::ZERO) == (op == Op::Eq))
            }
            Op::Eq | Op::Ne | Op::Lt | Op::Le => {
                match op.enclose([gap(a, b), Interval::ZERO, Interval::ZERO], tables) {
                    decided if decided.is_point() => Self::constant(decided.low),
                    _ => undecided(),
                }
            }
            Op::Select if a.range == Interval::ZERO => *c,
            Op::Select if !a.range.contains(0.0) || (a.depends == THIS && a.flaws.is_none()) => *b,
            Op::Select if gap(b, c) == Interval::ZERO => *b,
            Op::Select if a.depends & THIS == 0 => smooth(b.degree.max(c.degree)),
            Op::Select => smooth(CURVED),
            Op::Floor | Op::Ceil | Op::Round | Op::Index | Op::Lookup | Op::Abs | Op::Clamp => {
                match undecided() {
                    rounded if rounded.range.is_point() => Self::constant(rounded.ends[0]),
                    rounded => rounded,
                }
            }
        }
    }

    /// Makes a constant of a line that is level but for rounding, as `x - (x - 1)` is.
    #[inline]
    fn without_cancelled(self, term: &Self) -> Self {
        let noise = CANCELLATION * (term.ends[0].abs() + term.ends[1].abs());
        let is_level =
            (self.ends[1] - self.ends[0]).abs() <= noise && (term.ends[1] - term.ends[0]).abs() > 1e3 * noise;
        if self.is_line() && is_level { Self::constant(self.ends[0]) } else { self }
    }

    /// For a function that is smooth except where its argument is zero.
    #[inline]
    fn near_zero_of(self, argument: &Self, step: usize) -> Self {
        if argument.range.low < 0.0 && argument.range.high > 0.0 {
            self.switching(step, argument.depends)
        } else {
            self.steep_if(ratio(argument.range) > WIDEST_RATIO, argument.depends)
        }
    }
}

/// The values of a − b.
#[inline]
fn gap(a: &Span, b: &Span) -> Interval {
    if a.is_line() && b.is_line() {
        let gaps = [a.ends[0] - b.ends[0], a.ends[1] - b.ends[1]];
        let is_rounding = |end: usize| gaps[end].abs() <= CANCELLATION * a.ends[end].abs();
        let both_move = a.depends & b.depends != 0;
        if both_move && is_rounding(0) && is_rounding(1) { Interval::ZERO } else { hull(gaps) }
    } else if a.origin == b.origin {
        Interval::ZERO
    } else if a.depends | b.depends == THIS {
        narrowed(a.range - b.range, [a.ends[0] - b.ends[0], a.ends[1] - b.ends[1]], a.slope() - b.slope())
    } else {
        a.range - b.range
    }
}

/// The roughness that an operation takes over from its operands, where it is linear in them.
fn roughness(op: Op, a: &Span, b: &Span) -> f64 {
    let scaled = |span: &Span, by: Interval| {
        if span.roughness > 0.0 { span.roughness * greater(-by.low, by.high) } else { 0.0 }
    };
    match op {
        Op::Neg => a.roughness,
        Op::Add | Op::Sub => a.roughness + b.roughness,
        Op::Mul => scaled(a, b.range) + scaled(b, a.range),
        Op::Div if b.roughness == 0.0 => scaled(a, Interval::ONE / b.range),
        _ => f64::INFINITY,
    }
}

/// The derivative of an operation whose result has this range. It is unknown for one that may switch.
fn slope(op: Op, [a, b, c]: [&Span; 3], range: Interval) -> Interval {
    let (of_a, of_b) = (a.slope(), b.slope());
    let wave = |op: Op| op.enclose([a.range; 3], &[]);
    match op {
        Op::Neg => -of_a,
        Op::Abs if a.range.high <= 0.0 => -of_a,
        Op::Add => of_a + of_b,
        Op::Sub => of_a - of_b,
        Op::Mul => of_a * b.range + a.range * of_b,
        Op::Div => (of_a - range * of_b) / b.range,
        Op::Between => of_a + (of_b - of_a) * c.range + (b.range - a.range) * c.slope(),
        Op::Exp => range * of_a,
        Op::Log => of_a / a.range,
        Op::Log2 => of_a / a.range * LOG2_E.into(),
        Op::Sqrt => of_a / (range + range),
        Op::Pow if a.range.low > 0.0 => range * (b.range * of_a / a.range + of_b * a.range.log()),
        Op::Sin => wave(Op::Cos) * of_a,
        Op::Cos => -wave(Op::Sin) * of_a,
        Op::Tanh => (Interval::ONE - range * range) * of_a,
        _ => Interval::ENTIRE,
    }
}

/// An enclosure, narrowed by the mean value theorem. That sees what plain intervals do not: that x − x² rises near
/// zero.
#[inline]
fn narrowed(range: Interval, ends: [f64; 2], slope: Interval) -> Interval {
    let between = hull(ends);
    if !(ends[0] + ends[1]).is_finite() || !width(slope).is_finite() {
        return range;
    } else if slope.low >= 0.0 || slope.high <= 0.0 {
        return between;
    }
    // It can only go so far beyond its ends and come back.
    let excess = -slope.low * slope.high / width(slope);
    Interval {
        low: greater(range.low, between.low - excess),
        high: lesser(range.high, between.high + excess),
    }
}

#[inline]
pub fn hull([one, other]: [f64; 2]) -> Interval {
    Interval { low: lesser(one, other), high: greater(one, other) }
}

#[inline]
pub fn width(range: Interval) -> f64 {
    range.high - range.low
}

/// The greatest size in a range over the least.
#[inline]
fn ratio(range: Interval) -> f64 {
    if range.low >= 0.0 { range.high / (range.low + 0.0) } else { -range.low / greater(-range.high, 0.0) }
}
