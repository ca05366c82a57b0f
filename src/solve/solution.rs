//! What the solver returns, and the record of how it got there.

use super::FiniteModel;
use crate::extremes::extremes;
use crate::grid::Policy;

/// An optimal policy, with its averages and relative values.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// Among tied actions it takes the first.
    pub policy: Policy,
    /// The optimal long-run average cost from each state.
    pub averages: Vec<f64>,
    /// For each state, an interval that holds the optimum from there.
    pub brackets: Vec<[f64; 2]>,
    /// The least is 0.
    pub relative_values: Vec<f64>,
    pub iterations: usize,
    /// Empty unless asked for. It ends with the solution; in a long run, later iterates are thinned.
    pub trace: Vec<Iterate>,
}

/// One step of the solver.
#[derive(Clone, Debug, PartialEq)]
pub struct Iterate {
    /// Counted from 1.
    pub iteration: usize,
    /// Holds the optimum from every start.
    pub bracket: [f64; 2],
    pub relative_values: Vec<f64>,
    /// The best reply to these relative values.
    pub policy: Policy,
}

impl Solution {
    /// Whether two starts have optima that their brackets tell apart.
    pub fn depends_on_start(&self) -> bool {
        let side = |side: usize| extremes(self.brackets.iter().map(|bracket| bracket[side]));
        side(0)[1] > side(1)[0]
    }

    /// c + P·h − average, for each pair. Where the average depends on the start, these rank only the actions
    /// that lead to the same average.
    pub fn q_values(&self, model: &FiniteModel) -> Vec<f64> {
        let mut q_values = model.expect(&self.relative_values);
        for (state, average) in self.averages.iter().enumerate() {
            model.pairs(state).for_each(|pair| q_values[pair] += model.costs()[pair] - average);
        }
        q_values
    }
}

/// Counts iterations, and keeps a bounded sample of them.
pub struct Progress<'a> {
    model: &'a FiniteModel,
    pub iterations: usize,
    trace: Vec<Iterate>,
    capacity: usize,
    stride: usize,
}

impl<'a> Progress<'a> {
    pub fn new(model: &'a FiniteModel, trace: bool) -> Self {
        let states = model.state_count();
        let capacity = if trace { (500_000 / states).clamp(1, 200) } else { 0 };
        Self { model, iterations: 0, trace: Vec::new(), capacity, stride: 1 }
    }

    pub fn is_traced(&self) -> bool {
        self.capacity > 0
    }

    /// Counts an iteration that is not the last.
    pub fn step(&mut self, bracket: [f64; 2], values: &[f64], policy: &[u32]) {
        self.iterations += 1;
        if self.capacity < 2 || !self.iterations.is_multiple_of(self.stride) {
            return;
        }
        let (relative_values, policy) = (from_zero(values.to_vec()), self.policy(policy));
        self.trace.push(Iterate { iteration: self.iterations, bracket, relative_values, policy });
        while self.trace.len() >= self.capacity {
            self.stride *= 2;
            let early = self.capacity / 2;
            self.trace.retain(|kept| kept.iteration <= early || kept.iteration.is_multiple_of(self.stride));
        }
    }

    fn policy(&self, pairs: &[u32]) -> Policy {
        pairs.iter().map(|pair| self.model.action(*pair as usize)).collect()
    }

    pub fn finish(
        &mut self,
        policy: Vec<u32>,
        averages: Vec<f64>,
        brackets: Vec<[f64; 2]>,
        values: Vec<f64>,
    ) -> Solution {
        let (iterations, relative_values) = (self.iterations + 1, from_zero(values));
        let policy = self.policy(&policy);
        let mut trace = std::mem::take(&mut self.trace);
        if self.is_traced() {
            trace.push(Iterate {
                iteration: iterations,
                bracket: extremes(brackets.as_flattened().iter().copied()),
                relative_values: relative_values.clone(),
                policy: policy.clone(),
            });
        }
        Solution { policy, averages, brackets, relative_values, iterations, trace }
    }
}

fn from_zero(mut values: Vec<f64>) -> Vec<f64> {
    let [least, _] = extremes(values.iter().copied());
    values.iter_mut().for_each(|value| *value -= least);
    values
}
