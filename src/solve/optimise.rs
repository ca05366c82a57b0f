//! The choice of method.

use super::policy_iteration::policy_iteration;
use super::race::suits_elimination;
use super::solution::Progress;
use super::value_iteration::Sweeps;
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
}

/// Finds the least long-run average cost from each state, and a policy that attains it. On a model with one
/// pair a state, this evaluates the chain.
///
/// It is an error to reach a limit on work, or to end with a bracket that rounding keeps open.
pub async fn optimise(model: &FiniteModel, options: Options<'_>) -> Result<Solution> {
    model.check()?;
    let states = model.state_count();
    let mut values = options.guess.map_or_else(|| vec![0.0; states], <[f64]>::to_vec);
    if values.len() != states || !values.iter().all(|value| value.is_finite()) {
        return Err(Error::new("the guess must give each state a finite relative value"));
    }
    if model.costs().iter().all(|&cost| cost == 0.0) {
        // No scale could say when the guess has decayed enough.
        values.fill(0.0);
    }
    let mut progress = Progress::new(states, options.trace);
    let mut sweeps = Sweeps::new(model, values);
    let rows = (0..states).flat_map(|state| model.pairs(state).map(move |pair| (state, model.row(pair))));
    let solution = match options.method {
        Method::ValueIteration => sweeps.iterate(&mut progress).await?,
        Method::Automatic if !suits_elimination(states, rows) => sweeps.accelerate(&mut progress).await,
        Method::Automatic => {
            sweeps.warm_up(&mut progress).await;
            None
        }
        Method::PolicyIteration => {
            sweeps.sweep().await;
            None
        }
    };
    match solution {
        Some(solution) => Ok(solution),
        None => policy_iteration(model, sweeps.policy, &sweeps.values, &mut progress).await,
    }
}
