//! A finite model: a cost and a row of transition probabilities for each available (state, action) pair.

use std::borrow::Cow;
use std::ops::Range;

use super::product::Product;
use crate::{Error, Result, work};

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
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row<'a> {
    pub states: &'a [u32],
    pub probabilities: &'a [f64],
    pub runs: &'a [Run],
}

impl Row<'_> {
    pub(super) fn entry_count(&self) -> usize {
        self.states.len() + self.runs.len()
    }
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

    /// A model from each state's actions, each a cost and the probability of every next state. A row may miss
    /// a sum of 1 by 1e-5, and is then rescaled.
    pub fn from_dense(actions: &[Vec<(f64, Vec<f64>)>]) -> Result<Self> {
        let count = actions.len();
        let mut model = Self::new(vec![1.0; count]);
        for (state, actions) in actions.iter().enumerate() {
            for (action, (cost, row)) in actions.iter().enumerate() {
                let total: f64 = row.iter().sum();
                let fault =
                    |fault: String| Err(Error::new(format!("state {state}, action {action}: {fault}")));
                if row.len() != count {
                    return fault(format!("{} probabilities are given for {count} states", row.len()));
                } else if let Some(bad) = row.iter().find(|p| p.is_nan() || **p < 0.0) {
                    return fault(format!("{bad} is not a probability"));
                } else if (total - 1.0).abs() > 1e-5 {
                    return fault(format!("the probabilities sum to {total}, not 1"));
                }
                let (states, probabilities): (Vec<u32>, Vec<f64>) =
                    (0..).zip(row).filter(|(_, p)| **p > 0.0).map(|(next, p)| (next, p / total)).unzip();
                model.push(
                    state,
                    action,
                    *cost,
                    Row { states: &states, probabilities: &probabilities, runs: &[] },
                );
            }
        }
        model.check().map(|()| model)
    }

    /// Makes room for so many more pairs and single entries.
    pub fn reserve(&mut self, pairs: usize, entries: usize) {
        for per_pair in [&mut self.actions, &mut self.first_single, &mut self.first_run] {
            per_pair.reserve(pairs);
        }
        self.costs.reserve(pairs);
        self.states.reserve(entries);
        self.probabilities.reserve(entries);
    }

    /// Adds a pair. States come in order, none skipped.
    pub fn push(&mut self, state: usize, action: usize, cost: f64, row: Row<'_>) {
        self.actions.push(action as u32);
        self.costs.push(cost);
        self.push_row(row);
        self.first_pair.resize(state + 2, 0);
        self.first_pair[state + 1] = self.costs.len() as u32;
    }

    #[inline]
    fn push_row(&mut self, row: Row<'_>) {
        self.states.extend_from_slice(row.states);
        self.probabilities.extend_from_slice(row.probabilities);
        self.runs.extend_from_slice(row.runs);
        self.first_single.push(self.states.len() as u32);
        self.first_run.push(self.runs.len() as u32);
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

    #[inline]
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

    #[inline(always)]
    pub fn row(&self, pair: usize) -> Row<'_> {
        let singles = self.first_single[pair] as usize..self.first_single[pair + 1] as usize;
        let runs = self.first_run[pair] as usize..self.first_run[pair + 1] as usize;
        Row {
            states: &self.states[singles.clone()],
            probabilities: &self.probabilities[singles],
            runs: &self.runs[runs],
        }
    }

    /// The probability of each next state.
    pub fn dense_row(&self, pair: usize) -> Vec<f64> {
        let row = self.row(pair);
        let mut dense = vec![0.0; self.state_count()];
        for (&next, probability) in row.states.iter().zip(row.probabilities) {
            dense[next as usize] += probability;
        }
        for run in row.runs {
            (run.start as usize..run.end as usize)
                .for_each(|next| dense[next] += run.density * self.widths[next]);
        }
        dense
    }

    /// P·h: for each pair, the expected value of the next state.
    pub fn expect(&self, values: &[f64]) -> Vec<f64> {
        let mut product = Product::new(self);
        product.load(values);
        let mut expected = Vec::with_capacity(self.pair_count());
        for (state, &own) in values.iter().enumerate() {
            expected.extend(self.pairs(state).map(|pair| own + product.drift(self.row(pair), values, own)));
        }
        expected
    }

    #[inline(always)]
    pub(super) fn rows(&self, pairs: Range<usize>) -> impl Iterator<Item = Row<'_>> {
        let singles = self.first_single[pairs.start..=pairs.end].windows(2);
        singles.zip(self.first_run[pairs.start..=pairs.end].windows(2)).map(|(singles, runs)| {
            let singles = singles[0] as usize..singles[1] as usize;
            let runs = &self.runs[runs[0] as usize..runs[1] as usize];
            Row { states: &self.states[singles.clone()], probabilities: &self.probabilities[singles], runs }
        })
    }

    /// The states in stretches short enough to run without a pause, each with the work of visiting its rows.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (Range<usize>, usize)> + use<> {
        let states = self.state_count();
        let each = (self.entry_count() + 8 * self.pair_count()) / states;
        let length = (200_000 / each).max(1);
        (0..states)
            .step_by(length)
            .map(move |start| (start..states.min(start + length), each * length.min(states - start)))
    }

    pub(super) fn has_runs(&self) -> bool {
        !self.runs.is_empty()
    }

    pub(super) fn is_chain(&self) -> bool {
        self.pair_count() == self.state_count()
    }

    /// The Markov chain that a policy makes of this model.
    pub(super) async fn chain(&self, policy: &[u32]) -> Cow<'_, Self> {
        if self.is_chain() {
            return Cow::Borrowed(self);
        }
        let mut chain = Self::new(self.widths.clone());
        let rows = policy.iter().map(|&pair| self.row(pair as usize));
        let (singles, runs) =
            rows.fold((0, 0), |sum, row| (sum.0 + row.states.len(), sum.1 + row.runs.len()));
        chain.states.reserve_exact(singles);
        chain.probabilities.reserve_exact(singles);
        chain.runs.reserve_exact(runs);
        chain.first_pair = (0..=policy.len() as u32).collect();
        chain.actions = vec![0; policy.len()];
        chain.costs = policy.iter().map(|&pair| self.costs[pair as usize]).collect();
        for &pair in policy {
            let row = self.row(pair as usize);
            chain.push_row(row);
            work::spend(20 + 2 * row.entry_count()).await;
        }
        Cow::Owned(chain)
    }

    /// Refuses a model without states, a state without actions, and a cost that is not finite.
    pub(super) fn check(&self) -> Result<()> {
        if self.widths.is_empty() {
            return Err(Error::new("the model has no states"));
        }
        for state in 0..self.state_count() {
            if state + 1 >= self.first_pair.len() || self.pairs(state).is_empty() {
                return Err(Error::new(format!("state {state} has no action")));
            }
            if let Some(pair) = self.pairs(state).find(|&pair| !self.costs[pair].is_finite()) {
                let (action, cost) = (self.action(pair), self.costs[pair]);
                return Err(Error::new(format!("state {state}, action {action}: the cost is {cost}")));
            }
        }
        Ok(())
    }
}
