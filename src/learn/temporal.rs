//! The update that all Q-learners along one trajectory share. Each step moves the pair that it visits:
//!
//! ```text
//! Q(y, u) ← (1 − α)·Q(y, u) + α·target
//! ```
//!
//! and a [`Rule`] says what the target is.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::table::{Tables, least};
use super::{Learner, StepSize};
use crate::grid::Problem;
use crate::model::LANES;
use crate::simulate::Step;

/// What tells one Q-learner from another. `value` gives V of a cell in the lane's replica.
pub trait Rule: Send {
    /// The estimate of the optimal average.
    fn average(&self, lane: usize, value: impl Fn(usize) -> f64) -> f64;

    /// What a Q-value moves towards, given the cost and the value of the next cell.
    #[inline(always)]
    fn target(&self, lane: usize, cost: f64, next: f64, value: impl Fn(usize) -> f64) -> f64 {
        cost + next - self.average(lane, value)
    }

    /// Hears how far a Q-value has moved.
    #[inline(always)]
    fn moved(&mut self, _lane: usize, _change: f64) {}
}

pub struct Temporal<R> {
    problem: Problem,
    tables: Tables,
    /// 1 + N(y, u), laid out like the Q-values.
    counts: Vec<f64>,
    rule: R,
    step_size: StepSize,
}

impl<R: Rule> Temporal<R> {
    pub fn new(problem: &Problem, replicas: usize, rule: R, step_size: StepSize) -> Self {
        let tables = Tables::new(problem, replicas);
        Self { problem: problem.clone(), counts: vec![1.0; tables.q.len()], tables, rule, step_size }
    }

    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, steps: &[Step], step_size: impl Fn(f64) -> f64) {
        let Tables { replicas, cells, stride, ref mut q, ref mut values } = self.tables;
        let (q, values, rule) = (&mut q[..], &mut values[..], &mut self.rule);
        let (counts, replicas) = (&mut self.counts[..q.len()], replicas.min(LANES));
        for step in steps {
            // Rows whose least may have changed are scanned in a second round, so that no read waits for the write just before it.
            let (mut stale, mut stale_count) = ([0; LANES], 0);
            for lane in 0..replicas {
                let first = lane * cells;
                let row = first + step.from[lane] as usize;
                let slot = row * stride + step.action[lane] as usize;
                let value = |cell: usize| values[first + cell];
                let target = rule.target(lane, step.cost[lane], value(step.to[lane] as usize), value);
                let (old, count) = (q[slot], counts[slot] + 1.0);
                let size = step_size(count);
                let new = (1.0 - size) * old + size * target;
                (q[slot], counts[slot]) = (new, count);
                rule.moved(lane, new - old);
                stale[stale_count % LANES] = row;
                stale_count += usize::from((old == values[row]) | (new < values[row]));
            }
            for &row in &stale[..stale_count] {
                values[row] = least(simd, &q[row * stride..][..stride]);
            }
        }
    }
}

impl<R: Rule> Learner for Temporal<R> {
    fn observe(&mut self, steps: &[Step]) {
        match self.step_size {
            StepSize::Harmonic => {
                dispatch!(Level::new(), simd => self.update(simd, steps, |n| 1.0 / n))
            }
            other => dispatch!(Level::new(), simd => self.update(simd, steps, |n| other.at(n))),
        }
    }

    fn q_values(&self, replica: usize) -> Vec<f64> {
        self.tables.of_pairs(&self.tables.q, &self.problem, replica)
    }

    fn average(&self, replica: usize) -> f64 {
        self.rule.average(replica, |cell| self.tables.values[replica * self.tables.cells + cell])
    }

    fn counts(&self, replica: usize) -> Vec<f64> {
        let counts = self.tables.of_pairs(&self.counts, &self.problem, replica);
        counts.into_iter().map(|count| count - 1.0).collect()
    }
}
