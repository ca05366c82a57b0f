//! Values that a real state takes again and again.
//!
//! A grid blurs such a value over its bin, and no refinement undoes that where a formula jumps exactly there, as
//! `x > 0` does for an empty queue. So grading gives each its own cell.

use crate::Result;
use crate::grid::{Policy, Problem};
use crate::model::{LANES, Model, Op};
use crate::simulate::{Paths, Source, Streams, Stress};

/// Blocks that are skipped while runs still share their start, and blocks that are searched.
const BLOCKS: (usize, usize) = (4, 12);
/// The most atoms of one state that ordinary runs show, and the most that only rare steps lead to.
const MOST: usize = 24;
const MOST_RARE: usize = 8;

/// For each state, the values that independent runs have in common, the commonest first. The runs follow a
/// policy, or else explore.
pub fn find(problem: &Problem, policy: Option<&Policy>) -> Result<Vec<Vec<f64>>> {
    let states = &problem.model.states;
    let mut seen: Vec<Vec<(u64, u64)>> = vec![Vec::new(); states.len()];
    if !problem.model.is_finite() {
        let mut paths = Paths::new(problem, Streams::new(0, 0))?;
        for block in 0..BLOCKS.0 + BLOCKS.1 {
            match policy {
                Some(policy) => paths.follow(policy)?,
                None => paths.next_block()?,
            };
            for (state, seen) in seen.iter_mut().enumerate().filter(|_| block >= BLOCKS.0) {
                let values = paths.batch().input(state).iter().enumerate();
                seen.extend(values.map(|(lane, value)| ((value + 0.0).to_bits(), (lane % LANES) as u64)));
            }
        }
    }

    let stress = if may_jump(&problem.model) { Some(Stress::new(problem, policy)?) } else { None };

    let mut atoms = vec![Vec::new(); states.len()];
    for (state, (seen, atoms)) in seen.into_iter().zip(&mut atoms).enumerate() {
        let Some(edges) = problem.states.axes[state].edges() else { continue };
        atoms.extend(shared(seen).take(MOST));
        if let Some(stress) = &stress {
            let visits = stress.states[state].iter().map(|(value, run)| ((value + 0.0).to_bits(), *run));
            let is_new =
                |value: &f64| ![edges[0], edges[edges.len() - 1]].contains(value) && !atoms.contains(value);
            let rare: Vec<f64> = shared(visits.collect()).filter(is_new).take(MOST_RARE).collect();
            atoms.extend(rare);
        }
    }
    Ok(atoms)
}

/// From the bits of values, each with its run: the values that several runs took, the commonest first.
fn shared(mut seen: Vec<(u64, u64)>) -> impl Iterator<Item = f64> {
    seen.sort_unstable();
    let shared = seen.chunk_by(|a, b| a.0 == b.0).filter(|same| same[0].1 != same[same.len() - 1].1);
    let mut counted: Vec<_> = shared.map(|same| (u64::MAX - same.len() as u64, same[0].0)).collect();
    counted.sort_unstable();
    counted.into_iter().map(|(_, bits)| f64::from_bits(bits))
}

/// Whether a formula may jump at some value of a real state. If none does, a rare atom matters as little as it
/// is rare.
fn may_jump(model: &Model) -> bool {
    let Some((tape, None)) = model.tapes() else { return !model.is_finite() };
    let shape = tape.shape();
    let mut is_real = vec![false; shape.output(shape.outputs) + shape.scratch];
    is_real.iter_mut().zip(&model.states).for_each(|(is_real, state)| *is_real = state.domain.is_interval());
    let preparations = (0..tape.draws().len()).flat_map(|draw| tape.preparation(draw));
    preparations.chain(tape.program()).any(|instruction| {
        let [first, ..] = instruction.operands;
        is_real[instruction.result] = instruction.operands.iter().any(|operand| is_real[*operand]);
        match instruction.op {
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Floor | Op::Ceil | Op::Round => {
                is_real[instruction.result]
            }
            Op::Select => is_real[first],
            _ => false,
        }
    })
}
