//! Cuts a long loop into blocks, between which the computation can pause.

use std::ops::Range;

/// The work of one block: far less than that between two pauses, and far more than it takes to count it.
const BLOCK_WORK: usize = 200_000;

/// So many items in stretches short enough to run without a pause, each with its share of the work.
pub fn blocks(count: usize, work: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
    let work_per_item = work.div_ceil(count);
    let length = (BLOCK_WORK / work_per_item).max(1);
    (0..count).step_by(length).map(move |start| {
        let end = count.min(start + length);
        (start..end, work_per_item * (end - start))
    })
}
