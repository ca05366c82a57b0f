//! What the runs did: their running averages, the path of one, and where they ended.

use super::policies::{chosen_policy, is_evaluated, offering_policies, policies};
use crate::evaluate::Diagnosis;
use crate::experiment::results::Evaluation;
use crate::extremes::extremes;
use crate::figure::catalogue::styles::{as_pinned, estimated};
use crate::figure::catalogue::view::value_axis;
use crate::figure::catalogue::{Figure, FigureSubject, Planned, Sources};
use crate::figure::{Chart, ChartAxis, Datum, Ink, Mark, MarkShape, Panel, Stroke};
use crate::format::count;
use crate::model::{LANES, Variable};

pub const AVERAGES: Figure = Figure { id: "running", plan: plan_averages, chart: averages };
pub const PATH: Figure = Figure { id: "trajectory", plan: plan_path, chart: path };
pub const SPREAD: Figure = Figure { id: "spread", plan: plan_spread, chart: spread };

/// The most variables whose paths are shown, and the most exact averages.
const MOST_SHOWN: usize = 4;
/// An unbounded state that goes past this is shown on a logarithmic axis.
const MOST_LINEAR: f64 = 1000.0;
/// Where a policy's average stands to the right of its runs, in steps from one policy to the next.
const AVERAGE_OFFSET: f64 = 0.36;
/// The range that holds the runs and the average of a single policy.
const LONE_POLICY: [f64; 2] = [-0.42, 0.48];

fn time_axis(sources: &Sources<'_>) -> ChartAxis {
    ChartAxis::log("steps").including([sources.subject.experiment.settings.learning.steps.0 as f64])
}

fn plan_averages(subject: &FigureSubject<'_>) -> Option<Planned> {
    let caption = "Each run’s average from its first step on. If there is one long-run average, the curves level off and meet.";
    let wide = subject.experiment.policies(&subject.model).len() > 1;
    is_evaluated(subject).then(|| Planned { wide, ..subject.plan("Running averages", caption) })
}

/// The runs of one policy.
pub fn panel(policy: &Evaluation, series: usize) -> Panel {
    let trace = &policy.trace;
    let run = |run: usize| {
        let points = trace.times.iter().zip(&trace.averages).map(|(time, averages)| (*time, averages[run]));
        Mark::line(format!("run {}", run + 1), points).ink(Ink::Faint).stroke(Stroke::Thin).quiet()
    };
    let mean =
        Mark::line("mean", trace.times.iter().copied().zip(trace.means.iter().copied())).series(series);
    let classes = policy.long_run().map_or(&[][..], |long_run| &long_run.classes).iter().take(MOST_SHOWN);
    Panel::new(ChartAxis::log("steps"), ChartAxis::linear(""))
        .with((0..trace.averages.first().map_or(0, Vec::len)).map(run))
        .with(classes.map(|class| Mark::level("limit", class.average).ink(Ink::Strong).keyed()))
        .with(mean)
}

fn averages(sources: &Sources<'_>) -> Option<Chart> {
    let all = policies(sources.own)?;
    let pinned = policies(sources.pinned()).map(|pinned| &pinned[0].trace);
    let pinned = pinned
        .map(|trace| as_pinned(Mark::line("", trace.times.iter().copied().zip(trace.means.iter().copied()))));
    let framed = |(series, policy): (usize, &Evaluation)| {
        let mut title = Vec::new();
        if all.len() > 1 {
            title.push(policy.name.as_str());
        }
        title.extend(policy.verdict().map(|verdict| verdict.name()));
        let x = time_axis(sources);
        let y = ChartAxis::linear(format!("average {}", sources.subject.payoff()));
        Panel { x, y, ..panel(policy, series) }.titled(title.join(": ")).with(pinned.clone())
    };
    let runs = all[0].runs;
    let shown = all[0].trace.averages.first()?.len();
    let shown = if shown == 1 { "one run".into() } else { format!("{shown} runs") };
    let note = match &all[0].diagnosis {
        Some(Diagnosis { steps, .. }) if (runs as usize) < LANES => {
            format!(
                "In grey, {shown}. In colour, the mean of {LANES} for {} steps, and then of {runs}.",
                count(*steps)
            )
        }
        _ => format!("In grey, {shown}. In colour, the mean of {runs}."),
    };
    Some(Chart::new(all.iter().enumerate().map(framed)).sharing_y().note(note))
}

fn plan_path(subject: &FigureSubject<'_>) -> Option<Planned> {
    let caption = "Where the first run was, at forty times in each decade. A state that escapes, or stays ever longer, can keep an average from settling.";
    is_evaluated(subject).then(|| subject.plan("The state’s path", caption))
}

fn path(sources: &Sources<'_>) -> Option<Chart> {
    let all = policies(sources.own)?;
    let policy = chosen_policy(all, sources);
    let series = all.iter().position(|other| other.name == policy.name)?;
    let strip = |(at, variable): (usize, &Variable)| {
        let values = || policy.trace.path.iter().map(|state| state[at]);
        let [low, high] = extremes(values());
        let (y, offset) = if variable.is_unbounded() && low >= 0.0 && high > MOST_LINEAR {
            (ChartAxis::log(format!("1 + {}", variable.name)), 1.0)
        } else {
            (value_axis(variable), 0.0)
        };
        // Many steps pass between two of these, so a line would show a route that was never taken.
        let seen = policy.trace.times.iter().zip(values()).map(|(time, value)| (*time, value + offset));
        let dots = Mark::new(MarkShape::Points, &variable.name, seen).series(series).stroke(Stroke::Thin);
        let height = if policy.variables.len() == 1 { 0.8 } else { 0.4 };
        Panel::new(time_axis(sources), y).with(dots.quiet()).height(height)
    };
    let strips = policy.variables.iter().enumerate().take(MOST_SHOWN).map(strip);
    Some(offering_policies(Chart { stacked: true, ..Chart::new(strips) }, all, policy))
}

fn plan_spread(subject: &FigureSubject<'_>) -> Option<Planned> {
    let caption =
        "Each run’s average at its last step. Runs that fall into separate groups have no common average.";
    is_evaluated(subject).then(|| subject.plan("The spread of final averages", caption))
}

fn spread(sources: &Sources<'_>) -> Option<Chart> {
    let all = policies(sources.own)?;
    let x = ChartAxis::categories("policy", all.iter().map(|policy| policy.name.clone()).collect());
    let x = if all.len() > 1 { x } else { ChartAxis::hidden().range(LONE_POLICY[0], LONE_POLICY[1]) };
    let mut panel =
        Panel::new(x, ChartAxis::linear(format!("average {}", sources.subject.payoff()))).height(0.8);
    for (series, policy) in all.iter().enumerate() {
        // Side by side in rising order, so that equal values stay apart.
        let mut finals = policy.trace.finals.clone();
        finals.sort_by(f64::total_cmp);
        let place = |rank: usize| series as f64 + 0.6 * ((rank as f64 + 0.5) / finals.len() as f64 - 0.6);
        let runs = finals.iter().enumerate().map(|(rank, average)| Datum::at(place(rank), *average));
        let name = if policy.long_run().is_some() { "expected limit" } else { "95% interval" };
        let average = policy.estimate().map(|average| {
            Mark::new(MarkShape::Points, name, [estimated(series as f64 + AVERAGE_OFFSET, average)])
        });
        panel = panel
            .with(Mark::new(MarkShape::Rings, "run", runs).series(series).quiet())
            .with(average.map(|mark| mark.ink(Ink::Strong)));
    }
    Some(Chart::new([panel]))
}
