//! Rows of transition probabilities, stored end to end. Pairs whose rows differ only by a shift share one.

use crate::grid::{Row, StateRun};

/// Which of the stored rows a pair has, and how far it is shifted.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowIndex {
    index: u32,
    shift: u32,
}

impl RowIndex {
    /// The same row with `by` added to each single state. Runs stay where they are.
    #[must_use]
    #[inline]
    pub fn shifted(self, by: u32) -> Self {
        Self { shift: self.shift + by, ..self }
    }

    pub(super) fn number(self) -> usize {
        self.index as usize
    }
}

/// Where a pair leads: its stored [`Row`], shifted.
#[derive(Clone, Copy, Debug)]

pub struct ShiftedRow<'a> {
    pub(super) unshifted: Row<'a>,
    pub(super) shift: usize,
}

impl<'a> ShiftedRow<'a> {
    /// The single next states, with their probabilities.
    #[inline(always)]
    pub fn singles(self) -> impl ExactSizeIterator<Item = (usize, f64)> + 'a {
        let Row { states, probabilities, .. } = self.unshifted;
        states.iter().zip(probabilities).map(move |(&next, &p)| (next as usize + self.shift, p))
    }

    #[inline(always)]
    pub fn runs(self) -> &'a [StateRun] {
        self.unshifted.runs
    }

    #[inline(always)]
    pub fn entry_count(self) -> usize {
        self.unshifted.states.len() + self.unshifted.runs.len()
    }
}

impl PartialEq for ShiftedRow<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.singles().eq(other.singles()) && self.runs() == other.runs()
    }
}

/// A place among the single states, and one among the runs.
#[derive(Clone, Copy, Debug, Default)]
struct RowStart {
    singles: u32,
    runs: u32,
}

#[derive(Clone, Debug)]
pub struct RowStore {
    /// Where each row begins, and where the last one ends.
    starts: Vec<RowStart>,
    states: Vec<u32>,
    probabilities: Vec<f64>,
    runs: Vec<StateRun>,
}

impl RowStore {
    pub fn new() -> Self {
        Self {
            starts: vec![RowStart::default()],
            states: Vec::new(),
            probabilities: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub fn reserve(&mut self, singles: usize) {
        self.states.reserve(singles);
        self.probabilities.reserve(singles);
    }

    #[inline]
    pub fn store(&mut self, row: Row<'_>) -> RowIndex {
        self.states.extend_from_slice(row.states);
        self.probabilities.extend_from_slice(row.probabilities);
        if !row.runs.is_empty() {
            self.runs.extend_from_slice(row.runs);
        }
        self.end_row()
    }

    /// Stores a row's positive entries, each divided by `divisor`.
    pub fn store_divided(&mut self, row: Row<'_>, divisor: f64) -> RowIndex {
        for (&next, &probability) in row.states.iter().zip(row.probabilities) {
            if probability > 0.0 {
                self.states.push(next);
                self.probabilities.push(probability / divisor);
            }
        }
        for run in row.runs.iter().filter(|run| run.density > 0.0) {
            self.runs.push(StateRun { density: run.density / divisor, ..*run });
        }
        self.end_row()
    }

    #[inline]
    fn end_row(&mut self) -> RowIndex {
        self.starts.push(RowStart { singles: self.states.len() as u32, runs: self.runs.len() as u32 });
        RowIndex { index: self.starts.len() as u32 - 2, shift: 0 }
    }

    #[inline(always)]
    pub fn get(&self, row: RowIndex) -> ShiftedRow<'_> {
        // The end comes first, so that its bounds check serves for both.
        let (end, start) = (self.starts[row.index as usize + 1], self.starts[row.index as usize]);
        let singles = start.singles as usize..end.singles as usize;
        let runs =
            if start.runs == end.runs { &[] } else { &self.runs[start.runs as usize..end.runs as usize] };
        let (states, probabilities) = (&self.states[singles.clone()], &self.probabilities[singles]);
        ShiftedRow { unshifted: Row { states, probabilities, runs }, shift: row.shift as usize }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn has_runs(&self) -> bool {
        !self.runs.is_empty()
    }
}
