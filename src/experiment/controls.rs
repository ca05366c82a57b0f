//! The controls that a page offers for an experiment.

use serde::Serialize;

use super::policies::MAKERS;
use super::settings::{Group, Widget};
use super::{Experiment, Verb, setup};
use crate::Result;
use crate::format::{last_place, number, rounded};
use crate::model::{Domain, Model, Param, Variable};

/// The settings that most people change. A page shows the others on request.
const COMMON: &[&str] =
    &["bins", "levels", "over", "learner", "policy", "steps", "replicas", "seed", "certify"];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Control {
    /// For [`Experiment::with`].
    pub key: String,
    pub label: String,
    pub help: String,
    pub value: String,
    /// Whether it is one of the model's params.
    pub is_param: bool,
    pub is_common: bool,
    #[serde(flatten)]
    pub widget: Widget,
}

/// The model's params, then the settings that apply to this verb and model.
pub fn controls(experiment: &Experiment) -> Result<Vec<Control>> {
    let model = experiment.model()?;
    let mut controls: Vec<_> = model.params.iter().map(param_control).collect();
    let reals =
        |variables: &[Variable]| variables.iter().filter(|variable| variable.domain.is_interval()).count();
    for (declared, mut value, widget) in setup::explicit(experiment).settings.list() {
        let is_single = experiment.verb != Verb::Sweep && !value.contains('x');
        let slider =
            |max: f64| Widget::Slider { min: 1.0, max: max.max(value.parse().unwrap_or(0.0)), step: 1.0 };
        let widget = match (declared.key, widget) {
            ("learner", Widget::Choice { choices }) if experiment.verb == Verb::Sweep => {
                Widget::Choice { choices: [vec![String::new()], choices].concat() }
            }
            _ if !experiment.is_affected_by(declared) => continue,
            ("set", _) => continue,
            ("policy", _) => Widget::Choice { choices: policy_choices(experiment, &model) },
            ("bins" | "weights" | "spacing" | "edges" | "density", _) if model.is_finite() => continue,
            ("bins" | "spacing", _) if setup::gives_all_edges(experiment, &model) => continue,
            ("spacing", widget) if value.is_empty() => {
                value = "uniform".into();
                widget
            }
            ("levels", _) if reals(&model.actions) == 0 => continue,
            ("actions", _) if model.actions.len() != 1 => continue,
            ("bins", _) if is_single => slider(64.0),
            ("levels", _) if is_single && !value.is_empty() => slider(21.0),
            ("start", _)
                if model.start.targets.len() == 1
                    && !value.contains('=')
                    && model.start.dynamics.draws().is_empty() =>
            {
                let (mut batch, state) = (model.start.batch(1), &model.states[0]);
                model.start.dynamics.step(&mut batch);
                value = state.show(batch.output(0)[0]);
                widget_for(state)
            }
            (_, widget) => widget,
        };
        let (key, label, help) = (declared.key.into(), declared.label.into(), declared.help.into());
        controls.push(Control {
            key,
            label,
            help,
            value,
            is_param: false,
            is_common: COMMON.contains(&declared.key)
                && (declared.key != "seed" || experiment.is_affected_by_key("steps")),
            widget,
        });
    }
    Ok(controls)
}

/// What the setting `policy` can be, apart from lists and files. The first is empty: the default.
fn policy_choices(experiment: &Experiment, model: &Model) -> Vec<String> {
    let mut choices = vec![String::new()];
    choices.extend(model.policies.iter().cloned());
    if !model.actions.is_empty() && setup::state_grid(experiment, model).is_ok() {
        choices.extend(MAKERS.map(Verb::name).into_iter().filter(|name| !model.policies.contains(name)));
    }
    let chosen = &experiment.settings.evaluation.policy;
    if !choices.contains(chosen) {
        choices.push(chosen.clone());
    }
    choices
}

fn param_control(Param { name, value, range }: &Param) -> Control {
    Control {
        key: format!("set.{name}"),
        label: name.clone(),
        help: range.as_ref().map_or("A parameter of the model.".into(), |range| {
            format!("A parameter of the model, in {}.", range.show_domain())
        }),
        value: range.as_ref().map_or_else(|| number(*value), |range| range.show(*value)),
        is_param: true,
        is_common: range.is_some(),
        widget: range.as_ref().map_or(Widget::Text, widget_for),
    }
}

fn widget_for(variable: &Variable) -> Widget {
    match variable.domain {
        _ if !variable.labels.is_empty() => Widget::Choice { choices: variable.labels.clone() },
        Domain::Interval { low, high } => {
            let step = rounded(last_place((high - low) / 50.0, 1), 1);
            Widget::Slider { min: low, max: high, step }
        }
        Domain::Integers { low, high } if high.is_finite() => {
            Widget::Slider { min: low, max: high, step: 1.0 }
        }
        Domain::Integers { .. } => Widget::Text,
        Domain::Set(ref values) => Widget::Choice { choices: values.iter().map(f64::to_string).collect() },
    }
}
