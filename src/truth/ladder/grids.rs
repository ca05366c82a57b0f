//! The grids of a ladder's rungs, and which of them are within reach.

use super::{LEAST_RUNGS, Ladder, Subject};
use crate::grid::{Axis, Grid, MAX_CELLS, MAX_PAIRS, spaced};
use crate::quantize::MAX_ENTRIES;

impl Ladder<'_> {
    pub(super) fn dimensions(&self) -> u32 {
        self.problem.states.bins().len() as u32
    }

    /// Bins along each axis of an optimum's first rung, or parts of each bin in a policy's.
    fn first_division(&self) -> usize {
        let enough = [1, 64, 8, 4][self.dimensions().min(3) as usize];
        match self.subject {
            Subject::Policy(_) => (2 * enough / self.dimensions().max(1) as usize)
                .div_ceil(self.problem.states.bins().into_iter().max().unwrap_or(1)),
            _ => enough,
        }
    }

    pub(super) fn grid(&self, level: usize) -> Grid {
        let division = self.first_division();
        let first = match self.subject {
            Subject::Policy(_) => self.problem.states.refined(division),
            _ => self.problem.states.recut(division),
        };
        let axes = first.axes.iter().zip(&self.atoms);
        Grid {
            axes: axes
                .map(|(axis, atoms)| axis.with_points(self.end_fault.is_none(), atoms).refined(1 << level))
                .collect(),
        }
    }

    pub(super) fn actions(&self, level: usize) -> Grid {
        let mut actions = Grid::clone(&self.problem.actions);
        for (axis, variable) in actions.axes.iter_mut().zip(&self.problem.model.actions) {
            if matches!(self.subject, Subject::ContinuousOptimum) && variable.domain.is_interval() {
                let (low, high) = variable.domain.ends();
                *axis = Axis::Values(spaced(
                    low,
                    high,
                    if self.problem.actions.axes.len() > 1 { 2 } else { 8 } << level,
                ));
            }
        }
        actions
    }

    /// The cells and the rows of a rung.
    fn size(&self, level: usize) -> (f64, f64) {
        let (division, parts) = (self.first_division() as f64, f64::from(1 << level));
        let is_policy = matches!(self.subject, Subject::Policy(_));
        let cells_along = |(axis, atoms): (&Axis, &Vec<f64>)| match axis.edges() {
            Some(_) if is_policy => (axis.count() as f64 * division + atoms.len() as f64) * parts + 2.0,
            Some(_) => (division + atoms.len() as f64) * parts + 2.0,
            None => axis.count() as f64,
        };
        let cells: f64 = self.problem.states.axes.iter().zip(&self.atoms).map(cells_along).product();
        let actions: f64 = self.actions(level).axes.iter().map(|axis| axis.count() as f64).product();
        (cells, if is_policy { cells } else { cells * actions })
    }

    /// Whether a rung is within reach, and so is the rung at which there will first be an estimate.
    pub(super) fn can_afford(&self, level: usize) -> bool {
        if self.is_exact() {
            return true;
        }
        let target = level.max(LEAST_RUNGS - 1);
        let (cells, rows) = self.size(target);
        let (work, entries) = match self.sizes[..] {
            [] => (rows * f64::from(100 << self.dimensions()), rows),
            [.., (work, entries)] => {
                // Rows also grow longer, if the last two rungs show that they do.
                let per_row = |level: usize| self.sizes[level].0 as f64 / self.size(level).1;
                let lengthening =
                    if level > 1 { (per_row(level - 1) / per_row(level - 2)).max(1.0) } else { 1.0 };
                let growth = rows / self.size(level - 1).1 * lengthening;
                (work as f64 * growth, entries as f64 * growth)
            }
        };
        // An estimate at all is worth more than a further rung.
        let allowance = self.reach.work as f64 * if level < LEAST_RUNGS { 4.0 } else { 1.0 };
        cells <= MAX_CELLS as f64
            && rows <= MAX_PAIRS as f64
            && entries <= MAX_ENTRIES as f64 / 2.0
            && work <= allowance
    }
}
