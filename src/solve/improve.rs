//! Better actions for an evaluated policy, with averages g and relative values h.
//!
//! An action is better if it leads to a lower average, P·g < g, or failing that to the same average and a negative
//! advantage, c + P·h − h − g < 0. Both tests allow for the evaluation's error.

use super::chosen::ChosenPairs;
use super::double_double::DoubleDouble;
use super::evaluation::PolicyEvaluation;
use super::finite::FiniteModel;
use super::scale::{ACCURACY, CostScale, ROUNDING};
use super::tree::{RunTree, mix};
use crate::extremes::extremes;
use crate::work;

/// Actions this close, relative to the natural scale, are tied. It is 20 times the [`ACCURACY`] of an evaluation.
const TIE: f64 = 2e-11;
/// A gain of this many tolerances is not noise. Smaller ones make policy iteration raise its margin.
const CLEAR: f64 = 100.0;

/// The outcome of one round of improvement.
pub struct Improvement {
    pub policy: ChosenPairs,
    /// The old policy, but with the first of any tied actions.
    pub first_tied: ChosenPairs,
    /// The pairs that lead to a higher average.
    pub losing: Vec<usize>,
    /// Whether any change gains far more than the tolerance.
    pub is_clear: bool,
    /// The most that any other action may gain on the old policy in one step.
    pub possible_gain: f64,
    /// The extremes of Th − h.
    pub bracket: [f64; 2],
}

impl Improvement {
    /// One that changes nothing.
    pub fn none(policy: &ChosenPairs) -> Self {
        let bracket = [f64::INFINITY, f64::NEG_INFINITY];
        Self {
            policy: policy.clone(),
            first_tied: policy.clone(),
            losing: Vec::new(),
            is_clear: false,
            possible_gain: 0.0,
            bracket,
        }
    }
}

/// One action, measured by a policy's evaluation.
#[derive(Clone, Copy)]
struct ActionValue {
    pair: usize,
    /// P·g − g, or 0 if that is within its error.
    average_change: f64,
    average_change_error: f64,
    /// c + P·h − h − g.
    advantage: f64,
    /// The size of the advantage's terms.
    size: f64,
}

/// Compares each state's actions under one evaluation.
pub struct Improver<'a> {
    model: &'a FiniteModel,
    tree: &'a RunTree,
    evaluation: &'a mut PolicyEvaluation,
    /// The greatest difference between two starts' averages.
    spread: f64,
    scale: CostScale,
    /// The actions of the state at hand.
    actions: Vec<ActionValue>,
}

impl<'a> Improver<'a> {
    pub fn new(
        model: &'a FiniteModel,
        tree: &'a RunTree,
        scale: CostScale,
        evaluation: &'a mut PolicyEvaluation,
    ) -> Self {
        let PolicyEvaluation { averages, mixture_errors, values, .. } = evaluation;
        tree.average(values);
        for node in tree.inner().rev() {
            let (halves, probabilities) = tree.halves(node);
            let (average, spread) = mix(&halves, &probabilities, averages, 0.0);
            averages[node] = average;
            let mut error = ACCURACY * spread;
            for (half, probability) in halves.into_iter().zip(probabilities) {
                error += probability * mixture_errors[half as usize];
            }
            mixture_errors[node] = error;
        }
        let [least, greatest] = extremes(averages.iter().map(|average| average.minus(averages[0])));

        Self { model, tree, evaluation, spread: greatest - least, scale, actions: Vec::new() }
    }

    /// Fills `actions` for a state, and returns the work done.
    fn value_actions(&mut self, state: usize) -> usize {
        let PolicyEvaluation { averages, mixture_errors, values, .. } = &*self.evaluation;
        let mut work = 0;
        self.actions.clear();
        for pair in self.model.pairs(state) {
            let row = self.model.row(pair);
            let (drift, size) = self.tree.drift(row, values, values[state], &mut work);
            let excess = DoubleDouble::new(self.model.costs()[pair]).minus(averages[state]);
            let (mut change, mut change_error) = (0.0, 0.0);
            if self.spread > 0.0 {
                // Each next state is compared alone, so that rounding among likely ones cannot hide an unlikely one.
                work += self.tree.targets(row, |next, probability| {
                    let difference = averages[next].minus(averages[state]);
                    let error = mixture_errors[next] + mixture_errors[state];
                    if difference.abs() > error {
                        change += probability * difference;
                        change_error += probability * (error + ACCURACY * difference.abs());
                    }
                });
            }
            self.actions.push(ActionValue {
                pair,
                average_change: if change.abs() > change_error { change } else { 0.0 },
                average_change_error: change_error,
                advantage: excess + drift,
                size: excess.abs() + size,
            });
        }
        work
    }

    /// The first of the best actions, unless the current one is among them.
    fn best(&self, current: ActionValue) -> ActionValue {
        let mut best = current;
        for &other in &self.actions {
            if (other.average_change, other.advantage) < (best.average_change, best.advantage) {
                best = other;
            }
        }
        best
    }

    /// How far apart two actions' advantages may be and still count as tied.
    fn tolerance(&self, state: usize, one: &ActionValue, other: &ActionValue) -> f64 {
        TIE * self.scale.of(self.evaluation.averages[state].high) + ROUNDING * (one.size + other.size)
    }

    /// Howard's step. An action replaces the current one if it is better by `margin` times the tolerance.
    pub async fn improve(&mut self, policy: &ChosenPairs, margin: f64, has_cycled: bool) -> Improvement {
        let mut result = Improvement::none(policy);
        // A change of average too slight to show in the next evaluation can be taken and given back for ever. Passing
        // one over ends that, but leaves the bracket open.
        let slight = if has_cycled { margin * ACCURACY * self.spread } else { 0.0 };
        for state in 0..policy.state_count() {
            work::spend(self.value_actions(state)).await;
            let place = policy.pair(state) - self.model.pairs(state).start;
            if self.ignore_slight_changes(place, slight) {
                result.possible_gain = result.possible_gain.max(self.spread);
            }
            self.improve_state(state, self.actions[place], margin, &mut result);
            if self.spread > 0.0 {
                let losing = self.actions.iter().filter(|other| other.average_change > 0.0);
                result.losing.extend(losing.map(|other| other.pair));
            }
            let [low, high] = self.least_increment(state);
            result.bracket = [low.min(result.bracket[0]), high.max(result.bracket[1])];
        }
        result
    }

    /// Sets to 0 each change of average that is within the evaluation's error, or is a fall of at most `slight`. The
    /// current action is at `place`. Returns whether a fall beyond that error was passed over.
    fn ignore_slight_changes(&mut self, place: usize, slight: f64) -> bool {
        // The current action's change would be 0 but for the evaluation's error.
        let ActionValue { average_change: change, average_change_error: error, .. } = self.actions[place];
        let spurious = if change == 0.0 { 0.0 } else { change + error.copysign(change) };
        let passed_over = -slight..spurious.min(0.0);
        let has_passed_over = self.actions.iter().any(|other| passed_over.contains(&other.average_change));
        let ignored = spurious.min(-slight)..=spurious.max(0.0);
        for other in &mut self.actions {
            if ignored.contains(&other.average_change) {
                other.average_change = 0.0;
            }
        }
        has_passed_over
    }

    /// Enters a state's better action, its first tied one, and what its other actions may gain.
    fn improve_state(&self, state: usize, current: ActionValue, margin: f64, result: &mut Improvement) {
        let (model, costs) = (self.model, self.model.costs());
        // The current action's advantage would be 0 but for the evaluation's error.
        let tolerance =
            |other: &ActionValue| self.tolerance(state, &current, other) + current.advantage.abs();
        let best = self.best(current);
        let is_better_by = |tolerances: f64| {
            best.average_change < 0.0 || best.advantage < current.advantage - tolerances * tolerance(&best)
        };
        if is_better_by(margin) {
            result.policy.set(state, best.pair);
            result.is_clear |= is_better_by(CLEAR);
        }
        for other in
            self.actions.iter().filter(|other| other.average_change == 0.0 && other.pair != current.pair)
        {
            let rounding = 2.0 * f64::EPSILON * costs[other.pair].abs();
            if other.pair < result.first_tied.pair(state)
                && other.advantage <= best.advantage + tolerance(other) + rounding
            {
                result.first_tied.set(state, other.pair);
            }
            let gain = current.advantage.max(0.0) - other.advantage + ROUNDING * other.size;
            if gain > result.possible_gain {
                // Two actions with the same row differ by their costs alone, whatever the values' errors.
                let has_same_row = model.row(other.pair) == model.row(current.pair);
                let gain = if has_same_row { costs[current.pair] - costs[other.pair] } else { gain };
                result.possible_gain = result.possible_gain.max(gain);
            }
        }
    }

    /// A lower and an upper bound on Th − h in a state.
    fn least_increment(&self, state: usize) -> [f64; 2] {
        let average = self.evaluation.averages[state].high;
        [-ROUNDING, ROUNDING].map(|rounding| {
            let bound = |other: &ActionValue| other.advantage + rounding * (other.size + average.abs());
            let [least, _] = extremes(self.actions.iter().map(bound));
            average + least
        })
    }

    /// Improves further in the manner of Gauss and Seidel, up the states and down again, lowering the evaluation
    /// as it goes. A gain then crosses a corridor in one round, where Howard's step moves it by one state.
    pub async fn gauss_seidel(&mut self, policy: &mut ChosenPairs) {
        let states = 0..policy.state_count();
        for state in states.clone().chain(states.rev()) {
            work::spend(self.value_actions(state)).await;
            let current = self.actions[policy.pair(state) - self.model.pairs(state).start];
            let best = self.best(current);
            let is_better = best.average_change < current.average_change
                || best.advantage < current.advantage - self.tolerance(state, &current, &best);
            let ActionValue { pair, average_change, average_change_error, advantage, size } =
                if is_better { best } else { current };
            if average_change < 0.0 || (average_change == 0.0 && advantage < -ROUNDING * size) {
                let PolicyEvaluation { averages, mixture_errors, values, .. } = &mut *self.evaluation;
                policy.set(state, pair);
                averages[state] = averages[state].plus(average_change);
                mixture_errors[state] = mixture_errors[state].max(average_change_error);
                values[state] = values[state].plus(advantage - average_change);
            }
        }
    }
}
