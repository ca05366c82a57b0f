//! Whether a node may be eliminated yet.
//!
//! Eliminating a node adds a *detour* to the move of each node that leads to it: the probability of going there, times
//! the stay. The costs of a long detour would drown the differences between that node's value and its neighbours'. So a
//! node that holds the chain for long waits until those that lead to it are gone.

use crate::extremes::greater;

/// Probabilities are raised to this, so that no product of two underflows and cuts a path.
pub const LEAST_PROBABILITY: f64 = 1e-150;
/// A detour of so many steps is always allowed. A longer one leaves more choice to avoid fill, and loses more digits.
pub const SHORT_DETOUR: f64 = 1e3;
/// Where some node must go, the detours allowed are this many times the shortest.
pub const DETOUR_GROWTH: f64 = 4.0;

#[inline(always)]
pub fn clamped(probability: f64) -> f64 {
    greater(probability, LEAST_PROBABILITY)
}

/// The longest detour through a node, from the mean time of its own move, its probability of leaving, and that of the
/// likeliest move to it.
#[inline(always)]
pub fn detour(time: f64, exit: f64, likeliest: f64) -> f64 {
    clamped(likeliest) / clamped(exit) * time
}
