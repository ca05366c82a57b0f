//! Figures that compare learners and show their data.

mod coverage;
mod discount;
mod paid;
mod rates;

use super::Figure;

/// In the order shown.
pub const FIGURES: &[Figure] = &[paid::FIGURE, rates::FIGURE, discount::FIGURE, coverage::FIGURE];
