//! The symmetric Gauss–Seidel preconditioner: one sweep up the states and one down.
//!
//! With I − P = D − L − U, for its diagonal and its two triangles, this solves (D − L)·D⁻¹·(D − U)·x = b. A change
//! then travels as far in one step as the chain drifts one way, where a product with P moves it by one state. Runs are
//! left out, since they carry a change far by themselves.

use super::blocks::blocks;
use super::matrix::TransitionMatrix;
use crate::work;

/// The work of a row, which has to wait for the one before.
const ROW_WORK: usize = 6;

pub struct Sweeps {
    /// Where the rows of L begin, and then those of U from the last state down.
    starts: Vec<u32>,
    states: Vec<u32>,
    /// Divided by the diagonal.
    probabilities: Vec<f64>,
}

impl Sweeps {
    /// For P or its transpose, with the inverse of the diagonal. A state whose scale is 0 takes no part.
    pub async fn new(matrix: &TransitionMatrix<'_>, scales: &[f64], transposed: bool) -> Self {
        let count = scales.len();
        let mut sweeps =
            Self { starts: vec![0; 2 * count + 2], states: Vec::new(), probabilities: Vec::new() };
        // The first pass counts each row's entries two places on, so that the second leaves its start in place.
        for is_counting in [true, false] {
            for state in 0..count {
                let moves = matrix.row(state).singles();
                work::spend(10 + 4 * moves.len()).await;
                for (next, probability) in moves.filter(|&(next, _)| next != state) {
                    let (from, to) = if transposed { (next, state) } else { (state, next) };
                    let row = if to < from { from } else { 2 * count - 1 - from };
                    if is_counting {
                        sweeps.starts[row + 2] += 1;
                    } else {
                        let place = sweeps.starts[row + 1] as usize;
                        sweeps.starts[row + 1] += 1;
                        sweeps.states[place] = to as u32;
                        sweeps.probabilities[place] = probability * scales[from];
                    }
                }
            }
            if is_counting {
                let mut end = 0;
                for start in &mut sweeps.starts {
                    end += *start;
                    *start = end;
                }
                sweeps.states = vec![0; end as usize];
                sweeps.probabilities = vec![0.0; end as usize];
            }
        }
        sweeps
    }

    pub fn work(&self) -> usize {
        self.states.len() + ROW_WORK * self.starts.len()
    }

    /// Turns D⁻¹·b into x.
    pub async fn solve(&self, values: &mut [f64]) {
        for (rows, work) in blocks(2 * values.len(), self.work()) {
            self.sweep(rows, values);
            work::spend(work).await;
        }
    }

    #[inline(never)]
    fn sweep(&self, rows: std::ops::Range<usize>, values: &mut [f64]) {
        for row in rows {
            let state = row.min(2 * values.len() - 1 - row);
            let entries = self.starts[row] as usize..self.starts[row + 1] as usize;
            let moves = self.states[entries.clone()].iter().zip(&self.probabilities[entries]);
            values[state] = moves.fold(values[state], |sum, (&next, p)| sum + p * values[next as usize]);
        }
    }
}
