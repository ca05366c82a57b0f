//! Where the state spends its time under the policy.

use super::learner::learned;
use super::styles::as_pinned;
use super::view::Projection;
use super::{Figure, FigureSubject, Planned, Sources};
use crate::Report;
use crate::experiment::results::Body;
use crate::figure::{Chart, ChartAxis, Mark, MarkShape};
use crate::grid::Grid;
use crate::statistics::Basis;

pub const FIGURE: Figure = Figure { id: "stationary", plan, chart };

fn plan(subject: &FigureSubject<'_>) -> Option<Planned> {
    let caption =
        "Where the system spends its time in the long run. The policy matters most where it is most often.";
    subject.has_outcome().then(|| subject.plan("Time in each state", caption))
}

/// The share of time in each cell under the policy, and where that comes from unless it is exact.
fn shares(report: &Report) -> Option<(&[f64], Option<&'static str>)> {
    Some(match (&report.outcome()?.performance, &report.body) {
        (Some(graded), _) => (
            &graded.stationary,
            (graded.averages.payoff.basis == Basis::Simulation).then_some("Estimated by simulation."),
        ),
        (None, Body::Solved(solved)) => (&solved.model_stationary, Some("In the finite model.")),
        _ => return None,
    })
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    let report = sources.own?;
    let grid = &report.outcome()?.grid;
    let explored = learned(report).map(|learned| &learned.visits[..]);
    let view = Projection::new(&report.states, grid, 0);
    let own = shares(report);
    let name = if explored.is_some() { "under the learned policy" } else { "" };
    let exploring = "while learning";
    let mut chart = if view.is_map() {
        let map = |title: &str, shares: &[f64]| {
            view.totals(ChartAxis::linear("share of time").including([0.0]), grid, shares).titled(title)
        };
        let maps = [own.map(|(shares, _)| map(name, shares)), explored.map(|shares| map(exploring, shares))];
        Chart::new(maps.into_iter().flatten())
    } else {
        // As a density, so that grids of different fineness can be compared.
        let is_binned = view.state().domain.is_interval();
        let curve = |name: &str, grid: &Grid, shares: &[f64]| {
            let width = |cell| {
                grid.position(cell)
                    .map(|(cells, at)| cells.bounds(at))
                    .map(|(low, high)| high - low)
                    .sum::<f64>()
            };
            view.curve(name, grid, &|cell| shares[cell] / if is_binned { width(cell) } else { 1.0 })
        };
        let label = if is_binned {
            format!("share of time per unit of {}", view.state().name)
        } else {
            "share of time".into()
        };
        let pinned = sources.pinned().and_then(shares).zip(sources.pinned_outcome());
        let panel = view
            .panel(ChartAxis::linear(label).including([0.0]))
            .with(own.map(|(shares, _)| Mark { shape: MarkShape::Bars, ..curve(name, grid, shares) }))
            .with(explored.map(|shares| curve(exploring, grid, shares).series(1)))
            .with(pinned.map(|((shares, _), pinned)| as_pinned(curve("", &pinned.grid, shares))));
        Chart::new([panel])
    };
    if view.is_sliced() {
        chart = chart.note("Summed over the other states.");
    }
    if let Some((_, Some(source))) = own {
        chart = chart.note(source);
    }
    Some(chart)
}
