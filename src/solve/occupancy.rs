//! Where a chain spends its time in the long run.

use super::chain::Chain;
use super::classes::{Structure, TRANSIENT};
use super::eliminate::Elimination;
use super::krylov::{FIXED, MOST_ROUNDS, System};
use super::race::{Budget, Race, underflow};
use super::tree::Tree;
use super::wide::Wide;
use super::{FiniteModel, Moves};
use crate::{Error, Result, work};

/// The probability that an iteration may leave misplaced.
const MISPLACED: f64 = 1e-11;

/// Where all rows have this much probability in common, no part is weakly coupled, and a residual bounds the error.
const WELL_MIXED: f64 = 0.01;

/// The long-run share of time in each state under a policy (a pair for each state), from a distribution of
/// starts. This is the Cesàro limit, so periodic chains have one too. Transient states get exactly 0.
pub async fn occupancy(model: &FiniteModel, policy: &[u32], start: &[f64]) -> Result<Vec<f64>> {
    model.check()?;
    let states = model.state_count();
    if policy.len() != states
        || (0..states).any(|state| !model.pairs(state).contains(&(policy[state] as usize)))
    {
        return Err(Error::new("the policy must choose, for each state, one of that state's pairs"));
    }
    let total: f64 = start.iter().sum();
    if start.len() != states || !start.iter().all(|&mass| mass >= 0.0) || (total - 1.0).abs() > 1e-5 {
        return Err(Error::new("the start must give each state a probability, and these must sum to 1"));
    }
    let (chain, tree, mut race) = (Chain::new(model, policy).await, Tree::new(model), Race::default());
    let mut mass: Vec<f64> = start.iter().map(|mass| mass / total).collect();
    loop {
        let (eliminates, mut budget) = race.attempt(&chain)?;
        if !eliminates {
            if let Some(shares) = by_iteration(&chain, &tree, &mass, &budget).await {
                return Ok(shares);
            }
        } else if let Some(elimination) = Elimination::new(&chain, &tree, &mut budget).await {
            mass.resize(tree.node_count(), 0.0);
            elimination.factors.settle(&mut mass).await;
            mass.truncate(states);
            return if elimination.underflowed { Err(underflow()) } else { Ok(mass) };
        }
        race.fail();
    }
}

/// Adds to `balance` the net flow into each state in one step from `mass`. What one node loses another gains
/// exactly, so even a faint imbalance between two parts of the chain shows.
async fn flow(chain: &Chain<'_>, tree: &Tree, mass: &[f64], balance: &mut [Wide]) {
    for node in 0..tree.node_count() {
        let (amount, mut lost) = (mass.get(node).copied().unwrap_or(balance[node].high), Wide::default());
        if amount != 0.0 {
            let mut last = node;
            let work = tree.successors(chain, node, |next, probability| {
                balance[next] = balance[next].plus(amount * probability);
                (lost, last) = (lost.plus(amount * probability), next);
            });
            balance[node] = balance[node].less(lost);
            if node >= mass.len() {
                balance[last] = balance[last].plus(std::mem::take(&mut balance[node]).high);
            }
            work::spend(2 * work).await;
        }
    }
}

async fn by_iteration(chain: &Chain<'_>, tree: &Tree, start: &[f64], budget: &Budget) -> Option<Vec<f64>> {
    let Structure { classes, class_of, .. } = Structure::new(chain, tree).await;
    let system = async |role: fn(u32) -> u32| {
        let mut system = System::new(chain, class_of.iter().map(|&class| role(class)).collect()).await;
        system.transposed = true;
        system
    };
    let total = |class: &[u32], mass: &[f64]| class.iter().map(|&state| mass[state as usize]).sum::<f64>();

    let mut weights = vec![1.0];
    if classes.len() > 1 {
        let mut system = system(|class| if class == TRANSIENT { class } else { FIXED }).await;
        let mut mass: Vec<Wide> = start.iter().copied().map(Wide::new).collect();
        mass.resize(tree.node_count(), Wide::default());
        for round in 0.. {
            let in_transit = |(mass, &class): (&Wide, &u32)| if class == TRANSIENT { mass.high } else { 0.0 };
            let waiting: Vec<f64> = mass.iter().zip(&class_of).map(in_transit).collect();
            if waiting.iter().map(|mass| mass.abs()).sum::<f64>() <= MISPLACED {
                break;
            }
            let visits = system.solve(waiting, 1e-7, budget.clone()).await;
            (visits.converged && round < MOST_ROUNDS).then_some(())?;
            flow(chain, tree, &visits.values, &mut mass).await;
        }
        let mass: Vec<f64> = mass.iter().map(|mass| mass.high.max(0.0)).collect();
        weights = classes.iter().map(|class| total(class, &mass)).collect();
    }

    let mut system = system(|class| if class == TRANSIENT { FIXED } else { class }).await;
    let mut shares: Vec<f64> = class_of.iter().map(|&class| f64::from(class != TRANSIENT)).collect();
    let mut change = f64::INFINITY;
    // A small residual proves nothing where parts are weakly coupled. Three rounds reach below rounding, and
    // then a small correction does.
    let mut round = 0;
    loop {
        for (class, weight) in classes.iter().zip(&weights) {
            let factor = weight / total(class, &shares).max(f64::MIN_POSITIVE);
            class.iter().for_each(|&state| shares[state as usize] *= factor);
        }
        if round >= 3 && change <= MISPLACED {
            break;
        }
        if round == 0 && have_much_in_common(chain.model, &mut (0..start.len()).map(|state| chain.row(state)))
        {
            let imbalance = system.imbalance(&shares).await;
            let correction = system.solve(imbalance, WELL_MIXED * MISPLACED, budget.clone()).await;
            shares.iter_mut().zip(correction.values).for_each(|(share, change)| *share += change);
            (round, change) = if correction.converged { (3, 0.0) } else { (1, f64::INFINITY) };
            continue;
        }
        let mut balance = vec![Wide::default(); tree.node_count()];
        flow(chain, tree, &shares, &mut balance).await;
        let imbalance = balance[..shares.len()].iter().map(|balance| balance.high).collect();
        let correction = system.solve(imbalance, 1e-7, budget.clone()).await;
        (correction.converged && round < MOST_ROUNDS).then_some(())?;
        change = correction.values.iter().map(|change| change.abs()).sum();
        shares.iter_mut().zip(correction.values).for_each(|(share, change)| *share += change);
        round += 1;
    }
    Some(shares.into_iter().map(|share| if share > 0.0 { share } else { 0.0 }).collect())
}

impl FiniteModel {
    /// Whether all rows have a fair probability in common, as far as the longest run of each shows.
    pub fn is_well_mixed(&self) -> bool {
        have_much_in_common(self, &mut (0..self.pair_count()).map(|pair| self.row(pair)))
    }
}

fn have_much_in_common(model: &FiniteModel, rows: &mut dyn Iterator<Item = Moves<'_>>) -> bool {
    let (mut start, mut end, mut density) = (0, u32::MAX, f64::INFINITY);
    for row in rows {
        let Some(run) = row.runs().iter().max_by_key(|run| run.end - run.start) else { return false };
        (start, end, density) = (start.max(run.start), end.min(run.end), density.min(run.density));
    }
    let widths = model.widths().get(start as usize..end as usize);
    widths.is_some_and(|widths| density * widths.iter().sum::<f64>() > WELL_MIXED)
}
