//! Multichain policy iteration (Howard), and the bracket that it ends on for each start.
//!
//! Each round evaluates the policy in full and improves it, until no action is better. In exact arithmetic no policy
//! can come back. If rounding brings one back, the margin by which an action must be better is raised.

use super::chain::Chain;
use super::chosen::ChosenPairs;
use super::double_double::DoubleDouble;
use super::evaluate::evaluate;
use super::evaluation::PolicyEvaluation;
use super::factors::underflow;
use super::finite::FiniteModel;
use super::improve::{Improvement, Improver};
use super::iteration_log::IterationLog;
use super::scale::{CostScale, ROUNDING};
use super::schedule::Schedule;
use super::solution::Solution;
use super::tree::RunTree;
use super::vector::magnitude;
use crate::{Error, Result};

/// A bracket wider than this, relative to the policy's largest cost, is an error. It leaves six digits.
const WIDEST_BRACKET: f64 = 1e-6;
/// An average whose error is more than this part of its natural scale is worth an elimination.
const ROUGH: f64 = 1e-9;
/// Most models are solved within this many rounds, so until then a round does no more than it must.
const PLAIN_ROUNDS: usize = 8;
/// The limit on policies, with a part for each state since a round may carry a change only one state further.
const MOST_POLICIES: usize = 1_000;
const MOST_POLICIES_PER_STATE: usize = 4;
/// What the margin is multiplied by after a cycle, and after a round whose gains may all be rounding. Faster growth
/// would end sooner, with a wider bracket.
const MARGIN_AFTER_CYCLE: f64 = 16.0;
const MARGIN_AFTER_SLIGHT_GAIN: f64 = 2.0;
/// Values must stay finite when multiplied by this, so that sums of their differences do.
const HEADROOM: f64 = 4.0;

pub async fn policy_iteration(
    model: &FiniteModel,
    mut policy: ChosenPairs,
    guess: &[f64],
    schedule: &mut Schedule,
    log: &mut IterationLog<'_>,
) -> Result<Solution> {
    let (states, tree) = (model.state_count(), RunTree::new(model));
    let mut values: Vec<DoubleDouble> = guess.iter().copied().map(DoubleDouble::new).collect();
    values.resize(tree.node_count(), DoubleDouble::default());
    let mut margin = 1.0;
    // An earlier policy, which a cycle will come back to (Brent's method).
    let mut checkpoint = None;
    let mut has_cycled = false;
    let scale = CostScale::new(model.costs());
    let most = MOST_POLICIES + MOST_POLICIES_PER_STATE * states;
    for round in 1..=most {
        let chain = Chain::new(model, &policy);
        let mut evaluation = evaluate(&chain, &tree, &values, schedule).await?;
        check_range(&evaluation)?;
        if model.is_chain() && is_rough(&evaluation, scale) && schedule.switch_to_elimination() {
            values = evaluation.values;
            continue;
        } else if model.is_chain() {
            return conclude(model, &evaluation, Improvement::none(&policy), log);
        }
        let relative_values = if log.is_traced() { evaluation.relative_values(states) } else { Vec::new() };
        let mut improver = Improver::new(model, &tree, scale.restricted_to(&chain.costs), &mut evaluation);
        let mut improvement = improver.improve(&policy, margin, has_cycled).await;
        if improvement.policy == policy {
            // Only elimination resolves faint differences between two mixtures of averages.
            let mixes = evaluation.mixture_errors.iter().any(|&error| error > 0.0);
            if (mixes || is_rough(&evaluation, scale)) && schedule.switch_to_elimination() {
                values = evaluation.values;
                continue;
            }
            return conclude(model, &evaluation, improvement, log);
        }
        log.step(improvement.bracket, &relative_values, &improvement.policy);
        if improvement.is_clear && !has_cycled && (round >= PLAIN_ROUNDS || schedule.is_costly()) {
            improver.gauss_seidel(&mut improvement.policy).await;
        }
        policy = improvement.policy;
        values = evaluation.values;

        // Rounding can bring a policy back or keep slight gains coming. Then ask for more.
        let is_back = checkpoint.as_ref() == Some(&policy);
        if is_back && schedule.switch_to_elimination() {
            checkpoint = None;
        } else if is_back {
            margin *= MARGIN_AFTER_CYCLE;
            has_cycled = true;
        } else if round.is_power_of_two() {
            checkpoint = Some(policy.clone());
        }
        if !improvement.is_clear {
            margin *= MARGIN_AFTER_SLIGHT_GAIN;
        }
    }
    Err(Error::numerical(format!("policy iteration reached its limit of {most} policies without settling")))
}

/// Whether an average has few digits. An iteration's error grows with the relative values, and elimination's does not.
fn is_rough(evaluation: &PolicyEvaluation, scale: CostScale) -> bool {
    (evaluation.errors.iter().zip(&evaluation.averages))
        .any(|(&error, average)| error > ROUGH * scale.of(average.high) + ROUNDING * average.high.abs())
}

fn check_range(evaluation: &PolicyEvaluation) -> Result<()> {
    let values = evaluation.values.iter().map(|value| value.high);
    if values.chain(evaluation.errors.iter().copied()).all(|number| (HEADROOM * number).is_finite()) {
        return Ok(());
    }
    Err(Error::numerical("the relative values are too large to compute").hint("scale the costs down"))
}

/// The solution, from the evaluation of a policy that its last improvement did not change.
fn conclude(
    model: &FiniteModel,
    evaluation: &PolicyEvaluation,
    last: Improvement,
    log: &mut IterationLog<'_>,
) -> Result<Solution> {
    if evaluation.underflowed {
        return Err(underflow());
    }
    let states = model.state_count();
    let averages: Vec<f64> = evaluation.averages[..states].iter().map(|average| average.high).collect();
    let brackets: Vec<[f64; 2]> = (averages.iter().zip(&evaluation.errors))
        .map(|(average, error)| [average - error - last.possible_gain, average + error])
        .collect();
    let largest = magnitude(last.policy.iter().map(|pair| model.costs()[pair]));
    // If the policy costs nothing at all, only the other actions give a scale.
    let widest =
        WIDEST_BRACKET * if largest > 0.0 { largest } else { magnitude(model.costs().iter().copied()) };
    if let Some([low, high]) = brackets.iter().find(|[low, high]| high - low > widest) {
        return Err(Error::numerical(format!(
            "the optimal average lies between {low} and {high}, and rounding keeps that bracket from closing: \
             some states are left too rarely to compare their actions"
        ))
        .hint("add a small chance of a reset, or more noise"));
    }
    let solution = log.finish(&last.first_tied, averages, brackets, evaluation.relative_values(states));
    Ok(Solution { losing_pairs: last.losing, ..solution })
}
