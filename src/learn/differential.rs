//! Differential Q-learning, of Wan, Naik and Sutton.
//!
//! The average has an estimate of its own, which the same temporal difference moves:
//!
//! ```text
//! d = c − ρ + V(y′) − Q(y, u)        Q(y, u) ← Q(y, u) + α·d        ρ ← ρ + η·α·d
//! ```
//!
//! It needs no reference bin, and has the limit of Algorithm 2.

use super::Rule;
use crate::grid::Problem;
use crate::model::{Chunk, LANES};

#[derive(Clone)]
pub struct Differential {
    /// η
    pub gain: f64,
    averages: Chunk,
}

impl Differential {
    /// Every pair moves ρ, so η falls with the number of cells to keep ρ from drowning in their noise.
    pub fn new(problem: &Problem, delta: f64) -> Self {
        Self { gain: delta / problem.states.count() as f64, averages: [0.0; LANES] }
    }
}

impl Rule for Differential {
    #[inline(always)]
    fn average(&self, lane: usize, _: impl Fn(usize) -> f64) -> f64 {
        self.averages[lane]
    }

    #[inline(always)]
    fn moved(&mut self, lane: usize, change: f64) {
        self.averages[lane] += self.gain * change;
    }
}
