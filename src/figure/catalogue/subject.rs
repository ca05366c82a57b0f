//! What figures are planned from, and their plans.

use crate::experiment::setup;
use crate::grid::Grid;
use crate::model::Model;
use crate::{Experiment, Result, Verb};

/// A figure that suits an experiment.
#[derive(Clone)]
pub struct Planned {
    pub id: &'static str,
    pub title: String,
    pub caption: String,
    /// The runs that it draws on, most urgent first. Figures share runs through equal links.
    pub needs: Vec<Experiment>,
    /// Whether it has several panels, and so is best given a whole row.
    pub wide: bool,
}

/// An experiment, with what is known of it before it runs.
pub struct FigureSubject<'a> {
    pub experiment: &'a Experiment,
    pub model: Model,
    /// `None` where the model can only be simulated.
    pub states: Option<Grid>,
    actions: Option<Grid>,
}

impl<'a> FigureSubject<'a> {
    pub fn new(experiment: &'a Experiment) -> Result<Self> {
        let model = experiment.model()?;
        let states = setup::state_grid(experiment, &model).ok();
        let actions = setup::action_grid(experiment, &model).ok();
        Ok(Self { experiment, model, states, actions })
    }

    /// A plan that needs only the experiment itself.
    pub fn plan(&self, title: impl Into<String>, caption: impl Into<String>) -> Planned {
        let needs = vec![self.experiment.clone()];
        Planned { id: "", title: title.into(), caption: caption.into(), needs, wide: false }
    }

    /// The experiment with some settings changed, for a figure that wants only part of a result.
    pub fn ungraded(&self, changes: &[(&str, &str)]) -> Option<Experiment> {
        let mut changed = self.experiment.clone();
        changed.settings.grid.no_grade = true;
        changed.settings.grid.certify = false;
        for (key, text) in changes {
            changed = changed.with(key, text).ok()?;
        }
        Some(changed)
    }

    /// Whether the experiment ends with one policy on one grid.
    pub fn has_outcome(&self) -> bool {
        matches!(self.experiment.verb, Verb::Solve | Verb::Learn)
    }

    pub fn has_log(&self) -> bool {
        self.experiment.verb == Verb::Learn && self.experiment.named_file().is_some()
    }

    pub fn is_graded(&self) -> bool {
        !self.experiment.settings.grid.no_grade && self.model.transition().is_ok()
    }

    /// States × actions, as a measure of the work that a run takes.
    pub fn pairs(&self) -> Option<u64> {
        Some((self.states.as_ref()?.product() * self.actions.as_ref()?.product()) as u64)
    }

    /// `cost` or `reward`.
    pub fn payoff(&self) -> &'static str {
        self.model.objective.name()
    }
}
