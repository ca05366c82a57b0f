//! The sums of sixteen long runs of a system.

use super::SolvedChain;
use crate::model::{Chunk, LANES};
use crate::simulate::{BLOCK, LEG, Relay, Rollout, RunSums, Runner, Streams, System};
use crate::{Result, work};

/// Steps that are summed by themselves before they join the total, which keeps rounding small.
const STRETCH: u64 = (LEG * BLOCK) as u64;

pub struct Totals<'a> {
    system: &'a System,
    chain: Option<&'a SolvedChain>,
    rollout: Rollout<'a>,
    /// The steps of the current block that have been counted.
    counted: usize,
    /// Set where only the first few lanes are wanted.
    relay: Option<Relay>,
    pub time: u64,
    pub sums: RunSums,
    /// A time by which each run was in a recurrent class of the chain. Infinite until then.
    pub entered: Chunk,
}

impl<'a> Totals<'a> {
    pub fn new(system: &'a System, chain: Option<&'a SolvedChain>, streams: Streams) -> Result<Self> {
        let rollout = Rollout::new(system, streams)?;
        let sums = rollout.zero_sums();
        let entered = [if chain.is_some() { f64::INFINITY } else { 0.0 }; LANES];
        Ok(Self { system, chain, rollout, counted: BLOCK, relay: None, time: 0, sums, entered })
    }

    /// The first few runs, to go on by themselves. The last block must have been counted to its end.
    pub fn leaders(&mut self, relay: Relay) -> Result<Self> {
        let position = self.rollout.position();
        let mut rollout = Rollout::new(self.system, position.streams.clone())?;
        rollout.position().clone_from(position);
        Ok(Self { rollout, counted: BLOCK, relay: Some(relay), sums: self.sums.clone(), ..*self })
    }

    /// The variables of the first run at the last step that was counted.
    pub fn state(&self) -> Vec<f64> {
        self.rollout.state(self.counted - 1, 0)
    }

    pub async fn run_to(&mut self, time: u64) -> Result<()> {
        while self.time < time {
            let fits =
                |relay: &Relay| self.time.is_multiple_of(STRETCH) && time - self.time > relay.steps() as u64;
            let steps = match self.relay.filter(fits) {
                Some(relay) => self.run_round(relay),
                None => self.run_stretch(time.min((self.time + 1).next_multiple_of(STRETCH)))?,
            };
            work::spend(Rollout::STEP_WORK * steps).await;
        }
        Ok(())
    }

    /// Runs every lane up to a time. Returns the steps taken.
    fn run_stretch(&mut self, end: u64) -> Result<usize> {
        let began = self.time;
        let mut stretch = self.rollout.zero_sums();
        while self.time < end {
            if self.counted == BLOCK {
                self.rollout.roll()?;
                self.counted = 0;
                self.note_entries();
            }
            let steps = (BLOCK - self.counted).min((end - self.time) as usize);
            self.rollout.add(self.counted..self.counted + steps, &mut stretch);
            self.counted += steps;
            self.time += steps as u64;
        }
        self.add(&stretch, |lane| lane);
        Ok((end - began) as usize)
    }

    /// Runs a round of the relay. Returns the steps taken in each lane.
    fn run_round(&mut self, relay: Relay) -> usize {
        let zero = self.rollout.zero_sums();
        let mut blocks = vec![zero.clone(); LEG];
        let mut steps = 0;
        let is_whole = relay.run(&mut self.rollout, |rollout, block| {
            steps += BLOCK;
            rollout.roll()?;
            // A block that is run again starts afresh.
            blocks[block].update(&zero, |sums, zero| *sums = *zero);
            rollout.add(0..BLOCK, &mut blocks[block]);
            Ok(())
        });
        if !is_whole {
            self.relay = None;
            return steps;
        }
        let sum_of_lane = |blocks: &[&Chunk], lane: usize| blocks.iter().map(|block| block[lane]).sum();
        let legs = RunSums::combine(&blocks, |blocks| std::array::from_fn(|lane| sum_of_lane(blocks, lane)));
        self.add(&legs, |lane| relay.replica(lane));
        self.time += relay.steps() as u64;
        steps
    }

    /// Adds each lane's sums to those of the run that it worked for.
    fn add(&mut self, parts: &RunSums, run_of_lane: impl Fn(usize) -> usize) {
        self.sums.update(parts, |sums, parts| {
            for (lane, part) in parts.iter().enumerate() {
                sums[run_of_lane(lane)] += part;
            }
        });
    }

    fn note_entries(&mut self) {
        let Some(chain) = self.chain else { return };
        for (lane, entered) in self.entered.iter_mut().enumerate() {
            if entered.is_infinite() && chain.is_recurrent(&self.rollout.state(0, lane)) {
                *entered = self.time as f64;
            }
        }
    }
}
