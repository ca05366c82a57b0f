//! Takes the expectation of a row once, however many pairs share it.

use super::finite::FiniteModel;
use super::prefix_sums::PrefixSums;

/// Expectations are remembered if rows have so many entries on average, and each is shared by so many pairs.
const LEAST_LENGTH: usize = 8;
const LEAST_SHARING: usize = 4;

/// What was last found of a stored row.
#[derive(Clone, Copy)]
struct Remembered {
    shift: usize,
    /// The expected value, with the rounding of the state's value that it was found from.
    rough: f64,
    /// What that misses by, once a second pair has asked.
    correction: Option<f64>,
}

pub struct SharedRows<'a> {
    model: &'a FiniteModel,
    /// For each stored row, or empty if few are shared.
    remembered: Vec<Option<Remembered>>,
    /// The entries that have been read.
    pub entries_read: usize,
}

impl<'a> SharedRows<'a> {
    /// For one vector of values.
    pub fn new(model: &'a FiniteModel) -> Self {
        let (pairs, rows) = (model.pair_count(), model.stored_row_count());
        let pays = pairs >= LEAST_SHARING * rows && model.entry_count() >= LEAST_LENGTH * pairs;
        Self { model, remembered: vec![None; if pays { rows } else { 0 }], entries_read: 0 }
    }

    /// [`PrefixSums::drift`] of a pair's row.
    #[inline(always)]
    pub fn drift(&mut self, pair: usize, sums: &PrefixSums<'_>, values: &[f64], own: f64) -> f64 {
        let row = self.model.row(pair);
        let mut from = |level: f64| {
            self.entries_read += row.entry_count();
            sums.drift(row, values, level)
        };
        match self.remembered.get_mut(self.model.stored_row_number(pair)) {
            Some(Some(Remembered { shift, rough, correction })) if *shift == row.shift => {
                (*rough - own) + *correction.get_or_insert_with(|| from(*rough))
            }
            slot => {
                let drift = from(own);
                if let Some(slot) = slot {
                    *slot = Some(Remembered { shift: row.shift, rough: own + drift, correction: None });
                }
                drift
            }
        }
    }
}
