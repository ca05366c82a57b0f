//! Feeds replicas of a learner, and measures them against their limit as they go.

use serde::{Deserialize, Serialize};

use super::{Learner, Limit, divergence};
use crate::grid::Problem;
use crate::model::LANES;
use crate::simulate::{BLOCK, Source, Step};
use crate::statistics::Band;
use crate::{Result, work};

/// The work of one sample in one replica.
const SAMPLE_WORK: usize = 12;
/// How many bins' relative values are followed over time.
const TRACED_CELLS: usize = 6;

/// The replicas after some number of samples each, in the model's own sign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub samples: u64,
    pub average: Band,
    /// The mean distance of a replica's average from the limit.
    pub average_error: f64,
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
    /// The share of an error in the average that the learner's first update takes off.
    feedback: f64,
    /// Whether each cell keeps being visited.
    is_recurrent: Vec<bool>,
    pub traced: Vec<usize>,
    pub history: Vec<Checkpoint>,
    /// At the latest checkpoint: each pair's samples in all replicas, its mean Q-value as a cost in those that
    /// have tried it (NaN if none has), and each replica's average.
    pub counts: Vec<f64>,
    pub mean_q: Vec<f64>,
    pub averages: Vec<f64>,
}

impl<'a> Training<'a> {
    /// Prepares to take `steps` samples in each replica, measuring only at multiples of `unit`.
    pub fn new(
        problem: &'a Problem,
        limit: &'a Limit,
        packs: Vec<Pack>,
        steps: u64,
        unit: u64,
        feedback: f64,
    ) -> Self {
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
        let is_recurrent: Vec<bool> = limit.cell_visits(problem).iter().map(|share| *share > 0.0).collect();
        let visited: Vec<usize> = (0..is_recurrent.len()).filter(|cell| is_recurrent[*cell]).collect();
        let count = visited.len().min(TRACED_CELLS);
        let traced = (0..count).map(|at| visited[at * (visited.len() - 1) / (count - 1).max(1)]).collect();
        let (history, counts, mean_q, averages) = Default::default();
        Self {
            problem,
            limit,
            packs,
            schedule,
            samples: 0,
            feedback,
            is_recurrent,
            traced,
            history,
            counts,
            mean_q,
            averages,
        }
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
        let settling: Vec<_> = self.packs.iter_mut().map(|pack| pack.learner.settle()).collect();
        work::all(settling).await.into_iter().collect::<Result<()>>()?;
        self.measure().await?;
        Ok(true)
    }

    /// Relative values in the model's own sign, of the cells that keep being visited. The others are NaN.
    pub fn relative(&self, mut values: Vec<f64>) -> Vec<f64> {
        values
            .iter_mut()
            .zip(&self.is_recurrent)
            .filter(|(_, is)| !**is)
            .for_each(|(value, _)| *value = f64::NAN);
        self.problem.model.objective.relative(values)
    }

    async fn measure(&mut self) -> Result<()> {
        let (problem, objective) = (self.problem, self.problem.model.objective);
        let (mut span_errors, mut traced_values) = (Vec::new(), vec![Vec::new(); self.traced.len()]);
        let [mut sums, mut triers, mut all_counts] = [0; 3].map(|_| vec![0.0; problem.pair_count()]);
        self.averages.clear();
        for (pack, lane) in (0..self.packs.len()).flat_map(|pack| (0..LANES).map(move |lane| (pack, lane))) {
            let Pack { replicas, learner, .. } = &self.packs[pack];
            if lane >= *replicas {
                continue;
            }
            let (q, counts, average) = (learner.q_values(lane), learner.counts(lane), learner.average(lane));
            if !q.iter().chain([&average]).all(|value| divergence::is_usable(*value)) {
                return Err(divergence::explain(self.samples, self.limit, self.feedback));
            }
            for pair in (0..q.len()).filter(|pair| counts[*pair] > 0.0) {
                sums[pair] += q[pair];
                triers[pair] += 1.0;
                all_counts[pair] += counts[pair];
            }
            self.averages.push(objective.signed(average));
            span_errors.push(self.limit.span_error(&q));
            let values = self.relative(problem.greedy(&q).1);
            traced_values.iter_mut().zip(&self.traced).for_each(|(traced, cell)| traced.push(values[*cell]));
            work::spend(12 * q.len()).await;
        }
        self.mean_q = sums.iter().zip(triers).map(|(sum, triers)| sum / triers).collect();
        self.counts = all_counts;
        let target = objective.signed(self.limit.average);
        let distances = self.averages.iter().map(|average| (average - target).abs());
        self.history.push(Checkpoint {
            average_error: distances.sum::<f64>() / self.averages.len() as f64,
            samples: self.samples,
            average: Band::of(self.averages.iter().copied()),
            span_error: Band::of(span_errors.into_iter()),
            relative_values: traced_values.into_iter().map(|values| Band::of(values.into_iter())).collect(),
        });
        if divergence::is_running_away(&self.history, self.limit) {
            return Err(divergence::explain(self.samples, self.limit, self.feedback));
        }
        Ok(())
    }
}
