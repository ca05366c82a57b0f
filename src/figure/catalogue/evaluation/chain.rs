//! A diagram of the first states of the chain, like Figures 1 to 3 of Grinberg and Precup.

use std::f64::consts::TAU;

use super::policies::{chosen_policy, is_evaluated, offering_policies, policies};
use crate::evaluate::{Sketch, SketchState};
use crate::figure::catalogue::view::typeset;
use crate::figure::catalogue::{Figure, FigureSubject, Planned, Sources};
use crate::figure::{Chart, ChartAxis, Ink, Mark, MarkShape, Panel};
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
/// A crowded grid has no room to label steps less likely than this.
const LEAST_LABELLED: f64 = 0.1;

fn plan(subject: &FigureSubject<'_>) -> Option<Planned> {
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
struct Diagram<'a> {
    nodes: &'a [SketchState],
    arrows: Vec<(usize, usize, f64)>,
    /// The variables that run across, and those that run up, each with the values that they take.
    sides: [(&'a [usize], Vec<Vec<f64>>); 2],
}

impl<'a> Diagram<'a> {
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

    /// The column and the row of each node.
    fn places(&self) -> Vec<(f64, f64)> {
        let rank = |node: &SketchState, (side, values): &(&[usize], Vec<Vec<f64>>)| {
            values.partition_point(|known| *known < project(node, side)) as f64
        };
        self.nodes.iter().map(|node| (rank(node, &self.sides[0]), rank(node, &self.sides[1]))).collect()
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
    let all = policies(sources.own)?;
    let policy = chosen_policy(all, sources);
    let Some(Sketch(nodes)) = &policy.sketch else {
        return Some(Chart::default().note("The chain is too large to draw."));
    };
    // The variable with the most values runs across, and any others that vary run up.
    let variables = 0..policy.variables.len();
    let variety = |at: &usize| distinct(nodes, &[*at]).len();
    let across = [variables.clone().rev().max_by_key(variety)?];
    let up: Vec<usize> = variables.filter(|at| *at != across[0] && variety(at) > 1).collect();
    let diagrams = (1..=nodes.len()).map(|count| Diagram::new(&nodes[..count], [&across, &up]));
    let diagram = diagrams.take_while(Diagram::fits).last()?;
    let payoff = sources.subject.payoff();
    let [_, rows] = diagram.size();
    let chart = if rows > 1 {
        on_a_grid(&diagram, &policy.variables, payoff)
    } else {
        in_a_row(&diagram, &policy.variables, payoff)
    };
    Some(offering_policies(chart, all, policy))
}

/// The axes name the states, and the circles hold their payoffs.
fn on_a_grid(diagram: &Diagram<'_>, variables: &[Variable], payoff: &str) -> Chart {
    let [x, y] = [0, 1].map(|side| {
        let (name, values) = diagram.names(side, variables);
        let last = values.len() as f64 - 1.0;
        ChartAxis::categories(name, values).range(0.0, last)
    });
    let places = diagram.places();
    let payoffs = diagram.nodes.iter().map(|node| label(node.payoff, 2)).collect();
    // Hidden by the circles, these give the figure its read-outs and its table.
    let states = Mark::new(MarkShape::Points, "state", places.clone()).quiet();
    let panel = Panel::new(x, y).with(states).with(arrows_and_circles(diagram, &places, payoffs));
    Chart::new([panel.height(1.4)])
        .note(format!("A circle holds the mean {payoff} of a step from its state."))
}

/// The circles name the states, on a line or a ring, and a table holds their payoffs.
fn in_a_row(diagram: &Diagram<'_>, variables: &[Variable], payoff: &str) -> Chart {
    let (name, columns) = diagram.names(0, variables);
    let mut places = diagram.places();
    let mut payoffs = vec![Cell::Text(format!("mean {payoff}")); columns.len() + 1];
    let mut names = Vec::new();
    for (node, &(column, _)) in diagram.nodes.iter().zip(&places) {
        payoffs[column as usize + 1] = Cell::Text(label(node.payoff, 2));
        names.push(columns[column as usize].clone());
    }
    // On a line, arrows that skip a state would run through it.
    let is_ring = diagram.arrows.iter().any(|(from, to, _)| (places[*from].0 - places[*to].0).abs() > 1.0);
    if is_ring {
        for place in &mut places {
            let angle = TAU * (place.0 - 1.0) / columns.len() as f64;
            *place = (libm::sin(angle), libm::cos(angle));
        }
    }
    let panel = Panel::diagram().with(arrows_and_circles(diagram, &places, names));
    let table = Table { columns: [vec![name], columns].concat(), rows: vec![payoffs] };
    Chart::new([panel.height(if is_ring { 1.3 } else { 0.6 })]).block(table)
}

fn arrows_and_circles(diagram: &Diagram<'_>, places: &[(f64, f64)], labels: Vec<String>) -> Vec<Mark> {
    let [_, rows] = diagram.size();
    let arrow = |&(from, to, probability): &(usize, usize, f64)| {
        let arrow = Mark::new(MarkShape::Arrow, label(probability, 2), [places[from], places[to]]);
        if rows > 1 && probability < LEAST_LABELLED {
            Mark { name: String::new(), ..arrow }.ink(Ink::Faint)
        } else {
            arrow
        }
    };
    let circles =
        labels.into_iter().zip(places).map(|(label, place)| Mark::new(MarkShape::Node, label, [*place]));
    diagram.arrows.iter().map(arrow).chain(circles).collect()
}
