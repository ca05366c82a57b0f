//! Functions of vectors, from arithmetic that is the same on every processor.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use fearless_simd::prelude::*;

use crate::model::{Extremes, TO_BITS, Vector};

/// The largest size of an exponent whose power is a normal number.
const LARGEST_EXPONENT: f64 = 708.0;

/// With the coefficients from the highest power.
#[inline(always)]
pub fn polynomial<S: Simd, const N: usize>(simd: S, coefficients: [f64; N], x: Vector<S>) -> Vector<S> {
    let mut sum = Vector::<S>::splat(simd, coefficients[0]);
    for coefficient in &coefficients[1..] {
        sum = sum * x + *coefficient;
    }
    sum
}

/// The logarithm of a positive number, to 1e-12.
#[inline(always)]
pub fn log<S: Simd>(simd: S, x: Vector<S>) -> Vector<S> {
    // x = 2^exponent × mantissa, with the mantissa near 1; then the series of 2·atanh.
    let biased = (x * SQRT_2).bitcast::<S::u64s>() >> 52;
    let exponent = (biased | TO_BITS.to_bits()).bitcast::<Vector<S>>() - (TO_BITS + 1023.0);
    let mantissa = (x.bitcast::<S::u64s>() + (1023 << 52) - (biased << 52)).bitcast::<Vector<S>>();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = [2.0 / 13.0, 2.0 / 11.0, 2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0];
    exponent * LN_2 + ratio * polynomial(simd, series, ratio * ratio)
}

/// The exponential to 1e-12, or the nearest that is a normal number.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: Vector<S>) -> Vector<S> {
    // e^x = 2^exponent × e^rest, with a small rest; then Taylor's series.
    let x = x.greater(-LARGEST_EXPONENT).lesser(LARGEST_EXPONENT);
    let exponent = (x * LOG2_E).round_ties_even();
    let power = ((exponent + (TO_BITS + 1023.0)).bitcast::<S::u64s>() << 52).bitcast::<Vector<S>>();
    let series = [
        1.0 / 3628800.0,
        1.0 / 362880.0,
        1.0 / 40320.0,
        1.0 / 5040.0,
        1.0 / 720.0,
        1.0 / 120.0,
        1.0 / 24.0,
        1.0 / 6.0,
        0.5,
        1.0,
        1.0,
    ];
    power * polynomial(simd, series, x - exponent * LN_2)
}
