//! Rows times a vector, in time that follows the stored entries: a run is a difference of prefix sums.

use super::wide::Wide;
use super::{FiniteModel, Moves, StateRun};

/// Over some states: the sum of weight × value, the sum of weight, and the rounding errors of those two. Without
/// the errors, a short run late in a long grid would lose most of its digits.
#[derive(Clone, Copy, Default)]
pub struct Sums([f64; 4]);

impl Sums {
    /// Σ weight·(value − own).
    #[inline(always)]
    pub fn drift(self, own: f64) -> f64 {
        let [values, weights, values_error, weights_error] = self.0;
        (values + values_error) - own * (weights + weights_error)
    }
}

pub struct Product<'a> {
    widths: &'a [f64],
    /// Over the states before each one, weighted by their widths.
    prefixes: Vec<Sums>,
}

impl<'a> Product<'a> {
    pub fn new(model: &'a FiniteModel) -> Self {
        let widths = if model.has_runs() { model.widths() } else { &[] };
        let mut product = Self { widths, prefixes: vec![Sums::default(); widths.len() + 1] };
        product.accumulate(1, widths.iter().copied());
        product
    }

    /// Prepares for products with these values.
    #[inline(never)]
    pub fn load(&mut self, values: &[f64]) {
        self.accumulate(0, self.widths.iter().zip(values).map(|(width, value)| width * value));
    }

    #[inline(always)]
    fn accumulate(&mut self, place: usize, terms: impl Iterator<Item = f64>) {
        let mut sum = Wide::default();
        for (Sums(prefix), term) in self.prefixes[1..].iter_mut().zip(terms) {
            sum.pile(term);
            (prefix[place], prefix[place + 2]) = (sum.high, sum.low);
        }
    }

    /// Σ P(j)·(values(j) − own), for the loaded values. Unlike P·values − own, it does not need the row to sum
    /// to exactly 1.
    #[inline(always)]
    pub fn drift(&self, row: Moves<'_>, values: &[f64], own: f64) -> f64 {
        let (row, values) = (row.unshifted, &values[row.shift..]);
        let term = |next: u32, probability: f64| probability * (values[next as usize] - own);
        let (states, last_states) = row.states.as_chunks::<4>();
        let (probabilities, last_probabilities) = row.probabilities.as_chunks::<4>();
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
        let mut sums = Sums::default();
        for run in row.runs {
            self.add_run(&mut sums, run);
        }
        (even + odd) + sums.drift(own)
    }

    /// Adds the loaded values under a run, weighted by its probabilities.
    #[inline(always)]
    pub fn add_run(&self, Sums(sums): &mut Sums, run: &StateRun) {
        let (Sums(start), Sums(end)) = (&self.prefixes[run.start as usize], &self.prefixes[run.end as usize]);
        let sum = |place: usize| sums[place] + run.density * (end[place] - start[place]);
        *sums = [sum(0), sum(1), sum(2), sum(3)];
    }
}
