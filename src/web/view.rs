//! The figures that a link's view chooses, and mending a view that no longer fits.

use super::controls::chosen_controls;
use crate::experiment::Link;
use crate::experiment::settings::listed;
use crate::{Result, figure};

/// Names that a view can list among its figures, for the parts that are not charts.
pub const RESULTS: &str = "results";
pub const TABLE: &str = "table";

/// Goes back to all figures, or all controls, if a change has taken away one of those chosen.
pub fn mend(link: &mut Link) {
    let is_chosen = !link.view.figures.is_empty() || !link.view.controls.is_empty();
    if !is_chosen || link.experiment.model().is_err() {
        return;
    }
    if chosen_figures(link).is_err() {
        link.view.figures.clear();
    }
    if chosen_controls(link).is_err() {
        link.view.controls.clear();
    }
}

pub fn chosen_figures(Link { experiment, view, .. }: &Link) -> Result<Vec<figure::Planned>> {
    let all = figure::plan(experiment)?;
    if view.figures.is_empty() {
        return Ok(all);
    }
    figure::choose(&all, &listed(&view.figures).collect::<Vec<_>>(), &[RESULTS, TABLE])
}
