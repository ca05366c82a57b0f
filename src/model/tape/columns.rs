//! Gives the nodes of a graph their columns in a batch.

use super::analysis;
use super::graph::{Graph, Id, Node};
use super::op::Instruction;
use crate::model::batch::Shape;

/// Inputs, draws and outputs have columns of their own. Any other node gets one when it is first needed.
pub struct Columns<'a> {
    graph: &'a Graph,
    assigned: Vec<Option<usize>>,
    /// The columns that hold a constant, with their values.
    pub constants: Vec<(usize, f64)>,
    pub shape: Shape,
}

impl<'a> Columns<'a> {
    pub fn new(graph: &'a Graph, shape: Shape, draws: &[Id], outputs: &[Id]) -> Self {
        let own_column = |(id, node): (Id, &Node)| match node {
            Node::Constant(_) => None,
            Node::Input(input) => Some(*input),
            Node::Draw(_) => draws.binary_search(&id).ok().map(|draw| shape.draw(draw)),
            Node::Apply(..) => {
                outputs.iter().position(|output| *output == id).map(|output| shape.output(output))
            }
        };
        Self {
            graph,
            assigned: graph.nodes.iter().enumerate().map(own_column).collect(),
            constants: Vec::new(),
            shape,
        }
    }

    pub fn of(&mut self, id: Id) -> usize {
        *self.assigned[id].get_or_insert_with(|| {
            let column = self.shape.columns();
            self.shape.scratch += 1;
            self.constants.extend(self.graph.value(id).map(|value| (column, value)));
            column
        })
    }

    /// The instructions that compute `roots` from inputs and draws, each with its node.
    pub fn program(&mut self, roots: &[Id]) -> Vec<(Id, Instruction)> {
        let needed = analysis::needed(self.graph, roots, false);
        let mut program = Vec::new();
        for (id, node) in self.graph.nodes.iter().enumerate() {
            if let Node::Apply(op, operands) = *node
                && needed[id]
            {
                let operands = operands.map(|operand| self.of(operand));
                program.push((id, Instruction { op, operands, result: self.of(id) }));
            }
        }
        program
    }
}
