//! The controls that a page offers for an experiment.

use serde::Serialize;

use super::settings::{Group, Widget};
use super::{Experiment, Verb};
use crate::Result;
use crate::format::number;
use crate::model::{Domain, Param, Variable};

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

impl Experiment {
    /// The model's params, then the settings that apply to this verb and model.
    pub fn controls(&self) -> Result<Vec<Control>> {
        let model = self.model()?;
        let mut controls: Vec<_> = model.params.iter().map(param_control).collect();
        let reals = |variables: &[Variable]| {
            variables.iter().filter(|variable| variable.domain.is_interval()).count()
        };
        for (declared, mut value, widget) in self.explicit().settings.list() {
            let is_single = self.verb != Verb::Sweep && !value.contains('x');
            let slider =
                |max: f64| Widget::Slider { min: 1.0, max: max.max(value.parse().unwrap_or(0.0)), step: 1.0 };
            let widget = match (declared.key, widget) {
                ("learner", Widget::Choice { choices }) if self.verb == Verb::Sweep => {
                    Widget::Choice { choices: [vec![String::new()], choices].concat() }
                }
                _ if !self.is_affected_by(declared) => continue,
                ("set", _) => continue,
                ("policy", _) => Widget::Choice { choices: self.policy_choices(&model) },
                ("bins" | "weights" | "spacing" | "edges" | "density", _) if model.is_finite() => continue,
                ("bins" | "spacing", _) if self.gives_all_edges(&model) => continue,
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
                    && (declared.key != "seed" || self.is_affected_by_steps()),
                widget,
            });
        }
        Ok(controls)
    }

    fn is_affected_by_steps(&self) -> bool {
        self.settings
            .list()
            .iter()
            .any(|(declared, ..)| declared.key == "steps" && self.is_affected_by(declared))
    }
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
            let step =
                format!("1e{}", libm::floor(libm::log10((high - low) / 50.0))).parse().unwrap_or(high - low);
            Widget::Slider { min: low, max: high, step }
        }
        Domain::Integers { low, high } if high.is_finite() => {
            Widget::Slider { min: low, max: high, step: 1.0 }
        }
        Domain::Integers { .. } => Widget::Text,
        Domain::Set(ref values) => Widget::Choice { choices: values.iter().map(f64::to_string).collect() },
    }
}
