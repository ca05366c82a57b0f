//! The figures, one a file. To add one, write its file and list it in [`FIGURES`].

mod average;
mod companions;
mod cost;
mod evaluation;
mod grids;
mod iterations;
mod learning;
mod path;
mod policy;
mod regret;
mod relative_values;
mod stationary;
mod sweep;
mod theory;
mod values;
mod view;

use super::{Axis, Chart, ChartOptions, Datum, Ink, Mark, Panel, Planned, Shape, Stroke};
use crate::experiment::results::{Body, Learned, Outcome};
use crate::experiment::settings::LearnerName;
use crate::experiment::setup;
use crate::grid::Grid;
use crate::learn::Checkpoint;
use crate::model::Model;
use crate::statistics::{Band, Estimate};
use crate::{Experiment, Report, Result, Verb};

/// All figures, in the order shown.
pub fn figures() -> impl Iterator<Item = &'static Figure> {
    [evaluation::FIGURES, FIGURES, learning::FIGURES, theory::FIGURES].into_iter().flatten()
}

const FIGURES: &[Figure] = &[
    values::FIGURE,
    average::FIGURE,
    policy::FIGURE,
    sweep::OVER_PARAMETER,
    cost::FIGURE,
    regret::FIGURE,
    sweep::OVER_BINS,
    sweep::OVER_LEVELS,
    relative_values::FIGURE,
    stationary::FIGURE,
    path::FIGURE,
    iterations::FIGURE,
];

pub struct Figure {
    pub id: &'static str,
    /// `None` if the figure does not suit the experiment.
    plan: fn(&Subject<'_>) -> Option<Planned>,
    /// `None` until there is something to show.
    pub chart: fn(&Sources<'_>) -> Option<Chart>,
}

impl Figure {
    pub fn planned(&self, subject: &Subject<'_>) -> Option<Planned> {
        Some(Planned { id: self.id, ..(self.plan)(subject)? })
    }
}

/// An experiment, with what is known of it before it runs.
pub struct Subject<'a> {
    experiment: &'a Experiment,
    pub model: Model,
    /// `None` where the model can only be simulated.
    states: Option<Grid>,
    actions: Option<Grid>,
}

impl<'a> Subject<'a> {
    pub fn new(experiment: &'a Experiment) -> Result<Self> {
        let model = experiment.model()?;
        let (states, actions) =
            (setup::state_grid(experiment, &model).ok(), setup::action_grid(experiment, &model).ok());
        Ok(Self { experiment, model, states, actions })
    }

    /// A plan that needs only the experiment itself.
    fn plan(&self, title: impl Into<String>, caption: impl Into<String>) -> Planned {
        let needs = vec![self.experiment.clone()];
        Planned { id: "", title: title.into(), caption: caption.into(), needs, wide: false }
    }

    /// The experiment with some settings changed, for a figure that wants only part of a result.
    fn ungraded(&self, changes: &[(&str, &str)]) -> Option<Experiment> {
        let ungraded =
            self.experiment.with("no-grade", "1").and_then(|ungraded| ungraded.with("certify", "0"));
        changes.iter().fold(ungraded, |changed, (key, text)| changed?.with(key, text)).ok()
    }

    /// Whether the experiment ends with one policy on one grid.
    fn has_outcome(&self) -> bool {
        matches!(self.experiment.verb, Verb::Solve | Verb::Learn)
    }

    fn has_log(&self) -> bool {
        self.experiment.verb == Verb::Learn && self.experiment.named_file().is_some()
    }

    fn is_graded(&self) -> bool {
        !self.experiment.settings.grid.no_grade && self.model.transition().is_ok()
    }

    /// States × actions, as a measure of the work that a run takes.
    fn pairs(&self) -> Option<u64> {
        Some(self.states.as_ref()?.count() as u64 * self.actions.as_ref()?.count() as u64)
    }

    /// `cost` or `reward`.
    fn payoff(&self) -> &'static str {
        self.model.objective.name()
    }
}

/// What a figure is built from.
pub struct Sources<'a> {
    pub subject: &'a Subject<'a>,
    /// The report of the experiment itself.
    pub own: Option<&'a Report>,
    /// The plan's needs in order, each with its latest report.
    pub runs: Vec<(&'a Experiment, Option<&'a Report>)>,
    pub options: &'a ChartOptions<'a>,
}

impl Sources<'_> {
    /// The pinned result, if its states, actions and sign mean what the experiment's do.
    fn pinned(&self) -> Option<&Report> {
        let model = &self.subject.model;
        self.options.pinned.filter(|pinned| {
            pinned.objective == model.objective
                && view::alike(&pinned.states, &model.states)
                && view::alike(&pinned.actions, &model.actions)
        })
    }

    fn pinned_outcome(&self) -> Option<&Outcome> {
        self.pinned()?.outcome()
    }
}

/// The one panel that best stands for a result.
pub fn emblem(report: &Report) -> Panel {
    let panel = match &report.body {
        Body::Learned(learned) => Some(values::panel(report, learned, &learned.traced)),
        Body::Swept(swept) => Some(sweep::outline(swept)),
        Body::Evaluated(evaluated) => Some(evaluation::runs::panel(&evaluated.policies[0], 0)),
        Body::Solved(_) => policy::emblem(report),
    };
    panel.unwrap_or_else(Panel::diagram)
}

/// The learner that an experiment names, or else the usual one.
fn learner(experiment: &Experiment) -> LearnerName {
    experiment.settings.learning.learner.unwrap_or_default()
}

fn learned(report: &Report) -> Option<&Learned> {
    if let Body::Learned(learned) = &report.body { Some(learned) } else { None }
}

/// A learner's mean over replicas as it goes, in a band if there are several.
fn progress(name: impl Into<String>, learned: &Learned, of: &dyn Fn(&Checkpoint) -> Band) -> Mark {
    let datum = |checkpoint: &Checkpoint| {
        let Band { mean, low, high } = of(checkpoint);
        Datum {
            interval: (learned.averages.len() > 1).then_some([low, high]),
            ..Datum::at(checkpoint.samples as f64, mean)
        }
    };
    Mark::line(name, learned.history.iter().map(datum))
}

/// Reaches to the end of the run from the first preview on.
fn samples_axis(steps: u64) -> Axis {
    Axis::log("samples").including([steps as f64])
}

/// Says what [`progress`] draws.
fn replicas_note(learned: &Learned) -> String {
    match learned.averages.len() {
        1 => "One replica.".into(),
        count => format!("Lines are means of {count} replicas, and bands hold the middle 80%."),
    }
}

fn estimated(x: f64, Estimate { value, error, .. }: Estimate) -> Datum {
    let datum = Datum::at(x, value);
    // An error that is only rounding is not worth a mention.
    if error > 1e-9 * value.abs() { datum.within(value - error, value + error) } else { datum }
}

fn estimated_level(name: &str, estimate: Estimate) -> Mark {
    Mark::new(Shape::Level, name, [estimated(f64::NAN, estimate)])
}

/// An entry of the key that explains a style which marks of several colours share.
fn legend(shape: Shape, name: &str) -> Mark {
    Mark::new(shape, name, None::<Datum>).ink(Ink::Muted).keyed()
}

/// Styles a mark as the truth that lies behind an approximation.
fn behind(mark: Mark) -> Mark {
    mark.ink(Ink::Faint).stroke(Stroke::Broad).keyed()
}

/// Styles a mark as the pinned result.
fn as_pinned(mark: Mark) -> Mark {
    let shape = if mark.shape == Shape::Points { Shape::Rings } else { mark.shape };
    Mark { name: "pinned".into(), shape, ..mark }.series(3).stroke(Stroke::Thin).keyed()
}
