//! Values that a real state takes again and again.
//!
//! A grid blurs such a value over its bin, and no refinement undoes that where a formula jumps exactly there, as
//! `x > 0` does for an empty queue. So grading gives each its own cell.

use crate::Result;
use crate::grid::Problem;
use crate::model::LANES;
use crate::simulate::{Paths, Source, Streams};

/// Blocks that are skipped while runs still share their start, and blocks that are searched.
const BLOCKS: (usize, usize) = (4, 12);
/// The most atoms of one state.
const MOST: usize = 24;

/// For each state, the values that independent runs have in common, the commonest first. The runs follow a
/// policy, or else explore.
pub fn find(problem: &Problem, policy: Option<&[u32]>) -> Result<Vec<Vec<f64>>> {
    let states = &problem.model.states;
    let mut seen: Vec<Vec<(u64, u8)>> = vec![Vec::new(); states.len()];
    if !problem.model.is_finite() {
        let mut paths = Paths::new(problem, Streams::new(0, 0))?;
        for block in 0..BLOCKS.0 + BLOCKS.1 {
            match policy {
                Some(policy) => paths.steer(&mut |_, cell, _| policy[cell] as usize)?,
                None => paths.next_block()?,
            };
            for (state, seen) in seen.iter_mut().enumerate().filter(|_| block >= BLOCKS.0) {
                let values = paths.batch().input(state).iter().enumerate();
                seen.extend(values.map(|(lane, value)| ((value + 0.0).to_bits(), (lane % LANES) as u8)));
            }
        }
    }

    let mut atoms = Vec::new();
    for (mut seen, state) in seen.into_iter().zip(states) {
        seen.retain(|_| state.domain.is_interval());
        seen.sort_unstable();
        let shared = seen.chunk_by(|a, b| a.0 == b.0).filter(|same| same[0].1 != same[same.len() - 1].1);
        let mut counted: Vec<_> = shared.map(|same| (u64::MAX - same.len() as u64, same[0].0)).collect();
        counted.sort_unstable();
        atoms.push(counted.iter().take(MOST).map(|(_, bits)| f64::from_bits(*bits)).collect());
    }
    Ok(atoms)
}
