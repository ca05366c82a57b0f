//! Relative value iteration and policy iteration, frame by frame.

use super::policy::Action;
use super::styles::behind;
use super::view::{Projection, share_colours};
use super::{Figure, FigureSubject, Planned, Sources};
use crate::Verb;
use crate::experiment::results::{Body, Iteration};
use crate::extremes::extent;
use crate::figure::{Chart, ChartAxis, Datum, Mark, MarkShape, Panel, Stroke};
use crate::solve::Method;

pub const FIGURE: Figure = Figure { id: "iterations", plan, chart };

const METHODS: [(Method, &str); 2] =
    [(Method::ValueIteration, "value iteration"), (Method::PolicyIteration, "policy iteration")];
/// A larger model is not solved twice more unasked.
const MOST_PAIRS: u64 = 100_000;
/// Past this many iterations, their axis is logarithmic.
const MOST_LINEAR_ITERATIONS: f64 = 30.0;
/// A closed bracket has no place on a logarithmic axis, so it is drawn at this share of the largest bound.
const ROUNDING: f64 = 1e-14;

fn plan(subject: &FigureSubject<'_>) -> Option<Planned> {
    if subject.experiment.verb != Verb::Solve {
        return None;
    }
    let chosen = subject.experiment.settings.grid.method;
    let is_light = subject.pairs()? <= MOST_PAIRS;
    let need = |(method, _): &(Method, _)| {
        let mut need = if *method == chosen {
            subject.experiment.clone()
        } else {
            subject.ungraded(&[]).filter(|_| is_light)?
        };
        need.settings.grid.method = *method;
        Some(need)
    };
    let needs: Vec<_> = METHODS.iter().filter_map(need).collect();
    let caption = "Each iteration gives bounds that hold the finite model’s best average, and the solver stops when they meet. Value \
                   iteration takes many cheap steps, and policy iteration a few costly ones.";
    (!needs.is_empty()).then(|| Planned { needs, wide: true, ..subject.plan("How it is solved", caption) })
}

/// A solver's iterations, and those up to the frame.
struct SolverTrace<'a> {
    name: &'static str,
    series: usize,
    all: &'a [Iteration],
    shown: &'a [Iteration],
}

impl SolverTrace<'_> {
    fn now(&self) -> &Iteration {
        &self.shown[self.shown.len() - 1]
    }
}

/// Those of the solvers that have reported.
fn traces<'a>(sources: &Sources<'a>) -> Option<Vec<SolverTrace<'a>>> {
    let frame = sources.options.frame.unwrap_or(usize::MAX);
    let mut traces = Vec::new();
    for (need, report) in &sources.runs {
        if let Some(Body::Solved(solved)) = report.map(|report| &report.body) {
            let series = METHODS.iter().position(|(method, _)| *method == need.settings.grid.method)?;
            let all = &solved.iterations[..];
            let last = all.len().checked_sub(1)?;
            traces.push(SolverTrace {
                name: METHODS[series].1,
                series,
                all,
                shown: &all[..=frame.min(last)],
            });
        }
    }
    Some(traces)
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    let report = sources.runs.iter().find_map(|(_, report)| *report)?;
    let outcome = report.outcome()?;
    let grid = &outcome.grid;
    let traces = traces(sources)?;
    let solution = traces.first()?.all.last()?;
    let view = Projection::new(&report.states, grid, sources.options.slice);
    let action = Action::new(report, 0, &view);
    let mut panels = Vec::from(bounds(&traces, report.objective.name()));
    let every_value = traces.iter().flat_map(|trace| trace.all).flat_map(|at| &at.relative_values);
    let values_axis =
        ChartAxis::linear("relative value").including(extent(every_value.copied()).into_iter().flatten());
    if view.is_map() {
        let map = |trace: &SolverTrace<'_>| {
            let now = trace.now();
            let panel = match &action {
                Some(action) => view.show(action.axis(), grid, &action.under(&outcome.actions, &now.policy)),
                None => view.show(values_axis.clone(), grid, &|cell| now.relative_values[cell]),
            };
            panel.titled(format!("{}, step {}", trace.name, now.iteration))
        };
        panels.extend(traces.iter().map(map));
        share_colours(&mut panels);
    } else {
        let compare = |y: ChartAxis, curve: &dyn Fn(&str, &Iteration) -> Mark| {
            let stroke = |trace: &SolverTrace<'_>| [Stroke::Solid, Stroke::Dashed][trace.series];
            let curves = traces
                .iter()
                .map(|trace| curve(trace.name, trace.now()).series(trace.series).stroke(stroke(trace)));
            view.panel(y).with(behind(curve("solution", solution))).with(curves)
        };
        panels
            .push(compare(values_axis, &|name, at| view.curve(name, grid, &|cell| at.relative_values[cell])));
        if let Some(action) = &action {
            let (low, high) = report.actions[0].domain.ends();
            panels.push(compare(action.axis().including([low, high]), &|name, at| {
                view.curve(name, grid, &action.under(&outcome.actions, &at.policy))
            }));
        }
    }
    let standing = |trace: &SolverTrace<'_>| {
        format!("{} {} of {}", trace.name, trace.now().iteration, trace.all[trace.all.len() - 1].iteration)
    };
    let note = format!("Shown: {}.", traces.iter().map(standing).collect::<Vec<_>>().join(", "));
    Some(Chart { frames: traces.iter().map(|trace| trace.all.len()).max()?, ..view.chart(panels) }.note(note))
}

/// The bracket and its width so far, on axes that fit every frame.
fn bounds(traces: &[SolverTrace<'_>], payoff: &str) -> [Panel; 2] {
    let all = || traces.iter().flat_map(|trace| trace.all);
    let last = all().map(|at| at.iteration).max().unwrap_or(1) as f64;
    let x = if last > MOST_LINEAR_ITERATIONS {
        ChartAxis::log("iteration")
    } else {
        ChartAxis::integer("iteration")
    }
    .including([1.0, last]);
    let rounding = all().flat_map(|at| at.bracket).map(f64::abs).fold(f64::MIN_POSITIVE, f64::max) * ROUNDING;
    let width = |at: &Iteration| (at.bracket[1] - at.bracket[0]).max(rounding);
    let y = ChartAxis::linear(format!("bounds on the finite model’s best average {payoff}"))
        .including(all().flat_map(|at| at.bracket));
    let mut bracket = Panel::new(x.clone(), y);
    let mut gap = Panel::new(x, ChartAxis::log("gap between the bounds").including(all().map(width)));
    for SolverTrace { name, series, shown, .. } in traces {
        let trace = |shape, name: &str, datum: &dyn Fn(f64, &Iteration) -> Datum| {
            Mark::new(shape, name, shown.iter().map(|at| datum(at.iteration as f64, at)))
                .series(*series)
                .quiet()
        };
        let end = |(end, side)| {
            trace(MarkShape::Joined, &format!("{name}, {side}"), &|x, at| Datum::at(x, at.bracket[end]))
        };
        let band = trace(MarkShape::Band, name, &|x, at| {
            Datum::at(x, f64::NAN).within(at.bracket[0], at.bracket[1])
        });
        bracket = bracket.with(band).with([(1_usize, "upper"), (0, "lower")].map(end));
        gap = gap.with(trace(MarkShape::Joined, name, &|x, at| Datum::at(x, width(at))).keyed());
    }
    [bracket, gap]
}
