//! Where a chain spends its time in the long run: the limit of the mean of μ, μ·P, …, μ·Pⁿ, for a start μ.

use super::chain::Chain;
use super::chosen::ChosenPairs;
use super::eliminate::Eliminator;
use super::factors::{Factors, underflow};
use super::finite::FiniteModel;
use super::optimise::{Options, optimise_on};
use super::schedule::{LinearSolver, Schedule};
use super::solution::Solution;
use super::stationary::by_iteration;
use super::tree::RunTree;
use crate::grid::Policy;
use crate::model::PROBABILITY_ROUNDING;
use crate::{Error, Result};

/// The long-run share of time in each state under a policy, from a distribution of starts. This is the Cesàro limit,
/// so periodic chains have one too. Transient states get exactly 0.
///
/// # Errors
///
/// - [`Model`](crate::ErrorKind::Model): the model fails its [`check`](FiniteModel::check).
/// - [`Setting`](crate::ErrorKind::Setting): the policy does not give each state one of its actions, or `start`
///   does not give each a probability, with a sum within 1e-5 of 1.
/// - [`Numerical`](crate::ErrorKind::Numerical): a limit on work is reached, or some states are left too rarely.
pub async fn occupancy(model: &FiniteModel, policy: &Policy, start: &[f64]) -> Result<Vec<f64>> {
    model.check()?;
    let states = model.state_count();
    let policy = ChosenPairs::of(model, policy)?;
    let total: f64 = start.iter().sum();
    if start.len() != states
        || !start.iter().all(|&mass| mass >= 0.0)
        || (total - 1.0).abs() > PROBABILITY_ROUNDING
    {
        return Err(Error::setting("the start must give each state a probability, and these must sum to 1"));
    }
    let (chain, tree) = (Chain::new(model, &policy), RunTree::new(model));
    let mass = normalised(start);
    let mut schedule = Schedule::default();
    loop {
        match schedule.attempt(&chain).await? {
            (LinearSolver::Iteration, budget) => {
                if let Some(shares) = by_iteration(&chain, &tree, &mass, &budget).await {
                    return Ok(shares);
                }
            }
            (LinearSolver::Elimination, mut budget) => {
                let mut eliminator = Eliminator::default();
                if let Some(factors) = eliminator.eliminate(&chain, &tree, Some(&mass), &mut budget).await {
                    return by_substitution(factors, mass).await;
                }
            }
        }
        schedule.fail();
    }
}

fn normalised(start: &[f64]) -> Vec<f64> {
    let total: f64 = start.iter().sum();
    start.iter().map(|mass| mass / total).collect()
}

async fn by_substitution(factors: &Factors, mut mass: Vec<f64>) -> Result<Vec<f64>> {
    let states = mass.len();
    mass.resize(factors.times.len(), 0.0);
    factors.limiting_distribution(&mut mass).await;
    mass.truncate(states);
    if factors.underflowed { Err(underflow()) } else { Ok(mass) }
}

/// The [`occupancy`] from one start, which is nearly free for the chain that optimising has eliminated last.
pub(crate) struct Shares<'a> {
    model: &'a FiniteModel,
    start: &'a [f64],
    /// The factors are not kept, since breaking ties may need their memory.
    known: Option<(ChosenPairs, Vec<f64>)>,
}

impl<'a> Shares<'a> {
    /// [Optimises](super::optimise()) a model.
    pub async fn with_optimum(
        model: &'a FiniteModel,
        options: Options<'_>,
        start: &'a [f64],
    ) -> Result<(Solution, Self)> {
        let (mut schedule, mut known) = (Schedule::default(), None);
        let solution = optimise_on(model, options, &mut schedule).await?;
        if let Some((policy, factors)) = schedule.eliminator.into_latest() {
            known = by_substitution(&factors, normalised(start)).await.ok().map(|shares| (policy, shares));
        }
        Ok((solution, Self { model, start, known }))
    }

    pub async fn under(self, policy: &Policy) -> Result<Vec<f64>> {
        let Self { model, start, known } = self;
        let wanted = ChosenPairs::of(model, policy)?;
        // Tied actions often have the same row.
        let is_alike = |(one, other): (usize, usize)| {
            let [first, second] = [one, other].map(|pair| model.row(pair));
            one == other || (first.singles().eq(second.singles()) && first.runs() == second.runs())
        };
        match known {
            Some((eliminated, shares)) if eliminated.iter().zip(wanted.iter()).all(is_alike) => Ok(shares),
            _ => occupancy(model, policy, start).await,
        }
    }
}

/// The long-run average cost of a policy, from a distribution of starts.
pub async fn policy_average(model: &FiniteModel, policy: &Policy, start: &[f64]) -> Result<f64> {
    let shares = occupancy(model, policy, start).await?;
    Ok(model.mean_under(policy, &shares, model.costs()))
}
