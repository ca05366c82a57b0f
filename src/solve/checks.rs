//! Checks what a user adds to a finite model, as it is added, so that the solver can trust every row.
//!
//! A row that passes has positive weights that sum to 1 up to rounding, on states that exist. The weights must be
//! positive because a chain's classes are read from which entries it has.

use std::collections::BTreeSet;
use std::hash::Hasher;
use std::ops::RangeInclusive;

use fnv::FnvHasher;

use super::double_double::DoubleDouble;
use super::rows::{RowIndex, RowStore};
use super::scale::ROUNDING;
use crate::grid::{Row, StateRun};
use crate::model::PROBABILITY_ROUNDING;
use crate::{Error, Result};

/// Widths multiply values, and densities are their inverses. This leaves most of the exponent's range to the values.
const WIDTHS: RangeInclusive<f64> = 1e-100..=1e100;
/// The least width of a run, as a part of the width of all states. Runs are summed by differences of running sums,
/// in which a narrower one would be lost.
const NARROWEST_RUN: f64 = 1e-15;
/// A run is steep if its density times the width of all states is more than this. A plain running sum of densities
/// rounds by that product times the precision, which up to here misplaces at most about 1e-11 of the shares.
const STEEP_RUN: f64 = 1e5;

/// A row that a model has [stored](super::FiniteModel::store), and that any number of its pairs may use.
///
/// It is good for that model and its clones. The default value is a row of no model.
#[derive(Clone, Copy, Debug, Default)]
pub struct StoredRow {
    /// Its place among the model's records.
    record: usize,
    /// Of the row's contents, which tells it from another model's row in the same place.
    digest: u64,
    /// Wider than a state's number, so that a sum of shifts cannot wrap around.
    shift: u64,
}

impl StoredRow {
    /// The same row with `by` added to each single state. Runs stay where they are.
    #[must_use]
    #[inline]
    pub fn shifted(self, by: u32) -> Self {
        Self { shift: self.shift.saturating_add(by.into()), ..self }
    }
}

/// A row that has passed, and been stored.
#[derive(Clone, Copy, Debug)]
pub struct CheckedRow {
    pub index: RowIndex,
    /// The greatest single state as it was written, which limits the shift.
    last_single: Option<u32>,
}

/// What became of a [`StoredRow`]. A refusal waits here until a pair uses the row, and so gives it a name.
#[derive(Clone, Debug)]
struct Record {
    digest: u64,
    outcome: Result<CheckedRow, Box<Error>>,
}

/// What the checks remember between one pair and the next.
#[derive(Clone, Debug, Default)]
pub struct PairChecker {
    records: Vec<Record>,
    /// The width of all states before each one, and of all. It is empty until a run needs it.
    widths_before: Vec<DoubleDouble>,
    /// A state whose actions have come out of order, and those actions.
    unordered: Option<(usize, BTreeSet<u32>)>,
    /// Whether any run is [steep](STEEP_RUN).
    pub has_steep_run: bool,
}

impl PairChecker {
    /// Checks a row, and stores it without its zeros and with a sum of 1.
    pub fn admit(&mut self, row: Row<'_>, widths: &[f64], store: &mut RowStore) -> Result<CheckedRow> {
        check_singles(row, widths.len())?;
        // A plain sum of a long row would itself round by more than the row misses 1.
        let mut sum =
            row.probabilities.iter().fold(DoubleDouble::default(), |sum, probability| sum.plus(*probability));
        for run in row.runs {
            sum = sum.plus(self.probability_of(run, widths)?);
        }
        // An infinite term leaves a NaN in a double-length sum.
        let total = if sum.high.is_nan() { f64::INFINITY } else { sum.high };
        check_total(total)?;

        // A sum that is 1 but for rounding gains nothing from a division.
        let divisor = if (total - 1.0).abs() <= ROUNDING { 1.0 } else { total };
        Ok(CheckedRow {
            index: store.store_divided(row, divisor),
            last_single: row.states.iter().copied().max(),
        })
    }

    /// Like [`admit`](Self::admit), but keeps the outcome for the pairs that will use the row.
    pub fn record(&mut self, row: Row<'_>, widths: &[f64], store: &mut RowStore) -> StoredRow {
        let (digest, outcome) = (digest(row), self.admit(row, widths, store));
        self.records.push(Record { digest, outcome: outcome.map_err(Box::new) });
        StoredRow { record: self.records.len() - 1, digest, shift: 0 }
    }

    /// Where a recorded row is stored, if it passed and its shift keeps it among so many states.
    pub fn look_up(&self, row: StoredRow, states: usize) -> Result<RowIndex> {
        let Some(record) = self.records.get(row.record).filter(|record| record.digest == row.digest) else {
            return Err(Error::model("the row was not stored by this model"));
        };
        let CheckedRow { index, last_single } = record.outcome.clone().map_err(|error| *error)?;
        let Ok(shift) = u32::try_from(row.shift) else {
            return Err(Error::model(format!("a shift of {} overflows", row.shift)));
        };
        match last_single {
            None => Ok(index),
            Some(last) if u64::from(last) + row.shift < states as u64 => Ok(index.shifted(shift)),
            Some(last) => Err(Error::model(format!(
                "next state {last}, shifted by {shift}, is out of range for {states} states"
            ))),
        }
    }

    /// Refuses an action that is among the `earlier` ones of its state, and otherwise counts it as added.
    pub fn add_action(&mut self, state: usize, action: usize, earlier: &[u32]) -> Result<()> {
        let Ok(action) = u32::try_from(action) else {
            return Err(Error::model(format!("actions are numbered up to {}", u32::MAX)));
        };
        self.unordered.take_if(|(listed, _)| *listed != state);
        if self.unordered.is_none() && earlier.last().is_none_or(|&last| last < action) {
            return Ok(());
        }
        let (_, actions) = self.unordered.get_or_insert_with(|| (state, earlier.iter().copied().collect()));
        if actions.insert(action) { Ok(()) } else { Err(Error::model("the action is given twice")) }
    }

    fn probability_of(&mut self, run: &StateRun, widths: &[f64]) -> Result<f64> {
        let StateRun { start, end, density } = *run;
        let refuse = |cause: &str| Err(Error::model(format!("the run {start}..{end} {cause}")));
        if start == end {
            return refuse("is empty");
        } else if start > end {
            return refuse("goes backward");
        } else if end as usize > widths.len() {
            return refuse(&format!("is out of range for {} states", widths.len()));
        } else if density.is_nan() || density < 0.0 {
            return refuse(&format!("has a density of {density}"));
        }

        if self.widths_before.is_empty() {
            self.widths_before = running_sums(widths);
        }
        let width = self.widths_before[end as usize].minus(self.widths_before[start as usize]);
        let whole_width = self.widths_before[widths.len()].high;
        if density > 0.0 && width < NARROWEST_RUN * whole_width {
            let cause = format!("has under {NARROWEST_RUN:e} of the states' width");
            return refuse(&cause).map_err(|error| error.hint("list its states one by one"));
        }
        self.has_steep_run |= density * whole_width > STEEP_RUN;
        Ok(density * width)
    }
}

pub fn check_widths(widths: &[f64]) -> Result<()> {
    let Some(state) = widths.iter().position(|width| !WIDTHS.contains(width)) else { return Ok(()) };
    let (width, least, greatest) = (widths[state], WIDTHS.start(), WIDTHS.end());
    Err(Error::model(format!(
        "state {state}: the width is {width:?}, and must be between {least:e} and {greatest:e}"
    )))
}

/// Refuses a state that does not exist, or is before the latest to have been given a pair.
pub fn check_state(state: usize, latest: usize, states: usize) -> Result<()> {
    if state >= states {
        return Err(Error::model(format!("the state is out of range for {states} states")));
    }
    if state < latest {
        return Err(Error::model(format!("states must come in order, and this follows state {latest}")));
    }
    Ok(())
}

/// Checks a row that lists the probability of each of so many states, and returns its sum.
pub fn check_dense_row(row: &[f64], states: usize) -> Result<f64> {
    check_probabilities(row, states)?;
    let total = row.iter().sum();
    check_total(total)?;
    Ok(total)
}

fn check_singles(row: Row<'_>, states: usize) -> Result<()> {
    check_probabilities(row.probabilities, row.states.len())?;
    if row.states.is_empty() && row.runs.is_empty() {
        return Err(Error::model("the row is empty"));
    }
    match row.states.iter().find(|&&next| next as usize >= states) {
        Some(next) => Err(Error::model(format!("next state {next} is out of range for {states} states"))),
        None => Ok(()),
    }
}

fn check_probabilities(probabilities: &[f64], count: usize) -> Result<()> {
    if probabilities.len() != count {
        return Err(Error::model(format!(
            "{} probabilities are given for {count} states",
            probabilities.len()
        )));
    }
    match probabilities.iter().find(|p| p.is_nan() || **p < 0.0) {
        Some(bad) => Err(Error::model(format!("{bad} is not a probability"))),
        None => Ok(()),
    }
}

fn check_total(total: f64) -> Result<()> {
    if (total - 1.0).abs() <= PROBABILITY_ROUNDING {
        return Ok(());
    }
    Err(Error::model(format!("the probabilities sum to {total}, not 1")))
}

/// The sum of the terms before each one, and of all.
fn running_sums(terms: &[f64]) -> Vec<DoubleDouble> {
    let mut sum = DoubleDouble::default();
    let mut sums = vec![sum];
    for &term in terms {
        sum = sum.plus(term);
        sums.push(sum);
    }
    sums
}

fn digest(row: Row<'_>) -> u64 {
    let mut hasher = FnvHasher::default();
    for &next in row.states {
        hasher.write_u32(next);
    }
    for probability in row.probabilities {
        hasher.write_u64(probability.to_bits());
    }
    for run in row.runs {
        hasher.write_u32(run.start);
        hasher.write_u32(run.end);
        hasher.write_u64(run.density.to_bits());
    }
    hasher.finish()
}
