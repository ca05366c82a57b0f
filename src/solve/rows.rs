//! Rows of transition probabilities, stored end to end.

use crate::grid::{Row, StateRun};

/// A row that a model has stored, and that any number of its pairs may use.
#[derive(Clone, Copy, Debug, Default)]
pub struct StoredRow(pub(super) RowIndex);

impl StoredRow {
    /// The same row with `by` added to each single state. Runs stay where they are.
    #[must_use]
    pub fn shifted(self, by: u32) -> Self {
        Self(self.0.shifted(by))
    }
}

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
}

/// Where a pair leads: its stored [`Row`], shifted.
#[derive(Clone, Copy, Debug)]
pub struct Moves<'a> {
    pub(super) unshifted: Row<'a>,
    pub(super) shift: usize,
}

impl<'a> Moves<'a> {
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

impl PartialEq for Moves<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.singles().eq(other.singles()) && self.runs() == other.runs()
    }
}

#[derive(Clone, Debug)]
pub struct Rows {
    /// Where each row's single states and its runs begin, and where the last row's end.
    starts: Vec<[u32; 2]>,
    states: Vec<u32>,
    probabilities: Vec<f64>,
    runs: Vec<StateRun>,
}

impl Rows {
    pub fn new() -> Self {
        Self { starts: vec![[0; 2]], states: Vec::new(), probabilities: Vec::new(), runs: Vec::new() }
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
        self.starts.push([self.states.len() as u32, self.runs.len() as u32]);
        RowIndex { index: self.starts.len() as u32 - 2, shift: 0 }
    }

    #[inline(always)]
    pub fn get(&self, row: RowIndex) -> Moves<'_> {
        let (end, start) = (self.starts[row.index as usize + 1], self.starts[row.index as usize]);
        let singles = start[0] as usize..end[0] as usize;
        let runs = if start[1] == end[1] { &[] } else { &self.runs[start[1] as usize..end[1] as usize] };
        let (states, probabilities) = (&self.states[singles.clone()], &self.probabilities[singles]);
        Moves { unshifted: Row { states, probabilities, runs }, shift: row.shift as usize }
    }

    pub fn has_runs(&self) -> bool {
        !self.runs.is_empty()
    }
}
