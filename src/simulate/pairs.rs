//! Independent samples from every pair in turn, as a synchronous learner needs them.

use std::sync::Arc;

use super::actor::Actor;
use super::step::record;
use super::{BLOCK, Sampler, Source, Step, Streams};
use crate::Result;
use crate::grid::{Problem, Weights};
use crate::model::{Chunk, LANES};

/// Goes round the pairs in order. Each sample starts from a fresh point of the pair's bin, drawn by its weights.
pub struct PairSamples {
    problem: Problem,
    weights: Arc<Weights>,
    sampler: Sampler,
    streams: Streams,
    actor: Actor,
    /// The ends of each cell along each axis.
    bounds: Vec<Vec<(f64, f64)>>,
    next_pair: usize,
    steps: [Step; BLOCK],
}

impl PairSamples {
    pub fn new(problem: &Problem, weights: Arc<Weights>, streams: Streams) -> Result<Self> {
        let grid = weights.grid(problem);
        let bounds = |axis: usize| {
            (0..grid.count()).map(|cell| grid.axes[axis].bounds(grid.along(cell, axis))).collect()
        };
        Ok(Self {
            problem: problem.clone(),
            bounds: (0..grid.axes.len()).map(bounds).collect(),
            weights,
            sampler: Sampler::new(problem.model.transition()?),
            streams,
            actor: Actor::new(problem),
            next_pair: 0,
            steps: [Step::default(); BLOCK],
        })
    }
}

impl Source for PairSamples {
    fn next_block(&mut self) -> Result<&[Step]> {
        let Self { problem, weights, sampler, streams, steps, .. } = self;
        // Weights on a finer grid first pick one of its cells in each lane.
        let mut fine_cells: [Chunk; BLOCK] = [[0.0; LANES]; BLOCK];
        if let Weights::Fine(_) = **weights {
            streams.fill(&mut fine_cells);
        }
        for (step, picks) in steps.iter_mut().zip(&mut fine_cells) {
            let (cell, action) = problem.pair(self.next_pair);
            step.from = [cell as u32; LANES];
            step.action = [action as u32; LANES];
            if let Weights::Fine(fine) = &**weights {
                *picks = picks.map(|uniform| fine.pick(self.next_pair, uniform) as f64);
            }
            self.next_pair = if self.next_pair + 1 < problem.pair_count() { self.next_pair + 1 } else { 0 };
        }

        sampler.batch.select(0..BLOCK * LANES);
        for (state, bounds) in self.bounds.iter().enumerate() {
            let chunks = sampler.chunks(state);
            match **weights {
                Weights::Uniform | Weights::Fine(_) if problem.states.axes[state].edges().is_some() => {
                    streams.fill(chunks)
                }
                _ => chunks.fill([0.5; LANES]),
            }
            let within = |(low, high): (f64, f64), share: &mut f64| *share = low + (high - low) * *share;
            for ((chunk, step), picks) in chunks.iter_mut().zip(&*steps).zip(&fine_cells) {
                if let Weights::Fine(_) = **weights {
                    for (share, cell) in chunk.iter_mut().zip(picks) {
                        within(bounds[*cell as usize], share);
                    }
                } else {
                    let bounds = bounds[step.from[0] as usize];
                    for share in chunk {
                        within(bounds, share);
                    }
                }
            }
        }
        self.actor.set(&mut sampler.batch, steps)?;
        sampler.run(streams, BLOCK)?;
        record(problem, sampler, steps);
        Ok(steps)
    }
}
