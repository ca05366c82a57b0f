//! Experiments: a verb, a model and settings, with their links, their running in slices, and their reports.

mod controls;
mod edit;
mod evaluate;
mod export;
pub mod gallery;
mod grading;
mod learn;
mod limits;
mod link;
pub mod report;
mod run;
pub mod settings;
mod setup;
mod solve;
mod sweep;
mod workload;

use std::io::Read;
use std::sync::{Arc, OnceLock};

pub use controls::Control;
pub use link::Link;
pub use report::Report;
pub use run::{Progress, Run};
use settings::value::{Textual, choices};
use settings::{Group, Settings};
pub use workload::Workload;

use crate::model::{Model, ModelText};
use crate::{Error, Result};

/// Rises with every change that alters the bits of some experiment's result.
pub const ENGINE_VERSION: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Solve,
    Learn,
    Sweep,
    Evaluate,
    /// Has no report and no link; see [`Experiment::export`].
    Export,
}

choices!(Verb: "solve" => Solve, "learn" => Learn, "sweep" => Sweep, "evaluate" => Evaluate, "export" => Export);

impl Verb {
    pub const ALL: &[Self] = &[Self::Solve, Self::Learn, Self::Sweep, Self::Evaluate, Self::Export];

    pub fn name(self) -> String {
        self.to_text()
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Solve => "Solve the finite model, and grade its policy on the continuous one",
            Self::Learn => "Learn from sampled steps, measured against the exact limit",
            Self::Sweep => "Solve or learn over many grids, or over a parameter",
            Self::Evaluate => "Find the long-run average of a given policy, and whether there is one",
            Self::Export => "Write the finite model as CSV",
        }
    }
}

/// Where an experiment's model comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Gallery(&'static gallery::Entry),
    Typed(Arc<Typed>),
}

/// A user's own model.
#[derive(Debug)]
pub struct Typed {
    source: ModelText,
    /// The text as links carry it, once one has been written.
    packed: OnceLock<String>,
}

impl PartialEq for Typed {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Origin {
    /// A model that is the same text as one in the gallery is that one.
    pub fn typed(text: &str) -> Self {
        let source = ModelText::new(text);
        let known = gallery::entries().iter().find(|entry| ModelText::new(entry.text) == source);
        known.map_or_else(|| Self::Typed(Arc::new(Typed { source, packed: OnceLock::new() })), Self::Gallery)
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Gallery(entry) => entry.text,
            Self::Typed(typed) => typed.source.text(),
        }
    }
}

/// Opens the file that a setting names, from its start, as often as asked.
pub type Opener = Arc<dyn Fn() -> std::io::Result<Box<dyn Read + Send>> + Send + Sync>;

/// Everything that decides a result.
///
/// ```
/// use longrun::Experiment;
///
/// let report = Experiment::from_link("#verb=solve&model=case-study")?.with("bins", "8")?.run()?;
/// let regret = report.to_json()["regret"].as_f64().unwrap();
/// assert!((regret - 0.012372).abs() < 1e-5);
/// # Ok::<(), longrun::Error>(())
/// ```
#[derive(Clone)]
pub struct Experiment {
    pub verb: Verb,
    pub origin: Origin,
    pub settings: Settings,
    attachment: Option<Opener>,
    /// Replaces the model's formulas.
    dynamics: Option<Arc<dyn Fn(Model) -> Model + Send + Sync>>,
}

impl Experiment {
    /// An experiment with default settings. Nothing is checked until the model is needed.
    pub fn new(verb: Verb, origin: Origin) -> Self {
        Self { verb, origin, settings: Settings::default(), attachment: None, dynamics: None }
    }

    pub fn from_link(link: &str) -> Result<Self> {
        Link::parse(link).map(|link| link.experiment)
    }

    /// The name of the file that the experiment reads: its `log`, or a `policy` that is a table.
    pub fn named_file(&self) -> Option<String> {
        let is_log = |declared: &settings::Declared| declared.key == "log" && self.is_affected_by(declared);
        let log =
            self.settings.list().into_iter().find(|(declared, name, _)| !name.is_empty() && is_log(declared));
        (self.verb == Verb::Evaluate).then(|| self.policy_file()).flatten().or(log.map(|(_, name, _)| name))
    }

    /// Opens the [named file](Self::named_file) from its start.
    pub fn open_named_file(&self) -> Result<Box<dyn Read + Send>> {
        let name = self.named_file().unwrap_or_default();
        let missing = || {
            Error::io(format!("this needs the file {name}, which a link cannot carry"))
                .hint("drop the file on the page")
        };
        let open = self.attachment.as_ref().ok_or_else(missing)?;
        open().map_err(|error| Error::io(format!("cannot read {name}: {error}")))
    }

    /// Supplies the [named file](Self::named_file).
    #[must_use]
    pub fn attach(self, open: Opener) -> Self {
        Self { attachment: Some(open), ..self }
    }

    /// Takes the dynamics from Rust code; see [`Model::with_dynamics`]. No link can reproduce the result.
    #[must_use]
    pub fn with_dynamics(self, dynamics: impl crate::model::Dynamics + 'static, reports: &[&str]) -> Self {
        let (dynamics, reports) =
            (Arc::new(dynamics), reports.iter().map(|name| name.to_string()).collect::<Vec<_>>());
        Self {
            dynamics: Some(Arc::new(move |model| model.with_dynamics(dynamics.clone(), &reports))),
            ..self
        }
    }

    /// Starts the experiment, to be run in slices.
    pub fn start(&self) -> Run {
        Run::new(self.clone())
    }

    /// Runs the experiment to its end.
    pub fn run(&self) -> Result<Report> {
        self.start().finish()
    }
}
