//! The cells that one step can lead to, before any cells are numbered.

use super::{Lander, Placer, Regions, Task};
use crate::Result;
use crate::grid::{Code, Grid};

/// Repeats are dropped whenever the list has doubled, and grown by at least so many.
const REPEATS: usize = 1024;
/// The most work of listing one step's cells, which is about a second.
const MAX_WORK: u64 = 1_000_000_000;

pub struct Successors<'a> {
    from: &'a Grid,
    regions: Regions<'a>,
    lander: Lander<'a>,
    placer: Placer<'a>,
    /// The inputs that the targets depend on, and their bounds in the latest step if that had one region.
    read: Vec<usize>,
    latest: Option<Vec<[f64; 2]>>,
    enough: usize,
    /// The codes that the latest step leads to, in order.
    pub codes: Vec<Code>,
    /// Whether they are known to be those of the step before.
    pub is_repeat: bool,
}

impl<'a> Successors<'a> {
    /// For a task whose grid `to` is not whole. Only the axes of its grids matter. A step may stop listing once it has
    /// more codes than `enough`.
    pub fn new(task: Task<'a>, enough: usize) -> Self {
        let (lander, placer) = task.landing();
        let is_read = |input: &usize| task.kernel.dynamics.influence(*input).total & task.targets() != 0;
        Self {
            from: task.from,
            regions: Regions::new(task.kernel, task.problem),
            lander,
            placer,
            read: (0..task.kernel.inputs.len()).filter(is_read).collect(),
            latest: None,
            enough,
            codes: Vec::new(),
            is_repeat: false,
        }
    }

    /// Finds the codes that an action leads to from a cell. Returns the work done, or nothing if it was too much.
    pub fn step(&mut self, cell: Code, action: usize) -> Result<Option<u64>> {
        let Self { from, regions, lander, placer, read, latest, enough, codes, is_repeat } = self;
        let states: Vec<[f64; 2]> = from.decode(cell).map(|(axis, at)| axis.bounds(at).into()).collect();
        let mut earlier = latest.take();
        if earlier.is_none() {
            codes.clear();
        }
        *is_repeat = false;
        let mut listing = 0;
        regions.of_box(&states, action, |bounds, weight| {
            *latest = (weight == 1.0).then(|| read.iter().map(|input| bounds[*input]).collect());
            // Actions in a row often differ only in what these targets do not read.
            let earlier = earlier.take();
            *is_repeat = earlier.is_some() && earlier == *latest;
            if *is_repeat {
                return Ok(());
            } else if earlier.is_some() {
                codes.clear();
            }
            let mut distinct = 0;
            lander.land_until(bounds, weight, &mut |landing| {
                let work = placer.encode(landing);
                codes.extend(placer.coded.iter().map(|(code, _)| code));
                if codes.len() > 2 * distinct + REPEATS {
                    distinct = drop_repeats(codes);
                }
                listing += work;
                (distinct <= *enough && listing <= MAX_WORK).then_some(work)
            })
        })?;
        if !*is_repeat {
            drop_repeats(codes);
        }
        let work = std::mem::take(&mut lander.parts.inspector.program.work);
        Ok((listing <= MAX_WORK).then_some(work))
    }
}

/// Returns how many are left.
fn drop_repeats(codes: &mut Vec<Code>) -> usize {
    codes.sort_unstable();
    codes.dedup();
    codes.len()
}
