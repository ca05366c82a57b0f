//! Bounds on the cost of one step, by interval arithmetic over every state, action and draw.

use super::extremes;
use crate::model::{Continuous, Discrete, DrawLaw, Family, Instruction, Law, Model, Op};

type Range = [f64; 2];
const ANY: Range = [f64::NEG_INFINITY, f64::INFINITY];

/// The length of an interval that holds every cost. It is infinite where the formulas show no bound.
pub fn cost_range(model: &Model) -> f64 {
    let (Some((tape, _)), Ok(kernel)) = (model.tapes(), model.transition()) else { return f64::INFINITY };
    let shape = tape.shape();
    let mut columns = vec![ANY; shape.output(shape.outputs) + shape.scratch];
    columns.iter_mut().zip(&kernel.inputs).for_each(|(range, input)| *range = input.domain.ends().into());
    tape.constants().iter().for_each(|(column, value)| columns[*column] = [*value; 2]);
    let run = |program: &[Instruction], columns: &mut [Range]| {
        for &Instruction { op, result, operands } in program {
            columns[result] = apply(op, operands.map(|operand| columns[operand]), tape.tables());
        }
    };
    for (at, draw) in kernel.dynamics.draws().iter().enumerate() {
        run(tape.preparation(at), &mut columns);
        columns[shape.draw(at)] = match &draw.law {
            DrawLaw::Fixed(Law::Continuous(Continuous::Normal)) => ANY,
            DrawLaw::Fixed(Law::Continuous(Continuous::Uniform | Continuous::Beta(..)))
            | DrawLaw::Fixed(Law::Discrete(Discrete::Bernoulli(_)))
            | DrawLaw::Varying(Family::Bernoulli | Family::Beta, _) => [0.0, 1.0],
            DrawLaw::Fixed(Law::Discrete(Discrete::Binomial(trials, _))) => [0.0, *trials],
            DrawLaw::Varying(Family::Binomial, parameters) => [0.0, columns[parameters[0]][1]],
            DrawLaw::Fixed(Law::Discrete(Discrete::Categorical(weights))) => {
                [0.0, (weights.len() - 1) as f64]
            }
            DrawLaw::Varying(Family::Categorical, weights) => [0.0, (weights.len() - 1) as f64],
            _ => [0.0, f64::INFINITY],
        };
    }
    run(tape.program(), &mut columns);
    let [low, high] = columns[shape.output(kernel.targets.len())];
    high - low
}

/// A range for every result that is a number. Results that are not end a run with an error.
fn apply(op: Op, [a, b, c]: [Range; 3], tables: &[f64]) -> Range {
    // Enough for an operation that is monotone in each operand while the others are held.
    let corners = |a: Range| {
        let corner = |at: usize| op.apply([a[at & 1], b[at >> 1 & 1], c[at >> 2]], tables);
        if (0..8).any(|at| corner(at).is_nan()) { ANY } else { extremes((0..8).map(corner)) }
    };
    let from_zero = [a[0].max(0.0), a[1].max(0.0)];
    let size = [a[0].max(-a[1]).max(0.0), a[1].max(-a[0])];
    match op {
        Op::Eq | Op::Ne | Op::Lt | Op::Le => [0.0, 1.0],
        Op::Sin | Op::Cos => [-1.0, 1.0],
        Op::Select => extremes([b, c].concat()),
        Op::Between => extremes([a, b].concat()),
        Op::Abs => size,
        Op::Taint | Op::Deviation => a,
        Op::Index => [0.0, b[1] - 1.0],
        Op::Lookup => extremes(tables.iter().copied().take((a[1] + 1.0) as usize).skip(a[0] as usize)),
        Op::Sqrt | Op::Log | Op::Log2 => corners(from_zero),
        Op::Div if b[0] <= 0.0 && b[1] >= 0.0 => ANY,
        Op::Pow if a[0] < 0.0 => {
            [if b[0] == b[1] && b[0] % 2.0 == 0.0 { 0.0 } else { -corners(size)[1] }, corners(size)[1]]
        }
        _ => corners(a),
    }
}
