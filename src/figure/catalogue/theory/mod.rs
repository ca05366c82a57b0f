//! Figures of the assumptions, the bounds and the grids.

mod assumptions;
mod bounds;
mod value_gap;

pub use bounds::bound_curves;

use super::Figure;

/// In the order shown.
pub const FIGURES: &[Figure] = &[value_gap::FIGURE, assumptions::FIGURE];
