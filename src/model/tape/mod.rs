//! Compiled formulas: straight-line programs over the columns of a batch.

mod analysis;
mod fault;
mod graph;
mod interval;
mod op;
mod switches;
mod vector;

use std::sync::Arc;

pub(super) use fault::explain_fault;
pub(super) use graph::{Graph, Id, Node};
pub use interval::{Interval, enclose, near};
pub use op::{Instruction, Op};
pub use switches::Switch;
pub(crate) use vector::carry_states;

use super::batch::{Batch, Shape};
use super::draw::{Draw, DrawLaw, Influence};
use super::syntax::{ModelText, Span};
use super::variable::Variable;
use crate::{Error, Place, Result};

pub const MAX_INPUTS: usize = 32;
pub const MAX_OUTPUTS: usize = 64;
const MAX_DRAWS: usize = 64;
const MAX_COLUMNS: usize = 10_000;

/// A result of a tape, with the text that it comes from.
#[derive(Clone, Copy)]
pub(super) struct Output {
    pub node: Id,
    pub span: Span,
}

pub struct Tape {
    /// Three stages: what leads to the next state without reading the state, what reads it, and the rest. Only
    /// the middle one has to run a step at a time.
    program: Vec<Instruction>,
    stage_ends: [usize; 2],
    /// For each draw, the part of the program that gives its parameters and guard.
    preparations: Vec<Vec<Instruction>>,
    /// Columns that hold a constant.
    constants: Vec<(usize, f64)>,
    shape: Shape,
    draws: Vec<Draw>,
    influences: Vec<Influence>,
    // What it takes to explain a fault.
    graph: Graph,
    draw_nodes: Vec<Id>,
    outputs: Vec<Output>,
    source: Arc<ModelText>,
}

impl Tape {
    /// Compiles `outputs`. The first `carried` of them become the first inputs of the following step.
    pub(super) fn new(
        mut graph: Graph,
        source: Arc<ModelText>,
        inputs: usize,
        outputs: Vec<Output>,
        carried: usize,
    ) -> Result<Self> {
        let roots: Vec<Id> = outputs.iter().map(|output| output.node).collect();
        let needed = analysis::needed(&graph, &roots, true);
        let is_draw = |id: &Id| needed[*id] && matches!(graph.nodes[*id], Node::Draw(_));
        let draw_nodes: Vec<Id> = (0..needed.len()).filter(is_draw).collect();
        for (count, limit, what) in [
            (inputs, MAX_INPUTS, "states and actions"),
            (outputs.len(), MAX_OUTPUTS, "states and reports"),
            (draw_nodes.len(), MAX_DRAWS, "draws"),
            (needed.iter().filter(|needed| **needed).count(), MAX_COLUMNS, "operations"),
        ] {
            if count > limit {
                return Err(Error::too_large(format!(
                    "the model has {count} {what}, past the limit of {limit}"
                )));
            }
        }

        let dependence = analysis::dependence(&graph, inputs, &draw_nodes);
        let influence = |column: usize| {
            let outputs_with = |part: fn(&analysis::Dependence) -> u128| {
                roots
                    .iter()
                    .rev()
                    .fold(0, |bits, root| bits << 1 | (part(&dependence[*root]) >> column) as u64 & 1)
            };
            Influence {
                direct: outputs_with(|of| of.direct),
                nonlinear: outputs_with(|of| of.nonlinear),
                total: outputs_with(|of| of.total),
                explosive: outputs_with(|of| of.explosive),
            }
        };

        // Discrete draws are enumerated in order, so a guard can read the earlier ones.
        let mut known = (1 << inputs) - 1;
        let mut guards = Vec::new();
        for &id in &draw_nodes {
            guards.push(analysis::guard(&mut graph, &dependence, &roots, id, known));
            if graph.draws[draw_number(&graph, id)].0.is_discrete() {
                known |= dependence[id].direct;
            }
        }

        let shape = Shape { inputs, draws: draw_nodes.len(), outputs: roots.len(), scratch: 0 };
        let mut columns = Columns::new(&graph, shape, &draw_nodes, &roots);
        let for_next = analysis::needed(&graph, &roots[..carried], false);
        let stage = |id: Id| match dependence[id].direct & ((1 << carried) - 1) {
            _ if !for_next[id] => 2,
            0 => 0,
            _ => 1,
        };
        let mut stages: [Vec<Instruction>; 3] = Default::default();
        for (id, instruction) in columns.program(&roots) {
            stages[stage(id)].push(instruction);
        }
        for (output, &root) in roots.iter().enumerate() {
            let (result, column) = (shape.output(output), columns.of(root));
            if result != column {
                let copy = Instruction { op: Op::Copy, result, operands: [column; 3] };
                stages[if output < carried { stage(root) } else { 2 }].push(copy);
            }
        }

        let (mut draws, mut preparations) = (Vec::new(), Vec::new());
        for (draw, (&id, guard)) in draw_nodes.iter().zip(guards).enumerate() {
            let (family, parameters) = &graph.draws[draw_number(&graph, id)];
            let varying = || DrawLaw::Varying(*family, parameters.iter().map(|id| columns.of(*id)).collect());
            let is_read_by =
                |other: &Id| *other != id && dependence[*other].total & dependence[id].direct != 0;
            draws.push(Draw {
                law: graph.fixed_law(draw_number(&graph, id)).map_or_else(varying, DrawLaw::Fixed),
                guard: guard.map(|guard| columns.of(guard)),
                influence: influence(inputs + draw),
                is_parameter: draw_nodes.iter().any(is_read_by),
            });
            let wanted: Vec<Id> = parameters.iter().copied().chain(guard).collect();
            preparations
                .push(columns.program(&wanted).into_iter().map(|(_, instruction)| instruction).collect());
        }

        Ok(Self {
            stage_ends: [stages[0].len(), stages[0].len() + stages[1].len()],
            program: stages.concat(),
            preparations,
            shape: columns.shape,
            constants: columns.constants,
            draws,
            influences: (0..inputs).map(influence).collect(),
            graph,
            draw_nodes,
            outputs,
            source,
        })
    }

    /// The instructions that compute the outputs, for evaluators of other kinds of number.
    pub fn program(&self) -> &[Instruction] {
        &self.program
    }

    /// The instructions that compute a draw's parameters and guard.
    pub fn preparation(&self, draw: usize) -> &[Instruction] {
        &self.preparations[draw]
    }

    /// The columns that hold constants, with their values.
    pub fn constants(&self) -> &[(usize, f64)] {
        &self.constants
    }

    /// The entries that [`Op::Lookup`] reads.
    pub fn tables(&self) -> &[f64] {
        &self.graph.tables
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn draws(&self) -> &[Draw] {
        &self.draws
    }

    pub fn step(&self, batch: &mut Batch) {
        vector::run(&self.program, self.tables(), batch);
    }

    pub fn influence(&self, input: usize) -> Influence {
        self.influences[input]
    }

    pub fn batch(&self, chunks: usize) -> Batch {
        let mut batch = Batch::new(self.shape, chunks);
        self.constants.iter().for_each(|(column, value)| batch.column_mut(*column).fill(*value));
        batch
    }

    pub fn prepare(&self, draw: usize, batch: &mut Batch) {
        vector::run(&self.preparations[draw], self.tables(), batch);
    }

    pub(super) fn advance(&self, batch: &mut Batch) {
        vector::run(&self.program[..self.stage_ends[1]], self.tables(), batch);
    }

    pub(super) fn complete(&self, batch: &mut Batch) {
        vector::run(&self.program[self.stage_ends[1]..], self.tables(), batch);
    }

    pub(super) fn roll(&self, batch: &mut Batch, states: &[Variable], steps: usize) {
        let [ahead, looped] = self.stage_ends;
        batch.select(0..steps * super::LANES);
        vector::run(&self.program[..ahead], self.tables(), batch);
        vector::roll(&self.program[ahead..looped], self.tables(), batch, states);
    }

    pub(super) fn switches(&self, outputs: u64) -> Vec<(Switch, usize)> {
        switches::switches(&self.program, self.shape, outputs)
    }

    pub(super) fn explain_fault(&self, output: usize, given: &[f64]) -> Option<Error> {
        let (inputs, draws) = given.split_at(self.shape.inputs);
        let draws: Vec<_> = self.draw_nodes.iter().copied().zip(draws.iter().copied()).collect();
        explain_fault(&self.graph, &self.source, self.outputs[output].node, inputs, &draws)
    }

    pub(super) fn place(&self, output: usize) -> Place {
        self.source.place(self.outputs[output].span)
    }
}

fn draw_number(graph: &Graph, id: Id) -> usize {
    match graph.nodes[id] {
        Node::Draw(draw) => draw,
        _ => unreachable!("node {id} is listed as a draw"),
    }
}

/// Gives each node a column when it is first needed.
struct Columns<'a> {
    graph: &'a Graph,
    assigned: Vec<Option<usize>>,
    constants: Vec<(usize, f64)>,
    shape: Shape,
}

impl<'a> Columns<'a> {
    fn new(graph: &'a Graph, shape: Shape, draws: &[Id], outputs: &[Id]) -> Self {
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

    fn of(&mut self, id: Id) -> usize {
        *self.assigned[id].get_or_insert_with(|| {
            let column = self.shape.columns();
            self.shape.scratch += 1;
            self.constants.extend(self.graph.value(id).map(|value| (column, value)));
            column
        })
    }

    /// The instructions that compute `roots` from inputs and draws, each with its node.
    fn program(&mut self, roots: &[Id]) -> Vec<(Id, Instruction)> {
        let graph = self.graph;
        let needed = analysis::needed(graph, roots, false);
        let instruction = |(id, node): (Id, &Node)| match *node {
            Node::Apply(op, operands) if needed[id] => {
                Some((id, Instruction { op, operands: operands.map(|id| self.of(id)), result: self.of(id) }))
            }
            _ => None,
        };
        graph.nodes.iter().enumerate().filter_map(instruction).collect()
    }
}
