//! Where a chain spends its time in the long run.

use super::FiniteModel;
use super::balance::by_iteration;
use super::chain::Chain;
use super::eliminate::Elimination;
use super::race::{Race, underflow};
use super::tree::Tree;
use crate::grid::Policy;
use crate::{Error, Result};

/// The long-run share of time in each state under a policy , from a distribution of
/// starts. This is the Cesàro limit, so periodic chains have one too. Transient states get exactly 0.
pub async fn occupancy(model: &FiniteModel, policy: &Policy, start: &[f64]) -> Result<Vec<f64>> {
    model.check()?;
    let states = model.state_count();
    let policy = &model.chosen_pairs(policy)?;
    let total: f64 = start.iter().sum();
    if start.len() != states || !start.iter().all(|&mass| mass >= 0.0) || (total - 1.0).abs() > 1e-5 {
        return Err(Error::setting("the start must give each state a probability, and these must sum to 1"));
    }
    let (chain, tree, mut race) = (Chain::new(model, policy), Tree::new(model), Race::default());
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

/// The long-run average cost of a policy, from a distribution of starts.
pub async fn policy_average(model: &FiniteModel, policy: &Policy, start: &[f64]) -> Result<f64> {
    let shares = occupancy(model, policy, start).await?;
    Ok(model.mean_under(policy, &shares, model.costs()))
}
