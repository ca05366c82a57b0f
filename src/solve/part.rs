//! A model made of some of another's pairs, with new costs.

use super::finite::FiniteModel;
use super::rows::RowIndex;

pub struct Part<'a> {
    whole: &'a FiniteModel,
    pub built: FiniteModel,
    /// The copy of each of the whole's stored rows that has one, so that shared rows stay shared.
    copies: Vec<Option<RowIndex>>,
}

impl<'a> Part<'a> {
    /// Without pairs, and with so many more states after the whole's.
    pub fn new(whole: &'a FiniteModel, more_states: usize) -> Self {
        Self { whole, built: whole.without_pairs(more_states), copies: Vec::new() }
    }

    /// The pairs to which a function of the state and the pair gives a cost.
    pub fn of(whole: &FiniteModel, cost: &dyn Fn(usize, usize) -> Option<f64>) -> FiniteModel {
        let mut part = Part::new(whole, 0);
        for state in 0..whole.state_count() {
            for pair in whole.pairs(state) {
                if let Some(cost) = cost(state, pair) {
                    part.keep(state, pair, cost);
                }
            }
        }
        part.built
    }

    /// Adds one of the whole's pairs. States must come in order.
    pub fn keep(&mut self, state: usize, pair: usize, cost: f64) {
        let (row, stored) = (self.whole.row(pair), self.whole.stored_row_number(pair));
        self.copies.resize(self.copies.len().max(stored + 1), None);
        let copy = *self.copies[stored].get_or_insert_with(|| self.built.store_unchecked(row.unshifted));
        self.built.push_stored_unchecked(
            state,
            self.whole.action(pair),
            cost,
            copy.shifted(row.shift as u32),
        );
    }
}
