//! The long-run average of a given policy, and whether there is one.
//!
//! After Grinberg and Precup, "On Average Reward Policy Evaluation in Infinite-State Partially Observable
//! Systems". A model and a policy make a [`System`]. Its [`Runs`] give a [`Diagnosis`], which describes the steps
//! that were run and proves nothing. A finite system has a [`Chain`], which settles the matter exactly.
//! A finite or minorized one also has a [`ConvergenceTest`], on which the evaluator with [`Resets`] builds.

use crate::extremes::extremes;

mod chain;
mod convergence;
mod cost_range;
mod pack;
mod prediction;
mod resets;
mod runs;
mod sketch;
mod system;
mod table;
mod verdict;

pub use chain::{Chain, Class, Comparability, Limit};
pub use convergence::ConvergenceTest;
pub use prediction::DynamicsMatrix;
pub use resets::Resets;
pub use runs::{Runs, Trace};
pub(crate) use sketch::is_unbounded;
pub use sketch::{Node, Sketch};
pub use system::System;
pub use table::PolicyTable;
pub use verdict::{Diagnosis, Verdict};

fn span(values: impl IntoIterator<Item = f64>) -> f64 {
    let [low, high] = extremes(values);
    high - low
}
