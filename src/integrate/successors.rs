//! The cells that one step can lead to, before any cells are numbered.

use super::{Lander, Placer, Regions, Task};
use crate::Result;
use crate::grid::{Code, Grid};

pub struct Successors<'a> {
    from: &'a Grid,
    regions: Regions<'a>,
    lander: Lander<'a>,
    placer: Placer<'a>,
}

impl<'a> Successors<'a> {
    /// For a task whose grid `to` is not whole. Only the axes of its grids matter.
    pub fn new(task: Task<'a>) -> Self {
        let (lander, placer) = task.landing();
        Self { from: task.from, regions: Regions::new(task.kernel, task.problem), lander, placer }
    }

    /// Visits the codes that an action leads to from a cell, some of them many times. Returns the work done.
    pub fn visit(&mut self, cell: Code, action: usize, visit: &mut dyn FnMut(Code)) -> Result<u64> {
        let Self { from, regions, lander, placer } = self;
        let states: Vec<[f64; 2]> = from.decode(cell).map(|(axis, at)| axis.bounds(at).into()).collect();
        regions.of_box(&states, action, |bounds, weight| {
            lander.land(bounds, weight, &mut |landing| placer.reach(landing, visit))
        })?;
        Ok(std::mem::take(&mut lander.parts.inspector.program.work))
    }
}
