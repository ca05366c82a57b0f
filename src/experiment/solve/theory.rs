//! Sets the paper's bounds beside a solution.

use crate::Result;
use crate::experiment::Experiment;
use crate::experiment::report::Solved;
use crate::grid::Problem;
use crate::theory::{Bounds, Constants, Gap, Losses};

/// The constants of a model with `assume` lines. Even an ungraded run compares those with the model, since a false
/// one would give a false bound.
pub async fn assumed_constants(problem: &Problem) -> Option<Constants> {
    if problem.model.assumptions.is_empty() { None } else { Some(Constants::of(problem).await) }
}

/// Adds the bounds that the outcome's constants give, unless what has been measured contradicts them. L_c and L_T
/// are measured on grids of up to `most_bins`, with work that grows as its square.
pub async fn add_bounds(
    experiment: &Experiment,
    problem: &Problem,
    solved: &mut Solved,
    most_bins: usize,
) -> Result<()> {
    let outcome = &mut solved.outcome;
    let Some(constants) = &mut outcome.constants else { return Ok(()) };
    if solved.averages.is_some() {
        // By Lemma 10 a minorization carries over to the finite model, whose average then has one value.
        let mass = &mut constants.minorization;
        mass.is_contradicted |= mass.assumed.is_some_and(|mass| mass > 0.0);
    }
    let mut bounds = Bounds::new(constants, outcome.l_x, None);
    if bounds.on(Gap::Value).is_some()
        && !experiment.settings.grid.no_grade
        && problem.states.count() <= most_bins
    {
        // The ends of bins are among the points looked at, and a formula may fail just there.
        let losses = Losses::of(problem, &experiment.weights(problem).await?).await.unwrap_or(None);
        bounds = Bounds::new(constants, outcome.l_x, losses);
    }
    if let Some(optimum) = outcome.optimum.as_ref().map(|optimum| optimum.average) {
        // The finite model is integrated too.
        let allowance = 2.0 * optimum.error + 1e-6 * optimum.value.abs() + 1e-12;
        bounds.confront(Gap::Value, (solved.model_average - optimum.value).abs() - allowance);
        if let Some(regret) = outcome.regret(problem.model.objective) {
            bounds.confront(Gap::Regret, regret.value - 2.0 * regret.error - allowance);
        }
        if let Some(any) = solved.continuous_average {
            bounds.confront(Gap::Actions, (optimum.value - any.value).abs() - 2.0 * any.error - allowance);
        }
    }
    solved.bounds = Some(bounds);
    Ok(())
}
