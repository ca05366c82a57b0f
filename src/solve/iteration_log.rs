//! Counts the solver's iterations, keeps a bounded sample of them, and makes the solution of the last.

use super::chosen::ChosenPairs;
use super::finite::FiniteModel;
use super::solution::{Iterate, Solution};
use crate::extremes::extremes;

/// Limits on the memory of a trace: in iterates, and in relative values over all of them.
const MOST_ITERATES: usize = 200;
const MOST_VALUES: usize = 500_000;

pub struct IterationLog<'a> {
    model: &'a FiniteModel,
    iterations: usize,
    trace: Vec<Iterate>,
    /// The most iterates that the trace may end with.
    capacity: usize,
    /// After the first few, only iterations whose number is a multiple of this are kept.
    stride: usize,
}

impl<'a> IterationLog<'a> {
    pub fn new(model: &'a FiniteModel, trace: bool) -> Self {
        let capacity = if trace { (MOST_VALUES / model.state_count()).clamp(1, MOST_ITERATES) } else { 0 };
        Self { model, iterations: 0, trace: Vec::new(), capacity, stride: 1 }
    }

    pub fn is_traced(&self) -> bool {
        self.capacity > 0
    }

    /// Counts an iteration that is not the last.
    pub fn step(&mut self, bracket: [f64; 2], values: &[f64], policy: &ChosenPairs) {
        self.iterations += 1;
        if self.capacity < 2 || !self.iterations.is_multiple_of(self.stride) {
            return;
        }
        self.trace.push(Iterate {
            iteration: self.iterations,
            bracket,
            relative_values: from_zero(values.to_vec()),
            policy: policy.to_policy(self.model),
        });
        while self.trace.len() >= self.capacity {
            self.stride *= 2;
            let early = self.capacity / 2;
            self.trace.retain(|kept| kept.iteration <= early || kept.iteration.is_multiple_of(self.stride));
        }
    }

    /// Makes the solution of the last iteration, and hands it the trace.
    pub fn finish(
        &mut self,
        policy: &ChosenPairs,
        averages: Vec<f64>,
        brackets: Vec<[f64; 2]>,
        values: Vec<f64>,
    ) -> Solution {
        let iterations = self.iterations + 1;
        let relative_values = from_zero(values);
        let policy = policy.to_policy(self.model);
        let mut trace = std::mem::take(&mut self.trace);
        if self.is_traced() {
            trace.push(Iterate {
                iteration: iterations,
                bracket: extremes(brackets.as_flattened().iter().copied()),
                relative_values: relative_values.clone(),
                policy: policy.clone(),
            });
        }
        Solution { policy, averages, brackets, relative_values, losing_pairs: Vec::new(), iterations, trace }
    }
}

/// The values less the least.
pub fn from_zero(mut values: Vec<f64>) -> Vec<f64> {
    let [least, _] = extremes(values.iter().copied());
    for value in &mut values {
        *value -= least;
    }
    values
}
