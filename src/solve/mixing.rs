//! A quick proof that a model mixes well: probability that all its rows have in common (Doeblin).

use std::ops::Range;

use super::{FiniteModel, Moves};

/// Where all rows have this much probability in common, no part is weakly coupled, and a residual bounds the error.
pub const WELL_MIXED: f64 = 0.01;

impl FiniteModel {
    /// Whether all rows have a fair probability in common, as far as the longest run of each shows.
    pub fn is_well_mixed(&self) -> bool {
        common_states(self, &mut (0..self.pair_count()).map(|pair| self.row(pair))).is_some()
    }
}

/// The states that the longest runs of all these rows cover, if that gives them a fair probability in common.
pub fn common_states(model: &FiniteModel, rows: &mut dyn Iterator<Item = Moves<'_>>) -> Option<Range<usize>> {
    let (mut start, mut end, mut density) = (0, u32::MAX, f64::INFINITY);
    for row in rows {
        let run = row.runs().iter().max_by_key(|run| run.end - run.start)?;
        (start, end, density) = (start.max(run.start), end.min(run.end), density.min(run.density));
    }
    let states = start as usize..end as usize;
    (density * model.widths().get(states.clone())?.iter().sum::<f64>() > WELL_MIXED).then_some(states)
}
