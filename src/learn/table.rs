//! Q-values for several replicas, with the least of each row kept at hand.

use fearless_simd::f64x2;
use fearless_simd::prelude::*;

use crate::grid::Problem;
use crate::model::Extremes;

/// One table for each replica, end to end. An action that a cell does not offer has an infinite value.
pub struct Tables {
    pub replicas: usize,
    pub cells: usize,
    /// The length of a row: the actions, padded to whole vectors.
    pub stride: usize,
    /// Row `replica × cells + cell` holds Q(cell, ·).
    pub q: Vec<f64>,
    /// The least of each row: V(cell).
    pub values: Vec<f64>,
}

impl Tables {
    /// Tables that start at zero.
    pub fn new(problem: &Problem, replicas: usize) -> Self {
        let (cells, stride) = (problem.states.count(), problem.actions.count().next_multiple_of(2));
        let mut q = vec![f64::INFINITY; cells * stride];
        (0..problem.pair_count())
            .map(|pair| problem.pair(pair))
            .for_each(|(cell, action)| q[cell * stride + action] = 0.0);
        Self { replicas, cells, stride, q: q.repeat(replicas), values: vec![0.0; cells * replicas] }
    }

    /// One replica's entry for each pair, from numbers that are laid out like the Q-values.
    pub fn of_pairs(&self, entries: &[f64], problem: &Problem, replica: usize) -> Vec<f64> {
        let table = &entries[replica * self.cells * self.stride..];
        (0..problem.pair_count())
            .map(|pair| problem.pair(pair))
            .map(|(cell, action)| table[cell * self.stride + action])
            .collect()
    }
}

/// The least of a row. Vectors keep this free of branches, which the processor could not predict.
#[inline(always)]
pub fn least<S: Simd>(simd: S, row: &[f64]) -> f64 {
    let mut least = f64x2::splat(simd, f64::INFINITY);
    for pair in row.as_chunks().0 {
        least = least.lesser(f64x2::load_array_ref(simd, pair));
    }
    least.lesser(least.reverse())[0]
}
