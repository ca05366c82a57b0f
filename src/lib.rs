//! Long-run average-cost control.

mod error;
pub mod format;
pub mod grid;
pub mod model;
pub mod simulate;
pub mod solve;
pub mod work;

pub use error::{Error, Place, Result};
