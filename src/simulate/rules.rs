//! What a policy that is written as formulas must keep to.

use std::ops::Range;

use super::System;
use crate::model::{Batch, Domain, Kernel, Variable, show_values};
use crate::{Error, Result};

/// Checks that a closed loop keeps its observations and actions in their domains, and its actions within `allow`.
pub struct Rules {
    observations: Outputs,
    actions: Outputs,
    allow: Option<Kernel>,
}

/// Some outputs of the closed loop, with a kernel that takes them for targets, for its checks and its messages.
struct Outputs {
    kernel: Kernel,
    range: Range<usize>,
}

impl Rules {
    /// The closed loop's outputs are in the order that [`Model::under_policy`](crate::model::Model::under_policy)
    /// gives.
    pub fn new(System { model, kernel, .. }: &System) -> Self {
        let mut targets = kernel.targets.clone();
        let cost_and_reports = 1 + model.reports.len();
        targets.resize(targets.len() + cost_and_reports, Variable::new("", Domain::Set(Vec::new())));
        let mut outputs = |keyword, variables: &[Variable]| {
            targets.extend_from_slice(variables);
            let range = targets.len() - variables.len()..targets.len();
            Outputs { kernel: Kernel { targets: targets.clone(), keyword, ..kernel.clone() }, range }
        };
        let actions = outputs("policy", &model.actions);
        let observations = outputs("observe", &model.observations);
        Self { observations, actions, allow: model.allow().cloned() }
    }

    pub fn check(&self, batch: &Batch) -> Result<()> {
        for Outputs { kernel, range } in [&self.observations, &self.actions] {
            kernel.check(batch, range.clone())?;
        }
        let Some(allow) = &self.allow else { return Ok(()) };
        let is_allowed = batch.output(self.observations.range.end);
        let Some(lane) = is_allowed.iter().position(|allowed| *allowed == 0.0) else { return Ok(()) };
        let actions = self.actions.range.clone();
        let mut values = batch.lane(lane, 0..allow.inputs.len() - actions.len());
        values.extend(actions.map(|output| batch.output(output)[lane]));
        Err(forbidden(allow, &values))
    }
}

/// The error for a policy that breaks `allow`, given the state and perhaps the action.
pub fn forbidden(allow: &Kernel, values: &[f64]) -> Error {
    Error::fault(format!(
        "the policy takes an action that is not allowed, at {}",
        show_values(&allow.inputs, values)
    ))
    .at(allow.dynamics.place(0))
    .hint("keep the policy within `allow`, for example with `min` or `if`")
}
