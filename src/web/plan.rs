//! What an element shows for a link, and which runs that takes.

use serde::Serialize;

use crate::experiment::settings::{Group, Settings, Widget};
use crate::experiment::{Control, Link};
use crate::{Error, Experiment, Result, Verb, figure};

/// Names that a view can list among its figures, for the parts that are not charts.
const RESULTS: &str = "results";
const TABLE: &str = "table";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    title: String,
    /// The experiment's own run.
    link: String,
    /// Every run that is needed, the most urgent first.
    jobs: Vec<Need>,
    figures: Vec<Figure>,
    controls: Vec<Control>,
    shows_results: bool,
    shows_table: bool,
    shows_all_controls: bool,
}

#[derive(Serialize)]
struct Need {
    link: String,
    /// The name of the file that it may read.
    file: Option<String>,
}

#[derive(Serialize)]
struct Figure {
    id: &'static str,
    title: String,
    caption: String,
    needs: Vec<String>,
    wide: bool,
}

impl Plan {
    pub fn new(link: &Link) -> Result<Self> {
        let Link { experiment, view, .. } = link;
        let title = experiment.model()?.title.unwrap_or_else(|| "Untitled model".into());
        let figures = chosen_figures(link)?;
        let own = experiment.link();
        let mut jobs = vec![Need { link: own.clone(), file: file_of(experiment) }];
        let deepest = figures.iter().map(|figure| figure.needs.len()).max().unwrap_or(0);
        for need in (0..deepest).flat_map(|depth| figures.iter().filter_map(move |f| f.needs.get(depth))) {
            let link = need.link();
            if jobs.iter().all(|job| job.link != link) {
                jobs.push(Need { link, file: file_of(need) });
            }
        }
        let shows = |part| view.figures.is_empty() || listed(&view.figures).any(|name| name == part);
        let figures = figures.into_iter().map(|planned| Figure {
            id: planned.id,
            title: planned.title,
            caption: planned.caption,
            wide: planned.wide,
            needs: planned.needs.iter().map(Experiment::link).collect(),
        });
        Ok(Self {
            title,
            link: own,
            jobs,
            figures: figures.collect(),
            controls: chosen_controls(link)?,
            shows_results: shows(RESULTS),
            shows_table: shows(TABLE),
            shows_all_controls: view.controls.is_empty(),
        })
    }

    /// Goes back to all figures, or all controls, if a change has taken away one of those chosen.
    pub fn mend_view(link: &mut Link) {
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
}

fn listed(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty())
}

fn unknown(kind: &str, name: &str, known: &[&str]) -> Error {
    Error::new(format!("this experiment has no {kind} `{name}`")).hint(format!("it has {}", known.join(", ")))
}

fn chosen_figures(Link { experiment, view, .. }: &Link) -> Result<Vec<figure::Planned>> {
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

fn chosen_controls(link: &Link) -> Result<Vec<Control>> {
    let mut all = vec![verb_control(link.experiment.verb)];
    all.extend(link.experiment.controls()?);
    all.extend(axes_control(link));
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

fn file_of(experiment: &Experiment) -> Option<String> {
    let key = if experiment.verb == Verb::Evaluate { "policy" } else { "log" };
    let (_, name, _) = experiment.settings.list().into_iter().find(|(declared, ..)| declared.key == key)?;
    (!name.is_empty()).then_some(name)
}
