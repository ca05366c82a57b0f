//! A quick proof that a model mixes well: probability that all its rows have in common (Doeblin).

use std::ops::Range;

use super::finite::FiniteModel;
use super::rows::ShiftedRow;

/// Where all rows have this much probability in common, no part is weakly coupled, and a residual bounds the error:
/// it is at most the residual divided by this.
pub const WELL_MIXED: f64 = 0.01;

/// The states that the longest runs of all these rows cover, if that gives them a fair probability in common.
pub fn common_states(
    model: &FiniteModel,
    rows: &mut dyn Iterator<Item = ShiftedRow<'_>>,
) -> Option<Range<usize>> {
    let (mut start, mut end, mut density) = (0, u32::MAX, f64::INFINITY);
    for row in rows {
        let run = row.runs().iter().max_by_key(|run| run.end - run.start)?;
        start = start.max(run.start);
        end = end.min(run.end);
        density = density.min(run.density);
    }
    let states = start as usize..end as usize;
    let width: f64 = model.widths().get(states.clone())?.iter().sum();
    if density * width > WELL_MIXED { Some(states) } else { None }
}
