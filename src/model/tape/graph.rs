//! Formulas as a graph in which equal parts are shared and constant parts are already worked out.

use std::collections::HashMap;

use super::op::Op;
use crate::model::law::{Family, Law};
use crate::model::syntax::Span;

/// A node's position. Its operands come before it.
pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The bits of a finite number.
    Constant(u64),
    Input(usize),
    Draw(usize),
    /// Unused operands repeat the first.
    Apply(Op, [Id; 3]),
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The text that first gave rise to each node.
    pub spans: Vec<Span>,
    /// Each draw's family and parameters.
    pub draws: Vec<(Family, Vec<Id>)>,
    pub tables: Vec<f64>,
    /// The text being compiled, which new nodes are attributed to.
    pub span: Span,
    may_fault: Vec<bool>,
    known: HashMap<Node, Id>,
}

impl Graph {
    fn insert(&mut self, node: Node, may_fault: bool) -> Id {
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.spans.push(self.span);
            self.may_fault.push(may_fault);
            self.nodes.len() - 1
        })
    }

    pub fn constant(&mut self, value: f64) -> Id {
        self.insert(Node::Constant((value + 0.0).to_bits()), false)
    }

    pub fn input(&mut self, input: usize) -> Id {
        self.insert(Node::Input(input), false)
    }

    /// A fresh draw.
    pub fn draw(&mut self, family: Family, parameters: Vec<Id>) -> Id {
        self.draws.push((family, parameters));
        let draw = self.draws.len() - 1;
        self.insert(Node::Draw(draw), self.fixed_law(draw).is_none())
    }

    /// The law of a draw, if it is always the same valid one.
    pub fn fixed_law(&self, draw: usize) -> Option<Law> {
        let (family, parameters) = &self.draws[draw];
        family.law(&parameters.iter().map(|id| self.value(*id)).collect::<Option<Vec<_>>>()?).ok()
    }

    pub fn value(&self, id: Id) -> Option<f64> {
        match self.nodes[id] {
            Node::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// The nodes that a node is computed from: its operands, or a draw's parameters.
    pub fn sources(&self, id: Id) -> &[Id] {
        match &self.nodes[id] {
            Node::Apply(op, operands) => &operands[..op.arity()],
            Node::Draw(draw) => &self.draws[*draw].1,
            _ => &[],
        }
    }

    /// Applies an operation. A fault in any operand that it uses shows in the result.
    pub fn apply(&mut self, op: Op, operands: &[Id]) -> Id {
        let mut result = self.apply_unchecked(op, operands);
        for &operand in &operands[..op.nan_hiding_operands()] {
            if self.may_fault[operand] {
                result = self.apply_unchecked(Op::PropagateNan, &[result, operand]);
            }
        }
        result
    }

    /// Applies an operation that may hide a fault.
    pub fn apply_unchecked(&mut self, op: Op, operands: &[Id]) -> Id {
        let operands = [0, 1, 2].map(|at| *operands.get(at).unwrap_or(&operands[0]));
        let [a, b, c] = operands;
        let values = operands.map(|id| self.value(id));
        if let [Some(a), Some(b), Some(c)] = values {
            // A fault stays in the graph, where it can be explained.
            let value = op.apply([a, b, c], &self.tables);
            if value.is_finite() {
                return self.constant(value);
            }
        }
        match (op, values[0], values[1]) {
            (Op::Select, Some(condition), _) => return if condition == 0.0 { c } else { b },
            (Op::Select, _, _) if b == c => return b,
            (Op::Select, _, Some(1.0)) if values[2] == Some(0.0) && self.is_truth(a) => return a,
            (Op::Ne, _, Some(0.0)) if self.is_truth(a) => return a,
            (Op::Add, Some(0.0), _) | (Op::Mul, Some(1.0), _) => return b,
            (Op::Add | Op::Sub, _, Some(0.0)) | (Op::Mul | Op::Div | Op::Pow, _, Some(1.0)) => return a,
            (Op::Mul, Some(0.0), _) if !self.may_fault[b] => return a,
            (Op::Mul, _, Some(0.0)) if !self.may_fault[a] => return b,
            (Op::Pow, _, Some(0.5)) => return self.apply(Op::Sqrt, &[a]),
            (Op::Pow, _, Some(power @ (2.0 | 3.0 | 4.0))) => {
                return (1..power as usize).fold(a, |product, _| self.apply(Op::Mul, &[product, a]));
            }
            (Op::Between, Some(0.0), Some(1.0)) => return c,
            (Op::Between, _, _) if a == b => return a,
            _ => {}
        }
        let is_safe = match op {
            Op::Div => values[1].is_some_and(|divisor| divisor != 0.0) && values[0].is_none(),
            Op::Between => matches!(values, [Some(low), Some(high), _] if low <= high),
            _ => !op.can_fault() && values.contains(&None),
        };
        self.insert(Node::Apply(op, operands), !is_safe || operands.iter().any(|id| self.may_fault[*id]))
    }

    /// Whether a node is always 0 or 1.
    fn is_truth(&self, id: Id) -> bool {
        match self.nodes[id] {
            Node::Apply(op, _) => op.is_comparison(),
            Node::Draw(draw) => self.draws[draw].0 == Family::Bernoulli && !self.may_fault[id],
            _ => false,
        }
    }
}
