//! Bins and weights that are not uniform.

use super::about;
use crate::experiment::Experiment;
use crate::experiment::settings::value::finite;
use crate::experiment::settings::{Spacing, Weighting};
use crate::format::number;
use crate::grid::{Axis, FineWeights, Grid, Problem, Weights};
use crate::model::{Model, Variable, show_values};
use crate::truth::{Survey, means};
use crate::{Error, Result};

/// About how many cells a density is evaluated on.
const DENSITY_CELLS: usize = 4096;
/// The name of the `report` as which a density is compiled.
const DENSITY: &str = "the_weight_density";

impl Experiment {
    /// For each state, the axis that the setting `edges` gives it, if any.
    pub(in crate::experiment) fn given_axes(&self, model: &Model) -> Result<Vec<Option<Axis>>> {
        read_edges(&self.settings.grid.edges, &model.states).map_err(|error| about("edges", error))
    }

    /// Whether `edges` leaves nothing for `bins` and `spacing` to decide.
    pub(in crate::experiment) fn gives_all_edges(&self, model: &Model) -> bool {
        let is_settled =
            |(axis, state): (&Option<Axis>, &Variable)| axis.is_some() || !state.domain.is_interval();
        !model.is_finite()
            && self.given_axes(model).is_ok_and(|axes| axes.iter().zip(&model.states).all(is_settled))
    }

    /// What the setting `spacing` needs to know of a problem with equal bins.
    pub(in crate::experiment) async fn survey(&self, even: &Problem) -> Result<Option<Survey>> {
        match self.settings.grid.spacing {
            _ if even.model.is_finite() || self.gives_all_edges(&even.model) => Ok(None),
            Some(Spacing::Cost) => Survey::of_cost(even).await.map(Some),
            Some(Spacing::Adaptive) => Survey::of_gains(even).await.map(Some),
            Some(Spacing::Uniform) | None => Ok(None),
        }
    }

    /// The problem with as many bins, placed as a survey suggests.
    pub(in crate::experiment) async fn respaced(
        &self,
        even: Problem,
        survey: Option<&Survey>,
    ) -> Result<Problem> {
        let Some(survey) = survey else { return Ok(even) };
        let axis = |(state, given): (usize, Option<Axis>)| {
            given.map_or_else(|| survey.axis(state, even.states.axes[state].count()), Ok)
        };
        let axes = self.given_axes(&even.model)?.into_iter().enumerate().map(axis).collect::<Result<_>>()?;
        Problem::new(even.model, Grid { axes }, Grid::clone(&even.actions)).await
    }

    /// Weights in proportion to the setting `density`.
    pub(super) async fn density(&self, problem: &Problem) -> Result<Weights> {
        let formula = self.settings.grid.density.replace(['\n', '\r'], " ");
        if self.settings.grid.weights != Weighting::Uniform {
            return Err(Error::setting("`density` and `weights` cannot both be given"));
        }
        let text = format!("{}\nreport {DENSITY} = {formula}", self.origin.text());
        let model = Model::with_params(&text, &self.settings.grid.set.0)?;
        let reals = problem.states.bins().len() as u32;
        let fits = |parts: &usize| {
            problem.states.count().saturating_mul(parts.saturating_pow(reals)) <= DENSITY_CELLS
        };
        let parts = (4..=512).take_while(fits).last().unwrap_or(2);
        Problem::check_size(
            problem.states.count().saturating_mul(parts.pow(reals)),
            problem.actions.count(),
        )?;
        let grid = problem.states.refined(parts);
        let fine = Problem::new(model, grid.clone(), Grid::clone(&problem.actions)).await?;
        let heights = means(&fine).await?.reports.pop().unwrap_or_default();

        let place = |grid: &Grid, cell: usize| show_values(&problem.model.states, &grid.centre(cell));
        if let Some(pair) = heights.iter().position(|height| *height < 0.0) {
            let place = place(&grid, fine.pair(pair).0);
            return Err(Error::setting(format!(
                "it is {} at {place}, but cannot be negative",
                number(heights[pair])
            )));
        }
        let mut is_weighted = vec![false; problem.states.count()];
        for (cell, parent) in problem.states.parents(&grid).into_iter().enumerate() {
            is_weighted[parent as usize] |= heights[fine.pairs(cell)].iter().any(|height| *height > 0.0);
        }
        if let Some(cell) = is_weighted.iter().position(|is_weighted| !is_weighted) {
            let error =
                Error::setting(format!("it is 0 all over the bin around {}", place(&problem.states, cell)));
            return Err(error.hint("every bin needs some weight"));
        }
        // The fine cells of one bin are equally large, so their masses are as their heights.
        let mass = |cell, action| {
            fine.find_pair(cell, fine.nearest_offered(cell, action)).map_or(0.0, |pair| heights[pair])
        };
        Ok(Weights::Fine(FineWeights::new(problem, grid, mass)))
    }
}

/// Reads `0.2,0.5` for the only real state, or `x=0.2,0.5;y=1` by name.
fn read_edges(text: &str, states: &[Variable]) -> Result<Vec<Option<Axis>>> {
    let mut axes = vec![None; states.len()];
    let reals = || states.iter().enumerate().filter(|(_, state)| state.domain.is_interval());
    for item in text.split(';').filter(|item| !item.trim().is_empty()) {
        let ((at, state), list) = match (item.split_once('='), &reals().collect::<Vec<_>>()[..]) {
            (_, []) => return Err(Error::setting("the model has no real state to cut")),
            (Some((name, list)), _) => {
                let unknown = || {
                    let error = Error::setting(format!("the model has no real state `{}`", name.trim()));
                    error.suggest(name.trim(), reals().map(|(_, state)| state.name.as_str()))
                };
                (reals().find(|(_, state)| state.name == name.trim()).ok_or_else(unknown)?, list)
            }
            (None, &[only]) => (only, item),
            (None, [(_, first), ..]) => {
                let error = Error::setting("the model has several real states");
                return Err(error.hint(format!("name each, as in `{}=0.2,0.5;…`", first.name)));
            }
        };
        let (low, high) = state.domain.ends();
        let read = |text: &str| {
            finite(text).ok_or_else(|| Error::setting(format!("`{}` is not a number", text.trim())))
        };
        let mut edges = list.split(',').map(read).collect::<Result<Vec<_>>>()?;
        if let Some(outside) = edges.iter().find(|edge| !(low..=high).contains(edge)) {
            let domain = state.show_domain();
            return Err(Error::setting(format!(
                "`{}` is in {domain}, so {} cannot be an edge",
                state.name,
                number(*outside)
            )));
        }
        // The ends may be written or left out.
        edges.splice(0..0, (edges[0] > low).then_some(low));
        edges.extend((edges[edges.len() - 1] < high).then_some(high));
        if edges.windows(2).any(|ends| ends[1] - ends[0] < 1e-7 * (high - low)) {
            return Err(Error::setting("they must rise, each by at least 1e-7 of the range"));
        } else if axes[at].replace(Axis::Bins { edges, is_uniform: false }).is_some() {
            return Err(
                Error::setting(format!("`{}` is given twice", state.name)).hint("separate edges with commas")
            );
        }
    }
    Ok(axes)
}
