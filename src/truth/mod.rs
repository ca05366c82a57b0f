//! The truth about a quantized problem: what a policy really earns, and the optimum of the continuous model.

mod cross_check;
mod effort;
mod ladder;
mod optimum;
mod performance;
mod reach;
mod scope;
mod simulation;
mod sites;
mod subject;

pub use effort::Effort;

pub use optimum::{FineOptimum, Optimum, any_action_optimum};
pub use performance::Performance;
