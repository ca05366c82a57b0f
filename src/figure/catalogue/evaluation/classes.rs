//! The map of classes of systems: Figure 5 of Grinberg and Precup.

use super::policies::is_evaluated;
use crate::experiment::gallery::{self, Region};
use crate::figure::catalogue::{Figure, FigureSubject, Planned, Sources};
use crate::figure::{Chart, ChartAxis, Ink, Mark, MarkShape, Panel, Stroke};
use crate::model::Model;
use crate::{Origin, Verb};

pub const FIGURE: Figure = Figure { id: "classes", plan, chart };

/// From the outside in: each class's name, and the rows of its top and bottom.
const CLASSES: [(&str, f64, f64); 5] = [
    ("Absolutely AMS", 0.0, 11.4),
    ("Nonlinear PSR", 2.3, 12.9),
    ("Linear PSR", 4.6, 11.0),
    ("Finite POMDP", 5.9, 10.7),
    ("Finite MDP", 8.2, 10.4),
];
/// The row where the examples of each region begin.
const REGIONS: [(Region, f64); 6] = [
    (Region::AmsOnly, 1.6),
    (Region::NonlinearAms, 3.9),
    (Region::FinitePomdp, 7.5),
    (Region::FiniteMdp, 9.8),
    (Region::NonlinearOnly, 12.15),
    (Region::NotAms, 13.7),
];
/// How much narrower each class is than the one around it, and how far below its top its name stands.
const INSET: f64 = 0.05;
const NAME_DROP: f64 = 0.65;

/// Finite systems place themselves. Others take a proof, so only the gallery's have a place.
fn region(origin: &Origin, model: &Model) -> Option<Region> {
    if model.is_finite() && !model.states.iter().any(|state| state.is_unbounded()) {
        return Some(if model.observations.is_empty() { Region::FiniteMdp } else { Region::FinitePomdp });
    }
    origin.gallery_entry()?.region()
}

fn plan(subject: &FigureSubject<'_>) -> Option<Planned> {
    let caption = "A process is asymptotically mean stationary (AMS) if the running average of every bounded quantity converges. By Definition 1, a system is absolutely AMS if every policy with finite memory makes it so. A predictive state representation (PSR) sums up a history in finitely many predictions.";
    (is_evaluated(subject) && subject.model.is_finite())
        .then(|| Planned { needs: Vec::new(), ..subject.plan("Classes of systems", caption) })
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    let origin = &sources.subject.experiment.origin;
    let own = region(origin, &sources.subject.model);
    let panel = Panel::new(ChartAxis::hidden().range(-1.02, 1.02), ChartAxis::hidden().range(-15.3, 0.2))
        .with(classes())
        .with(examples(origin, own))
        .height(1.4);
    let unplaced =
        if own.is_none() { " This model is infinite, so placing it would take a proof." } else { "" };
    Some(Chart::new([panel]).note(format!("Those at the bottom are not absolutely AMS; whether they have a nonlinear PSR is left open.{unplaced}")))
}

fn text(name: &str, x: f64, row: f64) -> Mark {
    Mark::new(MarkShape::Text, name, [(x, -row)])
}

/// The outline and the name of each class.
fn classes() -> Vec<Mark> {
    let mut marks = Vec::new();
    for (depth, (name, top, bottom)) in CLASSES.into_iter().enumerate() {
        let side = 1.0 - INSET * depth as f64;
        let ink = if depth < 2 { Ink::Series(depth + 1) } else { Ink::Muted };
        let corners = [(-side, -top), (side, -top), (side, -bottom), (-side, -bottom), (-side, -top)];
        marks.push(Mark::line(name, corners).ink(ink).stroke(Stroke::Thin).quiet());
        marks.push(text(name, 0.0, top + NAME_DROP).ink(if depth < 2 { ink } else { Ink::Strong }));
    }
    marks
}

/// The model and those of the gallery, each by name in its region.
fn examples(origin: &Origin, own: Option<Region>) -> Vec<Mark> {
    let mut marks = Vec::new();
    let others = gallery::entries()
        .iter()
        .filter(|entry| entry.verb == Verb::Evaluate && Origin::of_entry(entry) != *origin);
    let others = others.map(|entry| {
        (entry.id, Model::parse(entry.text).ok().and_then(|model| region(&Origin::of_entry(entry), &model)))
    });
    let examples: Vec<_> = [("this model", own)].into_iter().chain(others).collect();
    for (region, row) in REGIONS {
        // Two to a line. Only the space outside every class has room for a second line.
        let here = (0..examples.len()).filter(|at| examples[*at].1 == Some(region));
        let here: Vec<usize> = here.take(if region == Region::NotAms { 4 } else { 2 }).collect();
        for (line, pair) in here.chunks(2).enumerate() {
            for (column, &at) in pair.iter().enumerate() {
                let x = 0.8 * (column as f64 - (pair.len() - 1) as f64 / 2.0);
                let ink = if at == 0 { Ink::Series(0) } else { Ink::Muted };
                marks.push(text(examples[at].0, x, row + line as f64).ink(ink));
            }
        }
    }
    marks
}
