//! Long-run average-cost control. Write a controlled random system as a few formulas, and find its best long-run
//! average, how fast that can be learned, and what cutting the state into bins costs.
//!
//! An [`Experiment`] is the way in. The modules are in layers, each using only those before it: [`model`],
//! [`grid`], [`simulate`], [`solve`], [`quantize`], [`learn`], [`grade`], [`evaluate`], [`experiment`], [`figure`].
//!
#![doc = include_str!("../docs/rust.md")]

mod error;
pub mod evaluate;
pub mod experiment;
mod extremes;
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
