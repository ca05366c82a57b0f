//! A result, with what is needed to read it.

use serde::{Deserialize, Serialize};

use super::{Evaluated, Learned, Outcome, Solved, Swept};
use crate::model::{Objective, Remark, Variable};
use crate::statistics::Estimate;
use crate::theory::{self, Check};

/// What an experiment found. All of it is in the model's own sign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// A hash of the final numbers, which is the same on every platform. Previews have none.
    pub fingerprint: Option<String>,
    /// Whether the numbers are costs or rewards.
    pub objective: Objective,
    /// See [`shared_link`](Self::shared_link).
    pub(crate) link: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) states: Vec<Variable>,
    pub(crate) actions: Vec<Variable>,
    /// The names of the model's `report` lines.
    pub(crate) reports: Vec<String>,
    pub(crate) remarks: Vec<Remark>,
    pub(crate) body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Body {
    Begun(Begun),
    Solved(Solved),
    Learned(Learned),
    Swept(Swept),
    Evaluated(Evaluated),
}

/// What is known of a `solve` before its finite model is built. Only a preview has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Begun {
    pub optimum: Option<Estimate>,
}

impl Report {
    /// The policy that `solve` or `learn` ended with, and its grade.
    pub fn outcome(&self) -> Option<&Outcome> {
        match &self.body {
            Body::Solved(solved) => Some(&solved.outcome),
            Body::Learned(learned) => Some(&learned.outcome),
            _ => None,
        }
    }

    /// The experiment's link, unless its dynamics are Rust code. That of a final report has the engine's version and
    /// the fingerprint, which let its reader check the result.
    pub fn shared_link(&self) -> Option<String> {
        self.link.clone()
    }

    /// How the paper's assumptions and theorems stand, for `solve` or `learn`.
    pub(crate) fn checks(&self) -> Vec<Check<'_>> {
        let Some(outcome) = self.outcome() else { return Vec::new() };
        let Some(constants) = &outcome.constants else { return Vec::new() };
        // The bounds are about the exact policy of the finite model, not a learned one.
        let bounds = if let Body::Solved(solved) = &self.body { solved.bounds.as_ref() } else { None };
        let learner = if let Body::Learned(learned) = &self.body { learned.paper_learner() } else { None };
        let has_bins = !outcome.grid.bins().is_empty();
        theory::checks(constants, outcome.conditions.as_ref(), bounds, learner, has_bins)
    }

    /// A log says for itself whether it holds costs or rewards.
    pub(in crate::experiment) fn with_body(self, body: Body) -> Self {
        let objective = match &body {
            Body::Learned(Learned { log: Some(log), .. }) => log.reading.objective,
            _ => self.objective,
        };
        Self { objective, body, ..self }
    }
}
