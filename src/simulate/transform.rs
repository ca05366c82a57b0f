//! Turns uniform numbers into draws of a fixed law, many at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::BLOCK;
use super::elementary::{log, polynomial};
use super::gamma;
use crate::model::{
    Chunk, Continuous, Discrete, LANES, Law, NORMAL_CENTRE, NORMAL_TAIL, NORMAL_TAIL_MASS, Vector, lanewise,
    pick_below,
};

pub enum Transform {
    Uniform,
    Bernoulli(f64),
    Normal,
    Exponential,
    Table(AliasTable),
    Gamma(f64),
    Beta(f64, f64),
    LaneByLane(Discrete),
}

impl Transform {
    pub fn new(law: &Law) -> Self {
        let mut outcomes = Vec::new();
        match law {
            Law::Continuous(Continuous::Uniform) => Self::Uniform,
            Law::Continuous(Continuous::Normal) => Self::Normal,
            Law::Continuous(Continuous::Gamma(1.0)) => Self::Exponential,
            Law::Continuous(Continuous::Gamma(shape)) => Self::Gamma(*shape),
            Law::Continuous(Continuous::Beta(a, b)) => Self::Beta(*a, *b),
            Law::Discrete(Discrete::Bernoulli(p)) => Self::Bernoulli(*p),
            Law::Discrete(law) if law.list(&mut outcomes) => Self::Table(AliasTable::new(
                outcomes.iter().map(|outcome| (outcome.value, outcome.probability)),
            )),
            Law::Discrete(law) => Self::LaneByLane(law.clone()),
        }
    }

    pub fn apply(&self, chunks: &mut [Chunk]) {
        match self {
            Self::Uniform => {}
            Self::LaneByLane(law) => {
                for value in chunks.as_flattened_mut() {
                    *value = law.sample(*value);
                }
            }
            Self::Gamma(shape) => chunks.iter_mut().for_each(|chunk| gamma::draw(chunk, &[[*shape; LANES]])),
            Self::Beta(a, b) => {
                chunks.iter_mut().for_each(|chunk| gamma::draw(chunk, &[[*a; LANES], [*b; LANES]]))
            }
            Self::Normal => {
                for block in chunks.chunks_mut(BLOCK) {
                    dispatch!(Level::new(), simd => normal(simd, block));
                }
            }
            _ => dispatch!(Level::new(), simd => for chunk in chunks {
                self.apply_vectors(simd, chunk);
            }),
        }
    }

    #[inline(always)]
    fn apply_vectors<S: Simd>(&self, simd: S, chunk: &mut Chunk) {
        match self {
            Self::Bernoulli(p) => {
                let (one, zero) = (Vector::<S>::splat(simd, 1.0), Vector::<S>::splat(simd, 0.0));
                lanewise!(simd, chunk, uniform @ chunk => uniform.simd_lt(*p).select(one, zero));
            }
            Self::Exponential => lanewise!(simd, chunk, uniform @ chunk => -log(simd, uniform)),
            Self::Table(AliasTable(slots)) => {
                let count = slots.len() as f64;
                let picks = pick_below(simd, &[count; LANES], chunk);
                for (value, slot) in chunk.iter_mut().zip(picks) {
                    let Slot { threshold, values } = &slots[slot as usize];
                    *value = values[usize::from(*value * count >= *threshold)];
                }
            }
            _ => {}
        }
    }
}

#[inline(always)]
fn rational<S: Simd>(simd: S, [above, below]: [[f64; 6]; 2], x: Vector<S>) -> Vector<S> {
    polynomial(simd, above, x) / polynomial(simd, below, x)
}

/// Normal quantiles of a block. The few lanes in the tails are gathered, so that they too fill vectors.
#[inline(always)]
fn normal<S: Simd>(simd: S, block: &mut [Chunk]) {
    let (mut offsets, mut places, mut tails) = ([[0.0; LANES]; BLOCK], [0; BLOCK * LANES], 0);
    for (at, chunk) in block.iter_mut().enumerate() {
        let (uniforms, mut in_tail, mut lane) = (*chunk, 0, 0);
        lanewise!(simd, chunk, uniform @ uniforms => {
            let offset = uniform - 0.5;
            in_tail |= offset.abs().simd_gt(0.5 - NORMAL_TAIL_MASS).to_bitmask() << lane;
            lane += Vector::<S>::LEN;
            offset * rational(simd, NORMAL_CENTRE, offset * offset)
        });
        while in_tail != 0 {
            let lane = in_tail.trailing_zeros() as usize;
            (offsets.as_flattened_mut()[tails], places[tails]) =
                (uniforms[lane] - 0.5, (at * LANES + lane) as u16);
            (tails, in_tail) = (tails + 1, in_tail & (in_tail - 1));
        }
    }
    for chunk in &mut offsets[..tails.div_ceil(LANES)] {
        lanewise!(simd, chunk, offset @ chunk => {
            rational(simd, NORMAL_TAIL, (log(simd, -offset.abs() + 0.5) * -2.0).sqrt()).copysign(offset)
        });
    }
    for (place, value) in places[..tails].iter().zip(offsets.as_flattened()) {
        block.as_flattened_mut()[usize::from(*place)] = *value;
    }
}

/// Walker's table: slot `i` covers `i..i + 1`.
pub struct AliasTable(Vec<Slot>);

struct Slot {
    threshold: f64,
    /// The value below the threshold and the one above, as an array so that picking one needs no branch.
    values: [f64; 2],
}

impl AliasTable {
    /// From values with probabilities that sum to 1.
    pub fn new(outcomes: impl ExactSizeIterator<Item = (f64, f64)>) -> Self {
        let count = outcomes.len() as f64;
        let mut slots: Vec<_> = outcomes
            .map(|(value, probability)| Slot { threshold: probability * count, values: [value; 2] })
            .collect();
        let (mut short, mut tall): (Vec<_>, Vec<_>) =
            (0..slots.len()).partition(|slot| slots[*slot].threshold < 1.0);
        while let (Some(filled), Some(&giver)) = (short.pop(), tall.last()) {
            slots[filled].values[1] = slots[giver].values[0];
            slots[giver].threshold -= 1.0 - slots[filled].threshold;
            if slots[giver].threshold < 1.0 {
                tall.pop();
                short.push(giver);
            }
        }
        for (at, slot) in slots.iter_mut().enumerate() {
            slot.threshold += at as f64;
        }
        Self(slots)
    }
}
