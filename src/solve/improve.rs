//! Better actions for an evaluated policy. An action is better if it leads to a lower average, or failing that
//! to the same average and a lower relative value.

use super::FiniteModel;
use super::evaluate::Evaluation;
use super::scale::{ACCURACY, ROUNDING, Scale};
use super::tree::{Tree, mix};
use super::wide::Wide;
use crate::extremes::extremes;
use crate::work;

/// Actions this close, relative to the natural scale, are tied.
const TIE: f64 = 2e-11;
/// A gain of this many tolerances is not noise.
const CLEAR: f64 = 100.0;

/// The outcome of one round of improvement.
pub struct Improvement {
    pub policy: Vec<u32>,
    /// The old policy, but with the first of any tied actions.
    pub first_tied: Vec<u32>,
    /// Whether any change gains far more than the tolerance.
    pub is_clear: bool,
    /// The most that any other action may gain on the old policy in one step.
    pub shortfall: f64,
    /// The extremes of Th − h.
    pub bracket: [f64; 2],
}

impl Improvement {
    pub fn none(policy: &[u32]) -> Self {
        let bracket = [f64::INFINITY, f64::NEG_INFINITY];
        Self {
            policy: policy.to_vec(),
            first_tied: policy.to_vec(),
            is_clear: false,
            shortfall: 0.0,
            bracket,
        }
    }
}

/// One action, judged by a policy's evaluation.
#[derive(Clone, Copy)]
struct Appraisal {
    pair: usize,
    /// P·g − g, or 0 if that is within its error.
    slope: f64,
    slope_error: f64,
    /// c + P·h − h − g.
    advantage: f64,
    /// The size of the advantage's terms.
    size: f64,
}

pub struct Judge<'a> {
    model: &'a FiniteModel,
    tree: &'a Tree,
    evaluation: &'a mut Evaluation,
    /// The greatest difference between two starts' averages.
    spread: f64,
    scale: Scale,
    /// The actions of the state at hand.
    appraisals: Vec<Appraisal>,
}

impl<'a> Judge<'a> {
    pub fn new(model: &'a FiniteModel, tree: &'a Tree, scale: Scale, evaluation: &'a mut Evaluation) -> Self {
        let Evaluation { averages, blurs, values, .. } = evaluation;
        tree.average(values);
        for node in tree.inner().rev() {
            let halves = tree.halves(node);
            let (average, spread) = mix(&halves, averages, 0.0);
            averages[node] = average;
            blurs[node] =
                halves.iter().fold(ACCURACY * spread, |sum, &(half, p)| sum + p * blurs[half as usize]);
        }
        let [least, greatest] = extremes(averages.iter().map(|average| average.minus(averages[0])));

        Self { model, tree, evaluation, spread: greatest - least, scale, appraisals: Vec::new() }
    }

    /// Appraises a state's actions, and returns the work done.
    fn appraise(&mut self, state: usize) -> usize {
        let Evaluation { averages, blurs, values, .. } = &*self.evaluation;
        let mut work = 0;
        self.appraisals.clear();
        for pair in self.model.pairs(state) {
            let row = self.model.row(pair);
            let (drift, size) = self.tree.drift(row, values, values[state], &mut work);
            let excess = Wide::new(self.model.costs()[pair]).minus(averages[state]);
            let (mut slope, mut slope_error) = (0.0, 0.0);
            if self.spread > 0.0 {
                // Each next state is judged alone, so that rounding among likely ones cannot hide an unlikely one.
                work += self.tree.targets(row, |next, probability| {
                    let (difference, blur) =
                        (averages[next].minus(averages[state]), blurs[next] + blurs[state]);
                    if difference.abs() > blur {
                        slope += probability * difference;
                        slope_error += probability * (blur + ACCURACY * difference.abs());
                    }
                });
            }
            let slope = if slope.abs() > slope_error { slope } else { 0.0 };
            self.appraisals.push(Appraisal {
                pair,
                slope,
                slope_error,
                advantage: excess + drift,
                size: excess.abs() + size,
            });
        }
        work
    }

    fn best(&self, current: Appraisal) -> Appraisal {
        self.appraisals.iter().fold(current, |best, &other| {
            if (other.slope, other.advantage) < (best.slope, best.advantage) { other } else { best }
        })
    }

    /// How far apart two actions' advantages may be and still count as tied.
    fn tolerance(&self, state: usize, one: &Appraisal, other: &Appraisal) -> f64 {
        TIE * self.scale.of(self.evaluation.averages[state].high) + ROUNDING * (one.size + other.size)
    }

    /// Howard's step. An action replaces the current one if it is better by `caution` times the tolerance.
    pub async fn improve(&mut self, policy: &[u32], caution: f64, has_cycled: bool) -> Improvement {
        let (model, costs) = (self.model, self.model.costs());
        let mut result = Improvement::none(policy);
        // A slope too slight to show in the next evaluation can be taken and given back for ever. Passing
        // one over ends that, but leaves the bracket open.
        let slight = if has_cycled { caution * ACCURACY * self.spread } else { 0.0 };
        for (state, &chosen) in policy.iter().enumerate() {
            work::spend(self.appraise(state)).await;
            let (chosen, place) = (chosen as usize, chosen as usize - model.pairs(state).start);
            // The current action's slope and advantage would be 0 but for the evaluation's error.
            let Appraisal { slope, slope_error, .. } = self.appraisals[place];
            let false_slope = if slope == 0.0 { 0.0 } else { slope + slope_error.copysign(slope) };
            let level = false_slope.min(-slight)..=false_slope.max(0.0);
            if self.appraisals.iter().any(|other| (-slight..false_slope.min(0.0)).contains(&other.slope)) {
                result.shortfall = result.shortfall.max(self.spread);
            }
            self.appraisals
                .iter_mut()
                .filter(|other| level.contains(&other.slope))
                .for_each(|other| other.slope = 0.0);
            let current = self.appraisals[place];
            let tolerance =
                |other: &Appraisal| self.tolerance(state, &current, other) + current.advantage.abs();
            let best = self.best(current);
            if best.slope < 0.0 || best.advantage < current.advantage - caution * tolerance(&best) {
                result.policy[state] = best.pair as u32;
                result.is_clear |=
                    best.slope < 0.0 || best.advantage < current.advantage - CLEAR * tolerance(&best);
            }
            for other in self.appraisals.iter().filter(|other| other.slope == 0.0 && other.pair != chosen) {
                let rounding = 2.0 * f64::EPSILON * costs[other.pair].abs();
                if other.pair < result.first_tied[state] as usize
                    && other.advantage <= best.advantage + tolerance(other) + rounding
                {
                    result.first_tied[state] = other.pair as u32;
                }
                let gain = current.advantage.max(0.0) - other.advantage + ROUNDING * other.size;
                if gain > result.shortfall {
                    let is_twin = model.row(other.pair) == model.row(chosen);
                    let gain = if is_twin { costs[chosen] - costs[other.pair] } else { gain };
                    result.shortfall = result.shortfall.max(gain);
                }
            }
            let average = self.evaluation.averages[state].high;
            let [low, high] = [-ROUNDING, ROUNDING].map(|rounding| {
                let bound = |other: &Appraisal| other.advantage + rounding * (other.size + average.abs());
                average + extremes(self.appraisals.iter().map(bound))[0]
            });
            result.bracket = [low.min(result.bracket[0]), high.max(result.bracket[1])];
        }
        result
    }

    /// Improves further in the manner of Gauss and Seidel, up the states and down again, lowering the evaluation
    /// as it goes. Good news then crosses a corridor in one round, where Howard's step moves it by one state.
    pub async fn propagate(&mut self, policy: &mut [u32]) {
        for state in (0..policy.len()).chain((0..policy.len()).rev()) {
            work::spend(self.appraise(state)).await;
            let mut choice = self.appraisals[policy[state] as usize - self.model.pairs(state).start];
            let best = self.best(choice);
            if best.slope < choice.slope
                || best.advantage < choice.advantage - self.tolerance(state, &choice, &best)
            {
                choice = best;
            }
            if choice.slope < 0.0 || (choice.slope == 0.0 && choice.advantage < -ROUNDING * choice.size) {
                let Evaluation { averages, blurs, values, .. } = &mut *self.evaluation;
                policy[state] = choice.pair as u32;
                averages[state] = averages[state].plus(choice.slope);
                blurs[state] = blurs[state].max(choice.slope_error);
                values[state] = values[state].plus(choice.advantage - choice.slope);
            }
        }
    }
}
