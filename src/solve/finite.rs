//! A finite model: a cost and a row of transition probabilities for each available (state, action) pair.

use std::ops::Range;

use super::product::Product;
use super::rows::{Moves, RowIndex, Rows, StoredRow};
use crate::grid::{Policy, Row};
use crate::{Error, Result};

/// A finite average-cost problem, always one of minimising. Pairs are numbered state by state, and within a
/// state in the order of their actions. A model with one pair a state is a Markov chain with costs.
#[derive(Clone, Debug)]
pub struct FiniteModel {
    widths: Vec<f64>,
    first_pair: Vec<u32>,
    actions: Vec<u32>,
    costs: Vec<f64>,
    pair_rows: Vec<RowIndex>,
    rows: Rows,
    entries: usize,
}

impl FiniteModel {
    /// An empty model over states with these widths, which say how a [`StateRun`](super::StateRun) divides its probability.
    pub fn new(widths: Vec<f64>) -> Self {
        Self::new_unchecked(widths)
    }

    /// The engine's own builders come in by the `unchecked` methods, which store what they are given bit for bit.
    pub(crate) fn new_unchecked(widths: Vec<f64>) -> Self {
        Self {
            widths,
            first_pair: vec![0],
            actions: Vec::new(),
            costs: Vec::new(),
            pair_rows: Vec::new(),
            rows: Rows::new(),
            entries: 0,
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
                    |fault: String| Err(Error::model(format!("state {state}, action {action}: {fault}")));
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

    /// Makes room for so many more pairs and stored single entries.
    pub fn reserve(&mut self, pairs: usize, entries: usize) {
        self.actions.reserve(pairs);
        self.costs.reserve(pairs);
        self.pair_rows.reserve(pairs);
        self.rows.reserve(entries);
    }

    /// Adds a pair. States come in order, none skipped.
    pub fn push(&mut self, state: usize, action: usize, cost: f64, row: Row<'_>) {
        self.push_unchecked(state, action, cost, row);
    }

    pub(crate) fn push_unchecked(&mut self, state: usize, action: usize, cost: f64, row: Row<'_>) {
        let row = self.store_unchecked(row);
        self.push_stored_unchecked(state, action, cost, row);
    }

    /// Stores a row once for all the pairs that have it, or a [shift](StoredRow::shifted) of it.
    #[inline]
    pub fn store(&mut self, row: Row<'_>) -> StoredRow {
        StoredRow(self.store_unchecked(row))
    }

    #[inline]
    pub(crate) fn store_unchecked(&mut self, row: Row<'_>) -> RowIndex {
        self.rows.store(row)
    }

    /// Like [`push`](Self::push), with a row that this model has stored.
    #[inline]
    pub fn push_stored(&mut self, state: usize, action: usize, cost: f64, row: StoredRow) {
        self.push_stored_unchecked(state, action, cost, row.0);
    }

    #[inline]
    pub(crate) fn push_stored_unchecked(&mut self, state: usize, action: usize, cost: f64, row: RowIndex) {
        self.actions.push(action as u32);
        self.costs.push(cost);
        self.pair_rows.push(row);
        self.entries += self.rows.get(row).entry_count();
        while self.first_pair.len() < state + 2 {
            self.first_pair.push(self.costs.len() as u32 - 1);
        }
        self.first_pair[state + 1] = self.costs.len() as u32;
    }

    pub fn state_count(&self) -> usize {
        self.widths.len()
    }

    pub fn pair_count(&self) -> usize {
        self.costs.len()
    }

    /// The entries of every pair's row, which is what the time of one product follows.
    pub fn entry_count(&self) -> usize {
        self.entries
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

    /// The number of a pair, if the state has the action.
    #[inline]
    pub fn find_pair(&self, state: usize, action: usize) -> Option<usize> {
        let pairs = self.pairs(state);
        // Most states have every action, or the first few.
        let usual = pairs.start + action;
        if pairs.contains(&usual) && self.action(usual) == action {
            return Some(usual);
        }
        pairs.into_iter().find(|pair| self.action(*pair) == action)
    }

    /// The pair that a policy of this model takes in a state.
    #[inline]
    pub(crate) fn chosen_pair(&self, policy: &Policy, state: usize) -> usize {
        self.find_pair(state, policy.action(state)).expect("a policy takes available actions")
    }

    /// The pair that a policy takes in each state, or why it is no policy of this model.
    pub(super) fn chosen_pairs(&self, policy: &Policy) -> Result<Vec<u32>> {
        let refusal =
            || Error::setting("the policy must choose, for each state, one of that state's actions");
        if policy.cell_count() != self.state_count() {
            return Err(refusal());
        }
        let chosen =
            |(state, action)| self.find_pair(state, action).map(|pair| pair as u32).ok_or_else(refusal);
        policy.actions().enumerate().map(chosen).collect()
    }

    /// The policy that takes each state's first action: the only one, in a chain.
    pub(crate) fn first_policy(&self) -> Policy {
        (0..self.state_count()).map(|state| self.action(self.pairs(state).start)).collect()
    }

    /// The first action with the least value in each state, from a value for each pair.
    pub(crate) fn greedy(&self, q_values: &[f64]) -> Policy {
        let best = |state| self.pairs(state).min_by(|a, b| q_values[*a].total_cmp(&q_values[*b]));
        (0..self.state_count()).map(|state| self.action(best(state).unwrap_or(0))).collect()
    }

    /// The mean of a quantity of the pairs under a policy, given the share of time in each state.
    pub(crate) fn mean_under(&self, policy: &Policy, shares: &[f64], of_pair: &[f64]) -> f64 {
        shares.iter().enumerate().map(|(state, share)| share * of_pair[self.chosen_pair(policy, state)]).sum()
    }

    /// The cost of each pair.
    pub fn costs(&self) -> &[f64] {
        &self.costs
    }

    #[inline(always)]
    pub fn row(&self, pair: usize) -> Moves<'_> {
        self.rows.get(self.pair_rows[pair])
    }

    /// The probability of each next state.
    pub fn dense_row(&self, pair: usize) -> Vec<f64> {
        let row = self.row(pair);
        let mut dense = vec![0.0; self.state_count()];
        row.singles().for_each(|(next, probability)| dense[next] += probability);
        for run in row.runs() {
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

    pub(super) fn has_runs(&self) -> bool {
        self.rows.has_runs()
    }

    pub(super) fn is_chain(&self) -> bool {
        self.pair_count() == self.state_count()
    }

    /// Refuses a model without states, a state without actions, and a cost that is not finite.
    pub(super) fn check(&self) -> Result<()> {
        if self.widths.is_empty() {
            return Err(Error::model("the model has no states"));
        }
        for state in 0..self.state_count() {
            if state + 1 >= self.first_pair.len() || self.pairs(state).is_empty() {
                return Err(Error::model(format!("state {state} has no action")));
            }
            if let Some(pair) = self.pairs(state).find(|&pair| !self.costs[pair].is_finite()) {
                let (action, cost) = (self.action(pair), self.costs[pair]);
                return Err(Error::model(format!("state {state}, action {action}: the cost is {cost}")));
            }
        }
        Ok(())
    }
}

/// So many items in stretches short enough to run without a pause, each with its share of the work.
pub fn blocks(count: usize, work: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
    let each = work.div_ceil(count);
    let length = (200_000 / each).max(1);
    (0..count)
        .step_by(length)
        .map(move |start| (start..count.min(start + length), each * length.min(count - start)))
}
