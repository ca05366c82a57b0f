//! Sixteen runs of a system, of which only sums are kept.

use std::ops::Range;

use super::{Chain, System};
use crate::model::{Batch, Chunk, Domain, Kernel, LANES, Variable, show_values};
use crate::simulate::{BLOCK, Paths, Sampler, Streams};
use crate::{Error, Result, work};

/// Steps that are summed by themselves before they join the total, which keeps rounding small.
const STRETCH: u64 = 8192;

enum Source<'a> {
    Formulas(Box<(Sampler, Streams, Rules)>),
    Table(Box<Paths>, &'a [u32]),
}

pub struct Pack<'a> {
    system: &'a System,
    chain: Option<&'a Chain>,
    source: Source<'a>,
    /// The steps of the current block that have been counted.
    counted: usize,
    pub time: u64,
    /// Of the cost, of each report and of the steps on which a state was clamped.
    pub sums: Vec<Chunk>,
    /// A time by which each run was in a recurrent class of the chain. Infinite until then.
    pub entered: Chunk,
}

impl<'a> Pack<'a> {
    pub fn new(system: &'a System, chain: Option<&'a Chain>, mut streams: Streams) -> Result<Self> {
        let source = match &system.table {
            Some((problem, policy)) => Source::Table(Box::new(Paths::new(problem, streams)?), policy),
            None => {
                let mut sampler = Sampler::new(&system.kernel);
                sampler.start(&system.model.start, &mut streams)?;
                Source::Formulas(Box::new((sampler, streams, Rules::new(system))))
            }
        };
        let sums = vec![[0.0; LANES]; system.model.reports.len() + 2];
        let entered = [if chain.is_some() { f64::INFINITY } else { 0.0 }; LANES];
        Ok(Self { system, chain, source, counted: BLOCK, time: 0, sums, entered })
    }

    /// The variables of the first run at the last step that was counted.
    pub fn state(&self) -> Vec<f64> {
        self.source.batch().lane((self.counted - 1) * LANES, 0..self.system.variables().len())
    }

    pub async fn run_to(&mut self, time: u64) -> Result<()> {
        while self.time < time {
            let (end, mut sums) = (time.min(self.time + STRETCH), vec![[0.0; LANES]; self.sums.len()]);
            let work = 30 * LANES * (end - self.time) as usize;
            while self.time < end {
                if self.counted == BLOCK {
                    self.roll()?;
                }
                let steps = (BLOCK - self.counted).min((end - self.time) as usize);
                self.add(self.counted..self.counted + steps, &mut sums);
                (self.counted, self.time) = (self.counted + steps, self.time + steps as u64);
            }
            self.sums
                .as_flattened_mut()
                .iter_mut()
                .zip(sums.as_flattened())
                .for_each(|(all, part)| *all += part);
            work::spend(work).await;
        }
        Ok(())
    }

    fn roll(&mut self) -> Result<()> {
        match &mut self.source {
            Source::Table(paths, policy) => _ = paths.steer(&mut |_, cell, _| policy[cell] as usize)?,
            Source::Formulas(parts) => {
                let (sampler, streams, rules) = &mut **parts;
                let rolled = sampler.roll(streams, None);
                // A policy that breaks a rule is the likely cause of a fault that follows.
                rules.check(&sampler.batch).and(rolled)?;
            }
        }
        self.counted = 0;
        for (lane, entered) in self.entered.iter_mut().enumerate().filter(|(_, at)| at.is_infinite()) {
            let state = self.source.batch().lane(lane, 0..self.system.variables().len());
            if self.chain.is_some_and(|chain| chain.is_recurrent(&state)) {
                *entered = self.time as f64;
            }
        }
        Ok(())
    }

    fn add(&self, steps: Range<usize>, sums: &mut [Chunk]) {
        let (batch, variables) = (self.source.batch(), self.system.variables());
        let Some((clamped, sums)) = sums.split_last_mut() else { return };
        for (output, sum) in (variables.len()..).zip(sums) {
            let mut total = *sum;
            for values in &batch.output(output).as_chunks::<LANES>().0[steps.clone()] {
                total = std::array::from_fn(|lane| total[lane] + values[lane]);
            }
            *sum = total;
        }
        let mut is_clamped = [false; BLOCK * LANES];
        for (output, variable) in variables.iter().enumerate().filter(|(_, variable)| variable.clamped) {
            let ((low, high), slack) = (variable.domain.ends(), variable.domain.slack());
            for lane in steps.start * LANES..steps.end * LANES {
                let value = batch.output(output)[lane];
                if (value < low - slack || value > high + slack) && !is_clamped[lane] {
                    (is_clamped[lane], clamped[lane % LANES]) = (true, clamped[lane % LANES] + 1.0);
                }
            }
        }
    }
}

impl Source<'_> {
    fn batch(&self) -> &Batch {
        match self {
            Self::Formulas(parts) => &parts.0.batch,
            Self::Table(paths, _) => paths.batch(),
        }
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
    Error::new(format!(
        "the policy takes an action that is not allowed, at {}",
        show_values(&allow.inputs, values)
    ))
    .at(allow.dynamics.place(0))
    .hint("keep the policy within `allow`, for example with `min` or `if`")
}
