//! Splits each point into one branch for each combination of draws that matters there.

use std::ops::Range;

use super::laws::{Laws, Listing};
use super::points::Points;
use super::{CAPACITY, CHUNKS, Task, bits};
use crate::format::count;
use crate::grid::Availability;
use crate::model::{Batch, Continuous, Draw, DrawLaw, Law, PointMass};
use crate::{Error, Result};

/// The most branches in one row.
const MAX_BRANCHES: usize = 20_000_000;

/// A point with values for some of its draws, which are in the same lane of a batch.
#[derive(Clone, Copy)]
pub struct Branch {
    pub point: u32,
    pub row: u32,
    pub weight: f64,
    /// The continuous draws that are left free, to be traced along.
    pub free: u64,
    /// The outputs that those draws account for.
    pub traced: u64,
}

/// Branches whose draws are all settled, in the order of their rows. The batch is yet to be stepped.
pub struct Leaves<'a> {
    pub points: &'a Points<'a>,
    pub branches: &'a [Branch],
    pub batch: &'a mut Batch,
}

/// Takes in leaves, and returns the work done.
type Absorb<'a> = &'a mut dyn FnMut(&mut Leaves<'_>) -> Result<usize>;

/// What becomes of a draw.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It takes each of its outcomes, or each point of a quadrature rule.
    Listed,
    /// It is left free to account for these outputs, or else listed if another draw accounts for one already.
    Free(u64),
    /// Its mean serves.
    Averaged,
    /// It is held at a value with nothing special about it.
    Held,
}

impl Role {
    /// For a draw that tracing would be needed along to account for these outputs.
    pub fn of(draw: &Draw, outputs: u64) -> Self {
        match outputs {
            _ if draw.is_discrete() || draw.is_parameter => Self::Listed,
            0 => Self::Averaged,
            _ => Self::Free(outputs),
        }
    }

    /// The one value of a draw that is not listed.
    fn stand_in(self, draw: usize, law: Continuous) -> f64 {
        if self == Self::Held { law.sample(0.6183 + 0.0047 * draw as f64) } else { law.mean() }
    }
}

/// Branches that wait to be split on one draw. The last stage has none, and its branches are complete.
struct Stage {
    batch: Batch,
    branches: Vec<Branch>,
    draw: usize,
    laws: Laws,
}

pub struct Branches<'a> {
    task: Task<'a>,
    roles: Vec<Role>,
    stages: Vec<Stage>,
    /// The draw of each stage but the last.
    order: Vec<usize>,
    availability: Option<Availability>,
    outputs: u64,
    /// Strata of each quadrature rule.
    strata: usize,
    /// How much further than usual tails are followed, and the draws that this applies to.
    depth: u32,
    deep: u64,
    work: usize,
    /// The row of the latest complete branch, and how many it has had.
    tally: (u32, usize),
}

impl<'a> Branches<'a> {
    /// Splits on the draws that reach some outputs, in the given role for each draw.
    pub fn new(task: Task<'a>, outputs: u64, roles: Vec<Role>) -> Self {
        let draws = task.kernel.dynamics.draws();
        let is_constant = |at: usize| {
            matches!((roles[at], &draws[at].law), (Role::Averaged | Role::Held, DrawLaw::Fixed(_)))
        };
        let matters = |at: &usize| draws[*at].influence.total & outputs != 0 && !is_constant(*at);
        let soaring = task.soaring(outputs);
        // Those that others depend on come first. Then the first chance to be free goes to those that may have
        // no mean, and to the last written.
        let (mut order, mut free): (Vec<_>, Vec<_>) =
            (0..draws.len()).filter(matters).partition(|at| roles[*at] == Role::Listed);
        free.reverse();
        for soars in [1, 0] {
            order.extend(free.iter().filter(|at| soaring >> **at & 1 == soars));
        }

        let continuous = order.iter().filter(|at| !draws[**at].is_discrete()).count();
        let by_quadrature = (continuous - usize::from(!free.is_empty())).max(1);
        let budget = f64::from((16 << task.level) * by_quadrature as u32);
        let strata = (libm::pow(budget, 1.0 / by_quadrature as f64) / 2.0 + 1e-9).max(1.0) as usize;

        let stage = |draw: usize| {
            let mut batch = task.kernel.batch(CHUNKS);
            for (index, draw) in draws.iter().enumerate() {
                batch.column_mut(batch.shape().draw(index)).fill(match &draw.law {
                    DrawLaw::Fixed(Law::Continuous(law)) => roles[index].stand_in(index, *law),
                    DrawLaw::Fixed(law) => law.typical(),
                    DrawLaw::Varying(..) => 0.0,
                });
            }
            Stage { batch, branches: Vec::with_capacity(CAPACITY), draw, laws: Laws::new() }
        };
        Self {
            stages: order.iter().copied().chain([draws.len()]).map(stage).collect(),
            availability: task.problem.and_then(|problem| problem.availability(CHUNKS)),
            strata,
            depth: 0,
            outputs,
            task,
            roles,
            order,
            deep: if outputs >> task.kernel.targets.len() == 0 { u64::MAX } else { soaring },
            work: 0,
            tally: (0, 0),
        }
    }

    /// The draws that may be left free, in the order in which they get the chance.
    pub fn contenders(&self) -> impl Iterator<Item = usize> {
        self.order.iter().copied().filter(|draw| matches!(self.roles[*draw], Role::Free(_)))
    }

    /// Hands on all branches of some points, following tails to `depth`. Returns the work done.
    pub fn run(
        &mut self,
        points: &Points<'_>,
        some: Range<usize>,
        depth: u32,
        absorb: Absorb<'_>,
    ) -> Result<usize> {
        (self.work, self.tally, self.depth) = (0, (0, 0), depth);
        let mut stages = std::mem::take(&mut self.stages);
        let outcome = self.feed(points, some, &mut stages, absorb);
        stages.iter_mut().for_each(Stage::clear);
        self.stages = stages;
        outcome.map(|()| self.work)
    }

    fn feed(
        &mut self,
        points: &Points<'_>,
        some: Range<usize>,
        stages: &mut [Stage],
        absorb: Absorb<'_>,
    ) -> Result<()> {
        for first in some.clone().step_by(CAPACITY) {
            let taken = &points.all[first..some.end.min(first + CAPACITY)];
            let Stage { batch, branches, .. } = &mut stages[0];
            batch.select(0..taken.len());
            (0..batch.shape().inputs).for_each(|input| points.fill(input, first, batch.column_mut(input)));
            branches.extend(taken.iter().enumerate().map(|(at, point)| Branch {
                point: (first + at) as u32,
                row: point.row,
                weight: point.weight,
                free: 0,
                traced: 0,
            }));
            self.availability.iter_mut().try_for_each(|availability| availability.enforce(batch))?;
            self.flush(points, stages, absorb)?;
        }
        (1..stages.len()).try_for_each(|first| self.flush(points, &mut stages[first..], absorb))
    }

    /// Moves the branches of the first of `stages` on to the next.
    fn flush(&mut self, points: &Points<'_>, stages: &mut [Stage], absorb: Absorb<'_>) -> Result<()> {
        let Some((stage, later)) = stages.split_first_mut() else { return Ok(()) };
        let Some(last) = stage.branches.last() else { return Ok(()) };
        let dynamics = &self.task.kernel.dynamics;
        stage.batch.select(0..stage.branches.len());
        self.work += 8 * stage.branches.len();
        if later.is_empty() {
            self.count(last.row, stage.branches.len())?;
            // Tracing reads the laws of free draws from this batch.
            let varies = |draw: &usize| matches!(dynamics.draws()[*draw].law, DrawLaw::Varying(..));
            self.contenders().filter(varies).for_each(|draw| dynamics.prepare(draw, &mut stage.batch));
            self.work += absorb(&mut Leaves { points, branches: &stage.branches, batch: &mut stage.batch })?;
        } else {
            dynamics.prepare(stage.draw, &mut stage.batch);
            if later[0].branches.is_empty() && self.set_free(stage) {
                std::mem::swap(&mut stage.batch, &mut later[0].batch);
                std::mem::swap(&mut stage.branches, &mut later[0].branches);
                self.flush(points, later, absorb)?;
            } else {
                self.split(points, stage, later, absorb)?;
            }
        }
        stage.clear();
        Ok(())
    }

    /// Leaves a stage's draw free wherever it is used, if that is possible in every lane. Nothing then splits.
    fn set_free(&self, stage: &mut Stage) -> bool {
        let (draw, batch) = (&self.task.kernel.dynamics.draws()[stage.draw], &mut stage.batch);
        let (Role::Free(outputs), DrawLaw::Fixed(law)) = (self.roles[stage.draw], &draw.law) else {
            return false;
        };
        let used = || stage.branches.iter().zip(guard(draw, batch)).filter(|(_, guard)| **guard != 0.0);
        if used().any(|(branch, _)| branch.traced & outputs != 0) {
            return false;
        }
        for (branch, guard) in stage.branches.iter_mut().zip(guard(draw, batch)) {
            let used = if *guard == 0.0 { 0 } else { u64::MAX };
            branch.free |= used & 1 << stage.draw;
            branch.traced |= used & outputs;
        }
        batch.column_mut(batch.shape().draw(stage.draw)).fill(law.typical());
        true
    }

    fn split(
        &mut self,
        points: &Points<'_>,
        stage: &mut Stage,
        later: &mut [Stage],
        absorb: Absorb<'_>,
    ) -> Result<()> {
        let Stage { batch, branches, draw: index, laws } = stage;
        let index = *index;
        let (draw, role) = (&self.task.kernel.dynamics.draws()[index], self.roles[index]);
        let listing = Listing {
            strata: self.strata,
            // Much may hinge on a threshold that is far out in a tail.
            tail_parts: if draw.influence.nonlinear & self.outputs == 0 {
                1
            } else {
                (self.strata / 8).max(1)
            },
            depth: self.depth * (self.deep >> index & 1) as u32,
        };
        let parameters: Vec<&[f64]> = match &draw.law {
            DrawLaw::Varying(_, columns) => columns.iter().map(|column| batch.column(*column)).collect(),
            DrawLaw::Fixed(_) => Vec::new(),
        };
        // The lane that each new branch comes from, and its value of the draw. Columns are written in one go.
        let mut children = [(0, 0.0); CAPACITY];
        let mut first = later[0].branches.len();
        for (lane, (mut branch, guard)) in branches.iter().copied().zip(guard(draw, batch)).enumerate() {
            let known = laws.find(draw, &parameters, lane, listing.depth);
            let only = match (&known.law, role) {
                (Some(Law::Discrete(_)), _) if *guard == 0.0 => Some(0.0),
                (Some(Law::Continuous(law)), _) if *guard == 0.0 => Some(law.mean()),
                (Some(Law::Continuous(law)), Role::Averaged | Role::Held) => Some(role.stand_in(index, *law)),
                (Some(Law::Continuous(law)), Role::Free(outputs)) if branch.traced & outputs == 0 => {
                    (branch.free, branch.traced) = (branch.free | 1 << index, branch.traced | outputs);
                    Some(law.mean())
                }
                _ => None,
            };
            let single = [PointMass { value: only.unwrap_or(0.0), probability: 1.0 }];
            let mut outcomes = if only.is_some() { &single } else { known.outcomes(listing)? };
            while !outcomes.is_empty() {
                let (filled, next) = (later[0].branches.len(), &mut later[0].branches);
                let fitting;
                (fitting, outcomes) = outcomes.split_at(outcomes.len().min(CAPACITY - filled));
                next.extend(fitting.iter().zip(&mut children[filled..]).map(|(outcome, child)| {
                    *child = (lane, outcome.value);
                    Branch { weight: branch.weight * outcome.probability, ..branch }
                }));
                if next.len() == CAPACITY {
                    self.inherit(batch, index, &mut later[0].batch, first, &children[first..]);
                    self.flush(points, later, absorb)?;
                    first = 0;
                }
            }
        }
        let new = first..later[0].branches.len();
        self.inherit(batch, index, &mut later[0].batch, first, &children[new]);
        Ok(())
    }

    /// Gives the lanes of `next` from `first` on their own values of `draw`, and their parents' inputs and
    /// earlier draws.
    fn inherit(&self, batch: &Batch, draw: usize, next: &mut Batch, first: usize, children: &[(usize, f64)]) {
        let shape = batch.shape();
        let earlier = self.order.iter().take_while(|at| **at != draw).map(|at| shape.draw(*at));
        for column in (0..shape.inputs).chain(earlier) {
            let (given, lanes) = (batch.column(column), &mut next.column_mut(column)[first..]);
            lanes.iter_mut().zip(children).for_each(|(lane, (parent, _))| *lane = given[*parent]);
        }
        let lanes = &mut next.column_mut(shape.draw(draw))[first..];
        lanes.iter_mut().zip(children).for_each(|(lane, (_, value))| *lane = *value);
    }

    fn count(&mut self, row: u32, branches: usize) -> Result<()> {
        self.tally = (row, branches + if self.tally.0 == row { self.tally.1 } else { 0 });
        if self.tally.1 > MAX_BRANCHES {
            let message = format!(
                "one step has more combinations of draws than the limit of {}",
                count(MAX_BRANCHES as u64)
            );
            return Err(Error::too_large(message)
                .hint("merge draws that are added up, as `binomial` merges `bernoulli`s"));
        }
        Ok(())
    }
}

impl Stage {
    fn clear(&mut self) {
        self.branches.clear();
        self.batch.select(0..CAPACITY);
    }
}

/// For each lane, a number that is zero if the draw is on an untaken branch.
fn guard<'a>(draw: &Draw, batch: &'a Batch) -> &'a [f64] {
    draw.guard.map_or(&[1.0; CAPACITY], |guard| batch.column(guard))
}

impl Leaves<'_> {
    /// Checks some outputs of the stepped batch, in each lane where `applies` gives their bit.
    pub fn check(&self, task: &Task<'_>, outputs: u64, applies: &dyn Fn(&Branch) -> u64) -> Result<()> {
        for output in bits(outputs).filter(|output| !task.kernel.is_plainly_fine(self.batch, *output)) {
            for (lane, (branch, value)) in self.branches.iter().zip(self.batch.output(output)).enumerate() {
                if applies(branch) >> output & 1 == 1 && !task.kernel.admits(output, *value) {
                    return Err(task.kernel.fault(self.batch, output, lane));
                }
            }
        }
        Ok(())
    }
}
