//! Long-run average-cost control. Write a controlled random system as a few formulas, and find its best long-run
//! average, how fast that can be learned, and what cutting the state into bins costs.
//!
//! An [`Experiment`] is the way in.
//!
#![doc = include_str!("../docs/rust.md")]

#[cfg(feature = "cli")]
pub mod cli;
mod error;
pub mod evaluate;
pub mod experiment;
mod extremes;
pub mod figure;
pub mod format;
pub mod grid;
pub mod integrate;
pub mod learn;
pub mod model;
pub mod quantize;
pub mod report;
pub mod sheet;
pub mod simulate;
pub mod solve;
pub mod statistics;
pub mod theory;
pub mod truth;
#[cfg(target_arch = "wasm32")]
mod web;
pub mod work;

pub use error::{Error, ErrorKind, Place, Result};
pub use experiment::{Experiment, Origin, Report, Verb};
