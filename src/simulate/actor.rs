//! From chosen actions to the values that a model reads.

use super::step::Lanes;
use super::{BLOCK, Step};
use crate::Result;
use crate::grid::{Availability, Grid, Problem};
use crate::model::{Batch, LANES};

/// Writes the values of chosen actions into a batch, and replaces those that `allow` forbids at the exact state.
pub struct Actor {
    first_column: usize,
    /// For each action variable, its value in each action.
    values: Vec<Vec<f64>>,
    availability: Option<Availability>,
}

impl Actor {
    pub fn new(problem: &Problem) -> Self {
        Self {
            first_column: problem.states.axes.len(),
            values: problem.actions.columns(),
            availability: problem.availability(BLOCK),
        }
    }

    /// Finds the cells of the states in the window, which has a chunk for each of `steps`, and takes the actions
    /// that `choose` picks there.
    #[inline]
    pub fn act(
        &mut self,
        grid: &Grid,
        batch: &mut Batch,
        steps: &mut [Step],
        mut choose: impl FnMut(&Lanes) -> Lanes,
    ) -> Result<()> {
        grid.locate_lanes(batch, 0, |step, cells| steps[step].from = cells);
        for step in steps.iter_mut() {
            step.action = choose(&step.from);
        }
        self.set(batch, steps)
    }

    /// Sets the actions in the window, whose states must be known if availability depends on them.
    pub fn set(&mut self, batch: &mut Batch, steps: &[Step]) -> Result<()> {
        // Through a `Vec`, each lane would load the address and length of the values again.
        for (column, values) in (self.first_column..).zip(self.values.iter().map(Vec::as_slice)) {
            for (chunk, step) in batch.column_mut(column).as_chunks_mut::<LANES>().0.iter_mut().zip(steps) {
                for (value, action) in chunk.iter_mut().zip(&step.action) {
                    *value = values[*action as usize];
                }
            }
        }
        self.availability.as_mut().map_or(Ok(()), |availability| availability.enforce(batch))
    }
}
