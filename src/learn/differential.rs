//! Differential Q-learning, of Wan, Naik and Sutton.
//!
//! The average has an estimate of its own, which the same temporal difference moves:
//!
//! ```text
//! d = c − ρ + V(y′) − Q(y, u)        Q(y, u) ← Q(y, u) + α·d        ρ ← ρ + η·α·d
//! ```
//!
//! Both start at zero and move in proportion, so ρ is always η times the sum of all Q-values. That makes it RVI
//! Q-learning with a larger weight. It needs no reference bin, and has the limit of Algorithm 2.

use super::MeanValue;
use crate::grid::Problem;

/// The rule whose weight is η. Every pair moves ρ, so η falls with the number of cells to keep ρ from drowning in
/// their noise.
pub fn differential(problem: &Problem, delta: f64) -> MeanValue {
    MeanValue { weight: delta / problem.states.count() as f64 }
}
