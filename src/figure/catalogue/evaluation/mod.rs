//! The figures of `evaluate`.

use super::Figure;

/// In the order shown.
pub const FIGURES: &[Figure] = &[];
