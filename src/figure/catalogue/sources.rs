//! What charts are built from.

use super::{FigureSubject, view};
use crate::experiment::results::Outcome;
use crate::{Experiment, Report};

#[derive(Clone, Copy, Default)]
pub struct ChartOptions<'a> {
    pub log_axes: bool,
    /// The last frame by default.
    pub frame: Option<usize>,
    /// A position in [`Chart::slices`](crate::figure::Chart::slices).
    pub slice: usize,
    /// An earlier result to compare with. It is left out of figures that it does not fit.
    pub pinned: Option<&'a Report>,
}

/// What a figure is built from.
pub struct Sources<'a> {
    pub subject: &'a FigureSubject<'a>,
    /// The report of the experiment itself.
    pub own: Option<&'a Report>,
    /// The plan's needs in order, each with its latest report.
    pub runs: Vec<(&'a Experiment, Option<&'a Report>)>,
    pub options: &'a ChartOptions<'a>,
}

impl Sources<'_> {
    /// The pinned result, if its states, actions and sign mean what the experiment's do.
    pub fn pinned(&self) -> Option<&Report> {
        let model = &self.subject.model;
        self.options.pinned.filter(|pinned| {
            pinned.objective == model.objective
                && view::alike(&pinned.states, &model.states)
                && view::alike(&pinned.actions, &model.actions)
        })
    }

    pub fn pinned_outcome(&self) -> Option<&Outcome> {
        self.pinned()?.outcome()
    }
}
