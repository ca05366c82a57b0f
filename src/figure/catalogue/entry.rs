//! What the catalogue holds for each figure.

use super::{FigureSubject, Planned, Sources};
use crate::figure::Chart;

pub struct Figure {
    pub id: &'static str,
    /// `None` if the figure does not suit the experiment.
    pub(super) plan: fn(&FigureSubject<'_>) -> Option<Planned>,
    /// `None` until there is something to show.
    pub chart: fn(&Sources<'_>) -> Option<Chart>,
}

impl Figure {
    pub fn planned(&self, subject: &FigureSubject<'_>) -> Option<Planned> {
        Some(Planned { id: self.id, ..(self.plan)(subject)? })
    }
}
