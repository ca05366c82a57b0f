//! Which actions may be better than the policy's. Most are ruled out without a look at their rows: c + P·h is at
//! least c plus the least h, and since the last look it has risen by at least the least change in h.

use std::ops::Range;

use super::FiniteModel;
use super::scale::ROUNDING;
use super::vector::{add, range};
use crate::extremes::{greater, lesser};

/// Bounds are on c + P·h, and are stored less `risen` so that they stay true as h changes.
pub struct Shortlist<'a> {
    model: &'a FiniteModel,
    /// A lower bound for each pair.
    bounds: Vec<f64>,
    /// For each state, a lower bound for all the actions that it does not take.
    rivals: Vec<f64>,
    /// With its cost, this bounds any pair.
    floor: f64,
    /// The sum of the least changes in h.
    risen: f64,
    values: Vec<f64>,
    /// From the pair `first` on: a bit for each pair that is listed, and its state.
    first: usize,
    marks: Vec<u64>,
    states: Vec<u32>,
}

impl<'a> Shortlist<'a> {
    /// For values of 0.
    pub fn new(model: &'a FiniteModel) -> Self {
        let rival = if model.is_chain() { f64::INFINITY } else { f64::NEG_INFINITY };
        Self {
            model,
            bounds: model.costs().to_vec(),
            rivals: vec![rival; model.state_count()],
            floor: 0.0,
            risen: 0.0,
            values: vec![0.0; model.state_count()],
            first: 0,
            marks: Vec::new(),
            states: Vec::new(),
        }
    }

    /// Moves on to other values, whose increments are at most of this size.
    pub fn follow(&mut self, values: &[f64], increment_size: f64) {
        let [least, greatest] = range(values);
        let slack = ROUNDING * (greatest - least + self.risen.abs() + increment_size);
        add(&mut self.values, -1.0, values, 0.0);
        self.risen -= range(&self.values)[1] + 2.0 * slack;
        self.floor = least - slack - self.risen;
        self.values.copy_from_slice(values);
    }

    /// An increment c + P·h − h as a bound.
    #[inline(always)]
    fn bound(&self, state: usize, increment: f64) -> f64 {
        increment + (self.values[state] - self.risen)
    }

    /// Lists the pairs of these states that may have less than the policy's increment.
    ///
    /// Which pairs pass cannot be predicted, so neither a branch nor an address here depends on that.
    #[inline(never)]
    pub fn draw_up(&mut self, states: Range<usize>, policy: &[u32], increments: &[f64]) {
        let (model, floor) = (self.model, self.floor);
        self.first = model.pairs(states.start).start;
        let count = model.pairs(states.end - 1).end - self.first;
        self.marks.clear();
        self.marks.resize(count / 64 + 1, 0);
        self.states.resize(count.max(self.states.len()), 0);
        for state in states {
            let current = self.bound(state, increments[state]);
            if self.rivals[state] >= current {
                continue;
            }
            let (pairs, chosen) = (model.pairs(state), policy[state] as usize);
            self.bounds[chosen] = f64::INFINITY;
            let (mut rival, mut at) = (f64::INFINITY, pairs.start - self.first);
            let (mut word, owners) = (self.marks[at / 64], &mut self.states[at..][..pairs.len()]);
            for ((&bound, cost), owner) in
                self.bounds[pairs.clone()].iter().zip(&model.costs()[pairs]).zip(owners)
            {
                let bound = greater(bound, cost + floor);
                word |= u64::from(bound < current) << (at % 64);
                (rival, *owner, at) = (lesser(bound, rival), state as u32, at + 1);
                if at % 64 == 0 {
                    self.marks[at / 64 - 1] = std::mem::take(&mut word);
                }
            }
            (self.marks[at / 64], self.bounds[chosen], self.rivals[state]) = (word, current, rival);
        }
    }

    /// Visits each listed state and pair, in order. The visit returns the pair's increment.
    #[inline(always)]
    pub fn review(&mut self, mut visit: impl FnMut(usize, usize) -> f64) {
        let (bounds, values) = (&mut self.bounds[self.first..], &self.values[..]);
        for (index, mut word) in self.marks.iter().copied().enumerate() {
            while word != 0 {
                let at = 64 * index + word.trailing_zeros() as usize;
                let state = self.states[at] as usize;
                bounds[at] = visit(state, self.first + at) + (values[state] - self.risen);
                word &= word - 1;
            }
        }
    }

    /// The pairs before a state's chosen one that may have at most this increment.
    pub fn earlier(&self, state: usize, chosen: usize, increment: f64) -> impl Iterator<Item = usize> {
        let bound = self.bound(state, increment);
        let first = if self.rivals[state] <= bound { self.model.pairs(state).start } else { chosen };
        (first..chosen).filter(move |&pair| self.bounds[pair] <= bound)
    }
}
