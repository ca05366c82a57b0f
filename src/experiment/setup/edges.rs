//! The setting `edges`.

use crate::experiment::settings::about;
use crate::experiment::settings::value::finite;
use crate::format::number;
use crate::grid::Axis;
use crate::model::{Model, Variable};
use crate::{Error, Experiment, Result};

/// The least width of a bin, as a share of the range. It is far above what [`Axis::locate`] forgives as rounding.
const NARROWEST_BIN: f64 = 1e-7;

/// For each state, the axis that the setting `edges` gives it, if any.
pub fn given_axes(experiment: &Experiment, model: &Model) -> Result<Vec<Option<Axis>>> {
    read_edges(&experiment.settings.grid.edges, &model.states).map_err(|error| about("edges", error))
}

/// Whether `edges` leaves nothing for `bins` and `spacing` to decide.
pub fn gives_all_edges(experiment: &Experiment, model: &Model) -> bool {
    let is_settled =
        |(axis, state): (&Option<Axis>, &Variable)| axis.is_some() || !state.domain.is_interval();
    !model.is_finite()
        && given_axes(experiment, model).is_ok_and(|axes| axes.iter().zip(&model.states).all(is_settled))
}

/// Reads `0.2,0.5` for the only real state, or `x=0.2,0.5;y=1` by name.
fn read_edges(text: &str, states: &[Variable]) -> Result<Vec<Option<Axis>>> {
    let mut axes = vec![None; states.len()];
    for item in text.split(';').filter(|item| !item.trim().is_empty()) {
        let (at, list) = find_state(item, states)?;
        let edges = edges_of(&states[at], list)?;
        if axes[at].is_some() {
            let error = Error::setting(format!("`{}` is given twice", states[at].name));
            return Err(error.hint("separate edges with commas"));
        }
        axes[at] = Some(Axis::Bins { edges, is_uniform: false });
    }
    Ok(axes)
}

/// The position of the state that an item is about, and the item's list of edges.
fn find_state<'a>(item: &'a str, states: &[Variable]) -> Result<(usize, &'a str)> {
    let reals: Vec<usize> = (0..states.len()).filter(|at| states[*at].domain.is_interval()).collect();
    match (item.split_once('='), &reals[..]) {
        (_, []) => Err(Error::setting("the model has no real state to cut")),
        (Some((name, list)), _) => {
            let name = name.trim();
            let Some(at) = reals.iter().find(|at| states[**at].name == name) else {
                let error = Error::setting(format!("the model has no real state `{name}`"));
                return Err(error.suggest(name, reals.iter().map(|at| states[*at].name.as_str())));
            };
            Ok((*at, list))
        }
        (None, [only]) => Ok((*only, item)),
        (None, [first, ..]) => {
            let error = Error::setting("the model has several real states");
            Err(error.hint(format!("name each, as in `{}=0.2,0.5;…`", states[*first].name)))
        }
    }
}

/// All the edges of a state, from a list in which the ends of its range may be written or left out.
fn edges_of(state: &Variable, list: &str) -> Result<Vec<f64>> {
    let (low, high) = state.domain.ends();
    let read =
        |text: &str| finite(text).ok_or_else(|| Error::setting(format!("`{}` is not a number", text.trim())));
    let mut edges = list.split(',').map(read).collect::<Result<Vec<_>>>()?;
    if let Some(outside) = edges.iter().find(|edge| !(low..=high).contains(edge)) {
        let (domain, outside) = (state.show_domain(), number(*outside));
        return Err(Error::setting(format!(
            "`{}` is in {domain}, so {outside} cannot be an edge",
            state.name
        )));
    }
    if edges[0] > low {
        edges.insert(0, low);
    }
    if edges[edges.len() - 1] < high {
        edges.push(high);
    }
    if edges.windows(2).any(|ends| ends[1] - ends[0] < NARROWEST_BIN * (high - low)) {
        return Err(Error::setting(format!(
            "they must rise, each by at least {NARROWEST_BIN:e} of the range"
        )));
    }
    Ok(edges)
}
