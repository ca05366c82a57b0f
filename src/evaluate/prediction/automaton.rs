//! A process unrolled into states and edges whose probabilities are exact.

use super::residue::{MaybeFraction, Residue};
use crate::evaluate::window::Window;
use crate::model::{Discrete, DrawLaw, Family, Instruction, Law, Model, Op, Tape};
use crate::work;

const MAX_STATES: usize = 128;
const MAX_EDGES: usize = 2048;

pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// What is observed on it.
    pub symbol: Vec<f64>,
    pub probability: MaybeFraction,
}

/// Every probability in it is exact.
pub struct Automaton {
    /// The probability of starting in each state.
    pub start: Vec<MaybeFraction>,
    pub edges: Vec<Edge>,
}

impl Automaton {
    /// Follows a model for `depth` steps. Its symbols are its last reports, one for each observation.
    pub async fn new(model: &Model, depth: usize) -> Option<Self> {
        let (tape, _) = model.tapes()?;
        let first = Window::new(&model.states)?.starts(model).await?;
        let (mut states, mut start): (Vec<_>, Vec<_>) =
            first.into_iter().map(|(state, p)| (state, MaybeFraction::from(p))).unzip();
        let shape = tape.shape();
        let mut edges = Vec::new();
        let mut columns = vec![MaybeFraction::default(); shape.output(shape.outputs) + shape.scratch];
        for (column, value) in tape.constants() {
            columns[*column] = (*value).into();
        }
        let mut expanded = 0;
        for _ in 0..depth {
            let frontier = expanded..states.len();
            expanded = states.len();
            for from in frontier {
                for (column, value) in columns.iter_mut().zip(&states[from]) {
                    *column = (*value).into();
                }
                let earlier = edges.len();
                let is_complete = branch(tape, 0, 1.0.into(), &mut columns, &mut |columns, probability| {
                    let output = |at: usize| columns[shape.output(at)].rounded;
                    let next: Vec<f64> = model
                        .states
                        .iter()
                        .enumerate()
                        .map(|(at, of)| of.domain.nearest(output(at)))
                        .collect();
                    let to = states.iter().position(|known| *known == next).unwrap_or(states.len());
                    if to == states.len() {
                        states.push(next);
                    }
                    let symbol =
                        (shape.outputs - model.observations.len()..shape.outputs).map(output).collect();
                    edges.push(Edge { from, to, symbol, probability });
                    states.len() <= MAX_STATES && edges.len() <= MAX_EDGES
                });
                if !is_complete {
                    return None;
                }
                work::spend(100 * columns.len() * (edges.len() - earlier)).await;
            }
        }
        start.resize(states.len(), 0.0.into());
        start.iter().all(|share| share.exact.is_some()).then_some(Self { start, edges })
    }
}

/// Gives each draw from `draw` on each of its values, and hands every complete step to `leaf`. Gives up, and
/// returns false, once `leaf` does or a probability is not exact.
fn branch(
    tape: &Tape,
    draw: usize,
    weight: MaybeFraction,
    columns: &mut [MaybeFraction],
    leaf: &mut dyn FnMut(&[MaybeFraction], MaybeFraction) -> bool,
) -> bool {
    let declared = tape.draws().get(draw);
    for &Instruction { op, result, operands } in declared.map_or(tape.program(), |_| tape.preparation(draw)) {
        columns[result] = MaybeFraction::apply(op, operands.map(|operand| columns[operand]), tape.tables());
    }
    let Some(declared) = declared else { return leaf(columns, weight) };
    let coin = |p: MaybeFraction| vec![MaybeFraction::from(1.0).with(Op::Sub, p), p];
    let shares = match &declared.law {
        _ if declared.guard.is_some_and(|guard| columns[guard].rounded == 0.0) => vec![1.0.into()],
        DrawLaw::Fixed(Law::Discrete(Discrete::Bernoulli(p))) => coin((*p).into()),
        DrawLaw::Varying(Family::Bernoulli, p) => coin(columns[p[0]]),
        DrawLaw::Fixed(Law::Discrete(Discrete::Categorical(shares))) => {
            shares.iter().map(|p| (*p).into()).collect()
        }
        DrawLaw::Varying(Family::Categorical, shares) => shares.iter().map(|p| columns[*p]).collect(),
        _ => return false,
    };
    let total = shares.iter().fold(MaybeFraction::from(0.0), |total, share| total.with(Op::Add, *share));
    for (value, share) in shares.into_iter().enumerate() {
        let weight = weight.with(Op::Mul, share).with(Op::Div, total);
        let Some(exact) = weight.exact else { return false };
        if exact != Residue::ZERO {
            columns[tape.shape().draw(draw)] = (value as f64).into();
            if !branch(tape, draw + 1, weight, columns, leaf) {
                return false;
            }
        }
    }
    true
}
