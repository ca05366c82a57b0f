//! Long-run average-cost control.

mod error;
pub mod figure;
pub mod solve;
pub mod work;

pub use error::{Error, Place, Result};
