//! Finds the rows that are the same, so that one of each kind is integrated for all.
//!
//! Noise often meets the state and the action only through a few values, such as the stock after an order. Rows
//! whose points agree on those values agree on every output that is not traced along a state.

use super::branch::Role;
use super::points::Points;
use super::{CAPACITY, CHUNKS, Patches, Task, bits, mask};
use crate::model::{Continuous, Discrete, Draw, DrawLaw, Family, Influence, Instruction, Law, Tape};
use crate::{Result, work};

/// Rows whose points are listed at once.
const BLOCK: usize = 128;
/// With more rows, their keys would take too much memory.
const MAX_ROWS: usize = 2_000_000;
const UNSEEN: u32 = u32::MAX;

/// Which rows are the same in some outputs.
pub struct Kinds {
    pub outputs: u64,
    pub of_row: Vec<u32>,
    /// The first row of each kind.
    pub examples: Vec<u32>,
}

impl Kinds {
    /// The kinds of the targets and those of the quantities, where there are far fewer than rows.
    pub async fn find(task: Task<'_>, rows: usize, patches: Patches<'_>) -> Result<Vec<Self>> {
        let Some((tape, _)) = task.problem.and_then(|problem| problem.model.tapes()) else {
            return Ok(Vec::new());
        };
        let groups = [shareable_targets(&task), shareable_quantities(&task)];
        let mut sorters: Vec<Sorter> = Vec::new();
        for outputs in groups.into_iter().filter(|outputs| rows <= MAX_ROWS && is_laborious(tape, *outputs)) {
            let columns = meeting_columns(tape, outputs);
            // Rows differ in their inputs.
            if !(0..tape.shape().inputs).all(|input| columns.contains(&input)) {
                sorters.push(Sorter::new(outputs, columns, rows));
            }
        }
        if sorters.is_empty() {
            return Ok(Vec::new());
        }

        let (mut points, mut batch) = (Points::new(task), task.kernel.batch(CHUNKS));
        let mut availability = task.problem.and_then(|problem| problem.availability(CHUNKS));
        for first_row in (0..rows).step_by(BLOCK) {
            let block = first_row..rows.min(first_row + BLOCK);
            points.list(block.clone(), patches);
            sorters.iter_mut().for_each(|sorter| sorter.keys.resize(block.end, [0; 2]));
            for (first, listed) in (0..).step_by(CAPACITY).zip(points.all.chunks(CAPACITY)) {
                batch.select(0..listed.len());
                (0..tape.shape().inputs).for_each(|input| points.fill(input, first, batch.column_mut(input)));
                availability.iter_mut().try_for_each(|availability| availability.enforce(&mut batch))?;
                (0..tape.draws().len()).for_each(|draw| tape.prepare(draw, &mut batch));
                tape.step(&mut batch);
                for Sorter { columns, keys, .. } in &mut sorters {
                    for (lane, point) in listed.iter().enumerate() {
                        let values = columns.iter().map(|column| batch.column(*column)[lane]);
                        let key = &mut keys[first_row + point.row as usize];
                        *key = values.fold(mix(*key, point.weight), mix);
                    }
                }
            }
            work::spend(30 * points.all.len()).await;
        }
        Ok(sorters
            .into_iter()
            .map(Sorter::sort)
            .filter(|kinds| 3 * kinds.examples.len() < 2 * rows)
            .collect())
    }
}

/// A hash of 128 bits, which no two rows of a model have in common by chance.
#[inline]
fn mix([early, late]: [u64; 2], value: f64) -> [u64; 2] {
    // The sign of zero and the bits of NaN vary between processors.
    let bits = if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() };
    let stir = |sum: u64, factor: u64| {
        let product = (sum ^ sum >> 32).wrapping_mul(factor);
        product ^ product >> 29
    };
    [
        stir(early ^ bits, 0x9e37_79b9_7f4a_7c15),
        stir(late.wrapping_add(bits).rotate_left(17), 0xbf58_476d_1ce4_e5b9),
    ]
}

struct Sorter {
    outputs: u64,
    columns: Vec<usize>,
    /// For each row, a hash of its points' weights and of their values in those columns.
    keys: Vec<[u64; 2]>,
}

impl Sorter {
    fn new(outputs: u64, columns: Vec<usize>, rows: usize) -> Self {
        Self { outputs, columns, keys: Vec::with_capacity(rows) }
    }

    fn sort(self) -> Kinds {
        let (keys, last_slot) = (&self.keys, (2 * self.keys.len()).next_power_of_two() - 1);
        let (mut slots, mut examples) = (vec![UNSEEN; last_slot + 1], Vec::new());
        let kind = |(row, key): (u32, &[u64; 2])| {
            let mut slot = key[0] as usize & last_slot;
            while slots[slot] != UNSEEN && keys[examples[slots[slot] as usize] as usize] != *key {
                slot = (slot + 1) & last_slot;
            }
            if slots[slot] == UNSEEN {
                slots[slot] = examples.len() as u32;
                examples.push(row);
            }
            slots[slot]
        };
        let of_row = (0..).zip(keys).map(kind).collect();
        Kinds { outputs: self.outputs, of_row, examples }
    }
}

/// Whether integrating some outputs at a point takes much longer than finding its kind.
fn is_laborious(tape: &Tape, outputs: u64) -> bool {
    let is_quick = |draw: &Draw| match draw.law {
        DrawLaw::Fixed(Law::Discrete(Discrete::Bernoulli(_))) | DrawLaw::Varying(Family::Bernoulli, _) => {
            true
        }
        DrawLaw::Fixed(Law::Continuous(Continuous::Uniform)) => draw.influence.nonlinear & outputs == 0,
        _ => false,
    };
    tape.draws().iter().any(|draw| draw.influence.total & outputs != 0 && !is_quick(draw))
}

/// All targets, unless one may be traced along a state.
fn shareable_targets(task: &Task<'_>) -> u64 {
    let targets = mask(0..task.to.axes.len());
    let moved = task.spread_states().fold(0, |set, state| set | task.kernel.dynamics.influence(state).direct);
    if targets & moved & !always_traced(task, &|of| of.direct & targets) == 0 { targets } else { 0 }
}

/// All quantities, unless they may be traced along a state.
fn shareable_quantities(task: &Task<'_>) -> u64 {
    let quantities = mask(task.quantities());
    let bent = task.spread_states().fold(0, |set, state| set | task.bent_by_state(state));
    if quantities & bent & !always_traced(task, &|of| of.nonlinear & quantities) == 0 {
        quantities
    } else {
        0
    }
}

/// The outputs that a free draw accounts for in every branch, given those that each would.
fn always_traced(task: &Task<'_>, claim: &dyn Fn(Influence) -> u64) -> u64 {
    let draws = task.kernel.dynamics.draws();
    let claim = |draw: &Draw| {
        if let Role::Free(outputs) = Role::of(draw, claim(draw.influence)) { outputs } else { 0 }
    };
    // If another draw takes its place, that one must account for as much.
    let is_sure = |draw: &&Draw| {
        let own = claim(draw);
        draw.guard.is_none() && draws.iter().all(|other| [0, own].contains(&(claim(other) & own)))
    };
    draws.iter().filter(is_sure).fold(0, |set, draw| set | claim(draw))
}

/// The columns that depend on the inputs alone, and from which with the draws some outputs are computed.
fn meeting_columns(tape: &Tape, outputs: u64) -> Vec<usize> {
    let (shape, draws) = (tape.shape(), tape.draws());
    let count = shape.output(shape.outputs) + shape.scratch;
    let instructions: Vec<&Instruction> =
        (0..draws.len()).flat_map(|draw| tape.preparation(draw)).chain(tape.program()).collect();
    let (mut is_noisy, mut makers) = (vec![false; count], vec![None; count]);
    is_noisy[shape.draw(0)..shape.output(0)].fill(true);
    for Instruction { result, operands, .. } in instructions {
        is_noisy[*result] = operands.iter().any(|operand| is_noisy[*operand]);
        makers[*result] = Some(&operands[..]);
    }
    for (at, draw) in draws.iter().enumerate() {
        if let DrawLaw::Varying(_, parameters) = &draw.law {
            makers[shape.draw(at)] = Some(parameters);
        }
    }

    let mut waiting: Vec<usize> = bits(outputs).map(|output| shape.output(output)).collect();
    let (mut is_seen, mut columns) = (vec![false; count], Vec::new());
    while let Some(column) = waiting.pop() {
        if std::mem::replace(&mut is_seen[column], true) {
            continue;
        } else if is_noisy[column] {
            waiting.extend(makers[column].unwrap_or_default());
        } else if column < shape.inputs || makers[column].is_some() {
            columns.push(column);
        }
    }
    columns
}
