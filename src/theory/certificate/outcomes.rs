//! Everything that one step can lead to, from a box of states.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Refusal;
use super::masses::{LawPiece, describe, pieces, support};
use crate::model::{Draw, DrawLaw, Family, Instruction, Interval, Tape, enclose};

/// The work of one instruction on intervals, and of handing on one outcome.
const INSTRUCTION_WORK: usize = 6;
const OUTCOME_WORK: usize = 40;
/// The most work for one state and action, which cannot pause.
const MAX_WORK: usize = 100_000_000;
const MAX_KNOWN_LAWS: usize = 4096;
/// The error of a branch is its probability times the length of its pieces. So they may be twice as long for each so
/// many halvings of that probability.
const HALVINGS_A_LEVEL: u32 = 3;

/// Receives the outputs on one piece of the space of draws, and bounds on its probability.
pub type Visit<'a> = &'a mut dyn FnMut(&[Interval], Interval);

/// Cuts the space of draws into pieces, and encloses some of a tape's outputs on each.
///
/// A draw that seems not to matter is given its whole support instead of being cut. That is sound even if it does.
pub struct Outcomes<'a> {
    tape: &'a Tape,
    wanted: u64,
    columns: Vec<Interval>,
    /// The instructions that need no draw, and then those whose last draw is each one in turn.
    stages: Vec<Vec<Instruction>>,
    /// Each draw's family, with its parameters if they are fixed.
    laws: Vec<(Family, Vec<f64>)>,
    /// The pieces of laws that have been met, by the draw, the count and the bits of the parameters.
    known: BTreeMap<Vec<u64>, Arc<[LawPiece]>>,
    key: Vec<u64>,
    work: usize,
}

impl<'a> Outcomes<'a> {
    /// `wanted` has a bit for each output that is of interest.
    pub fn new(tape: &'a Tape, wanted: u64) -> Self {
        let shape = tape.shape();
        let mut columns = vec![Interval::ENTIRE; shape.output(shape.outputs) + shape.scratch];
        for (column, value) in tape.constants() {
            columns[*column] = (*value).into();
        }
        let stages = stages(tape, wanted, columns.len());
        let law = |draw: &Draw| match &draw.law {
            DrawLaw::Fixed(law) => describe(law),
            DrawLaw::Varying(family, _) => (*family, Vec::new()),
        };
        let laws = tape.draws().iter().map(law).collect();
        Self { tape, wanted, columns, stages, laws, known: BTreeMap::new(), key: Vec::new(), work: 0 }
    }

    /// Visits the outcomes of a box of inputs, with each continuous draw in about 2^`level` pieces, or fewer on
    /// an unlikely branch. Returns the work that it took.
    pub fn each(&mut self, inputs: &[Interval], level: u32, visit: Visit<'_>) -> Result<usize, Refusal> {
        self.columns[..inputs.len()].copy_from_slice(inputs);
        self.work = 0;
        self.descend(0, Interval::ONE, level, visit).map(|()| self.work)
    }

    /// Goes on from `draw`, with the earlier draws in their columns.
    fn descend(&mut self, draw: usize, mass: Interval, level: u32, visit: Visit<'_>) -> Result<(), Refusal> {
        let (tape, shape) = (self.tape, self.tape.shape());
        enclose(&self.stages[draw], tape.tables(), &mut self.columns);
        self.work += INSTRUCTION_WORK * self.stages[draw].len();
        let Some(declared) = tape.draws().get(draw) else {
            self.work += OUTCOME_WORK;
            visit(&self.columns[shape.output(0)..], mass);
            return if self.work > MAX_WORK { Err(Refusal::TooManyOutcomesOfAStep) } else { Ok(()) };
        };

        let mut matters = declared.influence.total & self.wanted != 0;
        if matters {
            enclose(tape.preparation(draw), tape.tables(), &mut self.columns);
            self.work += INSTRUCTION_WORK * tape.preparation(draw).len();
            matters = declared.guard.is_none_or(|guard| self.columns[guard] != Interval::ZERO);
        }
        if !matters {
            self.columns[shape.draw(draw)] = support(self.laws[draw].0);
            return self.descend(draw + 1, mass, level, visit);
        }
        let is_discrete = declared.is_discrete();
        for piece in self.pieces(draw, if is_discrete { 0 } else { level })?.iter() {
            self.columns[shape.draw(draw)] = piece.values;
            let rarity =
                if is_discrete { libm::ilogb(piece.mass.high).unsigned_abs() / HALVINGS_A_LEVEL } else { 0 };
            self.descend(draw + 1, mass * piece.mass, level.saturating_sub(rarity), visit)?;
        }
        Ok(())
    }

    fn pieces(&mut self, draw: usize, level: u32) -> Result<Arc<[LawPiece]>, Refusal> {
        let varying = match &self.tape.draws()[draw].law {
            DrawLaw::Varying(_, columns) => &columns[..],
            DrawLaw::Fixed(_) => &[],
        };
        let varying = varying.iter().map(|column| self.columns[*column]);
        self.key.clear();
        self.key.extend([draw as u64, level.into()]);
        self.key.extend(
            varying.clone().flat_map(|value| [value.low, value.high]).map(|end| (end + 0.0).to_bits()),
        );
        if let Some(known) = self.known.get(&self.key) {
            return Ok(known.clone());
        }
        let (family, fixed) = &self.laws[draw];
        let parameters: Vec<_> = fixed.iter().map(|value| Interval::from(*value)).chain(varying).collect();
        let (pieces, work) = pieces(*family, &parameters, 1 << level)?;
        if self.known.len() >= MAX_KNOWN_LAWS {
            self.known.clear();
        }
        self.work += work;
        Ok(self.known.entry(self.key.clone()).or_insert(pieces.into()).clone())
    }
}

/// The instructions that the `wanted` outputs need, sorted into [stages](Outcomes::stages).
fn stages(tape: &Tape, wanted: u64, columns: usize) -> Vec<Vec<Instruction>> {
    let shape = tape.shape();
    let mut is_needed = vec![false; columns];
    for output in 0..shape.outputs {
        is_needed[shape.output(output)] = wanted >> output & 1 == 1;
    }
    for Instruction { result, operands, .. } in tape.program().iter().rev() {
        for operand in operands {
            is_needed[*operand] |= is_needed[*result];
        }
    }
    let mut stage_of = vec![0; columns];
    for draw in 0..shape.draws {
        stage_of[shape.draw(draw)] = draw + 1;
    }
    let mut stages = vec![Vec::new(); shape.draws + 1];
    for instruction in tape.program().iter().filter(|instruction| is_needed[instruction.result]) {
        let stage = instruction.operands.iter().fold(0, |latest, operand| stage_of[*operand].max(latest));
        stage_of[instruction.result] = stage;
        stages[stage].push(*instruction);
    }
    stages
}
