//! The figures of `evaluate`.

mod across;
mod chain;
mod classes;
mod policies;
mod rank;
pub mod runs;

use super::Figure;

/// In the order shown.
pub const FIGURES: &[Figure] =
    &[runs::AVERAGES, runs::PATH, runs::SPREAD, chain::FIGURE, across::FIGURE, rank::FIGURE, classes::FIGURE];
