//! One run of the system under the policy.

use super::styles::estimated_level;
use super::view::value_axis;
use super::{Figure, FigureSubject, Planned, Sources};
use crate::figure::{Chart, ChartAxis, Ink, Mark, MarkShape, Panel, Stroke};
use crate::model::Variable;

pub const FIGURE: Figure = Figure { id: "path", plan, chart };

/// Few enough that single steps can be seen.
const STEPS: usize = 80;

fn plan(subject: &FigureSubject<'_>) -> Option<Planned> {
    let caption = format!(
        "One run under the policy. The {} of a step jumps about, while its running average settles.",
        subject.payoff()
    );
    (subject.has_outcome() && subject.is_graded()).then(|| subject.plan("A sample path", caption))
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    let report = sources.own?;
    let outcome = report.outcome()?;
    let path = outcome.path.as_ref()?;
    let edges: Vec<f64> = (0..=STEPS).map(|edge| edge as f64 - 0.5).collect();
    let steps = |name: &str, values: &[f64]| Mark::binned(MarkShape::Line, name, &edges, values).quiet();
    let strip = |y: ChartAxis| Panel::new(ChartAxis::integer("step"), y).height(0.3);
    let mut panels = Vec::new();
    for (series, (variables, values)) in
        [(&report.states, &path.states), (&report.actions, &path.actions)].into_iter().enumerate()
    {
        let can_vary = |(variable, _): &(&Variable, _)| variable.domain.ends().0 < variable.domain.ends().1;
        for (variable, values) in variables.iter().zip(values).filter(can_vary) {
            let y = ChartAxis {
                label: format!("{} {}", ["state", "action"][series], variable.name),
                ..value_axis(variable)
            };
            panels.push(strip(y).with(steps(&variable.name, values).series(series)));
        }
    }
    let running = path.payoffs.iter().take(STEPS).enumerate().scan(0.0, |total, (step, payoff)| {
        *total += payoff;
        Some((step as f64, *total / (step + 1) as f64))
    });
    let payoff = report.objective.name();
    let long_run = outcome
        .performance
        .as_ref()
        .map(|graded| estimated_level("long-run average", graded.averages.payoff));
    let panel = strip(ChartAxis::linear(payoff))
        .with(steps(payoff, &path.payoffs).ink(Ink::Faint).stroke(Stroke::Thin))
        .with(Mark::line("running average", running).series(2).keyed())
        .with(long_run.map(|level| level.ink(Ink::Strong).keyed()));
    panels.push(panel.height(0.45));
    Some(Chart { stacked: true, ..Chart::new(panels) })
}
