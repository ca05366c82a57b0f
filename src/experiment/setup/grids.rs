//! From the settings `bins`, `edges`, `levels` and `actions` to grids.

use super::given_axes;
use crate::experiment::settings::{Counts, GridSettings, about};
use crate::grid::{Axis, Grid};
use crate::model::{Domain, Model, Variable};
use crate::{Error, Experiment, Result, Verb};

/// The whole grid of states before any `spacing`, which may have too many cells to build. In a sweep, the first.
pub fn state_grid(experiment: &Experiment, model: &Model) -> Result<Grid> {
    let mut grid = Grid::spanning(&model.states, first(experiment, &experiment.settings.grid.bins, "bins")?)?;
    for (axis, given) in grid.axes.iter_mut().zip(given_axes(experiment, model)?) {
        if let Some(given) = given {
            *axis = given;
        }
    }
    // Refuses edges that make too many cells.
    Grid::spanning(&model.states, &grid.bins())?;
    Ok(grid)
}

/// The actions. In a sweep, the first set of them.
pub fn action_grid(experiment: &Experiment, model: &Model) -> Result<Grid> {
    let GridSettings { actions: listed, levels, .. } = &experiment.settings.grid;
    if listed.is_empty() {
        return Grid::of_actions(&model.actions, first(experiment, levels, "levels")?);
    } else if !levels.0.is_empty() {
        return Err(Error::setting("`actions` and `levels` cannot both be given"));
    }
    let [action] = &model.actions[..] else {
        let message = "`actions` lists the values of one action, but the model does not have exactly one";
        return Err(Error::setting(message).hint("use `levels`"));
    };
    let values = read_actions(listed, action).map_err(|error| about("actions", error))?;
    Ok(Grid::new(vec![Axis::Values(values)]))
}

fn read_actions(list: &str, action: &Variable) -> Result<Vec<f64>> {
    let values = list.split(',').map(|text| action.read(text.trim())).collect::<Result<Vec<_>>>()?;
    Domain::Set(values.clone()).check()?;
    Ok(values)
}

/// The counts of the first grid. Only a sweep may have more.
fn first<'a>(experiment: &Experiment, counts: &'a Counts, key: &str) -> Result<&'a [usize]> {
    if counts.0.len() > 1 && experiment.verb != Verb::Sweep {
        return Err(
            Error::setting(format!("`{key}` lists several grids")).hint("give one, or use the verb `sweep`")
        );
    }
    Ok(counts.0.first().map_or(&[], Vec::as_slice))
}

/// The number of levels of each action that is an interval.
pub fn level_counts(variables: &[Variable], actions: &Grid) -> Vec<usize> {
    variables
        .iter()
        .zip(&actions.axes)
        .filter(|(action, _)| action.domain.is_interval())
        .map(|(_, axis)| axis.count())
        .collect()
}
