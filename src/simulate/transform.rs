//! Turns uniform numbers into draws of a fixed law, many at a time.

use std::f64::consts::{LN_2, SQRT_2};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::grid::whole_numbers;
use crate::model::{
    Chunk, Continuous, Discrete, Law, NORMAL_CENTRE, NORMAL_TAIL_MASS, Vector, load, normal_quantile, store,
};

pub enum Transform {
    Uniform,
    Bernoulli(f64),
    Normal,
    Exponential,
    Table(AliasTable),
    LaneByLane(Law),
}

impl Transform {
    pub fn new(law: &Law) -> Self {
        let mut outcomes = Vec::new();
        match law {
            Law::Continuous(Continuous::Uniform) => Self::Uniform,
            Law::Continuous(Continuous::Normal) => Self::Normal,
            Law::Continuous(Continuous::Gamma(1.0)) => Self::Exponential,
            Law::Discrete(Discrete::Bernoulli(p)) => Self::Bernoulli(*p),
            Law::Discrete(law) if law.list(&mut outcomes) => Self::Table(AliasTable::new(
                outcomes.iter().map(|outcome| (outcome.value, outcome.probability)),
            )),
            _ => Self::LaneByLane(law.clone()),
        }
    }

    pub fn apply(&self, chunks: &mut [Chunk]) {
        match self {
            Self::Uniform => {}
            Self::LaneByLane(law) => {
                chunks.as_flattened_mut().iter_mut().for_each(|value| *value = law.sample(*value))
            }
            _ => dispatch!(Level::new(), simd => for chunk in chunks {
                self.apply_vectors(simd, chunk);
            }),
        }
    }

    #[inline(always)]
    fn apply_vectors<S: Simd>(&self, simd: S, chunk: &mut Chunk) {
        let [low, high] = load(simd, chunk);
        match self {
            Self::Bernoulli(p) => {
                let (one, zero) = (Vector::splat(simd, 1.0), Vector::splat(simd, 0.0));
                store([low.simd_lt(*p).select(one, zero), high.simd_lt(*p).select(one, zero)], chunk);
            }
            Self::Exponential => store([-log(simd, low), -log(simd, high)], chunk),
            Self::Normal => {
                let uniforms = *chunk;
                let (low, high) = (low - 0.5, high - 0.5);
                store([central_normal(simd, low), central_normal(simd, high)], chunk);
                let edge = 0.5 - NORMAL_TAIL_MASS;
                let mut in_tail =
                    low.abs().simd_gt(edge).to_bitmask() | high.abs().simd_gt(edge).to_bitmask() << 8;
                while in_tail != 0 {
                    let lane = in_tail.trailing_zeros() as usize;
                    chunk[lane] = normal_quantile(uniforms[lane]);
                    in_tail &= in_tail - 1;
                }
            }
            Self::Table(table) => {
                let scaled = [low * table.0.len() as f64, high * table.0.len() as f64];
                let last = (table.0.len() - 1) as f64;
                let slots = whole_numbers(simd, [scaled[0].floor().min(last), scaled[1].floor().min(last)]);
                store(scaled, chunk);
                for (value, slot) in chunk.iter_mut().zip(slots) {
                    let (threshold, values) = &table.0[slot as usize];
                    *value = values[usize::from(*value >= *threshold)];
                }
            }
            Self::Uniform | Self::LaneByLane(_) => {}
        }
    }
}

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(simd: S, coefficients: [f64; N], x: Vector<S>) -> Vector<S> {
    let mut sum = Vector::splat(simd, coefficients[0]);
    for coefficient in &coefficients[1..] {
        sum = sum * x + *coefficient;
    }
    sum
}

#[inline(always)]
fn central_normal<S: Simd>(simd: S, offset: Vector<S>) -> Vector<S> {
    let [above, below] = NORMAL_CENTRE;
    offset * (polynomial(simd, above, offset * offset) / polynomial(simd, below, offset * offset))
}

/// The logarithm of a uniform number, to 1e-12, from arithmetic that is the same on every processor.
#[inline(always)]
fn log<S: Simd>(simd: S, x: Vector<S>) -> Vector<S> {
    // x = 2^exponent × mantissa, with the mantissa near 1; then the series of 2·atanh.
    const SHIFT: f64 = (1u64 << 52) as f64;
    let biased = (x * SQRT_2).to_bits() >> 52;
    let exponent = Vector::from_bits(biased | SHIFT.to_bits()) - (SHIFT + 1023.0);
    let mantissa = Vector::from_bits(x.to_bits() + (1023 << 52) - (biased << 52));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = [2.0 / 13.0, 2.0 / 11.0, 2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0];
    exponent * LN_2 + ratio * polynomial(simd, series, ratio * ratio)
}

/// Walker's table: slot `i` covers `i..i + 1`, and gives its first value below a threshold and its second above.
pub struct AliasTable(Vec<(f64, [f64; 2])>);

impl AliasTable {
    /// From values with probabilities that sum to 1.
    pub fn new(outcomes: impl ExactSizeIterator<Item = (f64, f64)>) -> Self {
        let count = outcomes.len() as f64;
        let mut slots: Vec<_> =
            outcomes.map(|(value, probability)| (probability * count, [value; 2])).collect();
        let (mut short, mut tall): (Vec<_>, Vec<_>) = (0..slots.len()).partition(|slot| slots[*slot].0 < 1.0);
        while let (Some(filled), Some(&giver)) = (short.pop(), tall.last()) {
            slots[filled].1[1] = slots[giver].1[0];
            slots[giver].0 -= 1.0 - slots[filled].0;
            if slots[giver].0 < 1.0 {
                short.extend(tall.pop());
            }
        }
        slots.iter_mut().enumerate().for_each(|(slot, (threshold, _))| *threshold += slot as f64);
        Self(slots)
    }
}
