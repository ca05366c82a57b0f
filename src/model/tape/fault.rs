//! Traces a result that is not a finite number back to the part of the formula that made it so.

use super::graph::{Graph, Id, Node};
use super::op::Op;
use crate::Error;
use crate::format::number;
use crate::model::syntax::ModelText;

/// Explains why `root` is not finite with these inputs and values of draw nodes.
pub fn explain_fault(
    graph: &Graph,
    source: &ModelText,
    root: Id,
    inputs: &[f64],
    draws: &[(Id, f64)],
) -> Option<Error> {
    let mut values: Vec<f64> = Vec::new();
    for (id, node) in graph.nodes[..=root].iter().enumerate() {
        values.push(match *node {
            Node::Constant(bits) => f64::from_bits(bits),
            Node::Input(input) => inputs.get(input).copied().unwrap_or(f64::NAN),
            Node::Draw(_) => draws.iter().find(|(draw, _)| *draw == id).map_or(f64::NAN, |(_, value)| *value),
            Node::Apply(op, operands) => op.apply(operands.map(|operand| values[operand]), &graph.tables),
        });
    }

    if values[root].is_finite() {
        return None;
    }
    let culprit = first_fault(graph, &values, root);
    let operands: Vec<f64> = graph.sources(culprit).iter().map(|id| values[*id]).collect();
    let shown = |at: usize| number(operands[at]);
    let message = match graph.nodes[culprit] {
        Node::Draw(draw) => graph.draws[draw].0.law(&operands).err()?.message,
        Node::Apply(Op::Sqrt, _) => format!("this takes the square root of {}", shown(0)),
        Node::Apply(Op::Log | Op::Log2, _) => format!("this takes the logarithm of {}", shown(0)),
        Node::Apply(Op::Div, _) if operands[1] == 0.0 => format!("this divides {} by zero", shown(0)),
        Node::Apply(Op::Pow, _) => format!("{} to the power {} is not a finite number", shown(0), shown(1)),
        Node::Apply(Op::NonNegative, _) => {
            format!("a deviation, mean, scale or rate cannot be negative, but this is {}", shown(0))
        }
        Node::Apply(Op::Between, _) => {
            format!("`uniform` needs its lower end first, but has {} and {}", shown(0), shown(1))
        }
        Node::Apply(Op::Index, _) => {
            format!("the index must be a whole number from 0 to {}, but is {}", operands[1] - 1.0, shown(0))
        }
        _ => "this number is too large".into(),
    };
    Some(source.error(graph.spans[culprit], message))
}

/// Follows operands that are not finite back from `node`, to one that made such a value out of finite ones.
fn first_fault(graph: &Graph, values: &[f64], mut node: Id) -> Id {
    loop {
        let used = match &graph.nodes[node] {
            Node::Apply(Op::Select, [condition, yes, no]) => {
                std::slice::from_ref(if values[*condition] == 0.0 { no } else { yes })
            }
            _ => graph.sources(node),
        };
        let first = |test: fn(f64) -> bool| used.iter().find(|id| test(values[**id]));
        match first(f64::is_nan).or_else(|| first(f64::is_infinite)) {
            Some(earlier) => node = *earlier,
            None => return node,
        }
    }
}
