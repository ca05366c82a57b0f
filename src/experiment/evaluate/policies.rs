//! From the setting `policy` to systems.

use crate::evaluate::{PolicyTable, System, is_unbounded};
use crate::experiment::report::Outcome;
use crate::experiment::run::Feed;
use crate::experiment::settings::Declared;
use crate::experiment::{Experiment, Verb, learn, solve};
use crate::grid::Weights;
use crate::model::Model;
use crate::{Error, Result};

/// Stands for the policy of a model that has no action.
const NO_POLICY: &str = "none";
/// The verbs that give policies.
const MAKERS: [Verb; 2] = [Verb::Solve, Verb::Learn];
const MAX_POLICIES: usize = 16;

impl Experiment {
    /// What the setting `policy` can be, apart from lists and files. The first is empty: the default.
    pub fn policy_choices(&self, model: &Model) -> Vec<String> {
        let has_grid = !model.actions.is_empty() && self.state_grid(model).is_ok();
        let made =
            MAKERS.map(Verb::name).into_iter().filter(|name| has_grid && !model.policies.contains(name));
        let mut choices: Vec<String> =
            [String::new()].into_iter().chain(model.policies.clone()).chain(made).collect();
        let chosen = &self.settings.evaluation.policy;
        choices.extend((!choices.contains(chosen)).then(|| chosen.clone()));
        choices
    }

    /// The file among the policies.
    pub(in crate::experiment) fn policy_file(&self) -> Option<String> {
        self.policy_names(&self.model().ok()?).into_iter().find(|name| is_file(name))
    }

    /// Whether a setting of another verb shapes a policy that is evaluated.
    pub(in crate::experiment) fn shapes_a_policy(&self, setting: &Declared) -> bool {
        self.model().is_ok_and(|model| {
            self.policy_makers(&model).into_iter().any(|verb| setting.shapes_policy_of(verb))
        })
    }

    /// The verbs whose policies are evaluated.
    pub(in crate::experiment) fn policy_makers(&self, model: &Model) -> Vec<Verb> {
        self.policy_names(model).iter().filter_map(|name| maker(model, name)).collect()
    }

    /// The policies that `evaluate` takes, of which there is at least one.
    pub(crate) fn policy_names(&self, model: &Model) -> Vec<String> {
        let mut rest = self.settings.evaluation.policy.as_str();
        let mut names = Vec::new();
        while let Some((name, later)) = rest.split_once(',') {
            let is_known = model.policies.iter().any(|known| known == name.trim())
                || maker(model, name.trim()).is_some();
            // A comma may be part of a file's name.
            if !is_known && !is_file(name) && is_file(later) {
                break;
            }
            names.push(name.trim().to_owned());
            rest = later;
        }
        names.push(rest.trim().to_owned());
        names.retain(|name| !name.is_empty());
        match () {
            () if !names.is_empty() => names,
            () if !model.policies.is_empty() => model.policies.clone(),
            () if model.actions.is_empty() && model.tapes().is_some() => vec![NO_POLICY.into()],
            () => vec![Verb::Solve.name()],
        }
    }

    /// Refuses a list of policies before any of them is run.
    pub(in crate::experiment) fn check_policies(&self, model: &Model) -> Result<()> {
        let names = self.policy_names(model);
        let reads_log =
            !self.settings.learning.log.is_empty() && self.policy_makers(model).contains(&Verb::Learn);
        let is_known =
            |name: &&String| is_formula(model, name) || is_file(name) || maker(model, name).is_some();
        if let Some(name) = names.iter().find(|name| !is_known(name)) {
            let choices = model.policies.iter().map(String::as_str).chain(["solve", "learn"]);
            return Err(Error::setting(format!("the model has no policy `{name}`"))
                .hint(format!(
                    "`policy` takes {} or FILE.csv",
                    choices.clone().collect::<Vec<_>>().join(", ")
                ))
                .suggest(name, choices));
        } else if names.iter().filter(|name| is_file(name)).count() + usize::from(reads_log) > 1 {
            return Err(Error::setting("the policies need more than one file").hint("evaluate one at a time"));
        } else if names.len() > MAX_POLICIES {
            let error = Error::too_large(format!("there are more policies than the limit of {MAX_POLICIES}"));
            return Err(error.hint("name fewer in `policy`"));
        }
        match model.states.iter().find(|state| is_unbounded(state)) {
            Some(state) if !names.iter().all(|name| is_formula(model, name)) => Err(Error::setting(format!(
                "`{}` has no upper end, so a policy must be a formula",
                state.name
            ))
            .hint("add a line `policy u = …` for each action `u`")),
            _ => Ok(()),
        }
    }

    /// The system that a policy makes of the model. A table comes graded against the optimum.
    pub(super) async fn system(&self, model: &Model, name: &str) -> Result<(System, Option<Outcome>)> {
        if is_formula(model, name) {
            return Ok((System::under(model, name)?, None));
        }
        let (mut other, unread) = (self.clone(), Feed::default());
        other.settings.grid.no_grade = false;
        other.settings.grid.method = Default::default();
        let (problem, mut outcome) = match maker(model, name) {
            Some(verb) => {
                let other = Self { verb, ..other.clone() }.explicit();
                let problem = other.problem().await?;
                let outcome = match verb {
                    Verb::Learn => learn::ungraded(&other, &problem, &unread).await?.outcome,
                    _ => solve::ungraded(&other, &problem, &unread).await?.outcome,
                };
                (problem, outcome)
            }
            None => {
                let PolicyTable { problem, policy } =
                    PolicyTable::read(name, self.open_named_file()?, model, self.action_grid(model)?).await?;
                let pairs = (0..problem.pair_count()).map(|pair| problem.pair(pair));
                let is_passed_over: Vec<f64> =
                    pairs.map(|(cell, action)| f64::from(policy.action(cell) != action)).collect();
                let outcome = Outcome::new(&problem, &is_passed_over, Weights::Uniform.l_x(&problem));
                (problem, outcome)
            }
        };
        other.grade(&problem, &mut outcome, &unread, 0.0).await?;
        // Only the policy and its grade are reported.
        (outcome.q_values, outcome.relative_values, outcome.path) = (Vec::new(), Vec::new(), None);
        Ok((System::tabled(&problem, &outcome.policy)?, Some(outcome)))
    }
}

fn is_formula(model: &Model, name: &str) -> bool {
    model.policies.iter().any(|known| known == name) || model.actions.is_empty() && name == NO_POLICY
}

fn is_file(name: &str) -> bool {
    name.contains('.')
}

fn maker(model: &Model, name: &str) -> Option<Verb> {
    MAKERS.into_iter().find(|verb| verb.name() == name && !is_formula(model, name))
}
