//! A chain's long-run shares by iteration, correcting until the flows between states balance in double length.

use super::chain::Chain;
use super::classes::{Structure, TRANSIENT};
use super::krylov::{FIXED, MOST_ROUNDS, System};
use super::matrix::Matrix;
use super::mixing::{WELL_MIXED, common_states};
use super::race::Budget;
use super::tree::Tree;
use super::vector::add;
use super::wide::Wide;
use crate::work;

/// The probability that may be left misplaced.
const MISPLACED: f64 = 1e-11;

/// Gives nothing if an iteration does not converge within the budget.
pub async fn by_iteration(
    chain: &Chain<'_>,
    tree: &Tree,
    start: &[f64],
    budget: &Budget,
) -> Option<Vec<f64>> {
    let states = chain.state_count();
    let common = common_states(chain.model, &mut (0..states).map(|state| chain.row(state)));
    let is_well_mixed = common.is_some();
    // A state that every state leads to, and that leads to every state, makes them all one class.
    let leads_to_all = |state: usize| !chain.model.dense_row(chain.policy[state] as usize).contains(&0.0);
    if common.is_some_and(|common| leads_to_all(common.start)) {
        return stationary(chain, tree, &vec![0; states], &[1.0], is_well_mixed, budget).await;
    }
    let structure = Structure::new(chain, tree, Some(start)).await;
    let weights = match structure.classes.len() {
        1 => vec![1.0],
        _ => absorption(chain, tree, &structure, start, budget).await?,
    };
    let (mut class_of, mut recurrent) = (structure.class_of, Vec::new());
    recurrent.extend((0..states).filter(|&state| class_of[state] != TRANSIENT));
    if 4 * recurrent.len() > 3 * states {
        return stationary(chain, tree, &class_of, &weights, is_well_mixed, budget).await;
    }
    // The recurrent states are few enough to be worth a model of their own.
    class_of.retain(|&class| class != TRANSIENT);
    let (model, only_policy) = (chain.within(&recurrent).await, Vec::from_iter(0..recurrent.len() as u32));
    let (part, tree) = (Chain::new(&model, &only_policy), Tree::new(&model));
    let found = stationary(&part, &tree, &class_of, &weights, is_well_mixed, budget).await?;
    let mut shares = vec![0.0; states];
    recurrent.into_iter().zip(found).for_each(|(state, share)| shares[state] = share);
    Some(shares)
}

/// The probability of ending in each class.
async fn absorption(
    chain: &Chain<'_>,
    tree: &Tree,
    structure: &Structure,
    start: &[f64],
    budget: &Budget,
) -> Option<Vec<f64>> {
    let Structure { classes, class_of, .. } = structure;
    let matrix = Matrix::new(chain.model, chain.policy).await;
    let roles = class_of.iter().map(|&class| if class == TRANSIENT { class } else { FIXED }).collect();
    let mut system = System::new(&matrix, roles).await;
    system.transposed = true;
    let mut mass: Vec<Wide> = start.iter().copied().map(Wide::new).collect();
    mass.resize(tree.node_count(), Wide::default());
    for round in 0.. {
        let in_transit = |(mass, &class): (&Wide, &u32)| if class == TRANSIENT { mass.high } else { 0.0 };
        let waiting: Vec<f64> = mass.iter().zip(class_of).map(in_transit).collect();
        if waiting.iter().map(|mass| mass.abs()).sum::<f64>() <= MISPLACED {
            break;
        }
        let visits = system.solve(waiting, 1e-7, budget.clone()).await;
        (visits.converged && round < MOST_ROUNDS).then_some(())?;
        flow(chain, tree, &visits.values, &mut mass).await;
    }
    let total = |class: &Vec<u32>| class.iter().map(|&state| mass[state as usize].high.max(0.0)).sum();
    Some(classes.iter().map(total).collect())
}

/// The stationary distribution that gives each class its weight.
async fn stationary(
    chain: &Chain<'_>,
    tree: &Tree,
    class_of: &[u32],
    weights: &[f64],
    is_well_mixed: bool,
    budget: &Budget,
) -> Option<Vec<f64>> {
    let matrix = Matrix::new(chain.model, chain.policy).await;
    let roles = class_of.iter().map(|&class| if class == TRANSIENT { FIXED } else { class }).collect();
    let mut system = System::new(&matrix, roles).await;
    system.transposed = true;
    let mut shares: Vec<f64> = class_of.iter().map(|&class| f64::from(class != TRANSIENT)).collect();
    weigh(&mut shares, class_of, weights);
    for round in 0..=MOST_ROUNDS {
        let mut imbalance = vec![0.0; shares.len()];
        if round == 0 {
            matrix.add_inflows(&shares, &mut imbalance).await;
            // Runs leave traces of rounding outside their states.
            imbalance
                .iter_mut()
                .zip(&shares)
                .filter(|(_, share)| **share == 0.0)
                .for_each(|(inflow, _)| *inflow = 0.0);
        } else {
            let mut balance = vec![Wide::default(); tree.node_count()];
            flow(chain, tree, &shares, &mut balance).await;
            imbalance.iter_mut().zip(balance).for_each(|(inflow, balance)| *inflow = balance.high);
        }
        let is_enough = is_well_mixed && round == 0;
        let goal = if is_enough { WELL_MIXED * MISPLACED } else { 1e-7 };
        let correction = system.solve(imbalance, goal, budget.clone()).await;
        (correction.converged || is_enough).then_some(())?;
        add(&mut shares, 1.0, &correction.values, 0.0);
        weigh(&mut shares, class_of, weights);
        // A small residual proves nothing where parts are weakly coupled. Three rounds reach below rounding, and
        // then a small correction does.
        let is_settled =
            round >= 2 && correction.values.iter().map(|change| change.abs()).sum::<f64>() <= MISPLACED;
        if is_settled || (is_enough && correction.converged) {
            return Some(shares.into_iter().map(|share| if share > 0.0 { share } else { 0.0 }).collect());
        }
    }
    None
}

/// Scales each class's shares to add up to its weight.
fn weigh(shares: &mut [f64], class_of: &[u32], weights: &[f64]) {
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
async fn flow(chain: &Chain<'_>, tree: &Tree, mass: &[f64], balance: &mut [Wide]) {
    for node in 0..tree.node_count() {
        let amount = mass.get(node).copied().unwrap_or(balance[node].plus(0.0).high);
        if amount != 0.0 {
            work::spend(2 * pass_on(chain, tree, node, amount, balance)).await;
        }
    }
    balance.iter_mut().for_each(|balance| *balance = balance.plus(0.0));
}

/// Moves an amount from a node to those that follow it, and returns the work done.
#[inline(never)]
fn pass_on(chain: &Chain<'_>, tree: &Tree, node: usize, amount: f64, balance: &mut [Wide]) -> usize {
    let (mut lost, mut last) = (Wide::default(), node);
    let work = tree.successors(chain, node, |next, probability| {
        balance[next].pile(amount * probability);
        lost.pile(amount * probability);
        last = next;
    });
    balance[node] = balance[node].less(lost);
    // The tree's own nodes keep nothing, not even rounding.
    if node >= chain.state_count() {
        let rest = std::mem::take(&mut balance[node]);
        balance[last].pile(rest.high);
    }
    work
}
