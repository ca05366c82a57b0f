//! The choice of method.

use super::band::band;
use super::newton::newton;
use super::policy_iteration::policy_iteration;
use super::race::{Race, SMALL, suits_elimination};
use super::solution::Progress;
use super::sweeps::Sweeps;
use super::value_iteration::{value_iteration, warm_up};
use super::{FiniteModel, Solution};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Whatever is fastest for the model.
    #[default]
    Automatic,
    /// Multichain policy iteration, with every policy evaluated in full.
    PolicyIteration,
    /// Relative value iteration, damped so that it converges on periodic models. If its bracket stops
    /// narrowing, as when the average depends on the start, policy iteration finishes the job.
    ValueIteration,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub method: Method,
    /// Relative values to start from.
    pub guess: Option<&'a [f64]>,
    /// Whether to fill [`Solution::trace`].
    pub trace: bool,
    /// A bracket this wide is close enough. One of 1e-10 of the average's natural scale always is.
    pub tolerance: f64,
}

/// Finds the least long-run average cost from each state, and a policy that attains it. On a model with one
/// pair a state, this evaluates the chain.
///
/// It is an error to reach a limit on work, or to end with a bracket that rounding keeps open.
pub async fn optimise(model: &FiniteModel, options: Options<'_>) -> Result<Solution> {
    model.check()?;
    let states = model.state_count();
    if options
        .guess
        .is_some_and(|guess| guess.len() != states || !guess.iter().all(|value| value.is_finite()))
    {
        return Err(Error::setting("the guess must give each state a finite relative value"));
    }
    // Where nothing costs anything, no scale could say when a guess has decayed enough.
    let guess = options.guess.filter(|_| model.costs().iter().any(|&cost| cost != 0.0));
    // Without noise, news travels one state a round, unless policy iteration carries it further.
    let has_noise = model.entry_count() > model.pair_count();
    let band =
        if options.method == Method::Automatic && states > SMALL && has_noise { band(model) } else { None };
    let mut progress = Progress::new(model, options.trace);
    let mut sweeps = Sweeps::new(model, guess, band, options.tolerance).await;
    let rows = (0..states).flat_map(|state| model.pairs(state).map(move |pair| (state, model.row(pair))));
    let solution = match options.method {
        Method::PolicyIteration => None,
        Method::ValueIteration => value_iteration(&mut sweeps, &mut progress).await?,
        Method::Automatic if band.is_some() || !suits_elimination(states, rows) => {
            newton(&mut sweeps, &mut progress).await
        }
        Method::Automatic => {
            warm_up(&mut sweeps, &mut progress).await;
            None
        }
    };
    let (costs, (policy, values)) = (sweeps.costs, sweeps.into_start());
    let solution = match solution {
        Some(solution) => solution,
        None => policy_iteration(model, policy, &values, Race::default(), &mut progress).await?,
    };
    if !costs.swamps(model.costs(), &solution.brackets, options.tolerance) {
        return Ok(solution);
    }
    // Iterations round every value like the largest. Elimination weighs each cost by how often it is paid.
    let again = policy_iteration(
        model,
        model.chosen_pairs(&solution.policy)?,
        &values,
        Race::eliminating(),
        &mut progress,
    )
    .await;
    Ok(match again {
        Ok(again) => Solution { trace: solution.trace, ..again },
        Err(_) => solution,
    })
}
