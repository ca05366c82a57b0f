//! Sets the paper's bounds beside a solution.

use super::solve;
use crate::experiment::feed::Feed;
use crate::experiment::results::Solved;
use crate::experiment::setup;
use crate::grid::Problem;
use crate::theory::{Bounds, Constants, Gap, Losses, Measured};
use crate::{Experiment, Result, Verb, work};

/// The constants of a model with `assume` lines. Even an ungraded run compares those with the model, since a false
/// one would give a false bound.
pub async fn assumed_constants(problem: &Problem) -> Option<Constants> {
    if problem.model.assumptions.is_empty() { None } else { Some(Constants::of(problem).await) }
}

/// Whether `solve` finds the model's `assume minorization` contradicted: by the lattice, or by a finite model with
/// several averages. A model that cannot be solved, or not within the effort, contradicts nothing by its averages.
pub async fn refutes_minorization(experiment: &Experiment) -> bool {
    let mut solving = setup::explicit(&Experiment { verb: Verb::Solve, ..experiment.clone() });
    solving.settings.grid.method = Default::default();
    let Ok(problem) = setup::problem(&solving).await else { return false };
    let mut constants = Constants::of(&problem).await;
    if !constants.minorization.is_contradicted {
        let unread = Feed::default();
        let solved =
            work::within(solving.effort().limits().work, solve::ungraded(&solving, &problem, &unread));
        if let Some((Ok(Solved { averages_by_start: Some(_), .. }), _)) = solved.await {
            constants.note_several_averages();
        }
    }
    constants.minorization.is_contradicted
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
    if solved.averages_by_start.is_some() {
        constants.note_several_averages();
    }
    let mut bounds = Bounds::new(constants, outcome.l_x, None);
    if bounds.on(Gap::Value).is_some()
        && !experiment.settings.grid.no_grade
        && problem.states.count() <= most_bins
    {
        // The ends of bins are among the points looked at, and a formula may fail just there.
        let losses = Losses::of(problem, &setup::weights(experiment, problem).await?).await.unwrap_or(None);
        bounds = Bounds::new(constants, outcome.l_x, losses);
    }
    if let Some(optimum) = outcome.optimal_average() {
        bounds.confront(&Measured {
            model_average: solved.model_averages.payoff,
            optimum,
            continuous_optimum: solved.continuous_average,
            regret: outcome.regret(problem.model.objective),
        });
    }
    solved.bounds = Some(bounds);
    Ok(())
}
