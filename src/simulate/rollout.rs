//! Sixteen runs of a model under a policy, and the sums from which their averages come.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::rules::Rules;
use super::{BLOCK, Paths, Position, Runner, Sampler, Step, Streams, System};
use crate::Result;
use crate::grid::Policy;
use crate::model::{Batch, Chunk, LANES, Variable, Vector, lanewise};
use crate::statistics::Averages;

/// The sum of each quantity in each of sixteen runs. The payoff is a cost.
pub type RunSums = Averages<Chunk>;

/// Sixteen runs of a system from its start, which go on a block of steps at a time.
pub struct Rollout<'a> {
    system: &'a System,
    driver: Driver<'a>,
}

enum Driver<'a> {
    Formulas(Box<ClosedLoop>),
    Table(Box<Paths>, &'a Policy),
}

struct ClosedLoop {
    sampler: Sampler,
    position: Position,
    rules: Rules,
}

impl<'a> Rollout<'a> {
    /// The counted work of one block.
    pub const BLOCK_WORK: usize = Self::STEP_WORK * BLOCK;
    /// The counted work of one step of all sixteen runs.
    pub const STEP_WORK: usize = 30 * LANES;

    pub fn new(system: &'a System, streams: Streams) -> Result<Self> {
        let driver = match &system.table {
            Some((problem, policy)) => Driver::Table(Box::new(Paths::new(problem, streams)?), policy),
            None => {
                let sampler = Sampler::new(&system.kernel);
                let position = sampler.start(&system.model.start, streams)?;
                Driver::Formulas(Box::new(ClosedLoop { sampler, position, rules: Rules::new(system) }))
            }
        };
        Ok(Self { system, driver })
    }

    /// Takes a block of steps. Under a table, returns them as its grid sees them; formulas have no grid.
    pub fn roll(&mut self) -> Result<&[Step]> {
        match &mut self.driver {
            Driver::Table(paths, policy) => paths.follow(policy),
            Driver::Formulas(closed_loop) => {
                let ClosedLoop { sampler, position, rules } = &mut **closed_loop;
                let rolled = sampler.roll(position, None);
                // A policy that breaks a rule is the likely cause of a fault that follows.
                rules.check(&sampler.batch).and(rolled).map(|()| &[][..])
            }
        }
    }

    /// The inputs and outputs of the last block, with a chunk for each step.
    pub fn batch(&self) -> &Batch {
        match &self.driver {
            Driver::Formulas(closed_loop) => &closed_loop.sampler.batch,
            Driver::Table(paths, _) => paths.batch(),
        }
    }

    /// The states and memories of one run, at a step of the last block.
    pub fn state(&self, step: usize, lane: usize) -> Vec<f64> {
        self.batch().lane(step * LANES + lane, 0..self.system.variables().len())
    }

    pub fn zero_sums(&self) -> RunSums {
        RunSums::filled([0.0; LANES], self.system.model.reports.len())
    }

    /// Adds some steps of the last block to each run's sums, one after another.
    pub fn add(&self, steps: Range<usize>, sums: &mut RunSums) {
        dispatch!(Level::new(), simd => add(simd, self.batch(), self.system.variables(), steps, sums));
    }
}

impl Runner for Rollout<'_> {
    fn position(&mut self) -> &mut Position {
        match &mut self.driver {
            Driver::Formulas(closed_loop) => &mut closed_loop.position,
            Driver::Table(paths, _) => paths.position(),
        }
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, batch: &Batch, variables: &[Variable], steps: Range<usize>, sums: &mut RunSums) {
    let chunks = |output: usize| &batch.output(output).as_chunks::<LANES>().0[steps.clone()];
    let add_all = |sums: &mut Chunk, chunks: &[Chunk]| {
        let mut totals = *sums;
        for values in chunks {
            lanewise!(simd, totals, total @ totals, value @ values => total + value);
        }
        *sums = totals;
    };
    // The outputs are the next values of the variables, then the cost, then the reports.
    add_all(&mut sums.payoff, chunks(variables.len()));
    for (output, sums) in (variables.len() + 1..).zip(&mut sums.reports) {
        add_all(sums, chunks(output));
    }
    if variables.iter().any(|variable| variable.clamped) {
        let (mut are_outside, one) = ([[0.0; LANES]; BLOCK], Vector::<S>::splat(simd, 1.0));
        for (output, variable) in variables.iter().enumerate().filter(|(_, variable)| variable.clamped) {
            let ((low, high), slack) = (variable.domain.ends(), variable.domain.slack());
            for (marks, values) in are_outside.iter_mut().zip(chunks(output)) {
                lanewise!(simd, marks, mark @ marks, value @ values => {
                    (value.simd_lt(low - slack) | value.simd_gt(high + slack)).select(one, mark)
                });
            }
        }
        add_all(&mut sums.clamped, &are_outside);
    }
}
