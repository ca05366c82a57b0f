//! Long-run average-cost control. Write a controlled random system as a few formulas, and find its best long-run
//! average, how fast that can be learned, and what cutting the state into bins costs.
//!
//! An [`Experiment`] is the way in.
//!
#![doc = include_str!("../docs/rust.md")]
// Some code serves only the page. Its build has all but the command line, and is the one that finds dead code.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code))]

mod error;
mod extremes;
mod format;
pub mod work;

// The layers, in order: each uses only those before it.
pub mod model;

mod sheet;

pub mod grid;

mod statistics;

mod simulate;

mod integrate;

pub mod solve;

pub mod quantize;

mod learn;

mod truth;

mod theory;

mod evaluate;

mod experiment;

mod report;

pub mod figure;

#[cfg(feature = "cli")]
#[warn(dead_code)]
pub mod cli;
#[cfg(target_arch = "wasm32")]
#[allow(unnameable_types, reason = "JavaScript names them")]
mod web;

pub use error::{Error, ErrorKind, Place, Result};
pub use experiment::results::Outcome;
pub use experiment::{ENGINE_VERSION, Experiment, Origin, Progress, Report, Run, Verb};
pub use statistics::{Basis, Estimate};

#[cfg(doctest)]
#[doc = include_str!("../docs/solver.md")]
mod solver_manual {}

// Tests of parts that are not public. They name the crate as the other tests do.
#[cfg(test)]
extern crate self as longrun;
#[cfg(test)]
#[path = "../tests/internal/mod.rs"]
mod tests;
