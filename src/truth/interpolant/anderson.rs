//! Anderson's acceleration of a fixed-point iteration: it goes on from the mix of its last few results whose changes
//! most nearly cancel. That removes the few slow modes, such as the cycle of a task that restarts.

use std::collections::VecDeque;

use crate::solve::vector::{add, dot};

/// The most differences that are kept.
const DEPTH: usize = 8;
/// A difference is left out if no more than this share of its square is new.
const DEPENDENT: f64 = 1e-8;

#[derive(Default)]
pub struct Anderson {
    /// The latest first.
    history: VecDeque<Iterate>,
}

#[derive(Clone)]
struct Iterate {
    result: Vec<f64>,
    /// How that differs from what it came from, less the mean of that.
    change: Vec<f64>,
}

impl Iterate {
    fn add(&mut self, factor: f64, other: &Self) {
        add(&mut self.result, factor, &other.result, 0.0);
        add(&mut self.change, factor, &other.change, 0.0);
    }

    /// Takes away the part of the change that is along another's, whose square is given.
    fn reduce_by(&mut self, (other, square): &(Self, f64)) {
        self.add(-dot(&self.change, &other.change) / square, other);
    }
}

impl Anderson {
    pub fn forget(&mut self) {
        self.history.clear();
    }

    /// Improves on `values`, which a step has made from `before`. Returns the work done.
    pub fn accelerate(&mut self, before: &[f64], values: &mut [f64]) -> u64 {
        let mut change = values.to_vec();
        let mean = values.iter().zip(before).map(|(value, before)| value - before).sum::<f64>()
            / values.len() as f64;
        add(&mut change, -1.0, before, -mean);
        let latest = Iterate { result: values.to_vec(), change };

        let (mut mix, mut basis) = (latest.clone(), Vec::new());
        for earlier in &self.history {
            let mut difference = earlier.clone();
            difference.add(-1.0, &latest);
            let whole = dot(&difference.change, &difference.change);
            basis.iter().for_each(|other| difference.reduce_by(other));
            let square = dot(&difference.change, &difference.change);
            if square > DEPENDENT * whole {
                basis.push((difference, square));
                mix.reduce_by(&basis[basis.len() - 1]);
            }
        }
        values.copy_from_slice(&mix.result);
        self.history.truncate(DEPTH - 1);
        self.history.push_front(latest);
        (values.len() * (basis.len() + 2).pow(2)) as u64
    }
}
