//! The probability that rows have in common, on which minorization and the choice of a reference bin rest.

/// For each cell, the least probability that any of these dense rows gives it.
pub fn common_part(rows: impl IntoIterator<Item: AsRef<[f64]>>) -> Vec<f64> {
    let mut rows = rows.into_iter();
    let Some(first) = rows.next() else { return Vec::new() };
    let mut common = first.as_ref().to_vec();
    for row in rows {
        if common.iter().all(|least| *least == 0.0) {
            break;
        }
        for (least, probability) in common.iter_mut().zip(row.as_ref()) {
            *least = least.min(*probability);
        }
    }
    common
}
