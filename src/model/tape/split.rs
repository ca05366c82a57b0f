//! Parts a tape into what the draws affect and what is certain.

use super::graph::{Graph, Id, Node};
use super::op::Op;
use super::{Output, Tape};
use crate::Result;

impl Tape {
    /// A tape with the noisy part of each output, and one with the certain part.
    ///
    /// Each of the first outputs has a stand-in, which takes its place in the tape that it does not belong to. Each
    /// later one is the sum of its two parts.
    pub(in crate::model) fn split(&self, stand_ins: &[f64]) -> Result<[Self; 2]> {
        let mut graph = self.graph.clone();
        let zero = graph.constant(0.0);
        let (mut is_noisy, mut terms) = (Vec::new(), Vec::new());
        for id in 0..=self.outputs.iter().map(|output| output.node).max().unwrap_or(0) {
            let reads_noise = graph.sources(id).iter().any(|source| is_noisy[*source]);
            is_noisy.push(reads_noise || matches!(graph.nodes[id], Node::Draw(_)));
            let own = if is_noisy[id] { linear_terms(&mut graph, id, &terms) } else { Some([zero, id]) };
            terms.push(own.unwrap_or([id, zero]));
        }
        let stand_ins: Vec<Id> = stand_ins.iter().map(|value| graph.constant(*value)).collect();
        let tape = |side: usize| {
            let part = |(at, &Output { node, span }): (usize, &Output)| {
                let is_own = is_noisy[node] == (side == 0);
                let whole = |stand_in: &Id| if is_own { node } else { *stand_in };
                Output { node: stand_ins.get(at).map_or(terms[node][side], whole), span }
            };
            let outputs = self.outputs.iter().enumerate().map(part).collect();
            Self::new(graph.clone(), self.source.clone(), self.shape.inputs, outputs, 0)
        };
        Ok([tape(0)?, tape(1)?])
    }
}

/// The noisy and the certain term of a node that is linear in its operands, from theirs.
fn linear_terms(graph: &mut Graph, id: Id, terms: &[[Id; 2]]) -> Option<[Id; 2]> {
    let Node::Apply(op, [a, b, _]) = graph.nodes[id] else { return None };
    let is_constant = |id: Id| graph.value(id).is_some_and(|value| value != 0.0);
    let (of_a, of_b) = match op {
        Op::Neg | Op::Add | Op::Sub => (terms[a], terms[b]),
        Op::Mul | Op::Div if is_constant(b) => (terms[a], [b; 2]),
        Op::Mul if is_constant(a) => ([a; 2], terms[b]),
        _ => return None,
    };
    graph.span = graph.spans[id];
    let certain = graph.apply(op, &[of_a[1], of_b[1]][..op.arity()]);
    Some([graph.apply(op, &[of_a[0], of_b[0]][..op.arity()]), certain])
}
