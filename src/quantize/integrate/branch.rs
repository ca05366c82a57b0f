//! Splits each point into one branch for each combination of draws that matters there.

use super::{CHUNKS, Points, Task};
use crate::format::count;
use crate::grid::Availability;
use crate::model::{Batch, Continuous, Draw, DrawLaw, LANES, Law, Outcome};
use crate::{Error, Result};

const CAPACITY: usize = CHUNKS * LANES;
/// The most branches in one row.
const MAX_BRANCHES: usize = 20_000_000;

/// A point with values for some of its draws, which are in the same lane of a batch.
#[derive(Clone, Copy)]
pub struct Branch {
    pub point: u32,
    pub weight: f64,
    /// The continuous draws that are left free, to be traced along.
    pub free: u64,
    /// The outputs that those draws account for.
    pub traced: u64,
}

/// What becomes of branches once all their draws are settled.
pub trait Leaves {
    /// The outputs of interest, one bit each.
    fn outputs(&self) -> u64;

    /// The outputs that tracing along a draw would account for. With none, its mean serves.
    fn claimed_by(&self, draw: &Draw) -> u64;

    /// Prepares for a block of rows.
    fn begin(&mut self, rows: usize);

    /// Takes in branches that have been stepped, in the order of their rows. Returns the work done.
    fn absorb(&mut self, points: &Points, branches: &[Branch], batch: &mut Batch) -> Result<usize>;

    /// Ends the block.
    fn end(&mut self) {}
}

/// Branches that wait to be split on one draw. The last stage has none, and its branches are complete.
struct Stage {
    batch: Batch,
    branches: Vec<Branch>,
    draw: usize,
    /// The law that was last met, by its parameters, and its outcomes or quadrature rule once they are needed.
    parameters: Vec<f64>,
    law: Option<Law>,
    outcomes: Vec<Outcome>,
}

pub struct Branches<'a, L> {
    pub leaves: L,
    task: Task<'a>,
    stages: Vec<Stage>,
    availability: Option<Availability>,
    /// Strata of each quadrature rule.
    strata: usize,
    work: usize,
    /// The row of the latest complete branch, and how many it has had.
    tally: (u32, usize),
}

impl<'a, L: Leaves> Branches<'a, L> {
    pub fn new(task: Task<'a>, leaves: L) -> Self {
        let draws = task.kernel.dynamics.draws();
        let is_averaged = |draw: &Draw| {
            can_be_free(draw) && matches!(draw.law, DrawLaw::Fixed(_)) && leaves.claimed_by(draw) == 0
        };
        let matters =
            |at: &usize| draws[*at].influence.reaches & leaves.outputs() != 0 && !is_averaged(&draws[*at]);
        // Those that others depend on come first. Of the rest, the last written gets the first chance to be free.
        let (free, settled): (Vec<_>, Vec<_>) =
            (0..draws.len()).filter(matters).partition(|at| can_be_free(&draws[*at]));
        let order: Vec<_> = settled.into_iter().chain(free.iter().rev().copied()).collect();

        let continuous = order.iter().filter(|at| !draws[**at].is_discrete()).count();
        let by_quadrature = (continuous - usize::from(!free.is_empty())).max(1);
        let budget = f64::from((16 << task.level) * by_quadrature as u32);
        let strata = (libm::pow(budget, 1.0 / by_quadrature as f64) / 2.0 + 1e-9).max(1.0) as usize;

        let stage = |draw: usize| {
            let mut batch = task.kernel.batch(CHUNKS);
            for (index, draw) in draws.iter().enumerate() {
                let typical = if let DrawLaw::Fixed(law) = &draw.law { law.typical() } else { 0.0 };
                batch.column_mut(batch.shape().draw(index)).fill(typical);
            }
            let law = draws
                .get(draw)
                .and_then(|draw| if let DrawLaw::Fixed(law) = &draw.law { Some(law.clone()) } else { None });
            Stage { batch, branches: Vec::new(), draw, parameters: Vec::new(), law, outcomes: Vec::new() }
        };
        Self {
            stages: order.into_iter().chain([draws.len()]).map(stage).collect(),
            availability: task.problem.and_then(|problem| problem.availability(CHUNKS)),
            leaves,
            task,
            strata,
            work: 0,
            tally: (0, 0),
        }
    }

    /// Sends all branches of the points to the leaves, and returns the work done.
    pub fn run(&mut self, points: &Points) -> Result<usize> {
        if self.leaves.outputs() == 0 {
            self.leaves.end();
            return Ok(0);
        }
        (self.work, self.tally) = (0, (0, 0));
        let mut stages = std::mem::take(&mut self.stages);
        for first in (0..points.points.len()).step_by(CAPACITY) {
            let taken = first..points.points.len().min(first + CAPACITY);
            let Stage { batch, branches, .. } = &mut stages[0];
            batch.select(0..taken.len());
            for input in 0..batch.shape().inputs {
                let values = taken.clone().map(|point| points.coordinates(point)[input].value);
                batch.column_mut(input).iter_mut().zip(values).for_each(|(lane, value)| *lane = value);
            }
            branches.extend(taken.map(|at| Branch {
                point: at as u32,
                weight: points.points[at].weight,
                free: 0,
                traced: 0,
            }));
            self.availability.iter_mut().try_for_each(|availability| availability.enforce(batch))?;
            self.flush(points, &mut stages, &mut Vec::new())?;
        }
        let mut settled = Vec::new();
        for first in 1..stages.len() {
            settled.push(stages[first - 1].draw);
            self.flush(points, &mut stages[first..], &mut settled)?;
        }
        self.stages = stages;
        self.leaves.end();
        Ok(self.work)
    }

    /// Moves the branches of the first of `stages` on to the next. `settled` lists the draws of earlier stages.
    fn flush(&mut self, points: &Points, stages: &mut [Stage], settled: &mut Vec<usize>) -> Result<()> {
        let Some((stage, later)) = stages.split_first_mut() else { return Ok(()) };
        let Some(last) = stage.branches.last() else { return Ok(()) };
        let dynamics = &self.task.kernel.dynamics;
        stage.batch.select(0..stage.branches.len());
        self.work += 8 * stage.branches.len();
        if later.is_empty() {
            self.count(points.points[last.point as usize].row, stage.branches.len())?;
            // Tracing reads the laws of free draws from this batch.
            let varies = |at: &&usize| matches!(&dynamics.draws()[**at], draw @ Draw { law: DrawLaw::Varying(..), .. } if can_be_free(draw));
            settled.iter().filter(varies).for_each(|draw| dynamics.prepare(*draw, &mut stage.batch));
            dynamics.step(&mut stage.batch);
            self.work += self.leaves.absorb(points, &stage.branches, &mut stage.batch)?;
        } else {
            dynamics.prepare(stage.draw, &mut stage.batch);
            settled.push(stage.draw);
            self.split(points, stage, later, settled)?;
            settled.pop();
        }
        stage.branches.clear();
        stage.batch.select(0..CAPACITY);
        Ok(())
    }

    fn split(
        &mut self,
        points: &Points,
        stage: &mut Stage,
        later: &mut [Stage],
        settled: &mut Vec<usize>,
    ) -> Result<()> {
        let draw = &self.task.kernel.dynamics.draws()[stage.draw];
        let claimed = self.leaves.claimed_by(draw);
        let column = stage.batch.shape().draw(stage.draw);
        // The lane that each new branch comes from. Columns are copied in one go, when the next stage is full.
        let mut parents: Vec<u32> = Vec::with_capacity(CAPACITY);
        for lane in 0..stage.branches.len() {
            let mut branch = stage.branches[lane];
            stage.update_law(draw, lane);
            let is_unused = draw.guard.is_some_and(|guard| stage.batch.column(guard)[lane] == 0.0);
            let only = match &stage.law {
                None => Some(f64::NAN),
                Some(Law::Discrete(_)) if is_unused => Some(0.0),
                Some(Law::Continuous(law))
                    if is_unused || (can_be_free(draw) && claimed & branch.traced == 0) =>
                {
                    if !is_unused && claimed != 0 {
                        (branch.free, branch.traced) =
                            (branch.free | 1 << stage.draw, branch.traced | claimed);
                    }
                    Some(law.mean())
                }
                Some(law) if stage.outcomes.is_empty() => {
                    list(law, self.strata, &mut stage.outcomes)?;
                    None
                }
                Some(_) => None,
            };
            let only = only.map(|value| [Outcome { value, probability: 1.0 }]);
            let mut outcomes = only.as_ref().map_or(&stage.outcomes[..], |only| only);
            while !outcomes.is_empty() {
                let next = &mut later[0];
                let filled = next.branches.len();
                let (fitting, rest) = outcomes.split_at(outcomes.len().min(CAPACITY - filled));
                for (value, outcome) in next.batch.column_mut(column)[filled..].iter_mut().zip(fitting) {
                    *value = outcome.value;
                    next.branches.push(Branch { weight: branch.weight * outcome.probability, ..branch });
                    parents.push(lane as u32);
                }
                if next.branches.len() == CAPACITY {
                    inherit(&stage.batch, next, &mut parents, settled);
                    self.flush(points, later, settled)?;
                }
                outcomes = rest;
            }
        }
        inherit(&stage.batch, &mut later[0], &mut parents, settled);
        Ok(())
    }

    fn count(&mut self, row: u32, branches: usize) -> Result<()> {
        self.tally = (row, branches + if self.tally.0 == row { self.tally.1 } else { 0 });
        if self.tally.1 > MAX_BRANCHES {
            let message = format!(
                "one step has more combinations of draws than the limit of {}",
                count(MAX_BRANCHES as u64)
            );
            return Err(
                Error::new(message).hint("merge draws that are added up, as `binomial` merges `bernoulli`s")
            );
        }
        Ok(())
    }
}

impl Stage {
    fn update_law(&mut self, draw: &Draw, lane: usize) {
        let DrawLaw::Varying(family, columns) = &draw.law else { return };
        let parameters = columns.iter().map(|column| self.batch.column(*column)[lane]);
        if !parameters.clone().eq(self.parameters.iter().copied()) {
            self.parameters.clear();
            self.parameters.extend(parameters);
            self.law = family.law(&self.parameters).ok();
            self.outcomes.clear();
        }
    }
}

fn can_be_free(draw: &Draw) -> bool {
    !draw.is_discrete() && !draw.is_parameter
}

/// Gives the newest branches of `next` the inputs and earlier draws of their parents.
fn inherit(batch: &Batch, next: &mut Stage, parents: &mut Vec<u32>, settled: &[usize]) {
    let (shape, first) = (batch.shape(), next.branches.len() - parents.len());
    for column in (0..shape.inputs).chain(settled[..settled.len() - 1].iter().map(|draw| shape.draw(*draw))) {
        let values = batch.column(column);
        next.batch.column_mut(column)[first..]
            .iter_mut()
            .zip(&*parents)
            .for_each(|(value, lane)| *value = values[*lane as usize]);
    }
    parents.clear();
}

fn list(law: &Law, strata: usize, outcomes: &mut Vec<Outcome>) -> Result<()> {
    match law {
        Law::Continuous(law) => {
            let rule = Continuous::quadrature(*law, strata).into_iter();
            outcomes.extend(rule.map(|(value, probability)| Outcome { value, probability }));
        }
        Law::Discrete(law) if law.list(outcomes) => {}
        Law::Discrete(_) => {
            let error = Error::new("a discrete draw has more likely outcomes than the limit of 100,000");
            return Err(error.hint("use a continuous law, such as `exponential` for `geometric`"));
        }
    }
    Ok(())
}
