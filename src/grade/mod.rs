//! The truth about a quantized problem: what a policy really earns, and the optimum of the continuous model.

mod effort;
mod estimate;
mod ladder;
mod optimum;
mod performance;
mod simulation;
mod theory;

pub use effort::Effort;
pub use estimate::Estimate;
pub use ladder::{Ladder, Reach, Rung, Subject};
pub use optimum::Optimum;
pub use performance::{Basis, Performance};
pub use simulation::SamplePath;
pub use theory::*;
