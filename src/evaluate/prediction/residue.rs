//! Fractions modulo a prime: exact arithmetic in one machine word.

use crate::model::{MAX_INTEGER, Op};

/// A safe prime, so that no small number has powers that repeat early.
const PRIME: u64 = (1 << 62) - 10_565;
/// The largest denominator that a constant is taken to have.
const MAX_DENOMINATOR: f64 = 1e6;
/// How far a constant may be from its fraction, as a share of it: what a few dozen roundings can add up to.
const ROUNDING: f64 = 4e-15;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Residue(u64);

impl Residue {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);

    pub fn plus(self, other: Self) -> Self {
        Self((self.0 + other.0) % PRIME)
    }

    pub fn minus(self, other: Self) -> Self {
        Self((self.0 + PRIME - other.0) % PRIME)
    }

    pub fn times(self, other: Self) -> Self {
        Self((u128::from(self.0) * u128::from(other.0) % u128::from(PRIME)) as u64)
    }

    pub fn inverse(self) -> Option<Self> {
        (self != Self::ZERO).then(|| self.power(PRIME - 2))
    }

    fn power(self, exponent: u64) -> Self {
        let step = |power: Self, bit: u32| {
            power.times(power).times(if exponent >> bit & 1 == 1 { self } else { Self::ONE })
        };
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(Self::ONE, step)
    }

    /// The simple fraction that `value` is a rounding of, found by continued fractions.
    fn of(value: f64) -> Option<Self> {
        let whole = |value: f64| {
            (value.abs() < MAX_INTEGER).then(|| Self((value as i64).rem_euclid(PRIME as i64) as u64))
        };
        let mut rest = value;
        let mut earlier = 0.0;
        let mut denominator = 1.0;
        while denominator <= MAX_DENOMINATOR {
            let numerator = (value * denominator).round();
            if (numerator / denominator - value).abs() <= ROUNDING * value.abs() {
                return Some(whole(numerator)?.times(whole(denominator)?.inverse()?));
            }
            rest = 1.0 / (rest - rest.floor());
            let next = rest.floor() * denominator + earlier;
            earlier = denominator;
            denominator = next;
        }
        None
    }
}

/// A number in floating point, which decides comparisons, and exactly if it is known to be a fraction.
#[derive(Clone, Copy, Default)]
pub struct MaybeFraction {
    pub rounded: f64,
    pub exact: Option<Residue>,
}

impl From<f64> for MaybeFraction {
    fn from(rounded: f64) -> Self {
        Self { rounded, exact: Residue::of(rounded) }
    }
}

impl MaybeFraction {
    pub fn apply(op: Op, [a, b, c]: [Self; 3], tables: &[f64]) -> Self {
        let rounded = op.apply([a.rounded, b.rounded, c.rounded], tables);
        let exact = || match op {
            Op::Copy | Op::PropagateNan => a.exact,
            Op::Abs if a.rounded >= 0.0 => a.exact,
            Op::Neg | Op::Abs => Some(Residue::ZERO.minus(a.exact?)),
            Op::Add => Some(a.exact?.plus(b.exact?)),
            Op::Sub => Some(a.exact?.minus(b.exact?)),
            Op::Mul => Some(a.exact?.times(b.exact?)),
            Op::Div => Some(a.exact?.times(b.exact?.inverse()?)),
            Op::Pow if b.rounded.fract() == 0.0 && b.rounded.abs() < MAX_INTEGER => Some(
                if b.rounded < 0.0 { a.exact?.inverse()? } else { a.exact? }.power(b.rounded.abs() as u64),
            ),
            Op::Select => if a.rounded == 0.0 { c } else { b }.exact,
            Op::Min | Op::Max | Op::Clamp => {
                [a, b, c].iter().find(|operand| operand.rounded == rounded)?.exact
            }
            Op::Floor | Op::Ceil | Op::Round | Op::Index | Op::Lookup | Op::Eq | Op::Ne | Op::Lt | Op::Le => {
                Residue::of(rounded)
            }
            _ => None,
        };
        Self { rounded, exact: exact() }
    }

    /// An operation on two numbers.
    pub fn with(self, op: Op, other: Self) -> Self {
        Self::apply(op, [self, other, other], &[])
    }
}
