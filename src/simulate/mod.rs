//! Batches of transitions over SIMD lanes, one replica a lane, and the random streams behind them.

mod path;
mod relay;
mod sampler;
mod streams;
mod sweep;
mod tabulated;
mod transform;
mod varying;

pub use path::{Choose, Paths};
pub use relay::{Relay, Relayed, Runner};
pub use sampler::{Act, BLOCK, Position, Sampler};
pub use streams::{LEG, Streams};
pub use sweep::Sweeps;
pub use tabulated::{StepTable, Tabulated};

use fearless_simd::{Level, dispatch};

use crate::Result;
use crate::grid::Problem;
use crate::model::{Chunk, LANES, copy};

/// One quantized transition for each of sixteen replicas: all that a learner sees.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    pub from: [u32; LANES],
    pub action: [u32; LANES],
    pub to: [u32; LANES],
    pub cost: Chunk,
}

/// Where a learner's transitions come from.
pub trait Source: Send {
    fn next_block(&mut self) -> Result<&[Step]>;
}

/// Copies the next cells and the costs of a block from the sampler that computed it.
fn record(problem: &Problem, sampler: &mut Sampler, steps: &mut [Step]) {
    let next = sampler.batch.shape().output(0);
    problem.states.locate_lanes(&mut sampler.batch, next, |step, cells| steps[step].to = cells);
    let costs = sampler.chunks(next + problem.states.axes.len());
    dispatch!(Level::new(), simd => for (step, cost) in steps.iter_mut().zip(costs) {
        copy(simd, cost, &mut step.cost);
    });
}
