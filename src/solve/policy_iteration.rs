//! Multichain policy iteration (Howard). An action is better if it leads to a lower average, or failing that to
//! the same average and a lower relative value.

use super::evaluate::{ACCURACY, Evaluation, ROUNDING, evaluate, natural_scale};
use super::race::{Race, underflow};
use super::solution::Progress;
use super::tree::{Tree, mix};
use super::wide::{Wide, extremes, magnitude};
use super::{FiniteModel, Solution};
use crate::{Error, Result, work};

/// Actions this close, relative to the natural scale, are tied.
const TIE: f64 = 2e-11;
/// A bracket wider than this, relative to the policy's largest cost, is an error.
const WIDEST: f64 = 1e-6;

/// One action, judged by a policy's evaluation.
#[derive(Clone, Copy)]
struct Appraisal {
    pair: usize,
    /// P·g − g, or 0 if that is within its error.
    slope: f64,
    /// c + P·h − h − g.
    advantage: f64,
    /// The size of the advantage's terms.
    size: f64,
}

/// The outcome of one round of improvement.
struct Improvement {
    policy: Vec<u32>,
    /// The same, but with the first of any tied actions.
    first_tied: Vec<u32>,
    /// The most that any other action may gain on the policy in one step.
    shortfall: f64,
    /// The extremes of Th − h.
    bracket: [f64; 2],
}

pub async fn policy_iteration(
    model: &FiniteModel,
    mut policy: Vec<u32>,
    guess: &[f64],
    progress: &mut Progress,
) -> Result<Solution> {
    let (states, tree, mut race) = (model.state_count(), Tree::new(model), Race::default());
    let mut values: Vec<Wide> = guess.iter().copied().map(Wide::new).collect();
    values.resize(tree.node_count(), Wide::default());
    let (mut caution, mut landmark) = (1.0, Vec::new());
    let most = 1_000 + 4 * states;
    for round in 1..=most {
        let mut evaluation = evaluate(&*model.chain(&policy).await, &tree, &values, &mut race).await?;
        if !evaluation.values.iter().all(|value| value.high.is_finite()) {
            return Err(
                Error::new("the relative values are too large to compute").hint("scale the costs down")
            );
        }
        let improvement = if model.is_chain() {
            Improvement {
                policy: policy.clone(),
                first_tied: policy.clone(),
                shortfall: 0.0,
                bracket: [0.0; 2],
            }
        } else {
            improve(model, &tree, &policy, &mut evaluation, caution).await
        };
        if improvement.policy == policy {
            return conclude(model, &evaluation, improvement, progress);
        }
        (policy, values) = (improvement.policy, evaluation.values);
        progress.step(improvement.bracket, values[..states].iter().map(|value| value.high), &policy);
        // Only rounding can bring a policy back (found by Brent's method), so then ask more of an improvement.
        if policy == landmark {
            caution *= 16.0;
        } else if round.is_power_of_two() {
            landmark.clone_from(&policy);
        }
    }
    Err(Error::new(format!("policy iteration reached its limit of {most} policies without settling")))
}

fn conclude(
    model: &FiniteModel,
    evaluation: &Evaluation,
    last: Improvement,
    progress: &mut Progress,
) -> Result<Solution> {
    if evaluation.underflowed {
        return Err(underflow());
    }
    let states = model.state_count();
    let averages: Vec<f64> = evaluation.averages[..states].iter().map(|average| average.high).collect();
    let brackets: Vec<[f64; 2]> = (averages.iter().zip(&evaluation.errors))
        .map(|(average, error)| [average - error - last.shortfall, average + error])
        .collect();
    let largest = magnitude(last.policy.iter().map(|&pair| model.costs()[pair as usize]));
    // If the policy costs nothing at all, only the other actions give a scale.
    let widest = WIDEST * if largest > 0.0 { largest } else { magnitude(model.costs().iter().copied()) };
    if let Some([low, high]) = brackets.iter().find(|[low, high]| high - low > widest) {
        return Err(Error::new(format!(
            "the optimal average lies between {low} and {high}, and rounding keeps that bracket from closing: \
             some states are left too rarely to compare their actions"
        ))
        .hint("add a small chance of a reset, or more noise"));
    }
    let values = &evaluation.values[..states];
    let least =
        values.iter().fold(values[0], |least, &value| if value.minus(least) < 0.0 { value } else { least });
    Ok(progress.finish(
        last.first_tied,
        averages,
        brackets,
        values.iter().map(|value| value.minus(least)).collect(),
    ))
}

/// P·g − g for one pair, or 0 if the averages' errors could explain it. Each next state is judged alone, so
/// that rounding among likely ones cannot hide an unlikely one.
async fn slope(model: &FiniteModel, tree: &Tree, evaluation: &Evaluation, state: usize, pair: usize) -> f64 {
    let Evaluation { averages, blurs, .. } = evaluation;
    let (mut slope, mut error) = (0.0, 0.0);
    let work = tree.targets(model.row(pair), |next, probability| {
        let (difference, blur) = (averages[next].minus(averages[state]), blurs[next] + blurs[state]);
        if difference.abs() > blur {
            slope += probability * difference;
            error += probability * (blur + ACCURACY * difference.abs());
        }
    });
    work::spend(work).await;
    if slope.abs() > error { slope } else { 0.0 }
}

async fn improve(
    model: &FiniteModel,
    tree: &Tree,
    policy: &[u32],
    evaluation: &mut Evaluation,
    caution: f64,
) -> Improvement {
    tree.average(&mut evaluation.values);
    let Evaluation { averages, blurs, .. } = evaluation;
    let varies = averages[..policy.len()].iter().any(|average| *average != averages[0]);
    for node in tree.inner().rev() {
        let (halves, (average, spread)) = (tree.halves(node), mix(&tree.halves(node), averages, 0.0));
        averages[node] = average;
        blurs[node] = halves.iter().fold(ACCURACY * spread, |sum, &(half, p)| sum + p * blurs[half as usize]);
    }
    let (evaluation, costs) = (&*evaluation, model.costs());
    let range = extremes(policy.iter().map(|&pair| costs[pair as usize]));
    let (mut next, mut first_tied, mut shortfall) = (policy.to_vec(), policy.to_vec(), 0.0f64);
    let (mut appraisals, mut bracket) = (Vec::new(), [f64::INFINITY, f64::NEG_INFINITY]);
    for (state, &chosen) in policy.iter().enumerate() {
        let (average, own, chosen) = (evaluation.averages[state], evaluation.values[state], chosen as usize);
        appraisals.clear();
        for pair in model.pairs(state) {
            let (drift, size) = tree.drift(model.row(pair), &evaluation.values, own).await;
            let excess = Wide::new(costs[pair]).minus(average);
            let slope = if varies && pair != chosen {
                slope(model, tree, evaluation, state, pair).await
            } else {
                0.0
            };
            appraisals.push(Appraisal { pair, slope, advantage: excess + drift, size: excess.abs() + size });
        }
        let current = appraisals[chosen - model.pairs(state).start];
        let best = appraisals.iter().fold(current, |best, &other| {
            if (other.slope, other.advantage) < (best.slope, best.advantage) { other } else { best }
        });
        // The current action's advantage would be 0 but for the evaluation's error.
        let scale = natural_scale(range, average.high);
        let tolerance = |other: &Appraisal| {
            let size = other.size + current.size;
            TIE * size.min(scale) + ROUNDING * size + current.advantage.abs()
        };
        if best.slope < 0.0 || best.advantage < current.advantage - caution * tolerance(&best) {
            next[state] = best.pair as u32;
        }
        for other in appraisals.iter().filter(|other| other.slope == 0.0 && other.pair != chosen) {
            let rounding = 2.0 * f64::EPSILON * costs[other.pair].abs();
            if other.advantage <= best.advantage + tolerance(other) + rounding {
                first_tied[state] = first_tied[state].min(other.pair as u32);
            }
            let gain = current.advantage.max(0.0) - other.advantage + ROUNDING * other.size;
            if gain > shortfall {
                let is_twin = model.row(other.pair) == model.row(chosen);
                shortfall = shortfall.max(if is_twin { costs[chosen] - costs[other.pair] } else { gain });
            }
        }
        let side = |sign: f64| {
            let bounds = appraisals
                .iter()
                .map(|other| other.advantage + sign * ROUNDING * (other.size + average.high.abs()));
            average.high + extremes(bounds)[0]
        };
        bracket = [bracket[0].min(side(-1.0)), bracket[1].max(side(1.0))];
    }
    Improvement { policy: next, first_tied, shortfall, bracket }
}
