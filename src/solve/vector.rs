//! Arithmetic on long vectors. Sums run in eight fixed lanes, so every processor gives the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use crate::extremes::extremes;

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let lanes = dispatch!(Level::new(), simd => {
        let mut lanes = f64x8::splat(simd, 0.0);
        for (left, right) in left.iter().zip(right) {
            lanes += f64x8::from_slice(simd, left) * f64x8::from_slice(simd, right);
        }
        lanes.to_array()
    });
    left_rest.iter().zip(right_rest).map(|(left, right)| left * right).chain(lanes).sum()
}

/// Adds `factor × vector + constant` to `sums`.
pub fn add(sums: &mut [f64], factor: f64, vector: &[f64], constant: f64) {
    let (vector, vector_rest) = vector[..sums.len()].as_chunks::<8>();
    let (sums, sums_rest) = sums.as_chunks_mut::<8>();
    dispatch!(Level::new(), simd => for (sums, vector) in sums.iter_mut().zip(vector) {
        (f64x8::from_slice(simd, sums) + (f64x8::from_slice(simd, vector) * factor + constant)).store_slice(sums);
    });
    for (sum, entry) in sums_rest.iter_mut().zip(vector_rest) {
        *sum += entry * factor + constant;
    }
}

/// The least and the greatest entry. NaN is passed over.
pub fn range(vector: &[f64]) -> [f64; 2] {
    let (chunks, rest) = vector.as_chunks::<8>();
    let [least, greatest] = dispatch!(Level::new(), simd => {
        let (mut least, mut greatest) = (f64x8::splat(simd, f64::INFINITY), f64x8::splat(simd, f64::NEG_INFINITY));
        for chunk in chunks {
            let chunk = f64x8::from_slice(simd, chunk);
            least = chunk.simd_lt(least).select(chunk, least);
            greatest = chunk.simd_gt(greatest).select(chunk, greatest);
        }
        [least.to_array(), greatest.to_array()]
    });
    let with_rest = |lanes: [f64; 8]| extremes(lanes.iter().chain(rest).copied());
    [with_rest(least)[0], with_rest(greatest)[1]]
}

/// The greatest absolute value.
pub fn magnitude(values: impl IntoIterator<Item = f64>) -> f64 {
    let [_, greatest] = extremes(values.into_iter().map(f64::abs));
    greatest
}
