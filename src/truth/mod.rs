//! The truth about a quantized problem: what a policy really earns, and the optimum of the continuous model.

mod cross_check;
mod effort;
mod ladder;
mod optimum;
mod performance;
mod simulation;

pub use effort::Effort;
pub use ladder::Subject;
pub use optimum::Optimum;
pub use performance::Performance;
