//! Figures that compare learners and show their data.

use super::Figure;

/// In the order shown.
pub const FIGURES: &[Figure] = &[];
