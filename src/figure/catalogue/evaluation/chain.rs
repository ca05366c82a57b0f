//! A diagram of the first states of the chain, like Figures 1 to 3 of Grinberg and Precup.

use std::f64::consts::TAU;

use super::{chosen_policy, is_evaluated, offering_policies, policies};
use crate::evaluate::{Sketch, SketchState};
use crate::figure::catalogue::view::typeset;
use crate::figure::catalogue::{Figure, Sources, Subject};
use crate::figure::{Axis, Chart, Ink, Mark, Panel, Planned, Shape};
use crate::format::label;
use crate::model::Variable;
use crate::report::{Cell, Table};

pub const FIGURE: Figure = Figure { id: "chain", plan, chart };

/// What a narrow page has room for.
const MOST_COLUMNS: usize = 5;
const MOST_ROWS: usize = 4;
const MOST_ARROWS: usize = 12;
/// Arrows across a ring tangle.
const MOST_ARROWS_ON_A_RING: usize = 10;

fn plan(subject: &Subject<'_>) -> Option<Planned> {
    let is_discrete = subject.model.start.targets.iter().all(|variable| !variable.domain.is_interval());
    let caption = "The states nearest to the start under the policy, with the probabilities of steps between them. Other states and faint steps are left out.";
    (is_evaluated(subject) && is_discrete).then(|| subject.plan("The chain", caption))
}

/// The different values that some variables have among nodes, in rising order.
fn distinct(nodes: &[SketchState], variables: &[usize]) -> Vec<Vec<f64>> {
    let mut found: Vec<Vec<f64>> = Vec::new();
    for values in nodes.iter().map(|node| project(node, variables)) {
        if !found.contains(&values) {
            found.insert(found.partition_point(|known| *known < values), values);
        }
    }
    found
}

fn project(node: &SketchState, variables: &[usize]) -> Vec<f64> {
    variables.iter().map(|at| node.values[*at]).collect()
}

/// The part of a sketch that fits, with a column and a row for each state.
struct Layout<'a> {
    nodes: &'a [SketchState],
    arrows: Vec<(usize, usize, f64)>,
    /// The variables that run across, and those that run up, each with the values that they take.
    sides: [(&'a [usize], Vec<Vec<f64>>); 2],
}

impl<'a> Layout<'a> {
    fn new(nodes: &'a [SketchState], sides: [&'a [usize]; 2]) -> Self {
        let mut arrows = Vec::new();
        for (from, node) in nodes.iter().enumerate() {
            arrows.extend(node.steps.iter().map(|(to, probability)| (from, *to as usize, *probability)));
        }
        arrows.retain(|(_, to, _)| *to < nodes.len());
        Self { nodes, arrows, sides: sides.map(|side| (side, distinct(nodes, side))) }
    }

    fn fits(&self) -> bool {
        let [columns, rows] = self.size();
        let most_arrows = if rows == 1 { MOST_ARROWS_ON_A_RING } else { MOST_ARROWS };
        columns <= MOST_COLUMNS && rows <= MOST_ROWS && self.arrows.len() <= most_arrows
    }

    fn size(&self) -> [usize; 2] {
        [0, 1].map(|side| self.sides[side].1.len())
    }

    fn place(&self, node: &SketchState) -> (f64, f64) {
        let rank = |(side, values): &(&[usize], Vec<Vec<f64>>)| {
            values.partition_point(|known| *known < project(node, side)) as f64
        };
        (rank(&self.sides[0]), rank(&self.sides[1]))
    }

    /// The names of a side's variables, and of their values.
    fn names(&self, side: usize, variables: &[Variable]) -> (String, Vec<String>) {
        let (side, values) = &self.sides[side];
        let list = |name: &dyn Fn(usize, &Variable) -> String| {
            side.iter().enumerate().map(|(at, of)| name(at, &variables[*of])).collect::<Vec<_>>().join(", ")
        };
        let shown = values.iter().map(|values| list(&|at, variable| typeset(variable, values[at])));
        (list(&|_, variable| variable.name.clone()), shown.collect())
    }
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    let (all, payoff) = (policies(sources.own)?, sources.subject.payoff());
    let policy = chosen_policy(all, sources);
    let Some(Sketch(nodes)) = &policy.sketch else {
        return Some(Chart::default().note("The chain is too large to draw."));
    };
    // The variable with the most values runs across, and any others that vary run up.
    let (variables, variety) = (0..policy.variables.len(), |at: &usize| distinct(nodes, &[*at]).len());
    let across = [variables.clone().rev().max_by_key(variety)?];
    let up: Vec<usize> = variables.filter(|at| *at != across[0] && variety(at) > 1).collect();
    let layouts = (1..=nodes.len()).map(|count| Layout::new(&nodes[..count], [&across, &up]));
    let layout = layouts.take_while(Layout::fits).last()?;
    let [(x_name, columns), (y_name, rows)] = [0, 1].map(|side| layout.names(side, &policy.variables));
    let mut places: Vec<(f64, f64)> = layout.nodes.iter().map(|node| layout.place(node)).collect();
    let mut labels: Vec<String> = layout.nodes.iter().map(|node| label(node.payoff, 2)).collect();

    let is_grid = rows.len() > 1;
    let mut chart = if is_grid {
        let axis = |name, values: Vec<String>| {
            Axis::categories(name, values.clone()).range(0.0, values.len() as f64 - 1.0)
        };
        // Hidden by the circles, these give the figure its read-outs and its table.
        let states = Mark::new(Shape::Points, "state", places.clone()).quiet();
        let panel = Panel::new(axis(x_name, columns), axis(y_name, rows));
        Chart::new([panel.with(states).height(1.4)])
            .note(format!("A circle holds the mean {payoff} of a step from its state."))
    } else {
        let mut payoffs = Table {
            columns: [vec![x_name], columns.clone()].concat(),
            rows: vec![vec![Cell::Text(format!("mean {payoff}")); columns.len() + 1]],
        };
        for (label, &(column, _)) in labels.iter_mut().zip(&places) {
            payoffs.rows[0][column as usize + 1] =
                Cell::Text(std::mem::replace(label, columns[column as usize].clone()));
        }
        let mut height = 0.6;
        // On a line, arrows that skip a state would run through it.
        if layout.arrows.iter().any(|(from, to, _)| (places[*from].0 - places[*to].0).abs() > 1.0) {
            let angle = |column: f64| TAU * (column - 1.0) / columns.len() as f64;
            places
                .iter_mut()
                .for_each(|place| *place = (libm::sin(angle(place.0)), libm::cos(angle(place.0))));
            height = 1.3;
        }
        Chart::new([Panel::diagram().height(height)]).block(payoffs)
    };
    let arrow = |&(from, to, probability): &(usize, usize, f64)| {
        let arrow = Mark::new(Shape::Arrow, label(probability, 2), [places[from], places[to]]);
        // A crowded grid has no room to label every step.
        if is_grid && probability < 0.1 {
            Mark { name: String::new(), ..arrow }.ink(Ink::Faint)
        } else {
            arrow
        }
    };
    let circles =
        labels.into_iter().zip(&places).map(|(label, place)| Mark::new(Shape::Node, label, [*place]));
    chart.panels[0].marks.extend(layout.arrows.iter().map(arrow).chain(circles));
    Some(offering_policies(chart, all, policy))
}
