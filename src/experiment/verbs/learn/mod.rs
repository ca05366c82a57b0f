//! The verb `learn`.

mod plan;
mod run;
mod samples;

pub use run::{run, ungraded};
