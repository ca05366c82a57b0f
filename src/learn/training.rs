//! Feeds replicas of a learner, and measures them against their limit as they go.

use serde::{Deserialize, Serialize};

use super::{Learner, Limit};
use crate::grid::Problem;
use crate::model::LANES;
use crate::simulate::{BLOCK, Source, Step};
use crate::{Error, Result, work};

/// The work of one sample in one replica.
const SAMPLE_WORK: usize = 12;
/// How many bins' relative values are followed over time.
const TRACED_CELLS: usize = 6;

/// A quantity over the replicas: its mean, and its 10th and 90th percentiles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Band {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.map(|value| value + 0.0).collect();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.sort_unstable_by(f64::total_cmp);
        let percentile = |share: f64| {
            let position = share * (values.len() - 1) as f64;
            let (below, above) = (values[position as usize], values[position.ceil() as usize]);
            below + (above - below) * position.fract()
        };
        Self { mean, low: percentile(0.1), high: percentile(0.9) }
    }
}

/// The replicas after some number of samples each, in the model's own sign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub samples: u64,
    pub average: Band,
    pub span_error: Band,
    /// The relative values of the traced cells.
    pub relative_values: Vec<Band>,
}

/// Up to sixteen replicas, which share a source and a learner.
pub struct Pack {
    replicas: usize,
    source: Box<dyn Source>,
    learner: Box<dyn Learner>,
    /// The rest of a block that a checkpoint fell in.
    unread: Vec<Step>,
    outcome: Result<()>,
}

impl Pack {
    pub fn new(replicas: usize, source: Box<dyn Source>, learner: Box<dyn Learner>) -> Self {
        Self { replicas, source, learner, unread: Vec::new(), outcome: Ok(()) }
    }

    fn feed(&mut self, samples: usize) -> Result<()> {
        let taken = samples.min(self.unread.len());
        self.learner.observe(&self.unread[..taken]);
        self.unread.drain(..taken);
        let mut left = samples - taken;
        while left > 0 {
            let block = self.source.next_block()?;
            let (read, unread) = block.split_at(left.min(block.len()));
            self.learner.observe(read);
            self.unread.extend_from_slice(unread);
            left -= read.len();
        }
        Ok(())
    }
}

pub struct Training<'a> {
    problem: &'a Problem,
    limit: &'a Limit,
    packs: Vec<Pack>,
    /// The sample counts at which to measure, the next one last.
    schedule: Vec<u64>,
    samples: u64,
    pub traced: Vec<usize>,
    pub history: Vec<Checkpoint>,
    /// At the latest checkpoint: the mean Q-value of each pair, as a cost, and each replica's average.
    pub mean_q: Vec<f64>,
    pub averages: Vec<f64>,
}

impl<'a> Training<'a> {
    /// Prepares to take `steps` samples in each replica, measuring only at multiples of `unit`.
    pub fn new(problem: &'a Problem, limit: &'a Limit, packs: Vec<Pack>, steps: u64, unit: u64) -> Self {
        // Evenly spaced on a logarithmic axis, but never so close that measuring outweighs learning.
        let least_gap = (problem.pair_count() as u64 / 2).max(10);
        let mut schedule = vec![steps / unit * unit];
        while let Some(earlier) =
            schedule.last().map(|last| (last - (last / 7).max(least_gap).min(*last)) / unit * unit)
        {
            if earlier < least_gap {
                break;
            }
            schedule.push(earlier);
        }
        let visited: Vec<usize> = (0..problem.states.count())
            .filter(|cell| problem.pairs(*cell).any(|pair| limit.visits[pair] > 0.0))
            .collect();
        let count = visited.len().min(TRACED_CELLS);
        let traced = (0..count).map(|at| visited[at * (visited.len() - 1) / (count - 1).max(1)]).collect();
        let (history, mean_q, averages) = Default::default();
        Self { problem, limit, packs, schedule, samples: 0, traced, history, mean_q, averages }
    }

    /// Learns up to the next checkpoint and measures there. Returns false once there is none.
    pub async fn advance(&mut self) -> Result<bool> {
        let Some(&last) = self.schedule.first() else { return Ok(false) };
        let checkpoint = self.schedule.pop().unwrap_or(last);
        let burst = (work::SLICE / SAMPLE_WORK / LANES).next_multiple_of(BLOCK);
        while self.samples < checkpoint {
            let samples = (checkpoint - self.samples).min(burst as u64) as usize;
            for packs in self.packs.chunks_mut(work::threads()) {
                work::each(packs, |pack| pack.outcome = pack.feed(samples));
                packs.iter().try_for_each(|pack| pack.outcome.clone())?;
                work::announce(self.samples as f64 / last as f64);
                work::spend(samples * LANES * SAMPLE_WORK).await;
            }
            self.samples += samples as u64;
        }
        self.measure().await?;
        Ok(true)
    }

    async fn measure(&mut self) -> Result<()> {
        let (problem, objective) = (self.problem, self.problem.model.objective);
        let replicas: usize = self.packs.iter().map(|pack| pack.replicas).sum();
        let (mut span_errors, mut traced_values) = (Vec::new(), vec![Vec::new(); self.traced.len()]);
        self.mean_q = vec![0.0; problem.pair_count()];
        self.averages.clear();
        for pack in &mut self.packs {
            for lane in 0..pack.replicas {
                let (q, average) = (pack.learner.q_values(lane), pack.learner.average(lane));
                if !(average.abs() < 1e150 && q.iter().all(|q| q.abs() < 1e150)) {
                    let error = Error::new(format!(
                        "the learner diverged within {} samples: its values overflowed",
                        self.samples
                    ));
                    return Err(error.hint("lower `delta` or `step-size`; their product should stay below 1"));
                }
                self.mean_q.iter_mut().zip(&q).for_each(|(mean, q)| *mean += q / replicas as f64);
                self.averages.push(objective.signed(average));
                span_errors.push(self.limit.span_error(&q));
                let values = objective.relative(problem.greedy(&q).1);
                traced_values
                    .iter_mut()
                    .zip(&self.traced)
                    .for_each(|(traced, cell)| traced.push(values[*cell]));
                work::spend(8 * q.len()).await;
            }
        }
        self.history.push(Checkpoint {
            samples: self.samples,
            average: Band::of(self.averages.iter().copied()),
            span_error: Band::of(span_errors.into_iter()),
            relative_values: traced_values.into_iter().map(|values| Band::of(values.into_iter())).collect(),
        });
        Ok(())
    }
}
