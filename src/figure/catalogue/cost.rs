//! What each grid's policy really earns: the first half of Figure 3 of Kara and Yüksel.

use super::grids::{self, Along, SweepSeries};
use super::styles::{estimated, estimated_level, legend};
use super::{Figure, FigureSubject, Planned, Sources, companions};
use crate::figure::{Chart, ChartAxis, MarkShape, Panel};

pub const FIGURE: Figure = Figure { id: "cost", plan, chart };

/// Past this many bins, their axis is logarithmic.
const MOST_LINEAR_BINS: f64 = 64.0;

fn plan(subject: &FigureSubject<'_>) -> Option<Planned> {
    let caption = format!(
        "The true average {} of the policy found on each grid. With more bins it nears the best that its actions allow.",
        subject.payoff()
    );
    Some(Planned { needs: companions::sweeps(subject)?, ..subject.plan("What bins cost", caption) })
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    let marks = grids::marks(sources, &|outcome| {
        Some(estimated(grids::bin_count(outcome), outcome.policy_average()?))
    })?;
    let (need, report) = sources.runs[0];
    let swept = grids::swept(report?)?;
    let mut optima = Vec::new();
    for (index, SweepSeries { name, rows }) in grids::series(need, swept, Along::Bins).into_iter().enumerate()
    {
        if let Some(optimum) = rows.iter().find_map(|row| row.found.outcome().optimal_average()) {
            optima.push(estimated_level(&grids::qualified("optimum", &name), optimum).series(index).quiet());
        }
    }
    if !optima.is_empty() {
        optima.push(legend(MarkShape::Level, "optimum without bins"));
    }
    let planned = grids::of_states(need, &sources.subject.model);
    let counts: Vec<f64> = planned.iter().map(|grid| grid.bins().iter().product::<usize>() as f64).collect();
    let label = if planned.first()?.bins().len() > 1 { "bins in all" } else { "bins" };
    let is_spread = counts
        .iter()
        .copied()
        .chain(marks.iter().flat_map(|mark| &mark.data).map(|datum| datum.x()))
        .any(|count| count > MOST_LINEAR_BINS);
    let x = if is_spread { ChartAxis::log(label) } else { ChartAxis::integer(label) }.including(counts);
    let panel = Panel::new(x, ChartAxis::linear(format!("true average {}", sources.subject.payoff())))
        .with(optima)
        .with(marks)
        .height(1.1);
    let notes = grids::learning_note(swept).into_iter().chain(grids::swamping_note(sources)).collect();
    Some(Chart { notes, ..Chart::new([panel]) })
}
