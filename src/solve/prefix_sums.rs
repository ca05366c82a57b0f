//! Rows times a vector, in time that follows the stored entries: a run is a difference of prefix sums.

use super::double_double::DoubleDouble;
use super::rows::ShiftedRow;
use crate::grid::StateRun;

/// Over some states: the sum of weight × value, the sum of weight, and the rounding errors of those two. Without
/// the errors, a short run late in a long grid would lose most of its digits. They are an array so that one
/// vector operation handles all four.
#[derive(Clone, Copy, Default)]
pub struct WeightedSums([f64; 4]);

/// Places in [`WeightedSums`]. The error of each sum lies `ERROR` places after it.
const VALUES: usize = 0;
const WEIGHTS: usize = 1;
const ERROR: usize = 2;

impl WeightedSums {
    /// Σ weight·(value − own).
    #[inline(always)]
    pub fn drift(self, own: f64) -> f64 {
        let [values, weights, values_error, weights_error] = self.0;
        (values + values_error) - own * (weights + weights_error)
    }
}

pub struct PrefixSums<'a> {
    widths: &'a [f64],
    /// Over the states before each one, weighted by their widths.
    prefixes: Vec<WeightedSums>,
}

impl<'a> PrefixSums<'a> {
    pub fn new(widths: &'a [f64]) -> Self {
        let mut sums = Self { widths, prefixes: vec![WeightedSums::default(); widths.len() + 1] };
        sums.fill(WEIGHTS, widths.iter().copied());
        sums
    }

    /// Prepares for products with these values.
    #[inline(never)]
    pub fn load(&mut self, values: &[f64]) {
        self.fill(VALUES, self.widths.iter().zip(values).map(|(width, value)| width * value));
    }

    #[inline(always)]
    fn fill(&mut self, place: usize, terms: impl Iterator<Item = f64>) {
        let mut sum = DoubleDouble::default();
        for (WeightedSums(prefix), term) in self.prefixes[1..].iter_mut().zip(terms) {
            sum.accumulate(term);
            prefix[place] = sum.high;
            prefix[place + ERROR] = sum.low;
        }
    }

    /// Σ P(j)·(values(j) − own), for the loaded values. Unlike P·values − own, it does not need the row to sum
    /// to exactly 1.
    #[inline(always)]
    pub fn drift(&self, row: ShiftedRow<'_>, values: &[f64], own: f64) -> f64 {
        let (row, values) = (row.unshifted, &values[row.shift..]);
        let term = |next: u32, probability: f64| probability * (values[next as usize] - own);
        let (states, last_states) = row.states.as_chunks::<4>();
        let (probabilities, last_probabilities) = row.probabilities.as_chunks::<4>();
        // Two sums, so that one addition need not wait for the last.
        let (mut even, mut odd) = (0.0, 0.0);
        for (next, p) in states.iter().zip(probabilities) {
            even += term(next[0], p[0]) + term(next[2], p[2]);
            odd += term(next[1], p[1]) + term(next[3], p[3]);
        }
        for (&next, &probability) in last_states.iter().zip(last_probabilities) {
            even += term(next, probability);
        }
        if row.runs.is_empty() {
            return even + odd;
        }
        let mut sums = WeightedSums::default();
        for run in row.runs {
            self.add_run(&mut sums, run);
        }
        (even + odd) + sums.drift(own)
    }

    /// Adds the loaded values under a run, weighted by its probabilities.
    #[inline(always)]
    pub fn add_run(&self, WeightedSums(sums): &mut WeightedSums, run: &StateRun) {
        let (WeightedSums(start), WeightedSums(end)) =
            (&self.prefixes[run.start as usize], &self.prefixes[run.end as usize]);
        let sum = |place: usize| sums[place] + run.density * (end[place] - start[place]);
        *sums = [sum(0), sum(1), sum(2), sum(3)];
    }
}
