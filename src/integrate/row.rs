//! Collects probabilities into rows.

use super::spread::Share;
use crate::grid::{Row, StateRun};
use crate::model::Depth;

#[derive(Default)]
pub struct Rows {
    /// Products of two far tails are dropped below this, which keeps rows short.
    negligible: f64,
    /// The current row's probability of each cell; zero for all but the cells listed since `states` last ended.
    pending: Vec<f64>,
    clamped: f64,
    /// Where the current row's runs start.
    first_run: usize,
    states: Vec<u32>,
    probabilities: Vec<f64>,
    runs: Vec<StateRun>,
    /// For each finished row, where its single states and runs end, and its probability of clamping.
    ends: Vec<(usize, usize, f64)>,
}

impl Rows {
    pub fn new(cells: usize, depth: Depth) -> Self {
        let negligible = (depth.tail() * depth.tail()).max(Depth::Full.tail());
        Self { negligible, pending: vec![0.0; cells], ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.states.clear();
        self.probabilities.clear();
        self.runs.clear();
        self.ends.clear();
        self.first_run = 0;
    }

    #[inline]
    pub fn add(&mut self, cell: u32, probability: f64) {
        if probability > self.negligible {
            let pending = &mut self.pending[cell as usize];
            if *pending == 0.0 {
                self.states.push(cell);
            }
            *pending += probability;
        }
    }

    #[inline]
    pub fn add_product(&mut self, factor: Share, shares: &[Share]) {
        for Share { offset, run, weight } in shares.iter().map(|share| factor.times(*share)) {
            match run {
                0 => self.add(offset, weight),
                _ => self.add_run(StateRun { start: offset, end: offset + run, density: weight }),
            }
        }
    }

    #[inline]
    fn add_run(&mut self, run: StateRun) {
        let same = |known: &&mut StateRun| known.start == run.start && known.end == run.end;
        match self.runs[self.first_run..].iter_mut().rev().take(6).find(same) {
            Some(known) => known.density += run.density,
            None if run.density > 0.0 => self.runs.push(run),
            None => {}
        }
    }

    #[inline]
    pub fn add_clamped(&mut self, probability: f64) {
        self.clamped += probability;
    }

    /// Ends the current row, and starts the next.
    pub fn finish_row(&mut self) {
        let (first_state, first_run) = self.starts(self.ends.len());
        let cells = &mut self.states[first_state..];
        if cells.len() > 16 && !cells.is_sorted() {
            sort_dense(cells, &self.pending);
        } else {
            cells.sort_unstable();
        }
        self.probabilities.extend(cells.iter().map(|cell| std::mem::take(&mut self.pending[*cell as usize])));
        if self.runs.len() > first_run + 6 {
            let mut runs = self.runs.split_off(first_run);
            runs.sort_by_key(|run| (run.start, run.end));
            runs.into_iter().for_each(|run| self.add_run(run));
        }
        self.first_run = self.runs.len();
        self.ends.push((self.states.len(), self.runs.len(), std::mem::take(&mut self.clamped)));
    }

    #[inline]
    fn starts(&self, row: usize) -> (usize, usize) {
        row.checked_sub(1).map_or((0, 0), |before| (self.ends[before].0, self.ends[before].1))
    }

    /// A finished row, and its probability of clamping.
    pub fn get(&self, row: usize) -> (Row<'_>, f64) {
        let ((state, run), (states, runs, clamped)) = (self.starts(row), self.ends[row]);
        let (probabilities, runs) = (&self.probabilities[state..states], &self.runs[run..runs]);
        (Row { states: &self.states[state..states], probabilities, runs }, clamped)
    }
}

/// Sorts the cells that have a probability pending. If they lie close together, reading them off is faster.
fn sort_dense(cells: &mut [u32], pending: &[f64]) {
    let (least, most) =
        cells.iter().fold((u32::MAX, 0), |(least, most), cell| (least.min(*cell), most.max(*cell)));
    if (most - least) as usize > 8 * cells.len() {
        return cells.sort_unstable();
    }
    let in_order = (least..=most).filter(|cell| pending[*cell as usize] != 0.0);
    cells.iter_mut().zip(in_order).for_each(|(slot, cell)| *slot = cell);
}
