//! Random numbers: one stream for each replica, sixteen at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::model::{Chunk, LANES};

/// Steps in a block. Work that does not depend on the state is done a block at a time.
pub const BLOCK: usize = 16;

/// Blocks in a leg. Each leg of a trajectory has a generator of its own, so it can be run before those ahead of it.
pub const LEG: usize = 32;

/// Sixteen Xoshiro256+ generators side by side. What a replica draws depends on its seed and number alone.
#[derive(Clone)]
pub struct Streams {
    /// Each lane's leg `k` is seeded from its key plus `k`.
    keys: [u64; LANES],
    /// The blocks of the current leg that have ended.
    blocks: usize,
    words: [[u64; LANES]; 4],
}

impl Streams {
    /// The streams of replicas `first..first + LANES`.
    pub fn new(seed: u64, first: usize) -> Self {
        Self::keyed(&|lane| scrambled(scrambled(seed).wrapping_add((first + lane) as u64)))
    }

    fn keyed(key: &dyn Fn(usize) -> u64) -> Self {
        let mut streams = Self { keys: [0; LANES], blocks: 0, words: [[0; LANES]; 4] };
        for lane in 0..LANES {
            streams.keys[lane] = key(lane);
            let mut seeder = SplitMix64::seed_from_u64(scrambled(streams.keys[lane]));
            for word in &mut streams.words {
                word[lane] = seeder.next_u64();
            }
        }
        streams
    }

    /// Further streams for the same replicas, independent of these.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self::keyed(&|lane| scrambled(!self.keys[lane]))
    }

    /// The streams at the start of the leg that comes so many after the current one.
    #[must_use]
    pub(super) fn skipping(&self, legs: usize) -> Self {
        Self::keyed(&|lane| self.keys[lane].wrapping_add(legs as u64))
    }

    /// The first `width` lanes at the start of the current leg, then the same at the next leg, and so on.
    #[must_use]
    pub(super) fn staggered(&self, width: usize) -> Self {
        Self::keyed(&|lane| self.keys[lane % width].wrapping_add((lane / width) as u64))
    }

    /// Notes that all numbers of a block have been drawn.
    pub(super) fn end_block(&mut self) {
        self.blocks += 1;
        if self.blocks == LEG {
            *self = self.skipping(1);
        }
    }

    /// Fills chunks with uniform numbers strictly between 0 and 1, each lane from its own stream.
    /// Each number has the 52 leading bits of an output of its own.
    pub fn fill(&mut self, chunks: &mut [Chunk]) {
        dispatch!(Level::new(), simd => fill(simd, &mut self.words, chunks));
    }
}

fn scrambled(value: u64) -> u64 {
    SplitMix64::seed_from_u64(value).next_u64()
}

#[inline(always)]
fn fill<S: Simd>(simd: S, words: &mut [[u64; LANES]; 4], chunks: &mut [Chunk]) {
    // Two of the processor's own vectors at a time: their state stays in registers, and their work overlaps.
    let width = S::u64s::LEN;
    for first in (0..LANES).step_by(2 * width) {
        let lanes = [first..first + width, first + width..first + 2 * width];
        let mut states = [[S::u64s::splat(simd, 0); 4]; 2];
        for (state, lanes) in states.iter_mut().zip(&lanes) {
            for (word, stored) in state.iter_mut().zip(&*words) {
                *word = S::u64s::from_slice(simd, &stored[lanes.clone()]);
            }
        }
        for chunk in &mut *chunks {
            for (state, lanes) in states.iter_mut().zip(&lanes) {
                uniform::<S>(next::<S>(state)).store_slice(&mut chunk[lanes.clone()]);
            }
        }
        for (state, lanes) in states.iter().zip(&lanes) {
            for (word, stored) in state.iter().zip(&mut *words) {
                word.store_slice(&mut stored[lanes.clone()]);
            }
        }
    }
}

#[inline(always)]
fn next<S: Simd>([a, b, c, d]: &mut [S::u64s; 4]) -> S::u64s {
    let (output, shifted) = (*a + *d, *b << 17);
    *c ^= *a;
    *d ^= *b;
    *b ^= *c;
    *a ^= *d;
    *c ^= shifted;
    *d = *d << 45 | *d >> 19;
    output
}

#[inline(always)]
fn uniform<S: Simd>(bits: S::u64s) -> S::f64s {
    let from_one_to_two: S::f64s = (bits >> 12 | 1f64.to_bits()).bitcast();
    from_one_to_two - (1.0 - f64::EPSILON / 2.0)
}

/// A uniform number from the output of SplitMix64 at a place, counted from 1, in the sequence of each seed.
#[inline(always)]
pub(super) fn split_mix<S: Simd>(seeds: S::u64s, place: u64) -> S::f64s {
    let mut bits = seeds + place.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30) * 0xbf58_476d_1ce4_e5b9;
    bits = (bits ^ bits >> 27) * 0x94d0_49bb_1331_11eb;
    uniform::<S>(bits ^ bits >> 31)
}

#[cfg(test)]
mod tests {
    use rand_xoshiro::Xoshiro256Plus;

    use super::*;

    #[test]
    fn further_numbers_are_the_named_generator() {
        #[inline(always)]
        fn at<S: Simd>(simd: S, seed: u64, place: u64) -> f64 {
            split_mix::<S>(S::u64s::splat(simd, seed), place)[0]
        }
        let mut reference = SplitMix64::seed_from_u64(7);
        for place in 1..5 {
            let expected = ((reference.next_u64() >> 12) as f64 + 0.5) * f64::EPSILON;
            assert_eq!(dispatch!(Level::new(), simd => at(simd, 7, place)), expected);
        }
    }

    #[test]
    fn each_lane_is_the_named_generator() {
        let mut chunks = [[0.0; LANES]; 6];
        let mut streams = Streams::new(7, 16);
        streams.fill(&mut chunks[..3]);
        streams.fill(&mut chunks[3..]);
        for lane in 0..LANES {
            let mut reference = Xoshiro256Plus::seed_from_u64(scrambled(streams.keys[lane]));
            for chunk in chunks {
                assert_eq!(chunk[lane], ((reference.next_u64() >> 12) as f64 + 0.5) * f64::EPSILON);
            }
        }
    }
}
