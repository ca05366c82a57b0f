//! What the setting `policy` names.

use super::Verb;
use crate::model::Model;
use crate::{Error, Result};

/// Stands for the policy of a model that has no action.
const NO_POLICY: &str = "none";

/// The verbs that give policies.
pub const MAKERS: [Verb; 2] = [Verb::Solve, Verb::Learn];

/// Each is run in turn, and has a panel of its own in the figures.
const MAX_POLICIES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct NamedPolicy {
    pub name: String,
    pub source: PolicySource,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PolicySource {
    /// The model's `policy` lines, or nothing at all if it has no action.
    Formulas,
    Verb(Verb),
    /// A table in a CSV file.
    File,
    Unknown,
}

impl PolicySource {
    fn of(name: &str, model: &Model) -> Self {
        if model.policies.iter().any(|known| known == name) || model.actions.is_empty() && name == NO_POLICY {
            Self::Formulas
        } else if let Some(verb) = MAKERS.into_iter().find(|verb| verb.name() == name) {
            Self::Verb(verb)
        } else if name.contains('.') {
            Self::File
        } else {
            Self::Unknown
        }
    }
}

impl NamedPolicy {
    /// The verb that gives it, if one does.
    pub fn verb(&self) -> Option<Verb> {
        if let PolicySource::Verb(verb) = self.source { Some(verb) } else { None }
    }
}

/// The policies of a list such as `stay,solve,mine.csv`, or the model's default ones if it is empty.
pub fn named_policies(list: &str, model: &Model) -> Vec<NamedPolicy> {
    let mut rest = list;
    let mut names = Vec::new();
    while let Some((name, later)) = rest.split_once(',') {
        // A comma may be part of a file's name.
        if PolicySource::of(name.trim(), model) == PolicySource::Unknown && later.contains('.') {
            break;
        }
        names.push(name.trim().to_owned());
        rest = later;
    }
    names.push(rest.trim().to_owned());
    names.retain(|name| !name.is_empty());
    if names.is_empty() {
        names = default_names(model);
    }
    names.into_iter().map(|name| NamedPolicy { source: PolicySource::of(&name, model), name }).collect()
}

fn default_names(model: &Model) -> Vec<String> {
    if !model.policies.is_empty() {
        model.policies.clone()
    } else if model.actions.is_empty() && model.tapes().is_some() {
        vec![NO_POLICY.into()]
    } else {
        vec![Verb::Solve.name()]
    }
}

/// Refuses a list of policies before any of them is run. `has_log` says whether `learn` would read one.
pub fn check_policies(policies: &[NamedPolicy], model: &Model, has_log: bool) -> Result<()> {
    let count = |source| policies.iter().filter(|policy| policy.source == source).count();
    if let Some(NamedPolicy { name, .. }) =
        policies.iter().find(|policy| policy.source == PolicySource::Unknown)
    {
        let choices: Vec<&str> =
            model.policies.iter().map(String::as_str).chain(["solve", "learn"]).collect();
        let error = Error::setting(format!("the model has no policy `{name}`"));
        return Err(error
            .hint(format!("`policy` takes {} or FILE.csv", choices.join(", ")))
            .suggest(name, choices));
    }
    let reads_log = has_log && count(PolicySource::Verb(Verb::Learn)) > 0;
    if count(PolicySource::File) + usize::from(reads_log) > 1 {
        return Err(Error::setting("the policies need more than one file").hint("evaluate one at a time"));
    }
    if policies.len() > MAX_POLICIES {
        let error = Error::too_large(format!("there are more policies than the limit of {MAX_POLICIES}"));
        return Err(error.hint("name fewer in `policy`"));
    }
    match model.states.iter().find(|state| state.is_unbounded()) {
        Some(state) if count(PolicySource::Formulas) < policies.len() => {
            let error =
                Error::setting(format!("`{}` has no upper end, so a policy must be a formula", state.name));
            Err(error.hint("add a line `policy u = …` for each action `u`"))
        }
        _ => Ok(()),
    }
}
