//! The averages and relative values of any chain, by elimination or by iteration.
//!
//! After elimination each recurrent class has one state left, its root. The class's average is the cost of a cycle
//! from the root back to it, divided by the cycle's mean length. A state's relative value is the sum of its costs,
//! less the average, until it reaches a root.

use super::chain::Chain;
use super::double_double::DoubleDouble;
use super::evaluation::{PolicyEvaluation, merge_averages};
use super::factors::{Factors, Root};
use super::refine::by_iteration;
use super::scale::{ACCURACY, ROUNDING};
use super::schedule::{LinearSolver, Schedule};
use super::tree::RunTree;
use super::vector::add;
use crate::Result;

/// Evaluates a chain. An iteration starts from `guess`.
pub async fn evaluate(
    chain: &Chain<'_>,
    tree: &RunTree,
    guess: &[DoubleDouble],
    schedule: &mut Schedule,
) -> Result<PolicyEvaluation> {
    loop {
        let evaluation = match schedule.attempt(chain).await? {
            (LinearSolver::Elimination, mut budget) => {
                match schedule.eliminator.eliminate(chain, tree, None, &mut budget).await {
                    Some(factors) => Some(by_substitution(chain, factors).await),
                    None => None,
                }
            }
            (LinearSolver::Iteration, budget) => by_iteration(chain, tree, guess, &budget).await,
        };
        match evaluation {
            Some(evaluation) => return Ok(evaluation),
            None => schedule.fail(),
        }
    }
}

async fn by_substitution(chain: &Chain<'_>, factors: &Factors) -> PolicyEvaluation {
    let (nodes, costs) = (factors.times.len(), &chain.costs);
    let zeros = vec![0.0; nodes];
    // Sums a quantity of the states, and its size, from each node until a later one, or for a root, over a cycle.
    let sum_along = async |per_step: &(dyn Fn(usize) -> f64 + Sync)| {
        let mut sums = vec![[0.0; 2]; nodes];
        for (state, sums) in sums[..costs.len()].iter_mut().enumerate() {
            let quantity = per_step(state);
            *sums = [quantity, quantity.abs()];
        }
        factors.forward_substitute(&mut sums).await;
        let column = |at: usize| -> Vec<f64> { sums.iter().map(|sums| sums[at]).collect() };
        (column(0), column(1))
    };
    // Gives each node the mean over the roots where it may end. Given room, it finds how far apart those lie.
    let extend_from_roots = async |values: &mut [DoubleDouble], spreads: &mut [f64]| match &factors.roots[..]
    {
        [only] => values.fill(values[only.node]),
        _ => factors.back_substitute(values, &zeros, spreads).await,
    };

    // The second round recovers the digits that a large constant in the costs takes from the first.
    let mut averages = vec![DoubleDouble::default(); nodes];
    let (mut excess, mut errors, mut correction) = (Vec::new(), Vec::new(), 0.0);
    for _ in 0..2 {
        (excess, errors) = sum_along(&|state| DoubleDouble::new(costs[state]).minus(averages[state])).await;
        for &Root { node, return_time } in &factors.roots {
            correction = excess[node] / return_time;
            averages[node] = averages[node].plus(correction);
        }
        extend_from_roots(&mut averages, &mut []).await;
    }

    let mut values = vec![DoubleDouble::default(); nodes];
    if factors.roots.len() == 1 {
        add(&mut excess, -correction, &factors.times, 0.0);
    } else {
        (excess, _) = sum_along(&|state| DoubleDouble::new(costs[state]).minus(averages[state])).await;
        factors.back_substitute(&mut values, &excess, &mut []).await;
        // Policy iteration needs each class's level to depend on that class alone: give it mean 0.
        let (totals, _) = sum_along(&|state| values[state].high).await;
        for &Root { node, return_time } in &factors.roots {
            values[node] = DoubleDouble::new(-totals[node] / return_time);
        }
    }
    factors.back_substitute(&mut values, &excess, &mut []).await;

    // Each node that is eliminated may add one rounding.
    let rounding = ROUNDING + f64::EPSILON * nodes as f64;
    for &Root { node, return_time } in &factors.roots {
        errors[node] = rounding * errors[node] / return_time + 2.0 * f64::EPSILON * averages[node].high.abs();
    }
    merge_averages(factors.roots.iter().map(|root| root.node), &mut averages, &mut errors);
    let mut spreads = zeros.clone();
    extend_from_roots(&mut averages, &mut spreads).await;
    let mixture_errors: Vec<f64> = spreads.into_iter().map(|spread| ACCURACY * spread).collect();
    let mut errors: Vec<DoubleDouble> = errors.into_iter().map(DoubleDouble::new).collect();
    extend_from_roots(&mut errors, &mut []).await;
    let errors = errors.iter().zip(&mixture_errors).map(|(error, mixture)| error.high + mixture).collect();
    PolicyEvaluation { averages, errors, mixture_errors, values, underflowed: factors.underflowed }
}
