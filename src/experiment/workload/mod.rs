//! A rough estimate of an experiment's time and memory, from counts alone.
//!
//! The rates are those of one core of a laptop. Counts cannot tell how wide the noise is or how slowly a chain
//! mixes, so an estimate may be out by a factor of ten.

mod amount;
mod estimate;
mod size;

pub use amount::{LONG, Workload};
#[cfg(any(test, feature = "cli", target_arch = "wasm32"))]
pub use estimate::estimate;
