//! From an experiment to its figures.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::catalogue::{self, ChartOptions, FigureSubject, Planned, Sources, figures};
use super::draw::{sheet, sketch};
use super::{Chart, Theme};
use crate::{Error, Experiment, Report, Result};

const SHEET_WIDTH: f64 = 760.0;
const THUMBNAIL_SIZE: [f64; 2] = [240.0, 140.0];

/// The figures of an experiment, in the order to show them.
pub fn plan(experiment: &Experiment) -> Result<Vec<Planned>> {
    let subject = FigureSubject::new(experiment)?;
    Ok(figures().filter_map(|figure| figure.planned(&subject)).collect())
}

/// The figures with these ids, in their order and once each. The ids in `others` are known, but are not figures.
pub fn choose(all: &[Planned], ids: &[&str], others: &[&str]) -> Result<Vec<Planned>> {
    let mut chosen: Vec<Planned> = Vec::new();
    for id in ids.iter().filter(|id| !others.contains(id)) {
        let Some(figure) = all.iter().find(|figure| figure.id == *id) else {
            let known: Vec<&str> = all.iter().map(|figure| figure.id).chain(others.iter().copied()).collect();
            let error = Error::setting(format!("this experiment has no figure `{id}`"));
            return Err(error.hint(format!("it has {}", known.join(", "))));
        };
        if chosen.iter().all(|earlier| earlier.id != *id) {
            chosen.push(figure.clone());
        }
    }
    Ok(chosen)
}

/// A figure from the reports so far, previews included, by their experiments' links. `None` if there is
/// nothing to show yet, or the experiment has no such figure.
pub fn chart(
    id: &str,
    experiment: &Experiment,
    reports: &BTreeMap<String, Report>,
    options: &ChartOptions<'_>,
) -> Option<Chart> {
    let figure = figures().find(|figure| figure.id == id)?;
    let mut subject = FigureSubject::new(experiment).ok()?;
    let own = reports.get(&experiment.link());
    if let Some(own) = own {
        // A log says for itself whether it holds costs or rewards.
        subject.model.objective = own.objective;
    }
    let Planned { title, needs, .. } = figure.planned(&subject)?;
    let runs: Vec<_> = needs.iter().map(|need| (need, reports.get(&need.link()))).collect();
    Some(Chart { title, ..(figure.chart)(&Sources { subject: &subject, own, runs, options })? })
}

/// The figures with these ids, or all if none is given.
pub fn chosen(experiment: &Experiment, ids: &[&str]) -> Result<Vec<Planned>> {
    let all = plan(experiment)?;
    if ids.is_empty() { Ok(all) } else { choose(&all, ids, &[]) }
}

/// The figures with these ids, or all if none is given, as one SVG document. This does the further runs that they
/// need.
pub fn plot(experiment: &Experiment, report: &Report, ids: &[&str]) -> Result<String> {
    let figures = chosen(experiment, ids)?;
    let mut reports = BTreeMap::from([(experiment.link(), report.clone())]);
    let options = ChartOptions { log_axes: true, ..ChartOptions::default() };
    let mut charts = Vec::new();
    for figure in &figures {
        let mut failures = Vec::new();
        for need in &figure.needs {
            if let Entry::Vacant(place) = reports.entry(need.link()) {
                match need.run() {
                    Ok(report) => _ = place.insert(report),
                    Err(error) => failures.push(format!("A run for this figure failed: {}.", error.message)),
                }
            }
        }
        let blank = || Chart { title: figure.title.clone(), ..Chart::default() };
        let mut chart = chart(figure.id, experiment, &reports, &options).unwrap_or_else(blank);
        chart.notes.extend(failures);
        charts.push((chart, figure.caption.as_str()));
    }
    let charts: Vec<_> = charts.iter().map(|(chart, caption)| (chart, *caption)).collect();
    Ok(sheet(&charts, SHEET_WIDTH, &Theme::LIGHT, &report.shared_link().unwrap_or_default()))
}

/// A small SVG picture of a result, without words or background.
pub fn thumbnail(report: &Report, theme: &Theme) -> String {
    sketch(&catalogue::emblem(report), THUMBNAIL_SIZE, theme)
}
