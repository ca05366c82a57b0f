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
        if edges.windows(2).any(|ends| ends[1] - ends[0] < NARROWEST_BIN * (high - low)) {
            return Err(Error::setting(format!(
                "they must rise, each by at least {NARROWEST_BIN:e} of the range"
            )));
        } else if axes[at].replace(Axis::Bins { edges, is_uniform: false }).is_some() {
            return Err(
                Error::setting(format!("`{}` is given twice", state.name)).hint("separate edges with commas")
            );
        }
    }
    Ok(axes)
}
