//! Relative value iteration Q-learning, of Abounadi, Bertsekas and Borkar.
//!
//! ```text
//! Q(y, u) ← (1 − α)·Q(y, u) + α·(c + V(y′) − f(Q))
//! ```
//!
//! Here f is δ times the mean of all Q-values, so no one bin's noise is in every update. It estimates the average,
//! and the limit is that of Algorithm 2.

use super::Rule;
use crate::grid::Problem;
use crate::model::{Chunk, LANES};

#[derive(Clone)]
pub struct MeanValue {
    weight: f64,
    /// The sum of each replica's Q-values.
    sums: Chunk,
}

impl MeanValue {
    pub fn new(problem: &Problem, delta: f64) -> Self {
        Self { weight: delta / problem.pair_count() as f64, sums: [0.0; LANES] }
    }
}

impl Rule for MeanValue {
    #[inline(always)]
    fn average(&self, lane: usize, _: impl Fn(usize) -> f64) -> f64 {
        self.weight * self.sums[lane]
    }

    #[inline(always)]
    fn moved(&mut self, lane: usize, change: f64) {
        self.sums[lane] += change;
    }
}
