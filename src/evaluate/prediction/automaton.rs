//! A process unrolled into states and steps whose probabilities are exact.

use super::residue::{Number, Residue};
use crate::evaluate::sketch::Window;
use crate::model::{Discrete, DrawLaw, Family, Instruction, Law, Model, Op, Tape};
use crate::work;

const MAX_STATES: usize = 128;
const MAX_STEPS: usize = 2048;

pub struct Step {
    pub from: usize,
    pub to: usize,
    /// What is observed on it.
    pub symbol: Vec<f64>,
    pub probability: Number,
}

/// Every probability in it is exact.
pub struct Automaton {
    /// The probability of starting in each state.
    pub start: Vec<Number>,
    pub steps: Vec<Step>,
}

impl Automaton {
    /// Follows a model for `depth` steps. Its symbols are its last reports, one for each observation.
    pub async fn new(model: &Model, depth: usize) -> Option<Self> {
        let ((tape, _), first) = (model.tapes()?, Window::new(&model.states)?.starts(model).await?);
        let (mut states, mut start): (Vec<_>, Vec<_>) =
            first.into_iter().map(|(state, p)| (state, Number::from(p))).unzip();
        let (shape, mut steps, mut from) = (tape.shape(), Vec::new(), 0);
        let mut columns = vec![Number::default(); shape.output(shape.outputs) + shape.scratch];
        tape.constants().iter().for_each(|(column, value)| columns[*column] = (*value).into());
        for _ in 0..depth {
            for from in std::mem::replace(&mut from, states.len())..states.len() {
                columns.iter_mut().zip(&states[from]).for_each(|(column, value)| *column = (*value).into());
                let earlier = steps.len();
                branch(tape, 0, 1.0.into(), &mut columns, &mut |columns, probability| {
                    let output = |at: usize| columns[shape.output(at)].rounded;
                    let next: Vec<f64> = model
                        .states
                        .iter()
                        .enumerate()
                        .map(|(at, of)| of.domain.nearest(output(at)))
                        .collect();
                    let to = states.iter().position(|known| *known == next).unwrap_or(states.len());
                    states.extend((to == states.len()).then_some(next));
                    let symbol =
                        (shape.outputs - model.observations.len()..shape.outputs).map(output).collect();
                    steps.push(Step { from, to, symbol, probability });
                    (states.len() <= MAX_STATES && steps.len() <= MAX_STEPS).then_some(())
                })?;
                work::spend(100 * columns.len() * (steps.len() - earlier)).await;
            }
        }
        start.resize(states.len(), 0.0.into());
        start.iter().all(|share| share.exact.is_some()).then_some(Self { start, steps })
    }
}

/// Gives each draw from `draw` on each of its values, and hands every complete step to `leaf`.
fn branch(
    tape: &Tape,
    draw: usize,
    weight: Number,
    columns: &mut [Number],
    leaf: &mut dyn FnMut(&[Number], Number) -> Option<()>,
) -> Option<()> {
    let declared = tape.draws().get(draw);
    for &Instruction { op, result, operands } in declared.map_or(tape.program(), |_| tape.preparation(draw)) {
        columns[result] = Number::apply(op, operands.map(|operand| columns[operand]), tape.tables());
    }
    let Some(declared) = declared else { return leaf(columns, weight) };
    let coin = |p: Number| vec![Number::from(1.0).with(Op::Sub, p), p];
    let shares = match &declared.law {
        _ if declared.guard.is_some_and(|guard| columns[guard].rounded == 0.0) => vec![1.0.into()],
        DrawLaw::Fixed(Law::Discrete(Discrete::Bernoulli(p))) => coin((*p).into()),
        DrawLaw::Varying(Family::Bernoulli, p) => coin(columns[p[0]]),
        DrawLaw::Fixed(Law::Discrete(Discrete::Categorical(shares))) => {
            shares.iter().map(|p| (*p).into()).collect()
        }
        DrawLaw::Varying(Family::Categorical, shares) => shares.iter().map(|p| columns[*p]).collect(),
        _ => return None,
    };
    let total = shares.iter().fold(Number::from(0.0), |total, share| total.with(Op::Add, *share));
    for (value, share) in shares.into_iter().enumerate() {
        let weight = weight.with(Op::Mul, share).with(Op::Div, total);
        if weight.exact? != Residue::ZERO {
            columns[tape.shape().draw(draw)] = (value as f64).into();
            branch(tape, draw + 1, weight, columns, leaf)?;
        }
    }
    Some(())
}
