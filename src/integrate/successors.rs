//! The cells that one step can lead to, before any cells are numbered.

use super::{Lander, Placer, Regions, Task};
use crate::Result;
use crate::grid::{Code, Grid};

pub struct Successors<'a> {
    from: &'a Grid,
    regions: Regions<'a>,
    lander: Lander<'a>,
    placer: Placer<'a>,
    /// The inputs that the targets depend on, and their bounds in the latest step if that had one region.
    read: Vec<usize>,
    latest: Option<Vec<[f64; 2]>>,
    /// The codes that the latest step leads to, in order.
    pub codes: Vec<Code>,
}

impl<'a> Successors<'a> {
    /// For a task whose grid `to` is not whole. Only the axes of its grids matter.
    pub fn new(task: Task<'a>) -> Self {
        let (lander, placer) = task.landing();
        let is_read = |input: &usize| task.kernel.dynamics.influence(*input).total & task.targets() != 0;
        Self {
            from: task.from,
            regions: Regions::new(task.kernel, task.problem),
            lander,
            placer,
            read: (0..task.kernel.inputs.len()).filter(is_read).collect(),
            latest: None,
            codes: Vec::new(),
        }
    }

    /// Finds the codes that an action leads to from a cell. Returns the work done.
    pub fn step(&mut self, cell: Code, action: usize) -> Result<u64> {
        let Self { from, regions, lander, placer, read, latest, codes } = self;
        let states: Vec<[f64; 2]> = from.decode(cell).map(|(axis, at)| axis.bounds(at).into()).collect();
        let mut earlier = latest.take();
        if earlier.is_none() {
            codes.clear();
        }
        regions.of_box(&states, action, |bounds, weight| {
            *latest = (weight == 1.0).then(|| read.iter().map(|input| bounds[*input]).collect());
            // Actions in a row often differ only in what these targets do not read.
            match earlier.take() {
                Some(earlier) if Some(&earlier) == latest.as_ref() => return Ok(()),
                Some(_) => codes.clear(),
                None => {}
            }
            lander.land(bounds, weight, &mut |landing| placer.reach(landing, codes))
        })?;
        codes.sort_unstable();
        codes.dedup();
        Ok(std::mem::take(&mut lander.parts.inspector.program.work))
    }
}
