//! The long-run average of a given policy, and whether there is one.
//!
//! After Grinberg and Precup, "On Average Reward Policy Evaluation in Infinite-State Partially Observable
//! Systems". A model and a policy make a [`System`](crate::simulate::System). Its [`RunningAverages`] give a
//! [`Diagnosis`], which describes the steps that were run and proves nothing. A finite system has a [`SolvedChain`],
//! which settles the matter exactly. A finite or minorized one also has a [`ConvergenceTest`], on which the
//! evaluator with [`Resets`] builds.

mod chain;
mod convergence;
mod cost_range;
mod prediction;
mod resets;
mod running;
mod sketch;
mod table;
mod totals;
mod verdict;
mod window;

pub use chain::{Class, Comparability, LongRun, SolvedChain};
pub use convergence::{ConvergenceTest, NoGuarantee};
pub use prediction::DynamicsMatrix;
pub use resets::Resets;
pub use running::{RunCurves, RunningAverages};
pub use sketch::{Sketch, SketchState};
pub use table::PolicyTable;
pub use verdict::{Diagnosis, Grounds, Verdict};
