//! Steps as a grid sees them.

use fearless_simd::{Level, dispatch};

use super::Sampler;
use crate::Result;
use crate::grid::Problem;
use crate::model::{Chunk, LANES, copy};

/// A cell or an action for each replica.
pub type Lanes = [u32; LANES];

/// One quantized transition for each of sixteen replicas: all that a learner sees.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    pub from: Lanes,
    pub action: Lanes,
    pub to: Lanes,
    pub cost: Chunk,
}

/// Where a learner's transitions come from.
pub trait Source: Send {
    fn next_block(&mut self) -> Result<&[Step]>;
}

/// Copies the next cells and the costs of a block from the sampler that computed it.
pub fn record(problem: &Problem, sampler: &mut Sampler, steps: &mut [Step]) {
    let next = sampler.batch.shape().output(0);
    problem.states.locate_lanes(&mut sampler.batch, next, |step, cells| steps[step].to = cells);
    let costs = sampler.chunks(next + problem.states.axes.len());
    dispatch!(Level::new(), simd => for (step, cost) in steps.iter_mut().zip(costs) {
        copy(simd, cost, &mut step.cost);
    });
}
