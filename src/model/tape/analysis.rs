//! What depends on what: the facts that let the integrator skip draws and treat others exactly.

use super::graph::{Graph, Id, Node};
use super::op::Op;

/// The inputs and draws that a node depends on, one bit each in the order of a batch's columns.
#[derive(Clone, Copy, Default)]
pub struct Dependence {
    /// With all draws held fixed.
    pub direct: u128,
    /// Those that the node may not be affine in.
    pub nonlinear: u128,
    /// Through the parameters of draws too.
    pub total: u128,
}

/// Marks the nodes that `roots` are computed from. With `through_draws`, parameters of draws count too.
pub fn needed(graph: &Graph, roots: &[Id], through_draws: bool) -> Vec<bool> {
    let mut needed = vec![false; graph.nodes.len()];
    for root in roots {
        needed[*root] = true;
    }
    for id in (0..needed.len()).rev() {
        if needed[id] && (through_draws || !matches!(graph.nodes[id], Node::Draw(_))) {
            for source in graph.sources(id) {
                needed[*source] = true;
            }
        }
    }
    needed
}

/// The dependence of every node, given the draws in use.
pub fn dependence(graph: &Graph, inputs: usize, draws: &[Id]) -> Vec<Dependence> {
    let mut all: Vec<Dependence> = Vec::with_capacity(graph.nodes.len());
    for (id, node) in graph.nodes.iter().enumerate() {
        let union =
            |part: fn(Dependence) -> u128| graph.sources(id).iter().fold(0, |bits, at| bits | part(all[*at]));
        let direct = union(|of| of.direct);
        let total = union(|of| of.total);

        let leaf =
            |column: usize| Dependence { direct: 1 << column, nonlinear: 0, total: total | 1 << column };
        all.push(match *node {
            Node::Constant(_) => Dependence::default(),
            Node::Input(input) => leaf(input),
            Node::Draw(_) => draws.binary_search(&id).map(|draw| leaf(inputs + draw)).unwrap_or_default(),
            Node::Apply(op, operands) => {
                let [a, b, c] = operands.map(|operand| all[operand].direct);
                let nonlinear = match op {
                    Op::Copy | Op::Neg | Op::Add | Op::Sub => 0,
                    Op::Mul => a & b,
                    Op::Div | Op::PropagateNan => b,
                    Op::Select => a,
                    Op::Between => (a | b) & c,
                    _ => direct,
                };
                Dependence { direct, nonlinear: nonlinear | union(|of| of.nonlinear), total }
            }
        });
    }
    all
}

/// A node that is zero only where `draw` affects none of the outputs, or `None` if it may always matter.
/// Conditions count if they depend on nothing outside `known`.
pub fn guard(
    graph: &mut Graph,
    dependence: &[Dependence],
    outputs: &[Id],
    draw: Id,
    known: u128,
) -> Option<Id> {
    let (never, always) = (graph.constant(0.0), graph.constant(1.0));
    // `Min` is "and", `Max` is "or". Constants are worked out here, to keep guards short.
    let join = |graph: &mut Graph, op: Op, neutral: Id, a: Id, b: Id| match (a, b) {
        (other, id) | (id, other) if id == neutral => other,
        (id, _) | (_, id) if id == never || id == always => id,
        _ => graph.apply_unchecked(op, &[a, b]),
    };
    let leads_to_draw = |id: Id| dependence[id].total & dependence[draw].direct != 0;
    // For each node, a node that is zero only where it affects no output.
    let mut used = vec![never; dependence.len()];
    for output in outputs {
        used[*output] = always;
    }
    for id in (draw + 1..dependence.len()).rev().filter(|id| leads_to_draw(*id)) {
        for (at, source) in graph.sources(id).to_vec().into_iter().enumerate() {
            if used[id] == never || !leads_to_draw(source) {
                continue;
            }
            let taken = match graph.nodes[id] {
                Node::Apply(Op::Select, [condition, ..])
                    if at > 0 && dependence[condition].total & !known == 0 =>
                {
                    graph.apply_unchecked(if at == 1 { Op::Ne } else { Op::Eq }, &[condition, never])
                }
                _ => always,
            };
            let here = join(graph, Op::Min, always, used[id], taken);
            used[source] = join(graph, Op::Max, never, used[source], here);
        }
    }
    Some(used[draw]).filter(|guard| *guard != always)
}
