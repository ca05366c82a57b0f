//! The action in each state, with the optimum behind it.

use super::styles::{as_pinned, behind};
use super::view::{Projection, cell_axis, share_colours, value_axis, varying_axes};
use super::{Figure, FigureSubject, Planned, Sources};
use crate::experiment::results::{Body, Outcome};
use crate::figure::{Chart, ChartAxis, Ink, Mark, MarkShape, Panel};
use crate::format::count;
use crate::grid::{Grid, Policy};
use crate::model::{Domain, Variable, nearest_index};
use crate::{Report, Verb};

pub const FIGURE: Figure = Figure { id: "policy", plan, chart };

/// More rings than this would hide the policy.
const MOST_RINGS: usize = 400;

fn plan(subject: &FigureSubject<'_>) -> Option<Planned> {
    let model = &subject.model;
    if !subject.has_outcome() || model.actions.is_empty() {
        return None;
    }
    let caption = match (subject.experiment.verb, model.is_finite()) {
        (Verb::Learn, true) => "The action that looks best to the learner in each state.",
        (Verb::Learn, false) => {
            "The action that looks best to the learner in each bin. All states in a bin must share it."
        }
        (_, true) => "The best action in each state.",
        (_, false) => {
            "The best action in each bin. All states in a bin must share it, which is where a coarse grid loses."
        }
    };
    let is_map = varying_axes(&model.states, subject.states.as_ref()?).len() > 1;
    Some(Planned {
        wide: model.actions.len() > 1 || (is_map && !model.is_finite()),
        ..subject.plan("Policy", caption)
    })
}

/// One of a model's actions, as a figure shows it.
pub struct Action<'a> {
    variable: &'a Variable,
    position: usize,
    /// On a map, the members of a set are told apart by hue rather than by amount.
    is_by_member: bool,
}

impl<'a> Action<'a> {
    pub fn new(report: &'a Report, position: usize, view: &Projection<'_>) -> Option<Self> {
        let variable = report.actions.get(position)?;
        Some(Self {
            variable,
            position,
            is_by_member: view.is_map() && matches!(variable.domain, Domain::Set(_)),
        })
    }

    pub fn axis(&self) -> ChartAxis {
        let axis = if self.is_by_member { cell_axis(self.variable) } else { value_axis(self.variable) };
        ChartAxis { label: format!("action {}", axis.label), ..axis }
    }

    /// Where on the axis the action of each cell lies.
    pub fn under(&self, actions: &Grid, policy: &'a Policy) -> impl Fn(usize) -> f64 + use<'a> {
        let place = self.places(actions);
        move |cell| place(policy.action(cell))
    }

    /// Where on the axis each action lies.
    fn places(&self, actions: &Grid) -> impl Fn(usize) -> f64 + use<> {
        let (levels, stride) = (&actions.axes[self.position], actions.stride(self.position));
        let place = |level| match &self.variable.domain {
            Domain::Set(values) if self.is_by_member => nearest_index(values, levels.centre(level)) as f64,
            _ => levels.centre(level),
        };
        let places: Vec<f64> = (0..levels.count()).map(place).collect();
        move |action| places[action / stride % places.len()]
    }
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    let report = sources.own?;
    let outcome = report.outcome()?;
    let view = Projection::new(&report.states, &outcome.grid, sources.options.slice);
    let of_action = |position: usize| {
        let mut panels = panels(report, position, &view, sources.pinned_outcome())?;
        panels[0].marks.extend(tie_rings(outcome, &Action::new(report, position, &view)?, &view));
        Some(panels)
    };
    let panels = (0..report.actions.len()).filter_map(of_action).flatten().collect();
    let mut chart = view.chart(panels);
    let ties = outcome.ties.as_deref().unwrap_or_default();
    let cells = ties.chunk_by(|one, next| one.0 == next.0).count();
    if cells > 0 {
        let (tied, all) = (count(cells as u64), count(outcome.grid.count() as u64));
        chart.notes.push(format!("In {tied} of {all} states, another action is just as good."));
    }
    Some(chart)
}

/// A ring at each other value of the action that is just as good, or on a map in each cell that has one.
fn tie_rings(outcome: &Outcome, action: &Action<'_>, view: &Projection<'_>) -> Option<Mark> {
    let (cell_place, action_place) = (view.places(&outcome.grid), action.places(&outcome.actions));
    let ring = |&(cell, other): &(u32, u32)| {
        let ((x, y), tied) = (cell_place(cell as usize)?, action_place(other as usize));
        let differs = tied != action_place(outcome.policy.action(cell as usize));
        differs.then_some((x, if view.is_map() { y } else { tied }))
    };
    let mut rings: Vec<(f64, f64)> = outcome.ties.as_ref()?.iter().filter_map(ring).collect();
    rings.dedup();
    (1..=MOST_RINGS)
        .contains(&rings.len())
        .then(|| Mark::new(MarkShape::Rings, "tied", rings).ink(Ink::Strong))
}

/// The policy, or the relative values where there is no choice to show.
pub fn emblem(report: &Report) -> Option<Panel> {
    let outcome = report.outcome()?;
    let view = Projection::new(&report.states, &outcome.grid, 0);
    if outcome.policy.actions().any(|action| action != outcome.policy.action(0)) {
        return panels(report, 0, &view, None)?.into_iter().next();
    }
    let mut values = view.show(ChartAxis::hidden(), &outcome.grid, &|cell| outcome.relative_values[cell]);
    for mark in &mut values.marks {
        mark.shape = MarkShape::Bars;
    }
    Some(values)
}

/// For one action: a panel of curves, or a map for each policy.
fn panels(
    report: &Report,
    position: usize,
    view: &Projection<'_>,
    pinned: Option<&Outcome>,
) -> Option<Vec<Panel>> {
    let outcome = report.outcome()?;
    let action = Action::new(report, position, view)?;
    let is_learned = matches!(report.body, Body::Learned(_));
    let is_binned = outcome.l_x > 0.0;
    let name = if is_learned {
        "learned"
    } else if is_binned {
        "best on these bins"
    } else {
        ""
    };
    let own = action.under(&outcome.actions, &outcome.policy);
    let optimum = outcome.fine_optimum().filter(|_| is_learned || is_binned);
    let optimum = optimum.map(|optimum| (&optimum.grid, action.under(&outcome.actions, &optimum.policy)));
    let best = if is_binned { "best on a fine grid" } else { "best" };
    let pinned = pinned.map(|pinned| (&pinned.grid, action.under(&pinned.actions, &pinned.policy)));
    if !view.is_map() {
        let panel = view
            .panel(action.axis())
            .with(optimum.map(|(grid, chosen)| behind(view.curve(best, grid, &chosen))))
            .with(pinned.map(|(grid, chosen)| as_pinned(view.curve("", grid, &chosen))))
            .with(view.curve(name, &outcome.grid, &own));
        return Some(vec![panel]);
    }
    let maps = [(name, Some((&outcome.grid, own))), (best, optimum), ("pinned", pinned)];
    let map = |(title, policy): (&str, Option<(&Grid, _)>)| {
        policy.map(|(grid, chosen)| view.show(action.axis(), grid, &chosen).titled(title))
    };
    let mut panels: Vec<Panel> = maps.into_iter().filter_map(map).collect();
    share_colours(&mut panels);
    Some(panels)
}
