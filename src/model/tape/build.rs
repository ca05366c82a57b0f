//! From a graph to the tape that computes some of its nodes.

use std::sync::Arc;

use super::analysis::{self, Dependence};
use super::columns::Columns;
use super::graph::{Graph, Id, Node};
use super::op::{Instruction, Op};
use super::{Output, Tape};
use crate::model::batch::Shape;
use crate::model::draw::{Draw, DrawLaw, Influence};
use crate::model::syntax::ModelText;
use crate::{Error, Result};

/// Sets of outputs and of draws are the bits of a `u64`, and sets of inputs and draws together those of a `u128`.
pub const MAX_INPUTS: usize = 32;
const MAX_OUTPUTS: usize = 64;
const MAX_DRAWS: usize = 64;
/// Each operation takes a column of every batch, so this bounds their memory.
const MAX_OPERATIONS: usize = 10_000;

impl Tape {
    /// Compiles `outputs`. The first `carried` of them become the first inputs of the following step.
    pub(in crate::model) fn new(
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
        let shape = Shape { inputs, draws: draw_nodes.len(), outputs: roots.len(), scratch: 0 };
        check_size(shape, needed.iter().filter(|needed| **needed).count())?;

        let dependence = analysis::dependence(&graph, inputs, &draw_nodes);
        let guards = guards(&mut graph, &dependence, &roots, inputs, &draw_nodes);
        let mut columns = Columns::new(&graph, shape, &draw_nodes, &roots);
        let stages = Stages::new(&graph, &dependence, &roots, carried, &mut columns);

        let mut draws = Vec::new();
        let mut preparations = Vec::new();
        for (draw, (&id, guard)) in draw_nodes.iter().zip(guards).enumerate() {
            let number = draw_number(&graph, id);
            let (family, parameters) = &graph.draws[number];
            let law = match graph.fixed_law(number) {
                Some(law) => DrawLaw::Fixed(law),
                None => DrawLaw::Varying(*family, parameters.iter().map(|id| columns.of(*id)).collect()),
            };
            let is_read_by =
                |other: &Id| *other != id && dependence[*other].total & dependence[id].direct != 0;
            draws.push(Draw {
                law,
                guard: guard.map(|guard| columns.of(guard)),
                influence: influence(&dependence, &roots, shape.draw(draw)),
                is_parameter: draw_nodes.iter().any(is_read_by),
            });
            let wanted: Vec<Id> = parameters.iter().copied().chain(guard).collect();
            preparations
                .push(columns.program(&wanted).into_iter().map(|(_, instruction)| instruction).collect());
        }

        Ok(Self {
            recurrence: stages.ahead.len()..stages.ahead.len() + stages.recurrence.len(),
            program: [stages.ahead, stages.recurrence, stages.rest].concat(),
            preparations,
            shape: columns.shape,
            constants: columns.constants,
            draws,
            influences: (0..inputs).map(|input| influence(&dependence, &roots, input)).collect(),
            graph,
            draw_nodes,
            outputs,
            source,
        })
    }
}

fn check_size(shape: Shape, operations: usize) -> Result<()> {
    for (count, limit, what) in [
        (shape.inputs, MAX_INPUTS, "states and actions"),
        (shape.outputs, MAX_OUTPUTS, "states and reports"),
        (shape.draws, MAX_DRAWS, "draws"),
        (operations, MAX_OPERATIONS, "operations"),
    ] {
        if count > limit {
            return Err(Error::too_large(format!("the model has {count} {what}, past the limit of {limit}")));
        }
    }
    Ok(())
}

fn draw_number(graph: &Graph, id: Id) -> usize {
    match graph.nodes[id] {
        Node::Draw(draw) => draw,
        _ => unreachable!("node {id} is listed as a draw"),
    }
}

/// The outputs that depend on the input or draw in this column.
fn influence(dependence: &[Dependence], roots: &[Id], column: usize) -> Influence {
    let mut influence = Influence::default();
    for (output, root) in roots.iter().enumerate() {
        let output_if_in = |columns: u128| u64::from(columns >> column & 1 == 1) << output;
        let Dependence { direct, nonlinear, total } = dependence[*root];
        influence.direct |= output_if_in(direct);
        influence.nonlinear |= output_if_in(nonlinear);
        influence.total |= output_if_in(total);
    }
    influence
}

/// Adds the guard of each draw to the graph. Discrete draws are enumerated in order, so a guard can read the
/// earlier ones.
fn guards(
    graph: &mut Graph,
    dependence: &[Dependence],
    roots: &[Id],
    inputs: usize,
    draws: &[Id],
) -> Vec<Option<Id>> {
    let mut known = (1 << inputs) - 1;
    let mut guards = Vec::new();
    for &id in draws {
        guards.push(analysis::guard(graph, dependence, roots, id, known));
        let (family, _) = graph.draws[draw_number(graph, id)];
        if family.is_discrete() {
            known |= dependence[id].direct;
        }
    }
    guards
}

/// The instructions of a tape, by when a trajectory needs them.
#[derive(Default)]
struct Stages {
    /// What leads to the next state without reading the state.
    ahead: Vec<Instruction>,
    /// What leads from the state to the next state.
    recurrence: Vec<Instruction>,
    rest: Vec<Instruction>,
}

impl Stages {
    fn new(
        graph: &Graph,
        dependence: &[Dependence],
        roots: &[Id],
        carried: usize,
        columns: &mut Columns<'_>,
    ) -> Self {
        let leads_to_next = analysis::needed(graph, &roots[..carried], false);
        let reads_state = |id: Id| dependence[id].direct & ((1 << carried) - 1) != 0;
        let mut stages = Self::default();
        for (id, instruction) in columns.program(roots) {
            stages.add(instruction, leads_to_next[id], reads_state(id));
        }
        for (output, &root) in roots.iter().enumerate() {
            let (result, column) = (columns.shape.output(output), columns.of(root));
            if result != column {
                let copy = Instruction { op: Op::Copy, result, operands: [column; 3] };
                stages.add(copy, output < carried, reads_state(root));
            }
        }
        stages
    }

    fn add(&mut self, instruction: Instruction, leads_to_next: bool, reads_state: bool) {
        match (leads_to_next, reads_state) {
            (true, false) => self.ahead.push(instruction),
            (true, true) => self.recurrence.push(instruction),
            (false, _) => self.rest.push(instruction),
        }
    }
}
