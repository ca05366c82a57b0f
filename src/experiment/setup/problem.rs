//! From an experiment to its problem, with the settings `spacing` and `weights`.

use super::blur::reachable_despite_blur;
use super::density::density;
use super::edges::{given_axes, gives_all_edges};
use super::grids::{action_grid, state_grid};
use crate::experiment::limits::{check_cells, may_be_sparse};
use crate::experiment::settings::{Spacing, Weighting, about};
use crate::grid::{Axis, Grid, Problem, Survey, Weights};
use crate::model::Model;
use crate::quantize::{Exploration, Extent, survey_costs, survey_gains};
use crate::{ErrorKind, Experiment, Result, Verb};

pub async fn problem(experiment: &Experiment) -> Result<Problem> {
    let even = even_problem(experiment).await?;
    let survey = survey(experiment, &even).await?;
    respaced(experiment, even, survey.as_ref()).await
}

pub async fn even_problem(experiment: &Experiment) -> Result<Problem> {
    let model = experiment.model()?;
    let (states, actions) = (state_grid(experiment, &model)?, action_grid(experiment, &model)?);
    on_grid(experiment, model, states, actions).await
}

/// The problem on all cells of a grid, or on the reachable ones if the rest are too many or have faults.
async fn on_grid(experiment: &Experiment, model: Model, states: Grid, actions: Grid) -> Result<Problem> {
    let first = if model.transition().is_ok() { experiment.extent } else { Extent::Whole };
    let blamed: &[ErrorKind] = if may_be_sparse(&model) { &[ErrorKind::TooLarge] } else { &[] };
    let cells = async |extent: Extent| match extent {
        Extent::Whole => {
            check_cells(experiment, &model, &states, &actions).map(|()| (model.clone(), states.clone()))
        }
        Extent::Reachable => reachable_despite_blur(model.clone(), &states, &actions).await,
    };
    let (model, states) = first.or_reachable(blamed, &cells).await?;
    check_cells(experiment, &model, &states, &actions)?;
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
    let spacing = experiment.settings.grid.spacing.unwrap_or(Spacing::Uniform);
    if spacing == Spacing::Uniform || even.model.is_finite() || gives_all_edges(experiment, &even.model) {
        return Ok(None);
    }
    // Nothing is learned on the fine grid.
    let solving = Experiment { verb: Verb::Solve, ..experiment.clone() };
    let fine = on_grid(
        &solving,
        even.model.clone(),
        Survey::fine_grid(&even.states, &even.actions),
        Grid::clone(&even.actions),
    )
    .await?;
    if spacing == Spacing::Cost { survey_costs(&fine).await } else { survey_gains(&fine).await }.map(Some)
}

/// The problem with as many bins, placed as a survey suggests.
pub async fn respaced(experiment: &Experiment, even: Problem, survey: Option<&Survey>) -> Result<Problem> {
    let Some(survey) = survey else { return Ok(even) };
    let axis = |(state, given): (usize, Option<Axis>)| {
        given.map_or_else(|| survey.axis(state, even.states.axes[state].count()), Ok)
    };
    let axes =
        given_axes(experiment, &even.model)?.into_iter().enumerate().map(axis).collect::<Result<_>>()?;
    on_grid(experiment, even.model, Grid::new(axes), Grid::clone(&even.actions)).await
}
