//! Sixteen runs of a system, of which only sums are kept.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::{Chain, System};
use crate::grid::Policy;
use crate::model::{Batch, Chunk, Domain, Kernel, LANES, Variable, Vector, lanewise, show_values};
use crate::simulate::{BLOCK, LEG, Paths, Position, Relay, Runner, Sampler, Streams};
use crate::{Error, Result, work};

/// Steps that are summed by themselves before they join the total, which keeps rounding small.
const STRETCH: u64 = (LEG * BLOCK) as u64;
/// The work of one step in one lane.
const STEP_WORK: usize = 30;

enum Source<'a> {
    Formulas(Box<(Sampler, Position, Rules)>),
    Table(Box<Paths>, &'a Policy),
}

pub struct Pack<'a> {
    system: &'a System,
    chain: Option<&'a Chain>,
    source: Source<'a>,
    /// The steps of the current block that have been counted.
    counted: usize,
    /// Set where only the first few lanes are wanted.
    relay: Option<Relay>,
    pub time: u64,
    /// Of the cost, of each report and of the steps on which a state was clamped.
    pub sums: Vec<Chunk>,
    /// A time by which each run was in a recurrent class of the chain. Infinite until then.
    pub entered: Chunk,
}

impl<'a> Pack<'a> {
    pub fn new(system: &'a System, chain: Option<&'a Chain>, streams: Streams) -> Result<Self> {
        let source = match &system.table {
            Some((problem, policy)) => Source::Table(Box::new(Paths::new(problem, streams)?), policy),
            None => {
                let sampler = Sampler::new(&system.kernel);
                let position = sampler.start(&system.model.start, streams)?;
                Source::Formulas(Box::new((sampler, position, Rules::new(system))))
            }
        };
        let sums = vec![[0.0; LANES]; system.model.reports.len() + 2];
        let entered = [if chain.is_some() { f64::INFINITY } else { 0.0 }; LANES];
        Ok(Self { system, chain, source, counted: BLOCK, relay: None, time: 0, sums, entered })
    }

    /// The first few runs, to go on by themselves. The last block must have been counted to its end.
    pub fn leaders(&mut self, relay: Relay) -> Result<Self> {
        let Position { streams, .. } = self.source.position();
        let mut pack = Self::new(self.system, self.chain, streams.clone())?;
        pack.source.position().clone_from(self.source.position());
        Ok(Self {
            relay: Some(relay),
            time: self.time,
            sums: self.sums.clone(),
            entered: self.entered,
            ..pack
        })
    }

    /// The variables of the first run at the last step that was counted.
    pub fn state(&self) -> Vec<f64> {
        self.source.batch().lane((self.counted - 1) * LANES, 0..self.system.variables().len())
    }

    pub async fn run_to(&mut self, time: u64) -> Result<()> {
        while self.time < time {
            let fits =
                |relay: &Relay| self.time.is_multiple_of(STRETCH) && time - self.time > relay.steps() as u64;
            let steps = match self.relay.filter(fits) {
                Some(relay) => self.run_round(relay),
                None => self.run_stretch(time.min((self.time + 1).next_multiple_of(STRETCH)))?,
            };
            work::spend(STEP_WORK * LANES * steps).await;
        }
        Ok(())
    }

    /// Runs every lane up to a time. Returns the steps taken.
    fn run_stretch(&mut self, end: u64) -> Result<usize> {
        let (began, mut sums) = (self.time, vec![[0.0; LANES]; self.sums.len()]);
        while self.time < end {
            if self.counted == BLOCK {
                self.source.roll()?;
                self.counted = 0;
                self.note_entries();
            }
            let steps = (BLOCK - self.counted).min((end - self.time) as usize);
            self.source.add(self.system, self.counted..self.counted + steps, &mut sums);
            (self.counted, self.time) = (self.counted + steps, self.time + steps as u64);
        }
        self.sums.as_flattened_mut().iter_mut().zip(sums.as_flattened()).for_each(|(all, part)| *all += part);
        Ok((end - began) as usize)
    }

    /// Runs a round of the relay. Returns the steps taken in each lane.
    fn run_round(&mut self, relay: Relay) -> usize {
        let (system, quantities, mut steps) = (self.system, self.sums.len(), 0);
        let mut blocks = vec![[0.0; LANES]; LEG * quantities];
        let is_whole = relay.run(&mut self.source, |source, block| {
            let sums = &mut blocks[block * quantities..][..quantities];
            sums.fill([0.0; LANES]);
            steps += BLOCK;
            source.roll().map(|()| source.add(system, 0..BLOCK, sums))
        });
        if !is_whole {
            self.relay = None;
            return steps;
        }
        for (quantity, sums) in self.sums.iter_mut().enumerate() {
            for lane in 0..LANES {
                sums[relay.replica(lane)] +=
                    (0..LEG).map(|block| blocks[block * quantities + quantity][lane]).sum::<f64>();
            }
        }
        self.time += relay.steps() as u64;
        steps
    }

    fn note_entries(&mut self) {
        for (lane, entered) in self.entered.iter_mut().enumerate().filter(|(_, at)| at.is_infinite()) {
            let state = self.source.batch().lane(lane, 0..self.system.variables().len());
            if self.chain.is_some_and(|chain| chain.is_recurrent(&state)) {
                *entered = self.time as f64;
            }
        }
    }
}

impl Source<'_> {
    fn roll(&mut self) -> Result<()> {
        match self {
            Self::Table(paths, policy) => paths.steer(&mut |_, cell, _| policy.action(cell)).map(|_| ()),
            Self::Formulas(parts) => {
                let (sampler, position, rules) = &mut **parts;
                let rolled = sampler.roll(position, None);
                // A policy that breaks a rule is the likely cause of a fault that follows.
                rules.check(&sampler.batch).and(rolled)
            }
        }
    }

    fn batch(&self) -> &Batch {
        match self {
            Self::Formulas(parts) => &parts.0.batch,
            Self::Table(paths, _) => paths.batch(),
        }
    }

    /// Adds some steps of the last block to sums like those of a pack.
    fn add(&self, system: &System, steps: Range<usize>, sums: &mut [Chunk]) {
        dispatch!(Level::new(), simd => add(simd, self.batch(), system.variables(), steps, sums));
    }
}

impl Runner for Source<'_> {
    fn position(&mut self) -> &mut Position {
        match self {
            Self::Formulas(parts) => &mut parts.1,
            Self::Table(paths, _) => paths.position(),
        }
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, batch: &Batch, variables: &[Variable], steps: Range<usize>, sums: &mut [Chunk]) {
    let Some((clamped, sums)) = sums.split_last_mut() else { return };
    let chunks = |output: usize| &batch.output(output).as_chunks::<LANES>().0[steps.clone()];
    let add_all = |sums: &mut Chunk, chunks: &[Chunk]| {
        let mut totals = *sums;
        for values in chunks {
            lanewise!(simd, totals, total @ totals, value @ values => total + value);
        }
        *sums = totals;
    };
    for (output, sums) in (variables.len()..).zip(sums) {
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
        add_all(clamped, &are_outside);
    }
}

/// What a closed loop must keep to: observations and actions in their domains, and `allow`.
struct Rules {
    /// The closed loop as a kernel whose targets reach to those outputs, for its checks and its messages.
    views: [(Kernel, Range<usize>); 2],
    allow: Option<Kernel>,
}

impl Rules {
    fn new(System { model, kernel, .. }: &System) -> Self {
        let mut targets = kernel.targets.clone();
        targets.resize(targets.len() + 1 + model.reports.len(), Variable::new("", Domain::Set(Vec::new())));
        let mut view = |keyword, variables: &[Variable]| {
            targets.extend_from_slice(variables);
            let outputs = targets.len() - variables.len()..targets.len();
            (Kernel { targets: targets.clone(), keyword, ..kernel.clone() }, outputs)
        };
        let actions = view("policy", &model.actions);
        Self { views: [view("observe", &model.observations), actions], allow: model.allow().cloned() }
    }

    fn check(&self, batch: &Batch) -> Result<()> {
        self.views.iter().try_for_each(|(kernel, outputs)| kernel.check(batch, outputs.clone()))?;
        let (Some(allow), [(_, observations), (_, actions)]) = (&self.allow, &self.views) else {
            return Ok(());
        };
        let Some(lane) = batch.output(observations.end).iter().position(|allowed| *allowed == 0.0) else {
            return Ok(());
        };
        let mut values = batch.lane(lane, 0..allow.inputs.len() - actions.len());
        values.extend(actions.clone().map(|output| batch.output(output)[lane]));
        Err(forbidden(allow, &values))
    }
}

/// The error for a policy that breaks `allow`, given the state and perhaps the action.
pub fn forbidden(allow: &Kernel, values: &[f64]) -> Error {
    Error::fault(format!(
        "the policy takes an action that is not allowed, at {}",
        show_values(&allow.inputs, values)
    ))
    .at(allow.dynamics.place(0))
    .hint("keep the policy within `allow`, for example with `min` or `if`")
}
