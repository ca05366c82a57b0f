//! What an experiment found: as data, as JSON, as headlines and as a table. All in the model's own sign.

mod evaluated;
mod learned;
mod outcome;
mod solved;
mod swept;
mod table;

use std::fmt::Write;
use std::hash::Hasher;

pub use evaluated::{Evaluated, Evaluation, Guarantee};
pub use learned::Learned;
pub use outcome::Outcome;
pub use outcome::assumptions::{Check, Standing};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
pub use solved::{Iteration, Solved};
pub use swept::{Found, Row, Swept};
pub use table::{Cell, Table};

use super::{ENGINE_VERSION, Experiment, link};
use crate::Result;
use crate::format::{excerpt, typeset};
use crate::model::{Objective, Variable};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The experiment's [link](Experiment::link); empty if its dynamics are Rust code.
    pub link: String,
    /// A hash of the final numbers. Previews have none.
    pub fingerprint: Option<String>,
    pub title: Option<String>,
    pub objective: Objective,
    pub states: Vec<Variable>,
    pub actions: Vec<Variable>,
    /// The names of the model's `report` lines.
    pub reports: Vec<String>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Body {
    Solved(Solved),
    Learned(Learned),
    Swept(Swept),
    Evaluated(Evaluated),
}

/// One of the few numbers that sum up a result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Headline {
    pub label: String,
    pub value: String,
    pub help: &'static str,
}

impl Headline {
    fn new(label: impl Into<String>, value: String, help: &'static str) -> Self {
        Self { label: label.into(), value, help }
    }
}

type Object = Map<String, Value>;

/// Adds entries to a JSON object, as `put!(object, "key": value, …)`.
macro_rules! put {
    ($object:expr, $($key:literal: $value:expr),+ $(,)?) => {{
        $($object.insert($key.into(), serde_json::Value::from($value));)+
    }};
}
use put;

/// The ways in which each verb's findings are told.
trait Findings {
    fn verb(&self) -> &'static str;

    /// The numbers that the fingerprint covers.
    fn numbers(&self, numbers: &mut Vec<f64>);

    fn json(&self, report: &Report, object: &mut Object);

    fn headlines(&self, report: &Report) -> Vec<Headline>;

    /// What a reader must know to read the headlines rightly.
    fn notes(&self, report: &Report) -> Vec<String>;

    fn table(&self, report: &Report) -> Table;
}

impl Body {
    fn findings(&self) -> &dyn Findings {
        match self {
            Self::Solved(solved) => solved,
            Self::Learned(learned) => learned,
            Self::Swept(swept) => swept,
            Self::Evaluated(evaluated) => evaluated,
        }
    }

    pub(super) fn fingerprint(&self) -> String {
        let (mut numbers, mut hasher) = (Vec::new(), fnv::FnvHasher::default());
        self.findings().numbers(&mut numbers);
        // The bits of a NaN and the sign of a zero differ between processors.
        let plain = |number: f64| if number.is_nan() { f64::INFINITY } else { number + 0.0 };
        numbers.into_iter().for_each(|number| hasher.write(&plain(number).to_le_bytes()));
        format!("{:016x}", hasher.finish())
    }
}

impl Report {
    /// A report with nothing found yet.
    pub(super) fn heading(experiment: &Experiment) -> Result<Self> {
        let model = experiment.model()?;
        Ok(Self {
            link: if experiment.dynamics.is_none() { experiment.link() } else { String::new() },
            fingerprint: None,
            title: model.title,
            objective: model.objective,
            states: model.states,
            actions: model.actions,
            reports: model.reports,
            body: Body::Swept(Swept { over: None, planned: 0, rows: Vec::new() }),
        })
    }

    /// A log says for itself whether it holds costs or rewards.
    pub(super) fn with_body(self, body: Body) -> Self {
        let objective = match &body {
            Body::Learned(Learned { log: Some(log), .. }) => log.reading.objective,
            _ => self.objective,
        };
        Self { objective, body, ..self }
    }

    /// The policy that `solve` or `learn` ended with, and its grade.
    pub fn outcome(&self) -> Option<&Outcome> {
        match &self.body {
            Body::Solved(solved) => Some(&solved.outcome),
            Body::Learned(learned) => Some(&learned.outcome),
            _ => None,
        }
    }

    /// The link with the engine's version and the fingerprint, which lets its reader check the result.
    pub fn shared_link(&self) -> Option<String> {
        let link = Some(&self.link).filter(|link| !link.is_empty())?;
        Some(self.fingerprint.as_ref().map_or_else(
            || link.clone(),
            |fingerprint| link::signed(link, Some(ENGINE_VERSION), Some(fingerprint)),
        ))
    }

    pub fn to_json(&self) -> Value {
        let (mut object, findings) = (Object::new(), self.body.findings());
        put!(object, "verb": findings.verb(), "title": self.title.clone(), "objective": self.objective.name());
        findings.json(self, &mut object);
        put!(object, "notes": self.notes(), "engine": ENGINE_VERSION);
        put!(object, "link": self.shared_link(), "fingerprint": self.fingerprint.clone());
        object.into()
    }

    /// These are for reading, and have true minus signs. The [summary](Self::summary) has hyphens, which programs take.
    pub fn headlines(&self) -> Vec<Headline> {
        let mut headlines = self.body.findings().headlines(self);
        headlines.iter_mut().for_each(|headline| headline.value = typeset(&headline.value));
        headlines
    }

    /// What a reader must know to read the headlines rightly.
    pub fn notes(&self) -> Vec<String> {
        self.body.findings().notes(self)
    }

    /// The policy with its values, or the rows of a sweep.
    pub fn table(&self) -> Table {
        self.body.findings().table(self)
    }

    /// The result as text for a terminal.
    pub fn summary(&self) -> String {
        let mut text = self.title.as_ref().map_or_else(String::new, |title| excerpt(title, 200) + "\n\n");
        let headlines = self.body.findings().headlines(self);
        let width = headlines.iter().map(|headline| headline.label.chars().count()).max().unwrap_or(0);
        headlines
            .iter()
            .for_each(|Headline { label, value, .. }| _ = writeln!(text, "  {label:width$}  {value}"));
        self.notes().iter().for_each(|note| _ = writeln!(text, "\n{note}"));
        let table = self.outcome().map_or_else(|| self.table(), |outcome| outcome.brief_table(self));
        text += &format!("\n{}", table.to_text(if self.outcome().is_some() { 24 } else { 200 }));
        self.shared_link().iter().for_each(|link| _ = writeln!(text, "\nlongrun run '{link}'"));
        text
    }
}
