//! The operations of a tape, and their meaning on single numbers.

use crate::model::law::INTEGER_ROUNDING;

/// An operation on up to three numbers `a`, `b` and `c`. A fault gives NaN, so that an untaken branch can drop it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Copy,
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Round,
    Cbrt,
    Exp,
    Log,
    Log2,
    Sin,
    Cos,
    Tanh,
    /// `a`, which must not be negative.
    NonNegative,
    /// Entry `a` of the model's tables, laid end to end.
    Lookup,
    Add,
    Sub,
    Mul,
    Div,
    Pow,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    /// `a`, which must be a whole number from 0 and below `b`.
    Index,
    /// `a`, unless `b` is NaN. Passes on a fault that a comparison or `Min` would hide.
    PropagateNan,
    /// `b` if `a` is not zero, else `c`.
    Select,
    /// `a`, kept from `b` to `c`.
    Clamp,
    /// The point a share `c` of the way from `a` up to `b`.
    Between,
}

/// Sets one column from others.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    pub result: usize,
    pub operands: [usize; 3],
}

/// How far below zero rounding may carry a deviation or the width of a uniform law. It is a choice: some
/// thousands of roundings of numbers near 1.
pub const NEGATIVE_ROUNDING: f64 = -1e-12;
/// Added before truncating, this rounds halves away from zero and nothing below a half.
pub const NEARLY_HALF: f64 = 0.5f64.next_down();

impl Op {
    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Select | Clamp | Between => 3,
            Add | Sub | Mul | Div | Pow | Min | Max | Eq | Ne | Lt | Le | Index | PropagateNan => 2,
            _ => 1,
        }
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le)
    }

    pub fn jumps(self) -> bool {
        self.is_comparison()
            || matches!(self, Self::Floor | Self::Ceil | Self::Round | Self::Index | Self::Lookup)
    }

    /// Whether it can make NaN or an infinity out of ordinary numbers.
    pub fn can_fault(self) -> bool {
        use Op::*;
        matches!(self, Sqrt | Exp | Log | Log2 | NonNegative | Div | Pow | Index | Between)
    }

    /// How many operands, from the first, may be NaN without the result being NaN.
    pub fn nan_hiding_operands(self) -> usize {
        use Op::*;
        match self {
            Select => 1,
            Min | Max | Eq | Ne | Lt | Le | Pow => 2,
            Clamp => 3,
            _ => 0,
        }
    }

    #[inline(always)]
    pub fn apply(self, [a, b, c]: [f64; 3], tables: &[f64]) -> f64 {
        let checked = |holds: bool, value: f64| if holds { value } else { f64::NAN };
        match self {
            Self::Copy => a,
            Self::Neg => -a,
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::Round => (a + NEARLY_HALF.copysign(a)).trunc(),
            Self::Cbrt => libm::cbrt(a),
            Self::Exp => libm::exp(a),
            Self::Log => libm::log(a),
            Self::Log2 => libm::log2(a),
            Self::Sin => libm::sin(a),
            Self::Cos => libm::cos(a),
            Self::Tanh => libm::tanh(a),
            Self::NonNegative => checked(a >= NEGATIVE_ROUNDING, a),
            Self::Lookup => tables.get(a as usize).map_or(f64::NAN, |entry| checked(a >= 0.0, *entry)),
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            // Adding zero drops the sign of a zero, which `Min` and `Max` set differently on each processor.
            Self::Div => a / (b + 0.0),
            Self::Pow => libm::pow(a + 0.0, b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Eq => f64::from(a == b),
            Self::Ne => f64::from(a != b),
            Self::Lt => f64::from(a < b),
            Self::Le => f64::from(a <= b),
            Self::Index => {
                let index = a.round_ties_even();
                checked((a - index).abs() < INTEGER_ROUNDING && index >= 0.0 && index < b, index)
            }
            Self::PropagateNan => checked(!b.is_nan(), a),
            Self::Select => {
                if a == 0.0 {
                    c
                } else {
                    b
                }
            }
            Self::Clamp => a.max(b).min(c),
            Self::Between => checked(b - a >= NEGATIVE_ROUNDING, a + (b - a) * c),
        }
    }
}
