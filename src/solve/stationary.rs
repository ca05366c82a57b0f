//! A chain's long-run shares by iteration.
//!
//! Each recurrent class has a stationary distribution, π = π·P, and is weighted by the probability of ending in it.
//! Both are found by GMRES, and corrected until the flows between states balance in double length.

use super::budget::Budget;
use super::chain::Chain;
use super::chosen::ChosenPairs;
use super::classes::{ClassStructure, TRANSIENT};
use super::double_double::DoubleDouble;
use super::gmres::{FIXED, LinearSystem, MOST_ROUNDS, recurrent_roles};
use super::matrix::TransitionMatrix;
use super::mixing::{WELL_MIXED, common_states};
use super::tree::RunTree;
use super::vector::add;
use crate::work;

/// The probability that may be left misplaced: a tenth of the relative width of a closed bracket.
const MISPLACED: f64 = 1e-11;
/// What one round of GMRES multiplies the residual by. It is about half the digits, which plain arithmetic can reach.
const REDUCTION: f64 = 1e-7;
/// So many rounds of that reduction reach below rounding.
const FEWEST_ROUNDS: usize = 3;

/// Gives nothing if an iteration does not converge within the budget.
pub async fn by_iteration(
    chain: &Chain<'_>,
    tree: &RunTree,
    start: &[f64],
    budget: &Budget,
) -> Option<Vec<f64>> {
    let states = chain.state_count();
    let common = common_states(chain.model, &mut (0..states).map(|state| chain.row(state)));
    // In a chain that mixes well, a small residual bounds the error, unless a steep run spoils the residual itself.
    let trusts_residual = common.is_some() && !chain.model.has_steep_run();
    // A state that every state leads to, and that leads to every state, makes them all one class.
    let leads_to_all = |state: usize| !chain.model.dense_row(chain.policy.pair(state)).contains(&0.0);
    if common.is_some_and(|common| leads_to_all(common.start)) {
        return stationary(chain, tree, &vec![0; states], &[1.0], trusts_residual, budget).await;
    }
    let structure = ClassStructure::new(chain, tree, Some(start)).await;
    let weights = match structure.classes.len() {
        1 => vec![1.0],
        _ => absorption(chain, tree, &structure, start, budget).await?,
    };
    let mut class_of = structure.class_of;
    let recurrent: Vec<usize> = (0..states).filter(|&state| class_of[state] != TRANSIENT).collect();
    if 4 * recurrent.len() > 3 * states {
        return stationary(chain, tree, &class_of, &weights, trusts_residual, budget).await;
    }
    // The recurrent states are at most three quarters of all, and so worth a model of their own.
    class_of.retain(|&class| class != TRANSIENT);
    let model = chain.restricted_to(&recurrent).await;
    let only_policy = ChosenPairs::from_iter(0..recurrent.len());
    let (part, tree) = (Chain::new(&model, &only_policy), RunTree::new(&model));
    let found = stationary(&part, &tree, &class_of, &weights, trusts_residual, budget).await?;
    let mut shares = vec![0.0; states];
    for (state, share) in recurrent.into_iter().zip(found) {
        shares[state] = share;
    }
    Some(shares)
}

/// The probability of ending in each class.
async fn absorption(
    chain: &Chain<'_>,
    tree: &RunTree,
    structure: &ClassStructure,
    start: &[f64],
    budget: &Budget,
) -> Option<Vec<f64>> {
    let ClassStructure { classes, class_of, .. } = structure;
    let matrix = TransitionMatrix::new(chain.model, chain.policy).await;
    let roles = class_of.iter().map(|&class| if class == TRANSIENT { class } else { FIXED }).collect();
    let mut system = LinearSystem::new(&matrix, roles).await;
    system.transposed = true;
    let mut mass: Vec<DoubleDouble> = start.iter().copied().map(DoubleDouble::new).collect();
    mass.resize(tree.node_count(), DoubleDouble::default());
    for round in 0.. {
        let in_transit =
            |(mass, &class): (&DoubleDouble, &u32)| if class == TRANSIENT { mass.high } else { 0.0 };
        let waiting: Vec<f64> = mass.iter().zip(class_of).map(in_transit).collect();
        if waiting.iter().map(|mass| mass.abs()).sum::<f64>() <= MISPLACED {
            break;
        }
        let visits = system.solve(waiting, REDUCTION, budget.clone()).await;
        if !visits.converged || round >= MOST_ROUNDS {
            return None;
        }
        add_net_flows(chain, tree, &visits.values, &mut mass).await;
    }
    let total = |class: &Vec<u32>| class.iter().map(|&state| mass[state as usize].high.max(0.0)).sum();
    Some(classes.iter().map(total).collect())
}

/// The stationary distribution that gives each class its weight.
async fn stationary(
    chain: &Chain<'_>,
    tree: &RunTree,
    class_of: &[u32],
    weights: &[f64],
    trusts_residual: bool,
    budget: &Budget,
) -> Option<Vec<f64>> {
    let matrix = TransitionMatrix::new(chain.model, chain.policy).await;
    let mut system = LinearSystem::new(&matrix, recurrent_roles(class_of)).await;
    system.transposed = true;
    let mut shares: Vec<f64> = class_of.iter().map(|&class| f64::from(class != TRANSIENT)).collect();
    normalise(&mut shares, class_of, weights);
    for round in 0..=MOST_ROUNDS {
        let mut imbalance = vec![0.0; shares.len()];
        if round == 0 {
            matrix.add_inflows(&shares, &mut imbalance).await;
            // Runs leave traces of rounding outside their states.
            for (inflow, &share) in imbalance.iter_mut().zip(&shares) {
                if share == 0.0 {
                    *inflow = 0.0;
                }
            }
        } else {
            let mut balance = vec![DoubleDouble::default(); tree.node_count()];
            add_net_flows(chain, tree, &shares, &mut balance).await;
            for (inflow, balance) in imbalance.iter_mut().zip(balance) {
                *inflow = balance.high;
            }
        }
        let is_enough = trusts_residual && round == 0;
        let goal = if is_enough { WELL_MIXED * MISPLACED } else { REDUCTION };
        let correction = system.solve(imbalance, goal, budget.clone()).await;
        if !correction.converged && !is_enough {
            return None;
        }
        add(&mut shares, 1.0, &correction.values, 0.0);
        normalise(&mut shares, class_of, weights);
        // A small residual proves nothing where parts are weakly coupled. Once it is below rounding, a small
        // correction does.
        let has_converged = round + 1 >= FEWEST_ROUNDS
            && correction.values.iter().map(|change| change.abs()).sum::<f64>() <= MISPLACED;
        if has_converged || (is_enough && correction.converged) {
            return Some(shares.into_iter().map(|share| if share > 0.0 { share } else { 0.0 }).collect());
        }
    }
    None
}

/// Scales each class's shares to add up to its weight.
fn normalise(shares: &mut [f64], class_of: &[u32], weights: &[f64]) {
    let mut totals = vec![0.0; weights.len()];
    for (share, &class) in shares.iter().zip(class_of).filter(|(_, class)| **class != TRANSIENT) {
        totals[class as usize] += share;
    }
    for (share, &class) in shares.iter_mut().zip(class_of).filter(|(_, class)| **class != TRANSIENT) {
        *share *= weights[class as usize] / totals[class as usize].max(f64::MIN_POSITIVE);
    }
}

/// Adds to `balance` the net flow into each state in one step from `mass`. What one node loses another gains
/// exactly, so even a faint imbalance between two parts of the chain shows.
async fn add_net_flows(chain: &Chain<'_>, tree: &RunTree, mass: &[f64], balance: &mut [DoubleDouble]) {
    for node in 0..tree.node_count() {
        // A node of the tree passes on what it has just been given.
        let amount = mass.get(node).copied().unwrap_or(balance[node].normalised().high);
        if amount != 0.0 {
            work::spend(2 * pass_on(chain, tree, node, amount, balance)).await;
        }
    }
    for balance in balance {
        *balance = balance.normalised();
    }
}

/// Moves an amount from a node to those that follow it, and returns the work done.
#[inline(never)]
fn pass_on(
    chain: &Chain<'_>,
    tree: &RunTree,
    node: usize,
    amount: f64,
    balance: &mut [DoubleDouble],
) -> usize {
    let (mut lost, mut last) = (DoubleDouble::default(), node);
    let work = tree.successors(chain, node, |next, probability| {
        balance[next].accumulate(amount * probability);
        lost.accumulate(amount * probability);
        last = next;
    });
    balance[node] = balance[node].subtract(lost);
    // The tree's own nodes keep nothing, not even rounding.
    if node >= chain.state_count() {
        let rest = std::mem::take(&mut balance[node]);
        balance[last].accumulate(rest.high);
    }
    work
}
