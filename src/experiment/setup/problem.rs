//! From an experiment to its problem, with the settings `spacing` and `weights`.

use super::density::density;
use super::edges::{given_axes, gives_all_edges};
use super::grids::{action_grid, state_grid};
use crate::experiment::settings::{Spacing, Weighting, about};
use crate::grid::{Axis, Grid, Problem, Survey, Weights};
use crate::quantize::{Exploration, survey_costs, survey_gains};
use crate::{Experiment, Result};

pub async fn problem(experiment: &Experiment) -> Result<Problem> {
    let even = even_problem(experiment).await?;
    let survey = survey(experiment, &even).await?;
    respaced(experiment, even, survey.as_ref()).await
}

pub async fn even_problem(experiment: &Experiment) -> Result<Problem> {
    let model = experiment.model()?;
    let (states, actions) = (state_grid(experiment, &model)?, action_grid(experiment, &model)?);
    Problem::new(model, states, actions).await
}

pub async fn weights(experiment: &Experiment, problem: &Problem) -> Result<Weights> {
    if !experiment.settings.grid.density.is_empty() && !problem.model.is_finite() {
        // The formula is not a line of the model, so an error in it has no place there.
        return density(experiment, problem).await.map_err(|error| about("density", error.at(None)));
    }
    Ok(match experiment.settings.grid.weights {
        Weighting::Uniform => Weights::Uniform,
        Weighting::Centre => Weights::Centre,
        Weighting::Exploration => Exploration::of(problem).await?.weights,
    })
}

/// What the setting `spacing` needs to know of a problem with equal bins.
pub async fn survey(experiment: &Experiment, even: &Problem) -> Result<Option<Survey>> {
    match experiment.settings.grid.spacing {
        _ if even.model.is_finite() || gives_all_edges(experiment, &even.model) => Ok(None),
        Some(Spacing::Cost) => survey_costs(even).await.map(Some),
        Some(Spacing::Adaptive) => survey_gains(even).await.map(Some),
        Some(Spacing::Uniform) | None => Ok(None),
    }
}

/// The problem with as many bins, placed as a survey suggests.
pub async fn respaced(experiment: &Experiment, even: Problem, survey: Option<&Survey>) -> Result<Problem> {
    let Some(survey) = survey else { return Ok(even) };
    let axis = |(state, given): (usize, Option<Axis>)| {
        given.map_or_else(|| survey.axis(state, even.states.axes[state].count()), Ok)
    };
    let axes =
        given_axes(experiment, &even.model)?.into_iter().enumerate().map(axis).collect::<Result<_>>()?;
    Problem::new(even.model, Grid { axes }, Grid::clone(&even.actions)).await
}
