//! Finds the columns that show where the outputs of a tape may jump.

use super::op::{Instruction, Op};
use crate::model::batch::Shape;

/// What a column that shows a jump holds.
#[derive(Clone, Copy, Debug)]
pub enum Switch {
    /// 0 or 1.
    Comparison,
    /// A whole number.
    Rounding,
    /// A number whose absolute value or square is later compared.
    Turn,
    /// The angle of a sine or cosine. It does not jump, but a few values can miss a whole wave.
    Angle,
}

/// The switches that these outputs, one bit each, are computed from, each with its column.
pub fn switches(program: &[Instruction], shape: Shape, outputs: u64) -> Vec<(Switch, usize)> {
    let mut is_used = vec![false; shape.columns()];
    // Whether a comparison reads the column on the way to the outputs.
    let mut is_compared = vec![false; shape.columns()];
    for output in 0..shape.outputs {
        is_used[shape.output(output)] = outputs >> output & 1 == 1;
    }

    let mut switches = Vec::new();
    for &Instruction { op, result, operands } in program.iter().rev() {
        if !is_used[result] {
            continue;
        }
        let [a, b, _] = operands;
        match op {
            _ if op.is_comparison() => switches.push((Switch::Comparison, result)),
            Op::Floor | Op::Ceil | Op::Round => switches.push((Switch::Rounding, result)),
            Op::Sin | Op::Cos => switches.push((Switch::Angle, a)),
            Op::Abs | Op::Mul if is_compared[result] && a == b => switches.push((Switch::Turn, a)),
            _ => {}
        }
        for operand in operands {
            is_used[operand] = true;
            is_compared[operand] |= is_compared[result] || op.is_comparison();
        }
    }
    switches
}
