//! Rows times a vector, in time that follows the stored entries: a run is a difference of prefix sums.

use super::chain::Chain;
use super::wide::Wide;
use super::{FiniteModel, Moves};
use crate::work;

/// The sums of width × value and of width over the states before one, with their rounding errors. Without
/// those, a short run late in a long grid would lose most of its digits.
#[derive(Clone, Copy, Default)]
struct Prefix {
    sums: [f64; 2],
    errors: [f64; 2],
}

pub struct Product<'a> {
    widths: &'a [f64],
    prefixes: Vec<Prefix>,
}

impl<'a> Product<'a> {
    pub fn new(model: &'a FiniteModel) -> Self {
        let widths = if model.rows().has_runs() { model.widths() } else { &[] };
        let mut product = Self { widths, prefixes: vec![Prefix::default(); widths.len() + 1] };
        product.accumulate(1, widths.iter().copied());
        product
    }

    /// Prepares for products with these values.
    pub fn load(&mut self, values: &[f64]) {
        self.accumulate(0, self.widths.iter().zip(values).map(|(width, value)| width * value));
    }

    fn accumulate(&mut self, lane: usize, terms: impl Iterator<Item = f64>) {
        let (mut sum, mut error) = (0.0, 0.0);
        for (prefix, term) in self.prefixes[1..].iter_mut().zip(terms) {
            let next = Wide::sum(sum, term);
            (sum, error) = (next.high, error + next.low);
            (prefix.sums[lane], prefix.errors[lane]) = (sum, error);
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
        let mut total = 0.0;
        for (next, p) in states.iter().zip(probabilities) {
            total +=
                (term(next[0], p[0]) + term(next[1], p[1])) + (term(next[2], p[2]) + term(next[3], p[3]));
        }
        for (&next, &probability) in last_states.iter().zip(last_probabilities) {
            total += term(next, probability);
        }
        if row.runs.is_empty() {
            return total;
        }
        let mut spread = [0.0; 2];
        for run in row.runs {
            let (start, end) = (&self.prefixes[run.start as usize], &self.prefixes[run.end as usize]);
            for (lane, spread) in spread.iter_mut().enumerate() {
                *spread += run.density
                    * ((end.sums[lane] - start.sums[lane]) + (end.errors[lane] - start.errors[lane]));
            }
        }
        total + (spread[0] - own * spread[1])
    }

    /// The drift of the loaded values in every state of a chain.
    pub async fn drifts(&self, chain: &Chain<'_>, values: &[f64], drifts: &mut [f64]) {
        for (states, work) in chain.blocks() {
            self.drifts_of(chain, states.start, values, &mut drifts[states]);
            work::spend(work).await;
        }
    }

    /// Apart from its caller, whose variables would stay in memory instead of registers.
    #[inline(never)]
    fn drifts_of(&self, chain: &Chain<'_>, first: usize, values: &[f64], drifts: &mut [f64]) {
        let (store, rows) = chain.rows();
        for ((drift, &row), &own) in drifts.iter_mut().zip(&rows[first..]).zip(&values[first..]) {
            *drift = self.drift(store.get(row), values, own);
        }
    }
}
