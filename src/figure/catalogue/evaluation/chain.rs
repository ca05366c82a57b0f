//! A diagram of the first states of the chain, like Figures 1 to 3 of Grinberg and Precup.

use std::f64::consts::TAU;

use super::{is_evaluated, policies};
use crate::evaluate::Node;
use crate::figure::catalogue::{Figure, Sources, Subject};
use crate::figure::{Axis, Chart, Ink, Mark, Panel, Planned, Shape};
use crate::format::significant;
use crate::model::Variable;

pub const FIGURE: Figure = Figure { id: "chain", plan, chart };

/// What a narrow page has room for.
const MOST_COLUMNS: usize = 5;
const MOST_ROWS: usize = 4;
const MOST_ARROWS: usize = 14;
/// Arrows across a ring tangle.
const MOST_ARROWS_ON_A_RING: usize = 10;

fn plan(subject: &Subject<'_>) -> Option<Planned> {
    let is_discrete = subject.model.start.targets.iter().all(|variable| !variable.domain.is_interval());
    let caption = "The states nearest to the start under the policy, with the probabilities of steps between them. Other states and faint steps are left out.";
    (is_evaluated(subject) && is_discrete).then(|| subject.plan("The chain", caption))
}

/// The different values that some variables have among nodes, in rising order.
fn distinct(nodes: &[&Node], variables: &[usize]) -> Vec<Vec<f64>> {
    let mut found: Vec<Vec<f64>> = Vec::new();
    for values in nodes.iter().map(|node| project(node, variables)) {
        if !found.contains(&values) {
            found.insert(found.partition_point(|known| *known < values), values);
        }
    }
    found
}

fn project(node: &Node, variables: &[usize]) -> Vec<f64> {
    variables.iter().map(|at| node.values[*at]).collect()
}

fn chart(sources: &Sources<'_>) -> Option<Chart> {
    let all = policies(sources.own)?;
    let policy = &all[sources.options.slice.min(all.len() - 1)];
    let Some(sketch) = &policy.sketch else {
        return Some(Chart::default().note("The chain is too large to draw."));
    };
    // The variable with the most values runs across, and any others that vary run up.
    let nodes: Vec<&Node> = sketch.0.iter().collect();
    let variety = |at: &usize| distinct(&nodes, &[*at]).len();
    let across = [(0..policy.variables.len()).rev().max_by_key(variety)?];
    let up: Vec<usize> =
        (0..policy.variables.len()).filter(|at| *at != across[0] && variety(at) > 1).collect();
    let arrows = |count: usize| {
        let from = |(from, node): (usize, &'_ &Node)| {
            node.steps.clone().into_iter().map(move |(to, p)| (from, to as usize, p))
        };
        nodes[..count].iter().enumerate().flat_map(from).filter(|(_, to, _)| *to < count).collect::<Vec<_>>()
    };
    let fits = |count: &usize| {
        distinct(&nodes[..*count], &across).len() <= MOST_COLUMNS
            && distinct(&nodes[..*count], &up).len() <= MOST_ROWS
            && arrows(*count).len() <= if up.is_empty() { MOST_ARROWS_ON_A_RING } else { MOST_ARROWS }
    };
    let shown = &nodes[..(1..=nodes.len()).take_while(fits).count()];
    let (arrows, columns, rows) = (arrows(shown.len()), distinct(shown, &across), distinct(shown, &up));
    let rank = |among: &[Vec<f64>], values: Vec<f64>| among.partition_point(|known| *known < values) as f64;
    let mut places: Vec<(f64, f64)> = shown
        .iter()
        .map(|node| (rank(&columns, project(node, &across)), rank(&rows, project(node, &up))))
        .collect();

    let name = |variables: &[usize], of: &dyn Fn(usize, &Variable) -> String| {
        variables
            .iter()
            .enumerate()
            .map(|(at, variable)| of(at, &policy.variables[*variable]))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let axis = |variables: &[usize], among: &[Vec<f64>]| {
        let names = among.iter().map(|values| name(variables, &|at, variable| variable.show(values[at])));
        Axis::categories(name(variables, &|_, variable| variable.name.clone()), names.collect())
    };
    let (variable, payoff) = (&policy.variables[across[0]], sources.subject.payoff());
    let payoffs = shown.iter().map(|node| significant(node.payoff, 2));
    let (panel, labels, note): (_, Vec<String>, _) = if rows.len() > 1 {
        let (x, y) = (axis(&across, &columns), axis(&up, &rows).range(-0.5, rows.len() as f64 - 0.2));
        (
            Panel::new(x, y).height(1.3),
            payoffs.collect(),
            format!("A circle holds the mean {payoff} of a step from its state."),
        )
    } else {
        let (mut range, mut height) = ([[-0.5, columns.len() as f64 - 0.5], [-0.7, 1.0]], 0.7);
        // On a line, arrows that skip a state would run through it.
        if arrows.iter().any(|(from, to, _)| (places[*from].0 - places[*to].0).abs() > 1.0) {
            let angle = |column: f64| TAU * (0.5 - column / columns.len() as f64);
            places
                .iter_mut()
                .for_each(|place| *place = (libm::cos(angle(place.0)), libm::sin(angle(place.0))));
            (range, height) = ([[-1.4, 1.4], [-1.4, 1.6]], 1.4);
        }
        let [x, y] = range.map(|[low, high]| Axis::hidden().range(low, high));
        let labels: Vec<String> = shown.iter().map(|node| variable.show(node.values[across[0]])).collect();
        let each: Vec<String> = payoffs
            .zip(&labels)
            .map(|(payoff, label)| format!("{payoff} at {} = {label}", variable.name))
            .collect();
        let note = format!("A step’s mean {payoff} is {}.", each.join("; "));
        (Panel::new(x, y).height(height), labels, note)
    };
    let arrow = |(from, to, p): (usize, usize, f64)| {
        {
            let arrow = Mark::new(Shape::Arrow, significant(p, 2), [places[from], places[to]]);
            // A crowded grid has no room to label every step.
            if p < 0.1 && rows.len() > 1 {
                Mark { name: String::new(), ..arrow }.ink(Ink::Faint)
            } else {
                arrow
            }
        }
    };
    let circles =
        labels.into_iter().zip(&places).map(|(label, place)| Mark::new(Shape::Node, label, [*place]));
    let mut chart = Chart::new([panel.with(arrows.into_iter().map(arrow)).with(circles)]).note(note);
    if all.len() > 1 {
        chart.notes[0] += &format!(" The policy is {}.", policy.name);
        chart.slices = all.iter().map(|policy| policy.name.clone()).collect();
    }
    Some(chart)
}
