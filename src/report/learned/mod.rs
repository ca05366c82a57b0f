//! What `learn` found.

mod findings;
mod learner;
mod notes;

pub use learner::describe_algorithm;
