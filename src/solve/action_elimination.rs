//! Action elimination: which actions may be better than the policy's.
//!
//! Most are ruled out without a look at their rows, by two lower bounds. c + P·h is at least c plus the least h, and
//! since the last look it has risen by at least the least change in h.

use std::ops::Range;

use super::chosen::ChosenPairs;
use super::finite::FiniteModel;
use super::scale::ROUNDING;
use super::vector::{add, range};
use crate::extremes::{greater, lesser};

/// The bits in a word of `marks`.
const WORD: usize = 64;

/// Bounds are on c + P·h, and are stored less `offset` so that they stay true as h changes.
pub struct ActionFilter<'a> {
    model: &'a FiniteModel,
    /// A lower bound for each pair.
    bounds: Vec<f64>,
    /// For each state, a lower bound for all the actions that it does not take.
    least_other: Vec<f64>,
    /// The least h. With its cost, this bounds any pair.
    least_value: f64,
    /// The sum of the least changes in h.
    offset: f64,
    values: Vec<f64>,
    /// From the pair `first_pair` on: a bit for each pair that is listed, and its state.
    first_pair: usize,
    marks: Vec<u64>,
    states: Vec<u32>,
}

impl<'a> ActionFilter<'a> {
    /// For values of 0.
    pub fn new(model: &'a FiniteModel) -> Self {
        let least_other = if model.is_chain() { f64::INFINITY } else { f64::NEG_INFINITY };
        Self {
            model,
            bounds: model.costs().to_vec(),
            least_other: vec![least_other; model.state_count()],
            least_value: 0.0,
            offset: 0.0,
            values: vec![0.0; model.state_count()],
            first_pair: 0,
            marks: Vec::new(),
            states: Vec::new(),
        }
    }

    /// Moves on to other values, whose increments are at most of this size.
    pub fn set_values(&mut self, values: &[f64], increment_size: f64) {
        let [least, greatest] = range(values);
        let slack = ROUNDING * (greatest - least + self.offset.abs() + increment_size);
        add(&mut self.values, -1.0, values, 0.0);
        let [_, greatest_fall] = range(&self.values);
        self.offset -= greatest_fall + 2.0 * slack;
        self.least_value = least - slack - self.offset;
        self.values.copy_from_slice(values);
    }

    /// An increment c + P·h − h as a bound.
    #[inline(always)]
    fn bound(&self, state: usize, increment: f64) -> f64 {
        increment + (self.values[state] - self.offset)
    }

    /// Lists the pairs of these states that may have less than the policy's increment.
    ///
    /// Which pairs pass cannot be predicted, so neither a branch nor an address here depends on that.
    #[inline(never)]
    pub fn list_candidates(&mut self, states: Range<usize>, policy: &ChosenPairs, increments: &[f64]) {
        let (model, least_value) = (self.model, self.least_value);
        self.first_pair = model.pairs(states.start).start;
        let count = model.pairs(states.end - 1).end - self.first_pair;
        self.marks.clear();
        self.marks.resize(count / WORD + 1, 0);
        self.states.resize(count.max(self.states.len()), 0);
        for state in states {
            let current = self.bound(state, increments[state]);
            if self.least_other[state] >= current {
                continue;
            }
            let (pairs, chosen) = (model.pairs(state), policy.pair(state));
            self.bounds[chosen] = f64::INFINITY;
            let mut least_other = f64::INFINITY;
            let mut at = pairs.start - self.first_pair;
            let mut word = self.marks[at / WORD];
            let owners = &mut self.states[at..][..pairs.len()];
            let (bounds, costs) = (&self.bounds[pairs.clone()], &model.costs()[pairs]);
            for ((&bound, cost), owner) in bounds.iter().zip(costs).zip(owners) {
                let bound = greater(bound, cost + least_value);
                word |= u64::from(bound < current) << (at % WORD);
                least_other = lesser(bound, least_other);
                *owner = state as u32;
                at += 1;
                if at.is_multiple_of(WORD) {
                    self.marks[at / WORD - 1] = std::mem::take(&mut word);
                }
            }
            self.marks[at / WORD] = word;
            self.bounds[chosen] = current;
            self.least_other[state] = least_other;
        }
    }

    /// Visits each listed state and pair, in order. The visit returns the pair's increment.
    #[inline(always)]
    pub fn visit_candidates(&mut self, mut visit: impl FnMut(usize, usize) -> f64) {
        let (bounds, values) = (&mut self.bounds[self.first_pair..], &self.values[..]);
        for (index, mut word) in self.marks.iter().copied().enumerate() {
            while word != 0 {
                let at = WORD * index + word.trailing_zeros() as usize;
                let state = self.states[at] as usize;
                bounds[at] = visit(state, self.first_pair + at) + (values[state] - self.offset);
                word &= word - 1;
            }
        }
    }

    /// The pairs before a state's chosen one that may have at most this increment.
    pub fn earlier(&self, state: usize, chosen: usize, increment: f64) -> impl Iterator<Item = usize> {
        let bound = self.bound(state, increment);
        let first_pair =
            if self.least_other[state] <= bound { self.model.pairs(state).start } else { chosen };
        (first_pair..chosen).filter(move |&pair| self.bounds[pair] <= bound)
    }
}
