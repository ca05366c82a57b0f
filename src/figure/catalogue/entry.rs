//! What the catalogue holds for each figure.

use super::{Planned, Sources, Subject};
use crate::figure::Chart;

pub struct Figure {
    pub id: &'static str,
    /// `None` if the figure does not suit the experiment.
    pub(super) plan: fn(&Subject<'_>) -> Option<Planned>,
    /// `None` until there is something to show.
    pub chart: fn(&Sources<'_>) -> Option<Chart>,
}

impl Figure {
    pub fn planned(&self, subject: &Subject<'_>) -> Option<Planned> {
        Some(Planned { id: self.id, ..(self.plan)(subject)? })
    }
}
