//! The range of some numbers.

/// The least and the greatest. NaN is passed over.
#[inline]
pub fn extremes(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[least, greatest], value| {
        [if value < least { value } else { least }, if value > greatest { value } else { greatest }]
    })
}
