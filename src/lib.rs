//! Long-run average-cost control.

mod error;
pub mod evaluate;
pub mod experiment;
pub mod figure;
pub mod format;
pub mod grade;
pub mod grid;
pub mod learn;
pub mod model;
pub mod quantize;
pub mod sheet;
pub mod simulate;
pub mod solve;
#[cfg(target_arch = "wasm32")]
mod web;
pub mod work;

pub use error::{Error, Place, Result};
pub use experiment::{Experiment, Origin, Report, Verb};
