//! Runs a tape on intervals, rounding outwards.
//!
//! A result holds the exact value of its operation, and the value that [`Op::apply`] rounds that to, at every
//! point of the operands where the operation is defined. Exact results are not widened, so whole numbers stay
//! whole and comparisons between them stay decided.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::op::{Instruction, Op};
use crate::extremes::{greater, lesser};

/// The relative error allowed to a function of libm. Those used here are good to a few units in the last place,
/// and this is 64 of them.
const LIBM_ERROR: f64 = 64.0 * f64::EPSILON;

/// A bound on rounding that is larger than this comes from ends so near overflow that they cannot be trusted.
const LARGEST_ERROR: f64 = 1e290;

/// The real numbers from `low` to `high`. An infinite end means that there is no bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl From<f64> for Interval {
    #[inline]
    fn from(value: f64) -> Self {
        Self { low: value, high: value }
    }
}

impl Interval {
    pub const ZERO: Self = Self { low: 0.0, high: 0.0 };
    pub const ONE: Self = Self { low: 1.0, high: 1.0 };
    pub const UNIT: Self = Self { low: 0.0, high: 1.0 };
    pub const POSITIVE: Self = Self { low: 0.0, high: f64::INFINITY };
    pub const ENTIRE: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// An end that is not a number is taken to be unbounded.
    #[inline]
    pub fn new(low: f64, high: f64) -> Self {
        let low = if low <= f64::MAX {
            low
        } else if low > 0.0 {
            f64::MAX
        } else {
            f64::NEG_INFINITY
        };
        let high = if high >= f64::MIN {
            high
        } else if high < 0.0 {
            f64::MIN
        } else {
            f64::INFINITY
        };
        Self { low, high }
    }

    #[inline]
    pub const fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    #[inline]
    pub fn is_point(self) -> bool {
        self.low == self.high
    }

    #[inline]
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self { low: lesser(self.low, other.low), high: greater(self.high, other.high) }
    }

    /// Each end moved to the nearest point of `range`.
    #[inline]
    #[must_use]
    pub fn within(self, range: Self) -> Self {
        self.max(range.low.into()).min(range.high.into())
    }

    #[inline]
    fn min(self, other: Self) -> Self {
        Self { low: lesser(self.low, other.low), high: lesser(self.high, other.high) }
    }

    #[inline]
    fn max(self, other: Self) -> Self {
        Self { low: greater(self.low, other.low), high: greater(self.high, other.high) }
    }

    #[inline]
    fn abs(self) -> Self {
        Self { low: greater(greater(self.low, -self.high), 0.0), high: greater(-self.low, self.high) }
    }

    /// The image under a function of libm that never falls, or never rises.
    #[must_use]
    pub fn through(self, function: impl Fn(f64) -> f64) -> Self {
        near(function(self.low)).hull(near(function(self.high)))
    }

    #[must_use]
    pub fn exp(self) -> Self {
        self.through(libm::exp).within(Self::POSITIVE)
    }

    #[must_use]
    pub fn log(self) -> Self {
        self.within(Self::POSITIVE).through(libm::log)
    }

    #[must_use]
    pub fn sqrt(self) -> Self {
        let root =
            |square: f64| rounded(square.sqrt(), is_exact_product(square.sqrt(), square.sqrt(), square));
        let squares = self.within(Self::POSITIVE);
        Self::new(root(squares.low).low, root(squares.high).high)
    }

    fn pow(self, power: Self) -> Self {
        let corners = |base: Self| {
            let [low, high] =
                [power.low, power.high].map(|power| base.through(|base| libm::pow(base + 0.0, power)));
            low.hull(high).within(Self::POSITIVE)
        };
        if self.low >= 0.0 {
            return corners(self);
        }
        // A negative base has only whole powers.
        let (of_negative, of_positive) =
            (corners((-self).within(Self::POSITIVE)), corners(self.within(Self::POSITIVE)));
        let signed = match power.low % 2.0 {
            _ if power.low.ceil() > power.high => return of_positive,
            _ if !power.is_point() => of_negative.hull(-of_negative),
            0.0 => of_negative,
            _ => -of_negative,
        };
        if self.high < 0.0 { signed } else { signed.hull(of_positive) }
    }

    /// The image under a sine or cosine that is 1 at `peak`.
    fn wave(self, function: fn(f64) -> f64, peak: f64) -> Self {
        let contains_phase = |phase: f64| {
            let turns = (self - near(phase)) / near(TAU);
            turns.low.ceil() <= turns.high
        };
        let ends = self.through(function).within(Self { low: -1.0, high: 1.0 });
        Self {
            low: if contains_phase(peak + PI) { -1.0 } else { ends.low },
            high: if contains_phase(peak) { 1.0 } else { ends.high },
        }
    }

    /// [`Op::Between`] rises with both ends and with the share, which plain arithmetic would not see.
    #[inline]
    fn between(from: Self, to: Self, share: Self) -> Self {
        if from.is_point() && from == to {
            return from;
        } else if share.low < 0.0 || share.high > 1.0 {
            return from + (to - from) * share;
        }
        let along = |from: f64, to: f64| [from + (to - from) * share.low, from + (to - from) * share.high];
        let ([a, b], [c, d]) = (along(from.low, to.low), along(from.high, to.high));
        // Three roundings here, and as many in the scalar evaluator.
        let error = 8.0 * f64::EPSILON * (from.abs().high + to.abs().high) + f64::MIN_POSITIVE;
        if error < LARGEST_ERROR {
            Self { low: lesser(a, b) - error, high: greater(c, d) + error }
        } else {
            Self::ENTIRE
        }
    }
}

/// Around what a function of libm returned, or a constant such as π.
pub fn near(value: f64) -> Interval {
    let error = lesser(value.abs(), f64::MAX) * LIBM_ERROR + f64::MIN_POSITIVE;
    let value = value.clamp(f64::MIN, f64::MAX);
    Interval::new(value - error, value + error)
}

/// Around the result of a correctly rounded operation.
#[inline]
fn rounded(value: f64, is_exact: bool) -> Interval {
    if is_exact { value.into() } else { Interval::new(value.next_down(), value.next_up()) }
}

/// Whether a × b is exactly `product`, as far as counting significant bits shows.
#[inline]
fn is_exact_product(a: f64, b: f64, product: f64) -> bool {
    let spare_bits = |value: f64| (value.to_bits() | 1 << 52).trailing_zeros();
    let fits = spare_bits(a) + spare_bits(b) >= 53 || spare_bits(a).max(spare_bits(b)) == 52;
    a * b == product
        && (a == 0.0
            || b == 0.0
            || (fits
                && a.is_normal()
                && b.is_normal()
                && product.is_normal()
                && product.abs() > f64::MIN_POSITIVE))
}

#[inline]
fn sum(a: f64, b: f64) -> Interval {
    // If the sum was rounded, taking the larger term from it is exact and does not give the other.
    let total = a + b;
    rounded(total, total - a == b && total - b == a)
}

#[inline]
fn product(a: f64, b: f64) -> Interval {
    // An infinite end stands for large numbers, and zero times any of them is zero.
    if a == 0.0 || b == 0.0 { Interval::ZERO } else { rounded(a * b, is_exact_product(a, b, a * b)) }
}

impl Neg for Interval {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Add for Interval {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { low: sum(self.low, other.low).low, high: sum(self.high, other.high).high }
    }
}

impl Sub for Interval {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        if self.low >= 0.0 && other.low >= 0.0 {
            let low = greater(product(self.low, other.low).low, 0.0);
            return Self { low, high: product(self.high, other.high).high };
        }
        let by = |end: f64| product(self.low, end).hull(product(self.high, end));
        if other.is_point() { by(other.low) } else { by(other.low).hull(by(other.high)) }
    }
}

impl Div for Interval {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        if other.contains(0.0) {
            // Dividing by zero itself gives an infinity with the sign of the dividend.
            return if other.low == 0.0 { self * Self::POSITIVE } else { Self::ENTIRE };
        }
        let quotient = |a: f64, b: f64| {
            if b.is_infinite() { Self::ZERO } else { rounded(a / b, is_exact_product(a / b, b, a)) }
        };
        let by = |end: f64| quotient(self.low, end).hull(quotient(self.high, end));
        by(other.low).hull(by(other.high))
    }
}

impl Op {
    /// The operation on intervals.
    #[inline]
    pub fn enclose(self, [a, b, c]: [Interval; 3], tables: &[f64]) -> Interval {
        let truth = |surely: bool, possibly: bool| Interval { low: surely.into(), high: possibly.into() };
        let ends = |function: &dyn Fn(f64) -> f64| Interval { low: function(a.low), high: function(a.high) };
        let is_same = || a.is_point() && a == b;
        let may_be_same = || a.low <= b.high && b.low <= a.high;
        match self {
            Self::Copy | Self::NonNegative | Self::PropagateNan => a,
            Self::Neg => -a,
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::Floor | Self::Ceil | Self::Round => ends(&|end| self.apply([end; 3], tables)),
            Self::Cbrt => a.through(libm::cbrt),
            Self::Exp => a.exp(),
            Self::Log => a.log(),
            Self::Log2 => a.within(Interval::POSITIVE).through(libm::log2),
            Self::Sin => a.wave(libm::sin, FRAC_PI_2),
            Self::Cos => a.wave(libm::cos, 0.0),
            Self::Tanh => a.through(libm::tanh),
            Self::Lookup => {
                let entries = tables.iter().take((a.high as usize).saturating_add(1)).skip(a.low as usize);
                entries.map(|entry| Interval::from(*entry)).reduce(Interval::hull).unwrap_or(Interval::ENTIRE)
            }
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Pow => a.pow(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Eq => truth(is_same(), may_be_same()),
            Self::Ne => truth(!may_be_same(), !is_same()),
            Self::Lt => truth(a.high < b.low, a.low < b.high),
            Self::Le => truth(a.high <= b.low, a.low <= b.high),
            Self::Index => {
                ends(&f64::round_ties_even).within(Interval::new(0.0, greater(b.high.ceil() - 1.0, 0.0)))
            }
            Self::Select if a == Interval::ZERO => c,
            Self::Select if a.contains(0.0) => b.hull(c),
            Self::Select => b,
            Self::Clamp => a.max(b).min(c),
            Self::Between => Interval::between(a, b, c),
        }
    }
}

/// Runs a program on one interval for each column.
#[inline]
pub fn enclose(program: &[Instruction], tables: &[f64], columns: &mut [Interval]) {
    for &Instruction { op, result, operands: [a, b, c] } in program {
        columns[result] = match op {
            // A number has the same sign as itself, so its square is not negative.
            Op::Mul if a == b => columns[a].abs() * columns[a].abs(),
            _ => op.enclose([columns[a], columns[b], columns[c]], tables),
        };
    }
}
