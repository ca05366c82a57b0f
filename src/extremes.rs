//! The least and the greatest of some numbers.

/// Both of them. NaN is passed over.
#[inline]
pub fn extremes(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let widen = |[least, greatest]: [f64; 2], value| [lesser(value, least), greater(value, greatest)];
    values.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

/// Those of the finite values, if there are any.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let [least, greatest] = extremes(values.into_iter().filter(|value| value.is_finite()));
    (least <= greatest).then_some([least, greatest])
}

/// The greatest less the least.
pub fn span(values: impl IntoIterator<Item = f64>) -> f64 {
    let [least, greatest] = extremes(values);
    greatest - least
}

/// Unlike `f64::min`, this is one instruction everywhere. With a NaN it gives `other`.
#[inline(always)]
pub fn lesser(one: f64, other: f64) -> f64 {
    if one < other { one } else { other }
}

#[inline(always)]
pub fn greater(one: f64, other: f64) -> f64 {
    if one > other { one } else { other }
}
