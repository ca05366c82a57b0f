//! From an experiment's settings to its model, grids and weights.

mod uneven;

use std::cell::RefCell;

use super::settings::{Counts, GridSettings, LearnerName, Params, Weighting};
use super::{Experiment, Origin, Verb};
use crate::grid::{Axis, Grid, Problem, Weights};
use crate::model::{Domain, Model, Variable};
use crate::quantize::Exploration;
use crate::{Error, ErrorKind, Result};

/// Links, controls and figures all ask for the model, so the last few are kept, and so are their errors.
pub(super) fn compiled(origin: &Origin, params: &Params) -> Result<Model> {
    thread_local! {
        static RECENT: RefCell<Vec<(Origin, Params, Result<Model>)>> = const { RefCell::new(Vec::new()) };
    }
    RECENT.with_borrow_mut(|recent| {
        if let Some((.., model)) =
            recent.iter().find(|(known, values, _)| known == origin && values == params)
        {
            return model.clone();
        }
        let model = Model::with_params(origin.text(), &params.0);
        recent.insert(0, (origin.clone(), params.clone(), model.clone()));
        recent.truncate(4);
        model
    })
}

impl Experiment {
    /// The model, with the experiment's params and start.
    pub fn model(&self) -> Result<Model> {
        let mut model = compiled(&self.origin, &self.settings.grid.set)?;
        if !self.settings.grid.start.is_empty() {
            let start = read_start(&self.settings.grid.start, &model.start.targets)
                .map_err(|error| about("start", error))?;
            model = model.starting_at(&start)?;
        }
        Ok(match &self.dynamics {
            Some(replace) => replace(model),
            None => model,
        })
    }

    /// The grid of states before any `spacing`. In a sweep, the first.
    pub fn state_grid(&self, model: &Model) -> Result<Grid> {
        let mut grid = Grid::of_states(&model.states, self.first(&self.settings.grid.bins, "bins")?)?;
        let given = grid.axes.iter_mut().zip(self.given_axes(model)?);
        given.filter_map(|(axis, given)| Some((axis, given?))).for_each(|(axis, given)| *axis = given);
        // Refuses edges that make too many cells.
        Grid::of_states(&model.states, &grid.bins()).map(|_| grid)
    }

    /// The actions. In a sweep, the first set of them.
    pub fn action_grid(&self, model: &Model) -> Result<Grid> {
        let GridSettings { actions: listed, levels, .. } = &self.settings.grid;
        match &model.actions[..] {
            _ if listed.is_empty() => Grid::of_actions(&model.actions, self.first(levels, "levels")?),
            _ if !levels.0.is_empty() => Err(Error::setting("`actions` and `levels` cannot both be given")),
            [action] => {
                let values =
                    listed.split(',').map(|text| action.read(text.trim())).collect::<Result<Vec<_>>>();
                let values = values.and_then(|values| Domain::Set(values.clone()).check().map(|()| values));
                Ok(Grid { axes: vec![Axis::Values(values.map_err(|error| about("actions", error))?)] })
            }
            _ => Err(Error::setting(
                "`actions` lists the values of one action, but the model does not have exactly one",
            )
            .hint("use `levels`")),
        }
    }

    fn first<'a>(&self, counts: &'a Counts, key: &str) -> Result<&'a [usize]> {
        if counts.0.len() > 1 && self.verb != Verb::Sweep {
            return Err(Error::setting(format!("`{key}` lists several grids"))
                .hint("give one, or use the verb `sweep`"));
        }
        Ok(counts.0.first().map_or(&[], Vec::as_slice))
    }

    pub async fn problem(&self) -> Result<Problem> {
        let even = self.even_problem().await?;
        let survey = self.survey(&even).await?;
        self.respaced(even, survey.as_ref()).await
    }

    pub(super) async fn even_problem(&self) -> Result<Problem> {
        let model = self.model()?;
        let (states, actions) = (self.state_grid(&model)?, self.action_grid(&model)?);
        Problem::new(model, states, actions).await
    }

    pub async fn weights(&self, problem: &Problem) -> Result<Weights> {
        if !self.settings.grid.density.is_empty() && !problem.model.is_finite() {
            // The formula is not a line of the model, so an error in it has no place there.
            return self.density(problem).await.map_err(|error| about("density", error.at(None)));
        }
        Ok(match self.settings.grid.weights {
            Weighting::Uniform => Weights::Uniform,
            Weighting::Centre => Weights::Centre,
            Weighting::Exploration => Exploration::of(problem).await?.weights,
        })
    }

    /// The same experiment with the bins and levels that it would use written out.
    pub(super) fn explicit(&self) -> Self {
        let mut explicit = self.clone();
        let Ok(model) = self.model() else { return explicit };
        let [own_bins, own_levels] = self.swept_counts(&model);
        let grid = &mut explicit.settings.grid;
        let is_bare_sweep = self.verb == Verb::Sweep && grid.over.is_none() && grid.levels.0.len() < 2;
        let follows_edges = self.verb != Verb::Sweep && !grid.edges.is_empty();
        if let (true, Ok(states)) =
            ((grid.bins.0.is_empty() && !own_bins) || follows_edges, self.state_grid(&model))
        {
            grid.bins.0 = match states.bins().len() {
                0 => Vec::new(),
                1 if is_bare_sweep => (1..=32).map(|bins| vec![bins]).collect(),
                _ if is_bare_sweep => [2, 3, 4, 6, 8, 12].map(|bins| vec![bins]).into(),
                _ => vec![states.bins()],
            };
        }
        if let (true, Ok(actions)) =
            (grid.levels.0.is_empty() && grid.actions.is_empty() && !own_levels, self.action_grid(&model))
        {
            let levels = levels(&model.actions, &actions);
            grid.levels.0.extend((!levels.is_empty()).then_some(levels));
        }
        if self.verb == Verb::Learn {
            let usual = if self.named_file().is_some() { LearnerName::Empirical } else { LearnerName::Async };
            explicit.settings.learning.learner.get_or_insert(usual);
        }
        explicit
    }

    /// Whether the swept param changes the model's own bins, and its own levels.
    fn swept_counts(&self, model: &Model) -> [bool; 2] {
        let counts =
            |variables: &[Variable]| variables.iter().map(|variable| variable.count).collect::<Vec<_>>();
        let mut changes = [false; 2];
        for over in self.settings.grid.over.iter().filter(|_| self.verb == Verb::Sweep) {
            for value in [over.values.first(), over.values.last()].into_iter().flatten() {
                let mut params = self.settings.grid.set.clone();
                params.insert(&over.param, *value);
                if let Ok(other) = compiled(&self.origin, &params) {
                    changes[0] |= counts(&other.states) != counts(&model.states);
                    changes[1] |= counts(&other.actions) != counts(&model.actions);
                }
            }
        }
        changes
    }
}

/// The number of levels of each action that is an interval.
pub(super) fn levels(variables: &[Variable], actions: &Grid) -> Vec<usize> {
    variables
        .iter()
        .zip(&actions.axes)
        .filter(|(action, _)| action.domain.is_interval())
        .map(|(_, axis)| axis.count())
        .collect()
}

fn about(key: &str, error: Error) -> Error {
    error.about(format_args!("in `{key}`")).blaming(ErrorKind::Setting)
}

/// Reads values in the order of the variables, or by their names.
pub(super) fn read_start(text: &str, variables: &[Variable]) -> Result<Vec<Option<f64>>> {
    let mut values = vec![None; variables.len()];
    let names = || variables.iter().map(|variable| variable.name.as_str());
    for (position, item) in text.split(',').enumerate() {
        let (at, value) = match item.split_once('=') {
            Some((name, value)) => {
                let unknown = || {
                    Error::setting(format!("the model has no state `{}`", name.trim()))
                        .suggest(name.trim(), names())
                };
                (names().position(|known| known == name.trim()).ok_or_else(unknown)?, value)
            }
            None => (position, item),
        };
        let surplus = || {
            Error::setting("there are more values than states")
                .hint("write decimals with a point, as in `0.3`")
        };
        let variable = variables.get(at).ok_or_else(surplus)?;
        values[at] = Some(variable.read(value.trim())?);
    }
    Ok(values)
}
