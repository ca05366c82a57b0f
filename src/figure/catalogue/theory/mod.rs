//! Figures of the assumptions, the bounds and the grids.

use super::Figure;

/// In the order shown.
pub const FIGURES: &[Figure] = &[];
