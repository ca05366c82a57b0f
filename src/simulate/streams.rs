//! Random numbers: one stream for each replica, sixteen at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::model::{Chunk, LANES};

/// Sixteen Xoshiro256+ generators side by side. What a replica draws depends on its seed and number alone.
#[derive(Clone)]
pub struct Streams {
    words: [[u64; LANES]; 4],
}

impl Streams {
    /// The streams of replicas `first..first + LANES`.
    pub fn new(seed: u64, first: usize) -> Self {
        let mut words = [[0; LANES]; 4];
        for lane in 0..LANES {
            let mut seeder = seeder(seed, first + lane);
            words.iter_mut().for_each(|word| word[lane] = seeder.next_u64());
        }
        Self { words }
    }

    /// Further streams for the same replicas, independent of these.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self { words: self.words.map(|lanes| lanes.map(scrambled)) }
    }

    /// Fills chunks with uniform numbers strictly between 0 and 1, each lane from its own stream.
    ///
    /// Each output serves two chunks, the second with its halves swapped. Both numbers have 52 uniform bits,
    /// of which the leading 32 are independent.
    pub fn fill(&mut self, chunks: &mut [Chunk]) {
        dispatch!(Level::new(), simd => fill(simd, &mut self.words, chunks));
    }
}

fn scrambled(value: u64) -> u64 {
    SplitMix64::seed_from_u64(value).next_u64()
}

fn seeder(seed: u64, replica: usize) -> SplitMix64 {
    SplitMix64::seed_from_u64(scrambled(scrambled(seed).wrapping_add(replica as u64)))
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
        for pair in chunks.chunks_mut(2) {
            for ([a, b, c, d], lanes) in states.iter_mut().zip(&lanes) {
                let bits = *a + *d;
                uniform::<S>(bits).store_slice(&mut pair[0][lanes.clone()]);
                if let Some(second) = pair.get_mut(1) {
                    uniform::<S>(bits << 32 | bits >> 32).store_slice(&mut second[lanes.clone()]);
                }
                let shifted = *b << 17;
                *c ^= *a;
                *d ^= *b;
                *b ^= *c;
                *a ^= *d;
                *c ^= shifted;
                *d = *d << 45 | *d >> 19;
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
fn uniform<S: Simd>(bits: S::u64s) -> S::f64s {
    let from_one_to_two: S::f64s = (bits >> 12 | 1f64.to_bits()).bitcast();
    from_one_to_two - (1.0 - f64::EPSILON / 2.0)
}

#[cfg(test)]
mod tests {
    use rand_xoshiro::Xoshiro256Plus;

    use super::*;

    #[test]
    fn each_lane_is_the_named_generator() {
        let mut chunks = [[0.0; LANES]; 6];
        let mut streams = Streams::new(7, 16);
        streams.fill(&mut chunks[..2]);
        streams.fill(&mut chunks[2..]);
        for lane in 0..LANES {
            let mut reference = Xoshiro256Plus::from_rng(&mut seeder(7, 16 + lane));
            for pair in chunks.chunks(2) {
                let bits = reference.next_u64();
                let expected =
                    [bits, bits.rotate_left(32)].map(|bits| ((bits >> 12) as f64 + 0.5) * f64::EPSILON);
                assert_eq!([pair[0][lane], pair[1][lane]], expected);
            }
        }
    }
}
