//! Fills idle lanes with later stretches of the same trajectory, so that one replica runs as fast as sixteen.
//!
//! Time is cut into legs, each with random numbers of its own. Every lane runs one leg, from a guess at the state
//! in which the leg before it ends, and then again from where that one did end. Two runs on the same random numbers
//! usually meet soon, at a reset or a bound or because they contract, and from there on the first run stands. So
//! the result is exactly the trajectory of one step after another. Runs that never meet take a pass for each leg,
//! which costs what the idle lanes would have.

use super::{BLOCK, LEG, Position, Source, Step};
use crate::Result;
use crate::model::{Chunk, LANES};

/// Trajectories that can be put back to an earlier position.
pub trait Runner {
    fn position(&mut self) -> &mut Position;
}

/// How the lanes are shared out: with `width` lanes to a leg, replica `r` runs leg `k` in lane `k × width + r`.
#[derive(Clone, Copy)]
pub struct Relay {
    width: usize,
}

impl Relay {
    /// `None` if the replicas leave too few lanes idle.
    pub fn new(replicas: usize) -> Option<Self> {
        (replicas <= LANES / 2).then(|| Self { width: replicas.next_power_of_two() })
    }

    /// The steps that each replica takes in a round.
    pub fn steps(self) -> usize {
        LANES / self.width * LEG * BLOCK
    }

    /// The replica that a lane works for.
    pub fn replica(self, lane: usize) -> usize {
        lane % self.width
    }

    /// Runs a round from the start of a leg. `roll` takes one block, and keeps what it needs under the block's
    /// number; the last that it is given under each number is the true one.
    ///
    /// At a fault this puts the runner back and returns false, since a guess may have led there.
    pub fn run<R: Runner + ?Sized>(
        self,
        runner: &mut R,
        mut roll: impl FnMut(&mut R, usize) -> Result<()>,
    ) -> bool {
        let before = runner.position().clone();
        let mut from =
            Position { states: before.states.clone(), streams: before.streams.staggered(self.width) };
        let mut reached: Vec<Vec<Chunk>> = vec![Vec::new(); LEG];
        loop {
            runner.position().clone_from(&from);
            for (block, reached) in reached.iter_mut().enumerate() {
                if roll(runner, block).is_err() {
                    *runner.position() = before;
                    return false;
                } else if runner.position().states == *reached {
                    break;
                }
                reached.clone_from(&runner.position().states);
            }
            let mut is_joined = true;
            for (starts, ends) in from.states.iter_mut().zip(&reached[LEG - 1]) {
                is_joined &= starts[self.width..] == ends[..LANES - self.width];
                starts[self.width..].copy_from_slice(&ends[..LANES - self.width]);
            }
            if is_joined {
                break;
            }
        }
        let mut states = reached.swap_remove(LEG - 1);
        for lanes in &mut states {
            lanes.rotate_right(self.width);
        }
        *runner.position() = Position { states, streams: before.streams.skipping(LANES / self.width) };
        true
    }
}

trait RunningSource: Source + Runner {}
impl<S: Source + Runner> RunningSource for S {}

/// The first few replicas of a source. The other lanes of its steps mean nothing.
pub struct Relayed {
    source: Box<dyn RunningSource>,
    replicas: usize,
    /// `None` once the source goes on by itself, to meet a fault in its own time or not at all.
    relay: Option<Relay>,
    /// The steps of the latest round, and how many of each replica's have been handed on.
    legs: Vec<Step>,
    read: usize,
    steps: [Step; BLOCK],
}

impl Relayed {
    /// The same steps as `source` gives in its first lanes, sooner if those are few.
    pub fn boxed(source: impl Source + Runner + 'static, replicas: usize) -> Box<dyn Source> {
        let Some(relay) = Relay::new(replicas) else { return Box::new(source) };
        Box::new(Self {
            source: Box::new(source),
            replicas,
            relay: Some(relay),
            legs: vec![Step::default(); LEG * BLOCK],
            read: relay.steps(),
            steps: [Step::default(); BLOCK],
        })
    }
}

impl Source for Relayed {
    fn next_block(&mut self) -> Result<&[Step]> {
        let Self { source, legs, .. } = self;
        if let Some(relay) = self.relay.filter(|relay| self.read == relay.steps()) {
            let keep = |source: &mut (dyn RunningSource + 'static), block: usize| {
                source.next_block().map(|steps| legs[block * BLOCK..][..BLOCK].copy_from_slice(steps))
            };
            if !relay.run(&mut **source, keep) {
                self.relay = None;
            }
            self.read = 0;
        }
        let Some(Relay { width }) = self.relay else { return source.next_block() };
        let (leg, first) = (self.read / legs.len(), self.read % legs.len());
        for replica in 0..self.replicas.min(LANES) {
            let lane = (leg * width + replica) % LANES;
            for (step, kept) in self.steps.iter_mut().zip(&legs[first..]) {
                step.from[replica] = kept.from[lane];
                step.action[replica] = kept.action[lane];
                step.to[replica] = kept.to[lane];
                step.cost[replica] = kept.cost[lane];
            }
        }
        self.read += BLOCK;
        Ok(&self.steps)
    }
}
