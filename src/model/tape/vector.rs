//! Runs a tape over SIMD lanes. Each operation gives the same bits as [`Op::apply`].

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::op::{Instruction, NEARLY_HALF, NEGATIVE_ROUNDING, Op};
use crate::model::batch::{Batch, Chunk};
use crate::model::lanes::{Extremes, Vector, copy, lanewise, nearest};
use crate::model::law::INTEGER_ROUNDING;
use crate::model::variable::{Domain, Variable};

/// Runs a program on the window of a batch.
pub fn run(program: &[Instruction], tables: &[f64], batch: &mut Batch) {
    if !program.is_empty() {
        let (chunks, stride, window) = batch.chunks();
        dispatch!(Level::new(), simd => execute(simd, program, tables, chunks, stride, window));
    }
}

/// Runs a program on each chunk of the window in turn, carrying the next state into the following chunk.
pub fn roll(program: &[Instruction], tables: &[f64], batch: &mut Batch, states: &[Variable]) {
    let next = batch.shape().output(0);
    let (chunks, stride, window) = batch.chunks();
    // On a single chunk, finding the operands would take nearly as long as the arithmetic.
    let placed = |&Instruction { op, result, operands }: &Instruction| Instruction {
        op,
        result: result * stride,
        operands: operands.map(|column| column * stride),
    };
    let program: Vec<_> = program.iter().map(placed).collect();
    dispatch!(Level::new(), simd => for step in window {
        execute(simd, &program, tables, &mut chunks[step..], 1, 0..1);
        carry(simd, chunks, stride, states, next, step);
    });
}

/// Sets the states of chunk `step + 1` to the members of their domains nearest to the outputs of chunk `step`.
pub fn carry_states(batch: &mut Batch, states: &[Variable], step: usize) {
    let next = batch.shape().output(0);
    let (chunks, stride, _) = batch.chunks();
    dispatch!(Level::new(), simd => carry(simd, chunks, stride, states, next, step));
}

#[inline(always)]
fn carry<S: Simd>(
    simd: S,
    chunks: &mut [Chunk],
    stride: usize,
    states: &[Variable],
    next: usize,
    step: usize,
) {
    for (state, variable) in states.iter().enumerate() {
        let (from, to) = ((next + state) * stride + step, state * stride + step + 1);
        // A NaN may become any member. It is still in the output column, where the caller finds it.
        match variable.domain {
            Domain::Interval { low, high } => {
                lanewise!(simd, chunks[to], x @ chunks[from] => x.greater(low).lesser(high))
            }
            Domain::Integers { low, high } => {
                lanewise!(simd, chunks[to], x @ chunks[from] => x.round_ties_even().greater(low).lesser(high));
            }
            Domain::Set(ref members) => {
                copy(simd, &nearest(simd, members, &chunks[from], |at| members[at]), &mut chunks[to])
            }
        }
    }
}

#[inline(always)]
fn execute<S: Simd>(
    simd: S,
    program: &[Instruction],
    tables: &[f64],
    chunks: &mut [Chunk],
    stride: usize,
    window: Range<usize>,
) {
    let [zero, one, nan] =
        [Vector::<S>::splat(simd, 0.0), Vector::<S>::splat(simd, 1.0), Vector::<S>::splat(simd, f64::NAN)];
    for &Instruction { op, result, operands: [i, j, k] } in program {
        let (result, i, j, k) = (result * stride, i * stride, j * stride, k * stride);
        macro_rules! each {
            (|$($operand:ident @ $column:ident),*| $value:expr) => {
                for at in window.clone() {
                    lanewise!(simd, chunks[result + at], $($operand @ chunks[$column + at]),* => $value);
                }
            };
        }
        match op {
            Op::Copy => each!(|a @ i| a),
            Op::Neg => each!(|a @ i| -a),
            Op::Abs => each!(|a @ i| a.abs()),
            Op::Sqrt => each!(|a @ i| a.sqrt()),
            Op::Floor => each!(|a @ i| a.floor()),
            Op::Ceil => each!(|a @ i| a.ceil()),
            Op::Round => each!(|a @ i| (a + Vector::<S>::splat(simd, NEARLY_HALF).copysign(a)).trunc()),
            Op::Index => each!(|a @ i, b @ j| {
                let index = a.round_ties_even();
                ((a - index).abs().simd_lt(INTEGER_ROUNDING) & index.simd_ge(zero) & index.simd_lt(b))
                    .select(index, nan)
            }),
            Op::NonNegative => each!(|a @ i| a.simd_ge(NEGATIVE_ROUNDING).select(a, nan)),
            Op::Add => each!(|a @ i, b @ j| a + b),
            Op::Sub => each!(|a @ i, b @ j| a - b),
            Op::Mul => each!(|a @ i, b @ j| a * b),
            Op::Div => each!(|a @ i, b @ j| a / (b + zero)),
            Op::Min => each!(|a @ i, b @ j| a.lesser(b)),
            Op::Max => each!(|a @ i, b @ j| a.greater(b)),
            Op::Eq => each!(|a @ i, b @ j| a.simd_eq(b).select(one, zero)),
            Op::Ne => each!(|a @ i, b @ j| a.simd_eq(b).select(zero, one)),
            Op::Lt => each!(|a @ i, b @ j| a.simd_lt(b).select(one, zero)),
            Op::Le => each!(|a @ i, b @ j| a.simd_le(b).select(one, zero)),
            Op::PropagateNan => each!(|a @ i, b @ j| b.simd_eq(b).select(a, nan)),
            Op::Select => each!(|a @ i, b @ j, c @ k| a.simd_eq(zero).select(c, b)),
            Op::Clamp => each!(|a @ i, b @ j, c @ k| a.greater(b).lesser(c)),
            Op::Between => {
                each!(|a @ i, b @ j, c @ k| (b - a).simd_ge(NEGATIVE_ROUNDING).select(a + (b - a) * c, nan))
            }
            _ => window
                .clone()
                .for_each(|at| lane_by_lane(op, tables, chunks, result + at, [i + at, j + at, k + at])),
        }
    }
}

/// Operations that have no vector form with the same bits on every processor.
#[inline(never)]
fn lane_by_lane(op: Op, tables: &[f64], chunks: &mut [Chunk], result: usize, operands: [usize; 3]) {
    let [a, b, c] = operands.map(|operand| &chunks[operand]);
    let mut values = *a;
    if op == Op::Lookup {
        values.iter_mut().for_each(|value| *value = Op::Lookup.apply([*value; 3], tables));
        chunks[result] = values;
        return;
    }
    // Neighbouring lanes often hold the same arguments, and these operations are slow.
    for lane in 0..values.len() {
        let is_repeat = lane > 0 && a[lane] == a[lane - 1] && b[lane] == b[lane - 1];
        values[lane] =
            if is_repeat { values[lane - 1] } else { op.apply([a[lane], b[lane], c[lane]], tables) };
    }
    chunks[result] = values;
}
