//! Finds by intervals what lies between the nodes and shows at none of them: a narrow peak, pit or passage.

use super::nodes::Nodes;
use crate::extremes::extremes;
use crate::grid::Problem;
use crate::integrate::{Bounds, Inspector, Later, Program};
use crate::model::{Interval, Kernel, Op};
use crate::work;

/// The most peaks that are looked for, and the most boxes that the search of one cell looks at.
const MAX_PEAKS: usize = 4;
const MAX_BOXES: usize = 200;
/// The most actions that are tried.
const MAX_ACTIONS: usize = 16;
/// What rounding may add to a value, as a share of it.
const ROUNDING: f64 = 1e-9;

/// Some states at which the cost, a next state or `allow` is far from its values at the nodes around.
pub async fn peaks(problem: &Problem, kernel: &Kernel, nodes: &Nodes) -> Vec<Vec<f64>> {
    let (states, spread) =
        (kernel.targets.len(), nodes.spread.iter().map(|(state, _)| *state).collect::<Vec<_>>());
    let outputs = (0..=states)
        .rev()
        .map(|output| (kernel, output))
        .chain(problem.model.allow().map(|allow| (allow, 0)));
    let mut peaks: Vec<Vec<f64>> = Vec::new();
    for (kernel, output) in outputs {
        let mut inspector = Inspector::new(Program::new(kernel, 1 << output, &spread, spread.len()));
        let is_beyond_polynomials =
            |op| !matches!(op, Op::Copy | Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::Between);
        if !inspector.program.leads_to(&spread, is_beyond_polynomials) {
            continue;
        }
        let reads_action = (states..kernel.inputs.len())
            .any(|input| kernel.dynamics.influence(input).direct >> output & 1 == 1);
        let actions = if reads_action { problem.actions.count() } else { 1 };
        for action in (0..actions).step_by(actions.div_ceil(MAX_ACTIONS)) {
            let values = problem.actions.centre(action).into_iter().map(|value| [value; 2]);
            let mut inputs: Vec<_> = std::iter::repeat_n([0.0; 2], states).chain(values).collect();
            let mut at_node = |node: usize| {
                nodes.place(node, &mut inputs);
                enclose(&mut inspector, &inputs).low
            };
            let at_nodes: Vec<f64> = (0..nodes.count()).map(&mut at_node).collect();
            for node in 0..nodes.count() {
                nodes.place(node, &mut inputs);
                if peaks.len() < MAX_PEAKS
                    && widen_to_cell(nodes, &mut inputs)
                    && !peaks.iter().any(|peak| is_within(peak, &inputs))
                {
                    let expected = expected(nodes, &at_nodes, &inputs);
                    peaks.extend(outlier(&mut inspector, &spread, &inputs, expected));
                }
                work::spend_many(std::mem::take(&mut inspector.program.work)).await;
            }
        }
    }
    peaks
}

fn enclose(inspector: &mut Inspector<'_>, inputs: &Bounds) -> Interval {
    inspector.program.begin(inputs);
    inspector.enclose(Later::WithoutNoise).range
}

fn is_within(point: &[f64], bounds: &Bounds) -> bool {
    point.iter().zip(bounds).all(|(at, [low, high])| (low..=high).contains(&at))
}

/// From a node to the cell above it, if there is one.
fn widen_to_cell(nodes: &Nodes, inputs: &mut Bounds) -> bool {
    nodes.spread.iter().all(|(state, knots)| {
        let [low, high] = &mut inputs[*state];
        knots.at.iter().find(|knot| **knot > *low).map(|knot| *high = *knot).is_some()
    })
}

/// The values that would be no surprise in a cell: those at the nodes around it, and as far again on each side.
fn expected(nodes: &Nodes, at_nodes: &[f64], cell: &Bounds) -> Interval {
    let around = nodes.around(|state| cell[state][0].midpoint(cell[state][1]));
    let [least, most] = extremes(around.map(|node| at_nodes[node]));
    let slack = most - least + ROUNDING * least.abs();
    Interval { low: least - slack, high: most + slack }
}

/// A state in a cell at which the output is not as expected. Boxes that may hold one are halved, the largest first.
fn outlier(
    inspector: &mut Inspector<'_>,
    spread: &[usize],
    cell: &Bounds,
    expected: Interval,
) -> Option<Vec<f64>> {
    let mut is_surprising = |bounds: &Bounds| {
        let range = enclose(inspector, bounds);
        range.low < expected.low || range.high > expected.high
    };
    let mut boxes = std::collections::VecDeque::from([(cell.to_vec(), 0)]);
    for _ in 0..MAX_BOXES {
        let (bounds, halvings) = boxes.pop_front()?;
        if !is_surprising(&bounds) {
            continue;
        }
        let middle: Vec<_> = bounds.iter().map(|[low, high]| [low.midpoint(*high); 2]).collect();
        if is_surprising(&middle) {
            return Some(middle.iter().map(|[at, _]| *at).collect());
        }
        let state = spread[halvings % spread.len()];
        for side in 0..2 {
            let mut half = bounds.clone();
            half[state][side] = middle[state][0];
            boxes.push_back((half, halvings + 1));
        }
    }
    None
}
