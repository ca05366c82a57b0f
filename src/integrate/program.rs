//! The part of a tape that some outputs need, in stages that follow the order of integration.

use crate::Error;
use crate::model::{Batch, Draw, DrawLaw, Instruction, Kernel, Law, Op, Tape};

use super::bits;

/// A draw, or an input that is spread over an interval: something to integrate over.
pub struct Dimension<'a> {
    pub column: usize,
    /// `None` for an input, whose position runs from 0 to 1 between its bounds.
    pub draw: Option<&'a Draw>,
    /// A column that is known beforehand, and is zero where the draw is on an untaken branch.
    pub guard: Option<usize>,
    /// If the outputs are affine in it and no law reads it, those that it may move, one bit each.
    pub affine: Option<u64>,
    /// The later dimensions that move one of those too, one bit each from this one.
    pub partners: u64,
    /// The columns that earlier dimensions fix, and that this one or later ones lead on from.
    pub settled: Vec<usize>,
}

/// Evaluates some outputs at one point. When a dimension moves, only the stages from there on are run again.
pub struct Program<'a> {
    pub kernel: &'a Kernel,
    /// From the outermost to the innermost.
    pub dimensions: Vec<Dimension<'a>>,
    /// The numbers of the outputs, one bit each.
    pub outputs: u64,
    pub steps: Vec<Instruction>,
    /// Where the steps start that read each dimension last, and then their number.
    starts: Vec<usize>,
    pub tables: &'a [f64],
    /// The value of each column.
    pub values: Vec<f64>,
    /// The least and the greatest value of each input.
    pub bounds: Vec<[f64; 2]>,
    /// The columns that depend on the inputs alone, and are all that the draws meet on the way to the outputs.
    pub meeting_columns: Vec<usize>,
    first_output: usize,
    /// One lane, for Rust dynamics and for explaining faults.
    batch: Batch,
    /// The counted work so far.
    pub work: u64,
}

impl<'a> Program<'a> {
    /// `spread` lists the inputs that may span an interval, from the outermost. The first `leading` of them come
    /// before every draw.
    pub fn new(kernel: &'a Kernel, outputs: u64, spread: &[usize], leading: usize) -> Self {
        let (batch, tape) = (kernel.batch(1), kernel.dynamics.tape());
        let shape = batch.shape();
        let mut values = batch.lane(0, 0..shape.columns());
        let steps = tape.map_or_else(Vec::new, |tape| instructions(tape, &mut values));
        let reads = Reads::new(kernel, &steps, values.len());
        let output_columns: Vec<usize> = bits(outputs).map(|output| shape.output(output)).collect();

        let wanted = output_columns.iter().fold(0, |set, column| set | reads.of_column[*column]);
        let order = order(kernel, &reads, if tape.is_some() { wanted } else { u128::MAX }, spread, leading);
        let stage_of = |column: usize| {
            order.iter().rposition(|source| reads.of_column[column] >> source & 1 == 1).map_or(0, |at| at + 1)
        };
        let fixed =
            (0..shape.inputs).filter(|input| !spread.contains(input)).fold(0, |set, at| set | 1 << at);
        let mut roots = output_columns.clone();
        let mut dimensions = Vec::new();
        let mut known: u128 = fixed;
        let influence = |column: usize| match column.checked_sub(shape.inputs) {
            Some(draw) => kernel.dynamics.draws()[draw].influence,
            None => kernel.dynamics.influence(column),
        };
        for &column in &order {
            let draw = column.checked_sub(shape.inputs).map(|draw| &kernel.dynamics.draws()[draw]);
            let guard =
                draw.and_then(|draw| draw.guard).filter(|guard| reads.of_column[*guard] & !known == 0);
            roots.extend(draw.into_iter().flat_map(parameters).copied().chain(guard));
            let own = influence(column);
            let is_read = |later: &usize| reads.of_column[*later] >> column & 1 == 1;
            let later = &order[dimensions.len() + 1..];
            let affine =
                (own.nonlinear & outputs == 0 && !later.iter().any(is_read)).then_some(own.total & outputs);
            let shares_an_output = |at: &usize| influence(later[at - 1]).total & own.total & outputs != 0;
            let partners =
                (1..=later.len()).filter(shares_an_output).fold(0, |set, at| set | 1 << at.min(63));
            dimensions.push(Dimension { column, draw, guard, affine, partners, settled: Vec::new() });
            known |= 1 << column;
        }

        let mut steps = needed(steps, &roots, values.len());
        steps.sort_by_cached_key(|step| stage_of(step.result));
        let starts: Vec<usize> =
            (0..=order.len()).map(|at| steps.partition_point(|step| stage_of(step.result) <= at)).collect();
        for (at, dimension) in dimensions.iter_mut().enumerate() {
            let read = steps[starts[at]..].iter().flat_map(|step| step.operands).chain(roots.iter().copied());
            dimension.settled = read.filter(|column| stage_of(*column) <= at).collect();
            dimension.settled.sort_unstable();
            dimension.settled.dedup();
        }
        for (at, draw) in kernel.dynamics.draws().iter().enumerate() {
            if let DrawLaw::Fixed(law) = &draw.law {
                values[shape.draw(at)] = law.typical();
            }
        }
        Self {
            meeting_columns: reads.meeting_columns(kernel, &steps, &output_columns),
            tables: tape.map_or(&[], Tape::tables),
            bounds: vec![[0.0; 2]; shape.inputs],
            first_output: shape.output(0),
            work: 0,
            kernel,
            dimensions,
            outputs,
            steps,
            starts,
            values,
            batch,
        }
    }

    /// Gives each input its bounds, and runs the steps that read no dimension.
    #[inline]
    pub fn begin(&mut self, bounds: &[[f64; 2]]) {
        self.bounds.copy_from_slice(bounds);
        for (value, [low, high]) in self.values.iter_mut().zip(bounds) {
            *value = low + (high - low) / 2.0;
        }
        self.run(0..self.starts[0]);
    }

    /// The numbers of the steps that read a dimension last.
    #[inline]
    pub fn stage(&self, dimension: usize) -> std::ops::Range<usize> {
        self.starts[dimension]..self.starts[dimension + 1]
    }

    /// The value of a dimension at a position.
    #[inline]
    pub fn value_at(&self, dimension: usize, position: f64) -> f64 {
        match self.bounds.get(self.dimensions[dimension].column) {
            Some([low, high]) => low + (high - low) * position,
            None => position,
        }
    }

    /// Moves a dimension, and runs its own stage.
    #[inline]
    pub fn set(&mut self, dimension: usize, position: f64) {
        self.values[self.dimensions[dimension].column] = self.value_at(dimension, position);
        self.run(self.stage(dimension));
    }

    /// Moves a dimension while later ones stay, and brings the outputs up to date.
    #[inline]
    pub fn vary(&mut self, dimension: usize, position: f64) {
        self.values[self.dimensions[dimension].column] = self.value_at(dimension, position);
        self.run(self.starts[dimension]..self.steps.len());
        self.finish();
    }

    /// Runs every stage, after the values of dimensions have been changed directly.
    pub fn refresh(&mut self) {
        self.run(self.starts[0]..self.steps.len());
    }

    /// Makes the outputs ready, once every dimension is set. Only Rust dynamics have anything left to do.
    #[inline]
    pub fn finish(&mut self) {
        if self.kernel.dynamics.tape().is_none() {
            self.step_batch();
            for output in bits(self.outputs) {
                self.values[self.first_output + output] = self.batch.output(output)[0];
            }
        }
    }

    #[inline]
    fn run(&mut self, steps: std::ops::Range<usize>) {
        self.work += 30 + 10 * steps.len() as u64;
        let values = &mut self.values[..];
        for &Instruction { op, result, operands: [a, b, c] } in &self.steps[steps] {
            values[result] = op.apply([values[a], values[b], values[c]], self.tables);
        }
    }

    #[inline]
    pub fn output_column(&self, output: usize) -> usize {
        self.first_output + output
    }

    #[inline]
    pub fn output(&self, output: usize) -> f64 {
        self.values[self.first_output + output]
    }

    /// About how far rounding may move an output, at the values that the dimensions have. A jump is taken to be exact.
    pub fn rounding(&mut self, output: usize) -> f64 {
        self.refresh();
        let mut errors = vec![0.0; self.values.len()];
        for &Instruction { op, result, operands } in &self.steps {
            let (values, found) = (operands.map(|column| self.values[column]), self.values[result]);
            let change = |operand: usize| {
                let mut moved = values;
                moved[operand] += errors[operands[operand]];
                (op.apply(moved, self.tables) - found).abs()
            };
            let inherited: f64 = (0..op.arity()).map(change).filter(|change| change.is_finite()).sum();
            errors[result] = if op.jumps() { 0.0 } else { inherited + f64::EPSILON * found.abs() };
        }
        Some(errors[self.output_column(output)]).filter(|error| error.is_finite()).unwrap_or(0.0)
    }

    /// Whether some columns reach an operation of some kind, other than through a comparison.
    pub fn leads_to(&self, columns: &[usize], is_of_kind: fn(Op) -> bool) -> bool {
        self.reached_from(columns).any(|step| is_of_kind(step.op))
    }

    /// Whether some columns can make an output jump. An angle that wraps from one end of its range to the other does
    /// not.
    pub fn jumps_with(&self, columns: &[usize]) -> bool {
        self.reached_from(columns).any(|step| step.op.jumps() && !self.is_wrap(step))
    }

    /// Whether some columns reach an operation other than arithmetic that some `others` do not.
    pub fn bends_without(&self, columns: &[usize], others: &[usize]) -> bool {
        let shared: Vec<usize> = self.reached_from(others).map(|step| step.result).collect();
        let is_arithmetic = |op: Op| matches!(op, Op::Copy | Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::Div);
        self.reached_from(columns).any(|step| !is_arithmetic(step.op) && !shared.contains(&step.result))
    }

    /// Whether a step counts the turns in `a - period*floor(a/period)`, which moves only targets of that width.
    fn is_wrap(&self, turns: &Instruction) -> bool {
        let constants = self.kernel.dynamics.tape().map_or(&[][..], |tape| tape.constants());
        let reader = |op: Op, column: usize| {
            self.steps.iter().find(|step| step.op == op && step.operands[..2].contains(&column))
        };
        let wraps = || {
            let multiple = reader(Op::Mul, turns.result)?;
            let (_, period) = constants.iter().find(|(column, _)| multiple.operands[..2].contains(column))?;
            let remainder = reader(Op::Sub, multiple.result)?;
            let ratio = self.steps.iter().find(|step| step.result == turns.operands[0])?;
            let moved: Vec<usize> = self.reached_from(&[turns.result]).map(|step| step.result).collect();
            let has_that_width = |output: usize| {
                self.kernel
                    .targets
                    .get(output)
                    .map(|target| target.domain.ends())
                    .is_some_and(|(low, high)| high - low == *period)
            };
            let mut outputs =
                bits(self.outputs).filter(|output| moved.contains(&self.output_column(*output)));
            Some(ratio.operands[..2].contains(&remainder.operands[0]) && outputs.all(has_that_width))
        };
        !turns.op.is_comparison() && wraps() == Some(true)
    }

    fn reached_from(&self, columns: &[usize]) -> impl Iterator<Item = &Instruction> {
        let mut is_reached: Vec<bool> =
            (0..self.values.len()).map(|column| columns.contains(&column)).collect();
        self.steps.iter().filter(move |step| {
            let reads = step.operands.iter().any(|operand| is_reached[*operand]);
            is_reached[step.result] |= reads && !step.op.is_comparison();
            reads
        })
    }

    /// The law of a draw at the present point, unless its parameters are not valid.
    pub fn law(&self, draw: &Draw) -> Option<Law> {
        match &draw.law {
            DrawLaw::Fixed(law) => Some(law.clone()),
            DrawLaw::Varying(family, columns) => match columns[..] {
                [only] => family.law(&[self.values[only]]).ok(),
                _ => family.law(&columns.iter().map(|column| self.values[*column]).collect::<Vec<_>>()).ok(),
            },
        }
    }

    /// The error for an output that has a value that it may not have at the present point.
    pub fn fault(&mut self, output: usize) -> Error {
        self.step_batch();
        self.kernel.fault(&self.batch, output, 0)
    }

    fn step_batch(&mut self) {
        self.work += 200;
        self.batch.select(0..1);
        for column in 0..self.first_output {
            self.batch.column_mut(column)[0] = self.values[column];
        }
        self.kernel.dynamics.step(&mut self.batch);
    }
}

/// The columns of a draw's parameters, if they vary.
pub fn parameters(draw: &Draw) -> &[usize] {
    match &draw.law {
        DrawLaw::Varying(_, columns) => columns,
        DrawLaw::Fixed(_) => &[],
    }
}

/// Each instruction of a tape once, after those that it reads. A clamp becomes two, each with one kink.
fn instructions(tape: &Tape, values: &mut Vec<f64>) -> Vec<Instruction> {
    let mut is_made = vec![false; values.len()];
    let mut steps = Vec::new();
    for &step in (0..tape.draws().len()).flat_map(|draw| tape.preparation(draw)).chain(tape.program()) {
        if std::mem::replace(&mut is_made[step.result], true) {
            continue;
        }
        if let Instruction { op: Op::Clamp, result, operands: [value, low, high] } = step {
            let raised = values.len();
            values.push(0.0);
            steps.push(Instruction { op: Op::Max, result: raised, operands: [value, low, value] });
            steps.push(Instruction { op: Op::Min, result, operands: [raised, high, raised] });
        } else {
            steps.push(step);
        }
    }
    steps
}

/// The steps that some columns are computed by.
fn needed(mut steps: Vec<Instruction>, roots: &[usize], columns: usize) -> Vec<Instruction> {
    let mut is_needed = vec![false; columns];
    for root in roots {
        is_needed[*root] = true;
    }
    for step in steps.iter().rev() {
        for operand in step.operands {
            is_needed[operand] |= is_needed[step.result];
        }
    }
    steps.retain(|step| is_needed[step.result]);
    steps
}

/// For each column, the inputs and draws that it depends on, through the laws of draws too. A bit stands for a column.
struct Reads {
    of_column: Vec<u128>,
}

impl Reads {
    fn new(kernel: &Kernel, steps: &[Instruction], columns: usize) -> Self {
        let (inputs, draws) = (kernel.inputs.len(), kernel.dynamics.draws());
        let own = |column: usize| if column < inputs + draws.len() { 1 << column } else { 0 };
        let mut of_column: Vec<u128> = (0..columns).map(own).collect();
        for step in steps {
            of_column[step.result] = step.operands.iter().fold(0, |set, operand| set | of_column[*operand]);
        }
        // A draw's parameters read only earlier draws, so one pass in order passes everything on.
        for (column, draw) in (inputs..).zip(draws) {
            let through_law = parameters(draw).iter().fold(0, |set, parameter| set | of_column[*parameter]);
            for set in of_column.iter_mut().filter(|set| **set >> column & 1 == 1) {
                *set |= through_law;
            }
        }
        Self { of_column }
    }

    /// The columns that depend on the inputs alone, and from which with the draws the outputs are computed.
    fn meeting_columns(&self, kernel: &Kernel, steps: &[Instruction], outputs: &[usize]) -> Vec<usize> {
        let inputs = kernel.inputs.len();
        let is_noisy = |column: usize| self.of_column[column] >> inputs != 0;
        let wanted = outputs.iter().fold(0, |set, column| set | self.of_column[*column]);
        let draws = (inputs..).zip(kernel.dynamics.draws()).filter(|(column, _)| wanted >> column & 1 == 1);
        let mut columns: Vec<usize> =
            draws.flat_map(|(_, draw)| parameters(draw)).chain(outputs).copied().collect();
        columns.extend(steps.iter().filter(|step| is_noisy(step.result)).flat_map(|step| step.operands));
        columns.retain(|column| !is_noisy(*column) && self.of_column[*column] != 0);
        columns.sort_unstable();
        columns.dedup();
        columns
    }
}

/// The columns of the dimensions, from the outermost. Discrete draws go early where their laws allow, so that each
/// outcome has its own cuts. Affine noise goes last, where its distribution function serves.
fn order(kernel: &Kernel, reads: &Reads, wanted: u128, spread: &[usize], leading: usize) -> Vec<usize> {
    let draws = (kernel.inputs.len()..).zip(kernel.dynamics.draws());
    let continuous = draws.clone().filter(|(_, draw)| !draw.is_discrete()).map(|(column, _)| column);
    let late =
        continuous.chain(spread[leading..].iter().copied()).fold(0, |set, column| set | 1u128 << column);
    let rank = |column: usize, draw: &Draw| match draw.is_discrete() {
        true if reads.of_column[column] & late == 0 => 1,
        false if !draw.is_parameter && draw.influence.nonlinear == 0 => 4,
        _ => 3,
    };
    let inputs = spread.iter().enumerate().map(|(at, input)| (if at < leading { 0 } else { 2 }, *input));
    let mut ranked: Vec<_> = inputs.chain(draws.map(|(column, draw)| (rank(column, draw), column))).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, column)| column).filter(|column| wanted >> column & 1 == 1).collect()
}
