//! Algorithm 2 of Kara and Yüksel: asynchronous quantized Q-learning along one trajectory.
//!
//! Each step updates the pair that it visits:
//!
//! ```text
//! Q(y, u) ← (1 − α)·Q(y, u) + α·(c + V(y′) − δ·V(reference)),   α = 1/(1 + N(y, u))
//! ```
//!
//! and δ·V(reference) estimates the optimal average. The limit is the finite model weighted by the exploration's
//! invariant measure. Theorem 19 asks for a small δ, with which the estimate closes on its limit only like
//! n^-δ. With δ = 1 the same update is relative value iteration Q-learning, and the estimate converges quickly.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::table::{Tables, least};
use super::{Learner, StepSize};
use crate::grid::Problem;
use crate::model::LANES;
use crate::simulate::Step;

/// Rows up to this long are scanned after every update, which costs less than deciding whether to.
const SHORT_ROW: usize = 8;

/// The term δ·V(reference) that is taken off every update.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shift {
    pub delta: f64,
    pub reference: usize,
}

pub struct Asynchronous {
    problem: Problem,
    tables: Tables,
    /// 1 + N(y, u), laid out like the Q-values.
    counts: Vec<f64>,
    shift: Shift,
    step_size: StepSize,
}

impl Asynchronous {
    pub fn new(problem: &Problem, replicas: usize, shift: Shift, step_size: StepSize) -> Self {
        let tables = Tables::new(problem, replicas);
        Self { problem: problem.clone(), counts: vec![1.0; tables.q.len()], tables, shift, step_size }
    }

    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, steps: &[Step], step_size: impl Fn(f64) -> f64) {
        let Tables { replicas, cells, stride, ref mut q, ref mut values } = self.tables;
        let (q, values, Shift { delta, reference }) = (&mut q[..], &mut values[..], self.shift);
        let (counts, replicas) = (&mut self.counts[..q.len()], replicas.min(LANES));
        for step in steps {
            // Rows are scanned in a second round, so that no read waits for the write just before it.
            let (mut stale, mut stale_count) = ([0; LANES], 0);
            for lane in 0..replicas {
                let first = lane * cells;
                let row = first + step.from[lane] as usize;
                let slot = row * stride + step.action[lane] as usize;
                let target = step.cost[lane] + values[first + step.to[lane] as usize]
                    - delta * values[first + reference];
                let (old, count) = (q[slot], counts[slot] + 1.0);
                let size = step_size(count);
                let new = (1.0 - size) * old + size * target;
                (q[slot], counts[slot]) = (new, count);
                stale[stale_count % LANES] = row;
                stale_count += usize::from(stride <= SHORT_ROW || (old == values[row]) | (new < values[row]));
            }
            for &row in &stale[..stale_count] {
                values[row] = least(simd, &q[row * stride..][..stride]);
            }
        }
    }
}

impl Learner for Asynchronous {
    fn observe(&mut self, steps: &[Step]) {
        match self.step_size {
            StepSize::Harmonic => dispatch!(Level::new(), simd => self.update(simd, steps, |n| 1.0 / n)),
            other => dispatch!(Level::new(), simd => self.update(simd, steps, |n| other.at(n))),
        }
    }

    fn q_values(&self, replica: usize) -> Vec<f64> {
        self.tables.of_pairs(&self.problem, replica)
    }

    fn average(&self, replica: usize) -> f64 {
        self.shift.delta * self.tables.values[replica * self.tables.cells + self.shift.reference]
    }
}
