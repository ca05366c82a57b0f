//! Learning from a log of steps.

mod reader;
mod study;

pub use reader::{Reader, Reading};
pub use study::{Summary, check_pairs, study};
