//! The averages and relative values of any chain, by elimination or by iteration.
//!
//! After elimination each recurrent class has one state left, its root. The class's average is the cost of a cycle
//! from the root back to it, divided by the cycle's mean length. A state's relative value is the sum of its costs,
//! less the average, until it reaches a root.

use super::budget::Budget;
use super::chain::Chain;
use super::double_double::DoubleDouble;
use super::eliminate::Elimination;
use super::evaluation::{PolicyEvaluation, merge_averages};
use super::factors::Root;
use super::refine::by_iteration;
use super::scale::{ACCURACY, ROUNDING};
use super::schedule::{LinearSolver, Schedule};
use super::tree::RunTree;
use crate::Result;

/// Evaluates a chain. An iteration starts from `guess`.
pub async fn evaluate(
    chain: &Chain<'_>,
    tree: &RunTree,
    guess: &[DoubleDouble],
    schedule: &mut Schedule,
) -> Result<PolicyEvaluation> {
    loop {
        let evaluation = match schedule.attempt(chain)? {
            (LinearSolver::Elimination, mut budget) => by_elimination(chain, tree, &mut budget).await,
            (LinearSolver::Iteration, budget) => by_iteration(chain, tree, guess, &budget).await,
        };
        match evaluation {
            Some(evaluation) => return Ok(evaluation),
            None => schedule.fail(),
        }
    }
}

async fn by_elimination(chain: &Chain<'_>, tree: &RunTree, budget: &mut Budget) -> Option<PolicyEvaluation> {
    let Elimination { factors, underflowed, .. } = Elimination::new(chain, tree, budget).await?;
    let (nodes, costs) = (tree.node_count(), &chain.costs);
    let zeros = vec![0.0; nodes];
    // Sums a quantity of the states from each node until a later one, or for a root, over a cycle.
    let sum_along = async |per_step: &(dyn Fn(usize) -> f64 + Sync)| {
        let mut sums: Vec<f64> = (0..costs.len()).map(per_step).collect();
        sums.resize(nodes, 0.0);
        factors.forward_substitute(&mut sums).await;
        sums
    };
    // Gives each node the mean over the roots where it may end, and returns how far apart those lie.
    let extend_from_roots = async |values: &mut [DoubleDouble]| match &factors.roots[..] {
        [only] => {
            values.fill(values[only.node]);
            zeros.clone()
        }
        _ => factors.back_substitute(values, &zeros).await,
    };

    // The second round recovers the digits that a large constant in the costs takes from the first.
    let mut averages = vec![DoubleDouble::default(); nodes];
    for _ in 0..2 {
        let excess = sum_along(&|state| DoubleDouble::new(costs[state]).minus(averages[state])).await;
        for &Root { node, return_time } in &factors.roots {
            averages[node] = averages[node].plus(excess[node] / return_time);
        }
        extend_from_roots(&mut averages).await;
    }

    let excess = sum_along(&|state| DoubleDouble::new(costs[state]).minus(averages[state])).await;
    let mut values = vec![DoubleDouble::default(); nodes];
    factors.back_substitute(&mut values, &excess).await;
    if factors.roots.len() > 1 {
        // Policy iteration needs each class's level to depend on that class alone: give it mean 0.
        let totals = sum_along(&|state| values[state].high).await;
        for &Root { node, return_time } in &factors.roots {
            values[node] = DoubleDouble::new(-totals[node] / return_time);
        }
        factors.back_substitute(&mut values, &excess).await;
    }

    let mut errors = sum_along(&|state| (costs[state] - averages[state].high).abs()).await;
    // Each node that is eliminated may add one rounding.
    let rounding = ROUNDING + f64::EPSILON * nodes as f64;
    for &Root { node, return_time } in &factors.roots {
        errors[node] = rounding * errors[node] / return_time + 2.0 * f64::EPSILON * averages[node].high.abs();
    }
    merge_averages(factors.roots.iter().map(|root| root.node), &mut averages, &mut errors);
    let spreads = extend_from_roots(&mut averages).await;
    let mixture_errors: Vec<f64> = spreads.into_iter().map(|spread| ACCURACY * spread).collect();
    let mut errors: Vec<DoubleDouble> = errors.into_iter().map(DoubleDouble::new).collect();
    extend_from_roots(&mut errors).await;
    let errors = errors.iter().zip(&mixture_errors).map(|(error, mixture)| error.high + mixture).collect();
    Some(PolicyEvaluation { averages, errors, mixture_errors, values, underflowed })
}
