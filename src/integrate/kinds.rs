//! Finds the rows that are the same, so that one of each kind is integrated for all.
//!
//! Noise often meets the state and the action only through a few values, such as the stock after an order. Rows
//! that agree on those values all over their bins agree on the outputs.

use super::inspect::{Inspector, Later};
use super::program::Program;
use super::regions::{Bounds, Regions};
use super::{Patches, Task};
use crate::model::{Continuous, Depth, Discrete, Draw, DrawLaw, Family, Law};
use crate::{Result, work};

/// Rows whose keys are found between two chances to pause.
const BLOCK: usize = 1024;
/// With more rows, their keys would take too much memory.
const MAX_ROWS: usize = 2_000_000;
const UNSEEN: u32 = u32::MAX;

/// Which rows are the same in some outputs.
pub struct Kinds {
    pub of_row: Vec<u32>,
    /// The first row of each kind.
    pub examples: Vec<u32>,
}

impl Kinds {
    /// The kinds of rows in some outputs, if there are far fewer than rows.
    pub async fn find(
        task: Task<'_>,
        outputs: u64,
        rows: usize,
        patches: Patches<'_>,
    ) -> Result<Option<Self>> {
        if rows == 1
            || rows > MAX_ROWS
            || task.kernel.dynamics.tape().is_none()
            || !is_laborious(task, outputs)
        {
            return Ok(None);
        }
        let spread = task.spread_states();
        let program = Program::new(task.kernel, outputs, &spread, spread.len());
        // Rows differ in their inputs.
        if (0..program.bounds.len()).all(|input| program.meeting_columns.contains(&input)) {
            return Ok(None);
        }
        let (mut inspector, mut regions) = (Inspector::new(program), Regions::new(task.kernel, task.problem));
        let (mut keys, mut listed) = (vec![[0; 2]; rows], Vec::new());
        for (row, key) in keys.iter_mut().enumerate() {
            listed.clear();
            patches(row, &mut listed);
            for patch in &listed {
                regions.of_patch(&task, *patch, |bounds, weight| {
                    *key = mix_in(&mut inspector, mix(*key, weight), bounds);
                    Ok(())
                })?;
            }
            if row % BLOCK == BLOCK - 1 {
                work::spend_many(std::mem::take(&mut inspector.program.work)).await;
            }
        }
        Ok(Some(sort(&keys)).filter(|kinds| 3 * kinds.examples.len() < 2 * rows))
    }
}

/// Mixes into a key what the draws meet in a region: constants, or lines along its one spread state.
#[inline]
fn mix_in(inspector: &mut Inspector<'_>, key: [u64; 2], bounds: &Bounds) -> [u64; 2] {
    inspector.program.begin(bounds);
    let program = &inspector.program;
    if program.dimensions.iter().all(|dimension| dimension.draw.is_some()) {
        return program.meeting_columns.iter().fold(key, |key, column| mix(key, program.values[*column]));
    }
    inspector.inspect(0, [0.0, 1.0], Later::Anywhere(Depth::Usual));
    let program = &inspector.program;
    let met = program.meeting_columns.iter().map(|column| inspector.span(*column));
    if met.clone().all(|span| span.is_line()) {
        met.flat_map(|span| span.ends).fold(key, mix)
    } else {
        bounds.as_flattened().iter().copied().fold(key, mix)
    }
}

/// A hash of 128 bits, which no two rows of a model have in common by chance.
#[inline]
pub fn mix([early, late]: [u64; 2], value: f64) -> [u64; 2] {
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

fn sort(keys: &[[u64; 2]]) -> Kinds {
    let last_slot = (2 * keys.len()).next_power_of_two() - 1;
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
    Kinds { of_row, examples }
}

/// Whether integrating some outputs takes much longer than finding a row's kind.
fn is_laborious(task: Task<'_>, outputs: u64) -> bool {
    let is_quick = |draw: &Draw| match draw.law {
        DrawLaw::Fixed(Law::Discrete(Discrete::Bernoulli(_))) | DrawLaw::Varying(Family::Bernoulli, _) => {
            true
        }
        DrawLaw::Fixed(Law::Continuous(Continuous::Uniform)) => draw.influence.nonlinear & outputs == 0,
        _ => false,
    };
    task.kernel.dynamics.draws().iter().any(|draw| draw.influence.total & outputs != 0 && !is_quick(draw))
}
