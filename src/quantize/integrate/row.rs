//! Collects probabilities into rows.

use crate::solve::{Row, Run};

/// Products of two far tails are dropped below this, which keeps rows short.
const NEGLIGIBLE: f64 = 1e-24;

#[derive(Default)]
pub struct Rows {
    /// The current row's probability of each cell; zero for all but the cells listed since `states` last ended.
    pending: Vec<f64>,
    clamped: f64,
    states: Vec<u32>,
    probabilities: Vec<f64>,
    runs: Vec<Run>,
    /// For each finished row, where its single states and runs end, and its probability of clamping.
    ends: Vec<(usize, usize, f64)>,
}

impl Rows {
    pub fn new(cells: usize) -> Self {
        Self { pending: vec![0.0; cells], ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.states.clear();
        self.probabilities.clear();
        self.runs.clear();
        self.ends.clear();
    }

    #[inline]
    pub fn add(&mut self, cell: usize, probability: f64) {
        if probability > NEGLIGIBLE {
            if self.pending[cell] == 0.0 {
                self.states.push(cell as u32);
            }
            self.pending[cell] += probability;
        }
    }

    #[inline]
    pub fn add_run(&mut self, run: Run) {
        let first = self.starts(self.ends.len()).1;
        let same = |known: &&mut Run| known.start == run.start && known.end == run.end;
        match self.runs[first..].iter_mut().rev().take(6).find(same) {
            Some(known) => known.density += run.density,
            None if run.density > 0.0 => self.runs.push(run),
            None => {}
        }
    }

    #[inline]
    pub fn add_clamped(&mut self, probability: f64) {
        self.clamped += probability;
    }

    /// Finishes rows until `row` is the current one.
    #[inline]
    pub fn move_to(&mut self, row: usize) {
        while self.ends.len() < row {
            self.finish_row();
        }
    }

    fn finish_row(&mut self) {
        let (first_state, first_run) = self.starts(self.ends.len());
        let cells = &mut self.states[first_state..];
        cells.sort_unstable();
        self.probabilities.extend(cells.iter().map(|cell| std::mem::take(&mut self.pending[*cell as usize])));
        if self.runs.len() > first_run + 6 {
            let mut runs = self.runs.split_off(first_run);
            runs.sort_by_key(|run| (run.start, run.end));
            runs.into_iter().for_each(|run| self.add_run(run));
        }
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
