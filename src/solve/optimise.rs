//! The least long-run average cost, by the method that suits the model.
//!
//! A fast method goes first. Policy iteration starts from where that stopped, if it could not close the bracket.

use super::band::bandwidth;
use super::bellman::Bellman;
use super::chosen::ChosenPairs;
use super::finite::FiniteModel;
use super::iteration_log::IterationLog;
use super::newton::newton;
use super::policy_iteration::policy_iteration;
use super::schedule::{FEW_STATES, Schedule, suits_elimination};
use super::solution::Solution;
use super::value_iteration::{value_iteration, warm_up};
use crate::{Error, Result};

/// How [`optimise`] searches. All methods find the same optimum.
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

/// The settings of [`optimise`]. The default is the automatic method, to full accuracy.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// How to search.
    pub method: Method,
    /// Relative values to start from, one for each state.
    pub guess: Option<&'a [f64]>,
    /// Whether to fill [`Solution::trace`].
    pub trace: bool,
    /// A bracket this wide is close enough. One of 1e-10 of the average's natural scale always is.
    pub tolerance: f64,
}

/// Finds the least long-run average cost from each state, and a policy that attains it. On a model with one
/// pair a state, this evaluates the chain.
///
/// # Errors
///
/// - [`Model`](crate::ErrorKind::Model): the model fails its [`check`](FiniteModel::check).
/// - [`Setting`](crate::ErrorKind::Setting): the guess does not give each state a finite value.
/// - [`Numerical`](crate::ErrorKind::Numerical): a limit on work is reached, or rounding keeps a bracket open.
pub async fn optimise(model: &FiniteModel, options: Options<'_>) -> Result<Solution> {
    optimise_on(model, options, &mut Schedule::default()).await
}

/// The same with a fresh schedule, in which any elimination leaves its factors.
pub(super) async fn optimise_on(
    model: &FiniteModel,
    options: Options<'_>,
    schedule: &mut Schedule,
) -> Result<Solution> {
    model.check()?;
    let states = model.state_count();
    let is_valid = |guess: &[f64]| guess.len() == states && guess.iter().all(|value| value.is_finite());
    if !options.guess.is_none_or(is_valid) {
        return Err(Error::setting("the guess must give each state a finite relative value"));
    }
    // Where nothing costs anything, no scale could say when a guess has decayed enough.
    let guess = options.guess.filter(|_| model.costs().iter().any(|&cost| cost != 0.0));
    // Without noise, a change of value travels one state a round, unless policy iteration carries it further.
    let has_noise = model.entry_count() > model.pair_count();
    let may_use_band = options.method == Method::Automatic && states > FEW_STATES && has_noise;
    let band = if may_use_band { bandwidth(model) } else { None };

    let mut log = IterationLog::new(model, options.trace);
    let mut bellman = Bellman::new(model, guess, band, options.tolerance).await;
    let rows = (0..states).flat_map(|state| model.pairs(state).map(move |pair| (state, model.row(pair))));
    let solution = match options.method {
        Method::PolicyIteration => None,
        Method::ValueIteration => value_iteration(&mut bellman, &mut log).await?,
        Method::Automatic if band.is_some() || !suits_elimination(states, rows) => {
            newton(&mut bellman, &mut log).await
        }
        Method::Automatic => {
            warm_up(&mut bellman, &mut log).await;
            None
        }
    };
    let cost_scale = bellman.cost_scale;
    let (policy, values) = bellman.into_start();
    let solution = match solution {
        Some(solution) => solution,
        None => policy_iteration(model, policy, &values, schedule, &mut log).await?,
    };
    if !cost_scale.is_badly_scaled(model.costs(), &solution.brackets, options.tolerance) {
        return Ok(solution);
    }

    // Iterations round every value like the largest. Elimination weighs each cost by how often it is paid.
    let policy = ChosenPairs::of(model, &solution.policy)?;
    *schedule = Schedule::eliminating();
    Ok(match policy_iteration(model, policy, &values, schedule, &mut log).await {
        Ok(again) => Solution { trace: solution.trace, ..again },
        Err(_) => solution,
    })
}
