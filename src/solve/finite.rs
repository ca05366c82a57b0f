//! A finite model: a cost and a row of transition probabilities for each available (state, action) pair.

use std::ops::Range;

/// Probability spread over the states `start..end`: state `j` gets `density × width(j)`.
///
/// A uniform reset makes the transition matrix dense; as a run it is one entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub start: u32,
    pub end: u32,
    pub density: f64,
}

/// The law of the next state: single states with their probabilities, plus runs. Entries may overlap, and
/// then add up. Every stored weight is positive, and together they sum to 1 up to rounding.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub states: &'a [u32],
    pub probabilities: &'a [f64],
    pub runs: &'a [Run],
}

/// A finite average-cost problem, always one of minimising. Pairs are numbered state by state, and within a
/// state in the order of their actions. A model with one pair a state is a Markov chain with costs.
#[derive(Clone, Debug)]
pub struct FiniteModel {
    widths: Vec<f64>,
    first_pair: Vec<u32>,
    actions: Vec<u32>,
    costs: Vec<f64>,
    first_single: Vec<u32>,
    states: Vec<u32>,
    probabilities: Vec<f64>,
    first_run: Vec<u32>,
    runs: Vec<Run>,
}

impl FiniteModel {
    /// An empty model over states with these widths, which say how a [`Run`] divides its probability.
    pub fn new(widths: Vec<f64>) -> Self {
        Self {
            widths,
            first_pair: vec![0],
            actions: Vec::new(),
            costs: Vec::new(),
            first_single: vec![0],
            states: Vec::new(),
            probabilities: Vec::new(),
            first_run: vec![0],
            runs: Vec::new(),
        }
    }

    /// Adds a pair. States come in order, none skipped.
    pub fn push(&mut self, state: usize, action: usize, cost: f64, row: Row<'_>) {
        self.actions.push(action as u32);
        self.costs.push(cost);
        self.states.extend_from_slice(row.states);
        self.probabilities.extend_from_slice(row.probabilities);
        self.runs.extend_from_slice(row.runs);
        self.first_single.push(self.states.len() as u32);
        self.first_run.push(self.runs.len() as u32);
        self.first_pair.resize(state + 2, 0);
        self.first_pair[state + 1] = self.costs.len() as u32;
    }

    pub fn state_count(&self) -> usize {
        self.widths.len()
    }

    pub fn pair_count(&self) -> usize {
        self.costs.len()
    }

    /// Stored entries, which is what memory and the time of one product follow.
    pub fn entry_count(&self) -> usize {
        self.states.len() + self.runs.len()
    }

    pub fn widths(&self) -> &[f64] {
        &self.widths
    }

    pub fn pairs(&self, state: usize) -> Range<usize> {
        self.first_pair[state] as usize..self.first_pair[state + 1] as usize
    }

    pub fn action(&self, pair: usize) -> usize {
        self.actions[pair] as usize
    }

    /// The cost of each pair.
    pub fn costs(&self) -> &[f64] {
        &self.costs
    }

    pub fn row(&self, pair: usize) -> Row<'_> {
        let singles = self.first_single[pair] as usize..self.first_single[pair + 1] as usize;
        let runs = self.first_run[pair] as usize..self.first_run[pair + 1] as usize;
        Row {
            states: &self.states[singles.clone()],
            probabilities: &self.probabilities[singles],
            runs: &self.runs[runs],
        }
    }
}
