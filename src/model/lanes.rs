//! Vector arithmetic on chunks, a processor's own vector at a time. Wider ones would spill out of the registers
//! that WebAssembly has.

#[cfg(target_arch = "wasm32")]
use std::arch::wasm32::v128;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::batch::{Chunk, LANES};

pub type Vector<S> = <S as Simd>::f64s;

/// Sets `$result` lane by lane from chunks, as `lanewise!(simd, sum, a @ one, b @ other => a + b)`. The
/// result may be one of them.
macro_rules! lanewise {
    ($simd:ident, $result:expr, $($operand:ident @ $chunk:expr),* => $value:expr) => {
        for first in (0..$crate::model::LANES).step_by($crate::model::Vector::<S>::LEN) {
            let lanes = first..first + $crate::model::Vector::<S>::LEN;
            $(let $operand = $crate::model::Vector::<S>::from_slice($simd, &$chunk[lanes.clone()]);)*
            let value: $crate::model::Vector<S> = $value;
            value.store_slice(&mut $result[lanes]);
        }
    };
}
pub(crate) use lanewise;

/// Adding zero keeps the compiler from making this a call, which WebAssembly would take longer over.
#[inline(always)]
pub fn copy<S: Simd>(simd: S, from: &Chunk, to: &mut Chunk) {
    lanewise!(simd, to, value @ from => value + 0.0);
}

/// In each lane, `label` of the position that [`nearest_index`](super::nearest_index) gives.
#[inline(always)]
pub fn nearest<S: Simd>(simd: S, members: &[f64], values: &Chunk, label: impl Fn(usize) -> f64) -> Chunk {
    let mut labels = [0.0; LANES];
    lanewise!(simd, labels, value @ values => {
        let mut gap = (value - members[0]).abs();
        let mut best = Vector::<S>::splat(simd, label(0));
        for (at, member) in members.iter().enumerate().skip(1) {
            let other = (value - *member).abs();
            best = other.simd_lt(gap).select(Vector::<S>::splat(simd, label(at)), best);
            gap = other.lesser(gap);
        }
        best
    });
    labels
}

/// The lesser and the greater in each lane, or `other` where they are equal or either is NaN. Unlike `min` and
/// `max`, these are one instruction in WebAssembly too, and agree on every processor.
pub trait Extremes<S: Simd>: SimdFloat<S, Element = f64> {
    #[inline(always)]
    fn lesser(self, other: impl SimdInto<Self, S>) -> Self {
        let other: Self = other.simd_into(self.token());
        #[cfg(target_arch = "wasm32")]
        return pairwise(other, self, std::arch::wasm32::f64x2_pmin);
        #[cfg(not(target_arch = "wasm32"))]
        self.simd_lt(other).select(self, other)
    }

    #[inline(always)]
    fn greater(self, other: impl SimdInto<Self, S>) -> Self {
        let other: Self = other.simd_into(self.token());
        #[cfg(target_arch = "wasm32")]
        return pairwise(other, self, std::arch::wasm32::f64x2_pmax);
        #[cfg(not(target_arch = "wasm32"))]
        self.simd_gt(other).select(self, other)
    }
}

/// Applies an instruction that the SIMD library does not offer, and that the compiler does not find.
#[cfg(target_arch = "wasm32")]
#[inline(always)]
fn pairwise<S: Simd, V: SimdFloat<S, Element = f64>>(
    mut a: V,
    b: V,
    instruction: fn(v128, v128) -> v128,
) -> V {
    use std::arch::wasm32::{f64x2, f64x2_extract_lane as lane};
    for at in (0..V::LEN).step_by(2) {
        let result = instruction(f64x2(a[at], a[at + 1]), f64x2(b[at], b[at + 1]));
        (a[at], a[at + 1]) = (lane::<0>(result), lane::<1>(result));
    }
    a
}

impl<S: Simd, V: SimdFloat<S, Element = f64>> Extremes<S> for V {}

/// Adding this to a whole number below 2³² puts it in the low bits. A cast is slow in WebAssembly.
pub const TO_BITS: f64 = (1u64 << 52) as f64;

#[inline(always)]
pub fn whole_numbers<S: Simd>(simd: S, chunk: &Chunk) -> [u32; LANES] {
    let (low, high) = (f64x8::from_slice(simd, &chunk[..8]), f64x8::from_slice(simd, &chunk[8..]));
    simd.narrow_u64x8((low + TO_BITS).to_bits(), (high + TO_BITS).to_bits()).to_array()
}

/// In each lane, the whole number below `counts` that a uniform number picks.
#[inline(always)]
pub fn pick_below<S: Simd>(simd: S, counts: &Chunk, uniforms: &Chunk) -> [u32; LANES] {
    let mut picks = [0.0; LANES];
    lanewise!(simd, picks, count @ counts, uniform @ uniforms => (count * uniform).floor());
    whole_numbers(simd, &picks)
}
