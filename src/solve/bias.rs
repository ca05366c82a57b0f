//! Among the policies with the least average, one with the least bias (Veinott; Puterman, chapter 10).
//!
//! A policy's *bias* is the total by which its costs exceed its average. Let g and h solve the optimality equations,
//! and call c + P·h − h − g an action's *advantage*. A policy with the average g then has the bias
//!
//! ```text
//! h + (the sum of its advantages) − (its long-run mean of h)
//! ```
//!
//! So the *second level* is another average-cost problem: the least mean of −h over the tied actions, whose advantage
//! is 0. Where that mean depends on the start, it may be worth some advantage to move to a better start first. That is
//! a problem of optimal stopping, which gives the least bias. The second level for that h then gives the policy.

use super::chosen::ChosenPairs;
use super::finite::FiniteModel;
use super::iteration_log::{IterationLog, from_zero};
use super::level::{Level, Outlook, beyond};
use super::optimise::{Method, Options, optimise};
use super::part::Part;
use super::policy_iteration::policy_iteration;
use super::scale::ACCURACY;
use super::schedule::Schedule;
use super::solution::Solution;
use crate::extremes::span;
use crate::grid::Row;
use crate::work;

/// Actions this close at the second level, relative to the natural scale, are tied. It is wider than at the first,
/// since the costs are relative values, whose errors add up over the time to mix.
const SECOND_TIE: f64 = 1e-8;
/// The number of the action that stops, which no model's own action needs.
const STOP: usize = u32::MAX as usize;

/// A solution whose ties are broken, with what it says of each pair.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// Its policy has the least bias among those with the least average, and its relative values are that bias, less a
    /// constant.
    pub solution: Solution,
    /// c + P·h − average for each pair, or infinity if it leads to a higher average. None is below the policy's.
    pub q_values: Vec<f64>,
    /// In order, the other pairs that the policy could take, in any combination, with the same average and bias.
    ///
    /// `None` if the ties were too hard to compute. The policy then only has the least average.
    pub ties: Option<Vec<usize>>,
}

/// Breaks the ties of a model's solution by the bias. The average alone does not tell a policy that collects a single
/// prize from one that puts it off for ever.
///
/// Without ties, and with one recurrent class, this takes about two sweeps.
///
/// ```
/// use longrun::solve::{FiniteModel, Options, break_ties, optimise};
/// use longrun::work::finish;
///
/// // In state 0, either stay, or earn 1 and leave for good.
/// let (stay, leave) = (vec![1.0, 0.0], vec![0.0, 1.0]);
/// let model = FiniteModel::from_dense(&[vec![(0.0, stay), (-1.0, leave.clone())], vec![(0.0, leave)]])?;
/// let ranking = finish(break_ties(&model, finish(optimise(&model, Options::default()))?));
/// assert_eq!(ranking.solution.policy.action(0), 1);
/// # Ok::<(), longrun::Error>(())
/// ```
///
/// # Panics
///
/// If the solution is not this model's.
pub async fn break_ties(model: &FiniteModel, mut solution: Solution) -> Ranking {
    let (mut level, mut outlook) = first_level(model, &solution).await;
    if outlook == Outlook::MayBeTrapped {
        // Policy iteration from scratch moves only for a real gain, so it does not wander into a trap.
        let from_scratch = Options { method: Method::PolicyIteration, ..Options::default() };
        if let Ok(again) = optimise(model, from_scratch).await {
            solution = Solution { iterations: solution.iterations, trace: solution.trace, ..again };
            (level, outlook) = first_level(model, &solution).await;
        }
    }
    let ties = if outlook == Outlook::Decided {
        Some(other_ties(model, &level.policy, &level.advantages))
    } else {
        least_bias(&level, &solution).await.map(|Refined { policy, values, advantages, ties, brackets }| {
            solution.policy = policy.to_policy(model);
            solution.relative_values = from_zero(values);
            solution.brackets = brackets;
            level.advantages = advantages;
            ties
        })
    };
    if let Some(last) = solution.trace.last_mut() {
        last.policy.clone_from(&solution.policy);
        last.relative_values.clone_from(&solution.relative_values);
    }
    let mut q_values = level.advantages;
    for (state, value) in solution.relative_values.iter().enumerate() {
        for q in &mut q_values[model.pairs(state)] {
            *q += value;
        }
    }
    Ranking { solution, q_values, ties }
}

async fn first_level<'a>(model: &'a FiniteModel, solution: &Solution) -> (Level<'a>, Outlook) {
    let level = Level::new(model, solution, &|_| 0.0);
    work::spend(model.sweep_work()).await;
    let outlook = level.outlook(&solution.averages).await;
    (level, outlook)
}

/// A policy of least bias, with that bias plus a constant, the advantages under it, and the ties that remain.
struct Refined {
    policy: ChosenPairs,
    values: Vec<f64>,
    advantages: Vec<f64>,
    ties: Vec<usize>,
    /// These hold the policy's own average too, which a tie may leave a hair above the optimum.
    brackets: Vec<[f64; 2]>,
}

async fn least_bias(first: &Level<'_>, solution: &Solution) -> Option<Refined> {
    let model = first.model;
    let (mut values, mut advantages) = (solution.relative_values.clone(), first.advantages.clone());
    let (second, mut best) = second_level(first, &values, &advantages).await?;
    if second.depends_on_start() {
        let shifts = stopping_values(model, &advantages, &second.averages).await?;
        let (expected, error) = (model.expect(&shifts), ACCURACY * span(shifts.iter().copied()));
        for (state, shift) in shifts.iter().enumerate() {
            values[state] += shift;
            for pair in model.pairs(state) {
                let advantage = advantages[pair] + (expected[pair] - shift);
                advantages[pair] = beyond(advantage, first.tolerances[state] + error);
            }
        }
        (_, best) = second_level(first, &values, &advantages).await?;
    }
    let first_best = |state: usize| model.pairs(state).find(|&pair| best[pair] == 0.0);
    let policy = (0..model.state_count()).map(first_best).collect::<Option<ChosenPairs>>()?;

    // Where relative values dwarf the costs, their rounding can pass a worse action off as a tie.
    let mut brackets = solution.brackets.clone();
    if policy != first.policy {
        let chain = Part::of(model, &|state, pair| (pair == policy.pair(state)).then(|| model.costs()[pair]));
        let paid = optimise(&chain, Options { guess: Some(&values), ..Options::default() }).await.ok()?;
        for (([_, high], [least, most]), tolerance) in
            brackets.iter_mut().zip(paid.brackets).zip(&first.tolerances)
        {
            if least > *high + 2.0 * tolerance {
                return None;
            } else if least > *high {
                *high = most;
            }
        }
    }
    Some(Refined { ties: other_ties(model, &policy, &best), policy, values, advantages, brackets })
}

/// Solves for the least mean of −h over the tied pairs. Also returns each pair's advantage in that problem, which is
/// infinite for those that are left out.
async fn second_level(first: &Level<'_>, values: &[f64], advantages: &[f64]) -> Option<(Solution, Vec<f64>)> {
    let tied = Part::of(first.model, &|state, pair| (advantages[pair] == 0.0).then(|| -values[state]));
    work::spend(first.model.pair_count() + 2 * tied.sweep_work()).await;
    let solution = optimise(&tied, Options::default()).await.ok()?;
    let noise = |state: usize| {
        let bias = values[state] + solution.averages[state];
        SECOND_TIE * (first.scales[state] + bias.abs())
    };
    let mut of_tied = Level::new(&tied, &solution, &noise).advantages.into_iter();
    let of_pair = |advantage: &f64| if *advantage == 0.0 { of_tied.next() } else { Some(f64::INFINITY) };
    Some((solution, advantages.iter().map(of_pair).collect::<Option<_>>()?))
}

/// From each state, the least sum of advantages and the `price` of the state where it stops, less a constant.
async fn stopping_values(model: &FiniteModel, advantages: &[f64], price: &[f64]) -> Option<Vec<f64>> {
    let end = model.state_count();
    let mut part = Part::new(model, 1);
    let stop = part.built.store_unchecked(Row { states: &[end as u32], probabilities: &[1.0], runs: &[] });
    for (state, price) in price.iter().enumerate() {
        part.built.push_stored_unchecked(state, STOP, *price, stop);
        for pair in model.pairs(state).filter(|&pair| advantages[pair].is_finite()) {
            part.keep(state, pair, advantages[pair]);
        }
    }
    let mut stopping = part.built;
    stopping.push_stored_unchecked(end, STOP, 0.0, stop);
    work::spend(2 * model.sweep_work()).await;

    // No cycle gains anything, so policy iteration from stopping at once meets only policies that do stop.
    let at_once = (0..=end).map(|state| stopping.pairs(state).start).collect();
    let mut log = IterationLog::new(&stopping, false);
    let solution =
        policy_iteration(&stopping, at_once, &[], &mut Schedule::default(), &mut log).await.ok()?;
    let mut values = solution.relative_values;
    values.truncate(end);
    Some(values)
}

/// The tied pairs that the policy does not take.
fn other_ties(model: &FiniteModel, policy: &ChosenPairs, advantages: &[f64]) -> Vec<usize> {
    let others = |(state, chosen): (usize, usize)| model.pairs(state).filter(move |&pair| pair != chosen);
    policy.iter().enumerate().flat_map(others).filter(|&pair| advantages[pair] == 0.0).collect()
}
