//! Relative value iteration Q-learning, of Abounadi, Bertsekas and Borkar.
//!
//! ```text
//! Q(y, u) ← (1 − α)·Q(y, u) + α·(c + V(y′) − f(Q))
//! ```
//!
//! Here f is δ times the mean of all Q-values, so no one bin's noise is in every update. It estimates the average,
//! and the limit is that of Algorithm 2.

use super::{Arithmetic, Rule};
use crate::grid::Problem;

/// The term f(Q), as a multiple of the sum of all Q-values.
#[derive(Clone, Copy)]
pub struct MeanValue {
    pub weight: f64,
}

impl MeanValue {
    pub fn new(problem: &Problem, delta: f64) -> Self {
        Self { weight: delta / problem.pair_count() as f64 }
    }
}

impl Rule for MeanValue {
    const READS_TOTAL: bool = true;

    #[inline(always)]
    fn average<N: Arithmetic>(self, total: N, _: impl Fn(usize) -> N) -> N {
        total * self.weight
    }
}
