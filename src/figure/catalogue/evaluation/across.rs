//! The verdict across the range of a param, for systems whose state can escape.

use super::policies::{is_evaluated, policies};
use crate::evaluate::Verdict;
use crate::extremes::extremes;
use crate::figure::catalogue::{Figure, FigureSubject, Planned, Sources};
use crate::figure::{Chart, ChartAxis, Datum, Ink, Mark, MarkShape, Panel};
use crate::format::{count, number};
use crate::grid::spaced;
use crate::model::{Model, Param};

pub const FIGURE: Figure = Figure { id: "across", plan, chart };

/// The param's range is cut into so many pieces.
const PIECES: usize = 20;
/// Each value gets this many runs, with a tenth of the experiment's steps within these limits.
const RUNS: u64 = 16;
const LEAST_STEPS: u64 = 10_000;
const MOST_STEPS: u64 = 10_000_000;

/// The first param with a real range, if chance or actions move an unbounded state.
fn swept(model: &Model) -> Option<(&Param, Vec<f64>)> {
    let draws = model.transition().ok()?.dynamics.draws();
    let is_moved =
        |at: usize| !model.actions.is_empty() || draws.iter().any(|draw| draw.influence.reaches(at));
    if !(0..model.states.len()).any(|at| model.states[at].is_unbounded() && is_moved(at)) {
        return None;
    }
    model.params.iter().find_map(|param| {
        let (low, high) = param.range.as_ref().filter(|range| range.domain.is_interval())?.domain.ends();
        Some((param, spaced(low, high, PIECES)))
    })
}

/// The runs do not depend on the param's own value, so moving its slider does not repeat them.
fn plan(subject: &FigureSubject<'_>) -> Option<Planned> {
    if !is_evaluated(subject) {
        return None;
    }
    let (Param { name, .. }, values) = swept(&subject.model)?;
    let mut base = subject.experiment.clone();
    base.settings.evaluation = Default::default();
    base.settings.evaluation.policy = subject.experiment.policies(&subject.model).remove(0).name;
    let sampling = &mut base.settings.learning;
    sampling.steps.0 = (sampling.steps.0 / 10).clamp(LEAST_STEPS, MOST_STEPS);
    sampling.replicas.0 = RUNS;
    let needs =
        values.iter().filter_map(|value| base.with(&format!("set.{name}"), &number(*value)).ok()).collect();
    let caption = format!(
        "The average and its verdict for each value of {name}. Where it drifts, the whisker covers the mean’s last two decades of time."
    );
    Some(Planned { needs, ..subject.plan(format!("Across {name}"), caption) })
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    let (param, values) = swept(&sources.subject.model)?;
    let first = &sources.runs.first()?.0.settings;
    let steps = first.learning.steps.0;
    let mark = |(verdict, shape, ink): (Verdict, MarkShape, Ink)| {
        let datum = |(value, (_, report)): (&f64, &(_, _))| {
            let policy = policies(*report)?.first().filter(|policy| policy.verdict() == Some(verdict))?;
            let lately = policy.trace.times.partition_point(|time| *time < steps as f64 / 100.0);
            let [low, high] =
                policy.interval().unwrap_or(extremes(policy.trace.means[lately..].iter().copied()));
            Some(Datum::at(*value, policy.average()?).within(low, high))
        };
        Mark::new(shape, verdict.name(), values.iter().zip(&sources.runs).filter_map(datum)).ink(ink)
    };
    let styles = [
        (Verdict::Settles, MarkShape::Points, Ink::Series(0)),
        (Verdict::Drifts, MarkShape::Rings, Ink::Series(1)),
        (Verdict::DependsOnRun, MarkShape::Rings, Ink::Series(2)),
        (Verdict::Undecided, MarkShape::Rings, Ink::Muted),
    ];
    let marks: Vec<Mark> = styles.into_iter().map(mark).filter(|mark| !mark.data.is_empty()).collect();
    if marks.is_empty() {
        return None;
    }
    let x = ChartAxis::linear(&param.name).including(values);
    let y = ChartAxis::linear(format!("average {}", sources.subject.payoff()));
    let panel = Panel::new(x, y)
        .with(Mark::moment(format!("{} = {}", param.name, number(param.value)), param.value))
        .with(marks);
    let under = if sources.subject.model.policies.len() > 1 {
        format!(" under {}", first.evaluation.policy)
    } else {
        String::new()
    };
    Some(
        Chart::new([panel])
            .note(format!("Each verdict is a diagnostic of {RUNS} runs of {} steps{under}.", count(steps))),
    )
}
