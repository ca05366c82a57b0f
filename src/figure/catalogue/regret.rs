//! Regret against the quantization error L_X: the second half of Figure 3 of Kara and Yüksel.

use super::{Figure, Sources, Subject, companions, estimated, grids, legend};
use crate::Experiment;
use crate::experiment::settings::LearnerName;
use crate::figure::{Axis, Chart, Datum, Mark, Panel, Planned, Shape};
use crate::grid::Grid;

pub const FIGURE: Figure = Figure { id: "regret", plan, chart };

fn plan(subject: &Subject<'_>) -> Option<Planned> {
    let caption = "Regret is what a policy loses on each step against the optimum. It falls as bins narrow, though \
                   unevenly: it matters where their edges happen to lie.";
    Some(Planned { needs: companions::sweeps(subject)?, ..subject.plan("Regret", caption) })
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    let model = &sources.subject.model;
    let mut marks =
        grids::marks(sources, &|outcome| Some(estimated(outcome.l_x, outcome.regret(model.objective)?)))?;
    let mut ceilings: Vec<Mark> = marks.iter_mut().filter_map(split_off_unresolved).collect();
    let is_any_bounded = marks.iter().chain(&ceilings).any(|mark| mark.shape == Shape::Ceilings);
    ceilings.extend(is_any_bounded.then(|| legend(Shape::Ceilings, "within numerical error: at most this")));
    let axis = |label: &str| {
        if sources.options.log_axes { Axis::log(label) } else { Axis::linear(label).including([0.0]) }
    };
    let x = axis("quantization error Lₓ")
        .including(grids::of_states(sources.runs[0].0, model).iter().map(Grid::l_x));
    let mut chart = Chart::new([Panel::new(x, axis("regret")).with(marks).with(ceilings).height(1.1)]);
    let swept = grids::swept(sources.runs[0].1?)?;
    chart.notes.extend(grids::learning_note(swept));
    let learns_on_a_path =
        |need: &Experiment| need.settings.learning.learner.is_some_and(|name| name != LearnerName::Sync);
    if sources.runs.iter().skip(1).any(|(need, _)| learns_on_a_path(need)) {
        chart.notes.push(
            "A learner weights each bin by where it has been, so its Lₓ differs on the same grid.".into(),
        );
    }
    if swept.rows.iter().any(|row| row.found.outcome().optimum.is_none()) {
        chart
            .notes
            .push("Grids for which the optimum was out of reach have no regret, and are left out.".into());
    }
    Some(chart)
}

/// Takes out of a mark the regrets that cannot be told from zero, and returns them as upper bounds. A
/// mark that has no others becomes those bounds itself, and so keeps its label.
fn split_off_unresolved(mark: &mut Mark) -> Option<Mark> {
    let mut bounds = Vec::new();
    for datum in &mut mark.data {
        if let Some([_, high]) = datum.interval.take_if(|[low, _]| *low <= 0.0) {
            bounds.push(Datum::at(datum.x(), high));
            datum.y = f64::NAN;
        }
    }
    if !bounds.is_empty() && bounds.len() == mark.data.len() {
        (mark.shape, mark.data) = (Shape::Ceilings, bounds);
        return None;
    }
    let name = if mark.name.is_empty() { "regret" } else { &mark.name };
    (!bounds.is_empty())
        .then(|| Mark::new(Shape::Ceilings, format!("{name} (upper bound)"), bounds).ink(mark.ink).quiet())
}
