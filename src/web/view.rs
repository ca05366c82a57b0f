//! The figures and controls that a link's view chooses.

use crate::experiment::settings::{Group, Settings, Widget};
use crate::experiment::{Control, Link};
use crate::{Error, Result, Verb, figure};

/// Names that a view can list among its figures, for the parts that are not charts.
pub const RESULTS: &str = "results";
pub const TABLE: &str = "table";

/// A choice among more than this is typed, not picked from a list.
const MOST_CHOICES: usize = 500;

/// Goes back to all figures, or all controls, if a change has taken away one of those chosen.
pub fn mend(link: &mut Link) {
    let is_chosen = !link.view.figures.is_empty() || !link.view.controls.is_empty();
    if !is_chosen || link.experiment.model().is_err() {
        return;
    }
    if chosen_figures(link).is_err() {
        link.view.figures.clear();
    }
    if chosen_controls(link).is_err() {
        link.view.controls.clear();
    }
}

pub fn listed(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty())
}

fn unknown(kind: &str, name: &str, known: &[&str]) -> Error {
    Error::new(format!("this experiment has no {kind} `{name}`")).hint(format!("it has {}", known.join(", ")))
}

pub fn chosen_figures(Link { experiment, view, .. }: &Link) -> Result<Vec<figure::Planned>> {
    let all = figure::plan(experiment)?;
    if view.figures.is_empty() {
        return Ok(all);
    }
    let known: Vec<&str> = all.iter().map(|figure| figure.id).chain([RESULTS, TABLE]).collect();
    let mut chosen: Vec<figure::Planned> = Vec::new();
    for name in listed(&view.figures) {
        if !known.contains(&name) {
            return Err(unknown("figure", name, &known));
        }
        if chosen.iter().all(|figure| figure.id != name) {
            chosen.extend(all.iter().find(|figure| figure.id == name).cloned());
        }
    }
    Ok(chosen)
}

pub fn chosen_controls(link: &Link) -> Result<Vec<Control>> {
    let mut all = vec![verb_control(link.experiment.verb)];
    all.extend(link.experiment.controls()?);
    all.extend(axes_control(link));
    for Control { widget, .. } in &mut all {
        if matches!(widget, Widget::Choice { choices } if choices.len() > MOST_CHOICES) {
            *widget = Widget::Text;
        }
    }
    match link.view.controls.as_str() {
        "" => return Ok(all),
        "none" => return Ok(Vec::new()),
        _ => {}
    }
    let name_of = |control: &'_ Control| control.key.trim_start_matches("set.").to_owned();
    let mut chosen = Vec::new();
    for name in listed(&link.view.controls) {
        match all.iter().find(|control| control.key == name || name_of(control) == name) {
            Some(control) => chosen.push(Control { is_common: true, ..control.clone() }),
            // A setting may come and go with the verb or the learner.
            None if Settings::default().list().iter().any(|(declared, ..)| declared.key == name) => {}
            None => {
                let known: Vec<String> = all.iter().map(name_of).collect();
                return Err(unknown("control", name, &known.iter().map(String::as_str).collect::<Vec<_>>()));
            }
        }
    }
    Ok(chosen)
}

fn verb_control(verb: Verb) -> Control {
    let choices = Verb::ALL.iter().filter(|verb| **verb != Verb::Export).map(|verb| verb.name()).collect();
    control("verb", "Task", &format!("{}.", verb.help()), verb.name(), Widget::Choice { choices }, true)
}

fn axes_control(link: &Link) -> Option<Control> {
    let (axes, value, widget) = link.view.list().into_iter().find(|(declared, ..)| declared.key == "axes")?;
    Some(control(axes.key, axes.label, axes.help, value, widget, false))
}

fn control(key: &str, label: &str, help: &str, value: String, widget: Widget, is_common: bool) -> Control {
    let (key, label, help) = (key.into(), label.into(), help.into());
    Control { key, label, help, value, is_param: false, is_common, widget }
}
