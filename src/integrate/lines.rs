//! Next states that are affine in a free draw or in a state. Two evaluations of a whole batch give all their lines.

use super::branch::{Leaves, Role};
use super::laws::{Layouts, free_law};
use super::spread::Stretch;
use super::{CAPACITY, Task, bits};
use crate::Result;
use crate::model::{Batch, Continuous, Cut, DrawLaw, Law};

/// All of a uniform law.
const EVEN: Stretch = Stretch {
    law: Continuous::Uniform,
    ends: [
        Cut { at: 0.0, below: 0.0, above: 1.0, partial_moment: 0.0 },
        Cut { at: 1.0, below: 1.0, above: 0.0, partial_moment: 0.0 },
    ],
};

/// Targets of one branch that move in a straight line as a state crosses its part of a bin.
pub struct StateLine {
    pub lane: usize,
    pub state: usize,
    pub outputs: u64,
}

pub struct Lines<'a> {
    task: Task<'a>,
    /// The draws that move their targets in a straight line where they are free, one bit each.
    pub draws: u64,
    /// Those of them whose law varies.
    varying: u64,
    /// For each draw, its targets and its whole range.
    known: Vec<(u64, Stretch)>,
    layouts: Layouts,
    depth: u32,
    pub along_states: Vec<StateLine>,
    /// For each target and end of its line, its value in each lane.
    ends: Vec<[[f64; CAPACITY]; 2]>,
}

impl<'a> Lines<'a> {
    /// `binned` has the targets that are cut into bins. No others can move in a straight line.
    pub fn new(task: Task<'a>, roles: &[Role], binned: u64, depth: u32) -> Self {
        let (mut draws, mut varying, mut known, mut layouts) = (0, 0, Vec::new(), Layouts::new(true));
        for (at, (draw, role)) in task.kernel.dynamics.draws().iter().zip(roles).enumerate() {
            let outputs = if let Role::Free(outputs) = role { *outputs } else { 0 };
            let is_straight = outputs != 0 && outputs & (draw.influence.nonlinear | !binned) == 0;
            draws |= u64::from(is_straight) << at;
            varying |= u64::from(matches!(draw.law, DrawLaw::Varying(..))) << at;
            known.push(match draw.law {
                DrawLaw::Fixed(Law::Continuous(law)) if is_straight => {
                    (outputs, whole(&mut layouts, law, depth))
                }
                _ => (outputs, EVEN),
            });
        }
        let ends = vec![[[0.0; CAPACITY]; 2]; task.to.axes.len()];
        Self { task, draws, varying, known, layouts, depth, along_states: Vec::new(), ends }
    }

    /// Brings what [`of_draw`](Self::of_draw) gives up to date for a lane.
    #[inline]
    pub fn prepare(&mut self, draw: usize, batch: &Batch, lane: usize) {
        if self.varying >> draw & 1 == 1 {
            let law = free_law(&self.task.kernel.dynamics.draws()[draw], batch, lane);
            self.known[draw].1 = whole(&mut self.layouts, law, self.depth);
        }
    }

    /// The targets of a free draw, and its range.
    #[inline]
    pub fn of_draw(&self, draw: usize) -> (u64, &Stretch) {
        (self.known[draw].0, &self.known[draw].1)
    }

    pub fn of_state(line: &StateLine) -> (u64, &'static Stretch) {
        (line.outputs, &EVEN)
    }

    /// A target's values at both ends of its line.
    #[inline]
    pub fn ends(&self, lane: usize, axis: usize) -> [f64; 2] {
        [self.ends[axis][0][lane], self.ends[axis][1][lane]]
    }

    /// Steps the batch with the free draws at each end. Its other outputs are then those of the branches.
    pub fn follow_draws(&mut self, leaves: &mut Leaves<'_>) -> Result<()> {
        let used = self.draws & leaves.branches.iter().fold(0, |used, branch| used | branch.free);
        if used == 0 {
            self.task.kernel.dynamics.step(leaves.batch);
            return Ok(());
        }
        let moved = |known: &[(u64, _)], draws: u64| bits(draws).fold(0, |all, draw| all | known[draw].0);
        let targets = moved(&self.known, used);
        for side in 0..2 {
            for draw in bits(used) {
                self.put_at_end(leaves, draw, side);
            }
            self.task.kernel.dynamics.step(leaves.batch);
            leaves.check(&self.task, targets, &|branch| moved(&self.known, branch.free & used))?;
            for axis in bits(targets) {
                self.ends[axis][side][..leaves.branches.len()].copy_from_slice(leaves.batch.output(axis));
            }
        }
        Ok(())
    }

    fn put_at_end(&mut self, Leaves { branches, batch, .. }: &mut Leaves<'_>, draw: usize, side: usize) {
        let column = batch.shape().draw(draw);
        if self.varying >> draw & 1 == 0 {
            let end = self.known[draw].1.ends[side].at;
            for (value, branch) in batch.column_mut(column).iter_mut().zip(*branches) {
                *value = if branch.free >> draw & 1 == 1 { end } else { *value };
            }
        } else {
            for lane in (0..branches.len()).filter(|lane| branches[*lane].free >> draw & 1 == 1) {
                self.prepare(draw, batch, lane);
                batch.column_mut(column)[lane] = self.known[draw].1.ends[side].at;
            }
        }
    }

    /// Finds the ends of the lines along states, and leaves the batch as it was.
    pub fn follow_states(&mut self, Leaves { points, branches, batch }: &mut Leaves<'_>) {
        let states = self.along_states.iter().fold(0, |set, line| set | 1 << line.state);
        let mut kept = [0.0; CAPACITY];
        for state in bits(states) {
            let lines = self.along_states.iter().filter(|line| line.state == state);
            kept[..branches.len()].copy_from_slice(batch.input(state));
            for side in 0..2 {
                let values = batch.column_mut(state);
                for line in lines.clone() {
                    let (low, width) = points.stretch(branches[line.lane].point, state);
                    values[line.lane] = low + width * side as f64;
                }
                self.task.kernel.dynamics.step(batch);
                for &StateLine { lane, outputs, .. } in lines.clone() {
                    bits(outputs).for_each(|axis| self.ends[axis][side][lane] = batch.output(axis)[lane]);
                }
            }
            batch.column_mut(state).copy_from_slice(&kept[..branches.len()]);
        }
        if states != 0 {
            self.task.kernel.dynamics.step(batch);
        }
    }
}

fn whole(layouts: &mut Layouts, law: Continuous, depth: u32) -> Stretch {
    let cuts = layouts.find(law, 1, depth);
    Stretch { law, ends: [cuts[0], cuts[cuts.len() - 1]] }
}
