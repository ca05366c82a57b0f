//! What the figures over many grids share: the rows of sweeps as series of marks.

use super::Sources;
use super::styles::{PINNED_SERIES, legend};
use crate::experiment::results::{Body, Outcome, RowResult, SweepRow, Swept};
use crate::experiment::settings::GridSettings;
use crate::experiment::setup;
use crate::figure::{Datum, Ink, Mark, MarkShape, Stroke};
use crate::format::{count, number};
use crate::grid::Grid;
use crate::model::Model;
use crate::report::describe_algorithm;
use crate::{Experiment, Report};

/// More curves than this cannot be told apart.
const MOST_SERIES: usize = 7;
/// An error of so many times the size of a sweep's averages would flatten their curve.
const SWAMPING: f64 = 10.0;

/// The grids of a sweep with its defaults written out.
pub fn planned(experiment: &Experiment) -> GridSettings {
    setup::explicit(experiment).settings.grid
}

pub fn swept(report: &Report) -> Option<&Swept> {
    if let Body::Swept(swept) = &report.body { Some(swept) } else { None }
}

/// What a sweep varies, from the slowest to the fastest in the order of its rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Along {
    Parameter,
    Levels,
    Bins,
}

/// Rows that differ only in what runs across a figure.
pub struct SweepSeries<'a> {
    /// What sets them apart from the other series; empty if there are none.
    pub name: String,
    pub rows: Vec<&'a SweepRow>,
}

/// Groups a sweep's rows. Of too many series, evenly spaced ones are kept.
pub fn series<'a>(need: &Experiment, swept: &'a Swept, along: Along) -> Vec<SweepSeries<'a>> {
    let grid = planned(need);
    let sizes = [grid.over.map_or(0, |over| over.values.len()), grid.levels.0.len(), grid.bins.0.len()]
        .map(|size| size.max(1));
    let others = || (0..3).filter(|what| *what != along as usize && sizes[*what] > 1);
    let total: usize = others().map(|what| sizes[what]).product();
    let kept: Vec<usize> = (0..total).rev().step_by(total.div_ceil(MOST_SERIES)).rev().collect();
    let mut all: Vec<SweepSeries<'_>> =
        kept.iter().map(|_| SweepSeries { name: String::new(), rows: Vec::new() }).collect();
    for row in &swept.rows {
        let place =
            |what: usize| row.position as usize / sizes[what + 1..].iter().product::<usize>() % sizes[what];
        let series = others().fold(0, |index, what| index * sizes[what] + place(what));
        let Ok(at) = kept.binary_search(&series) else { continue };
        let times = |counts: &[u32]| counts.iter().map(u32::to_string).collect::<Vec<_>>().join("×");
        let parts = [
            format!("{} = {}", swept.over.as_deref().unwrap_or(""), number(row.value.unwrap_or(0.0))),
            format!("{} actions", times(&row.levels)),
            format!("{} bins", times(&row.bins)),
        ];
        all[at].name = others().map(|what| parts[what].as_str()).collect::<Vec<_>>().join(", ");
        all[at].rows.push(row);
    }
    all
}

/// A mark's name, followed by that of its series if that has one.
pub fn qualified(name: &str, series: &str) -> String {
    if series.is_empty() { name.into() } else { format!("{name}, {series}") }
}

/// The number of bins in all.
pub fn bin_count(outcome: &Outcome) -> f64 {
    outcome.grid.bins().iter().product::<usize>() as f64
}

/// Puts data in order from left to right.
pub fn ordered(data: impl Iterator<Item = Datum>) -> Vec<Datum> {
    let mut ordered: Vec<Datum> = Vec::new();
    for datum in data {
        ordered.insert(ordered.partition_point(|earlier| earlier.x() <= datum.x()), datum);
    }
    ordered
}

/// One datum for each policy: rings for companion learners, curves for the main sweep, and the experiment's
/// own and the pinned result. `None` until a sweep has reported.
pub fn marks(sources: &Sources<'_>, datum: &dyn Fn(&Outcome) -> Option<Datum>) -> Option<Vec<Mark>> {
    sources.runs[0].1?;
    let mut marks = Vec::new();
    let single = |name: &str, outcome: Option<&Outcome>| {
        Some(Mark::new(MarkShape::Points, name, [datum(outcome?)?]).stroke(Stroke::Broad).keyed())
    };
    marks.extend(single("this run", sources.own.and_then(Report::outcome)).map(|mark| mark.ink(Ink::Strong)));
    marks.extend(single("pinned", sources.pinned_outcome()).map(|mark| mark.series(PINNED_SERIES)));
    for (position, (need, report)) in sources.runs.iter().enumerate() {
        let Some(swept) = report.and_then(swept) else { continue };
        for (index, SweepSeries { name, rows }) in series(need, swept, Along::Bins).into_iter().enumerate() {
            let data = curve(swept, &rows, datum);
            if position == 0 {
                marks.push(Mark::new(MarkShape::Joined, name, data).series(index));
            } else {
                marks.insert(
                    0,
                    Mark::new(MarkShape::Rings, qualified("learned", &name), data).series(index).quiet(),
                );
            }
        }
    }
    if let Some((learner, _)) = sources.runs.get(1) {
        let samples = count(learner.settings.learning.steps.0);
        marks.insert(0, legend(MarkShape::Joined, "solved"));
        marks.insert(1, legend(MarkShape::Rings, &format!("learned from {samples} samples")));
    }
    Some(marks)
}

/// The data of some of a sweep's rows, but for those that are lost in their error.
pub fn curve(swept: &Swept, rows: &[&SweepRow], datum: &dyn Fn(&Outcome) -> Option<Datum>) -> Vec<Datum> {
    let is_swamped = swamping_test(swept);
    ordered(rows.iter().filter(|row| !is_swamped(row)).filter_map(|row| datum(row.found.outcome())))
}

/// Tells the rows whose average is lost in its error. The most precise row is never one of them.
fn swamping_test(swept: &Swept) -> impl Fn(&SweepRow) -> bool {
    let averages = || swept.rows.iter().filter_map(|row| row.found.outcome().policy_average());
    let least_error = averages().map(|average| average.error).fold(f64::INFINITY, f64::min);
    let size = averages().map(|average| average.value.abs()).fold(least_error, f64::max);
    move |row| row.found.outcome().policy_average().is_some_and(|average| average.error > SWAMPING * size)
}

/// Says so if a [`curve`] leaves out some rows.
pub fn swamping_note(sources: &Sources<'_>) -> Option<String> {
    let mut sweeps = sources.runs.iter().filter_map(|(_, report)| report.and_then(swept));
    let lacks_rows = sweeps.any(|swept| swept.rows.iter().any(swamping_test(swept)));
    lacks_rows.then(|| "Grids whose average is lost in its error are left out.".into())
}

/// How the policies of a sweep were learned, if they were.
pub fn learning_note(swept: &Swept) -> Option<String> {
    let RowResult::Learned(learned) = &swept.rows.first()?.found else { return None };
    Some(format!(
        "Policies learned from {} samples by {}.",
        count(learned.steps),
        describe_algorithm(&learned.algorithm)
    ))
}

/// The grids that a sweep will have visited when it ends.
pub fn of_states(need: &Experiment, model: &Model) -> Vec<Grid> {
    let counts = planned(need).bins.0;
    counts.iter().filter_map(|bins| Grid::of_states(&model.states, bins).ok()).collect()
}
