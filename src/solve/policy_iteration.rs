//! Multichain policy iteration (Howard), and the bracket that it ends on for each start.

use super::chain::Chain;
use super::evaluate::{Evaluation, evaluate};
use super::improve::{Improvement, Judge};
use super::race::{Race, underflow};
use super::scale::Scale;
use super::solution::Progress;
use super::tree::Tree;
use super::wide::{Wide, magnitude};
use super::{FiniteModel, Solution};
use crate::{Error, Result};

/// A bracket wider than this, relative to the policy's largest cost, is an error.
const WIDEST: f64 = 1e-6;
/// Most models are solved within this many rounds, so until then a round does no more than it must.
const PLAIN_ROUNDS: usize = 8;

pub async fn policy_iteration(
    model: &FiniteModel,
    mut policy: Vec<u32>,
    guess: &[f64],
    mut race: Race,
    progress: &mut Progress<'_>,
) -> Result<Solution> {
    let (states, tree) = (model.state_count(), Tree::new(model));
    let mut values: Vec<Wide> = guess.iter().copied().map(Wide::new).collect();
    values.resize(tree.node_count(), Wide::default());
    let (mut caution, mut landmark, mut has_cycled) = (1.0, Vec::new(), false);
    let scale = Scale::new(model.costs());
    let most = 1_000 + 4 * states;
    for round in 1..=most {
        let chain = Chain::new(model, &policy);
        let mut evaluation = evaluate(&chain, &tree, &values, &mut race).await?;
        let mut numbers =
            evaluation.values.iter().map(|value| value.high).chain(evaluation.errors.iter().copied());
        if !numbers.all(|number| (4.0 * number).is_finite()) {
            return Err(
                Error::numerical("the relative values are too large to compute").hint("scale the costs down")
            );
        }
        if model.is_chain() {
            return conclude(model, &evaluation, Improvement::none(&policy), progress);
        }
        let relative_values =
            if progress.is_traced() { evaluation.relative_values(states) } else { Vec::new() };
        let mut judge = Judge::new(model, &tree, scale.paying(&chain.costs), &mut evaluation);
        let mut improvement = judge.improve(&policy, caution, has_cycled).await;
        if improvement.policy == policy {
            // Only elimination resolves faint differences between two mixtures of averages.
            if evaluation.blurs.iter().any(|&blur| blur > 0.0) && race.insist_on_elimination() {
                values = evaluation.values;
                continue;
            }
            return conclude(model, &evaluation, improvement, progress);
        }
        progress.step(improvement.bracket, &relative_values, &improvement.policy);
        if improvement.is_clear && !has_cycled && (round >= PLAIN_ROUNDS || race.is_hard()) {
            judge.propagate(&mut improvement.policy).await;
        }
        (policy, values) = (improvement.policy, evaluation.values);
        // Rounding can bring a policy back (found by Brent's method) or keep slight gains coming. Then ask for more.
        if policy == landmark && race.insist_on_elimination() {
            landmark.clear();
        } else if policy == landmark {
            (caution, has_cycled) = (16.0 * caution, true);
        } else if round.is_power_of_two() {
            landmark.clone_from(&policy);
        }
        if !improvement.is_clear {
            caution *= 2.0;
        }
    }
    Err(Error::numerical(format!("policy iteration reached its limit of {most} policies without settling")))
}

fn conclude(
    model: &FiniteModel,
    evaluation: &Evaluation,
    last: Improvement,
    progress: &mut Progress<'_>,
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
        return Err(Error::numerical(format!(
            "the optimal average lies between {low} and {high}, and rounding keeps that bracket from closing: \
             some states are left too rarely to compare their actions"
        ))
        .hint("add a small chance of a reset, or more noise"));
    }
    Ok(progress.finish(last.first_tied, averages, brackets, evaluation.relative_values(states)))
}
