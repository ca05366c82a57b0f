//! Running averages of many runs, noted at times that are evenly spaced on a logarithmic axis.

use serde::{Deserialize, Serialize};

use super::pack::Pack;
use super::{Chain, Diagnosis, System, Verdict};
use crate::extremes::extremes;
use crate::model::{Chunk, Continuous, LANES};
use crate::simulate::{BLOCK, Relay, Streams};
use crate::truth::Estimate;
use crate::{Result, work};

const TIMES_A_DECADE: f64 = 40.0;
/// The most runs whose curves are kept in a [`Trace`].
const MAX_CURVES: usize = 32;

/// The fewest steps, and the least share of all, that sixteen runs take where fewer are asked for.
const TRIAL: (u64, u64) = (1_000_000, 100);

/// Independent runs of a system. A verdict needs sixteen, so there are at least that many at first. If fewer are
/// asked for and the sixteen settle, the others wait while those go on, and catch up only if one of them strays.
pub struct Runs<'a> {
    system: &'a System,
    packs: Vec<Pack<'a>>,
    asked: usize,
    /// The number of the time at which the runs that were asked for may go on alone.
    trial: Option<usize>,
    leaders: Option<Pack<'a>>,
    times: Vec<u64>,
    /// At each time so far, each run's average in the model's own sign.
    averages: Vec<Vec<f64>>,
    path: Vec<Vec<f64>>,
    /// Each pack's sums at the end of the warm-up, which is about a tenth of the whole, and at the latest time.
    /// Leaders keep those of the times between too.
    marks: Vec<(u64, Vec<Vec<Chunk>>)>,
}

/// What figures show of runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub times: Vec<f64>,
    /// At each time, the running averages of the first few runs.
    pub averages: Vec<Vec<f64>>,
    /// At each time, their mean over all runs.
    pub means: Vec<f64>,
    /// At each time, the states and memories of the first run.
    pub path: Vec<Vec<f64>>,
    /// Each run's average at the last time.
    pub finals: Vec<f64>,
}

impl<'a> Runs<'a> {
    pub fn new(
        system: &'a System,
        chain: Option<&'a Chain>,
        steps: u64,
        replicas: usize,
        seed: u64,
    ) -> Result<Self> {
        let pack = |first| Pack::new(system, chain, Streams::new(seed, first));
        let packs: Vec<_> = (0..replicas).step_by(LANES).map(pack).collect::<Result<_>>()?;
        let earlier =
            |back: u32| (steps as f64 * libm::exp10(-f64::from(back) / TIMES_A_DECADE)).round() as u64;
        let mut times: Vec<u64> = (0..).map(earlier).take_while(|time| *time > 0).collect();
        times.dedup();
        times.reverse();
        let trial = times.iter().position(|time| *time >= TRIAL.0.max(steps / TRIAL.1));
        let trial = trial.filter(|trial| times[*trial] <= steps / 10);
        let marks = vec![(0, packs.iter().map(|pack| pack.sums.clone()).collect())];
        let (averages, path) = Default::default();
        Ok(Self { system, packs, asked: replicas, trial, leaders: None, times, averages, path, marks })
    }

    /// The runs that have come as far as [`time`](Self::time).
    pub fn count(&self) -> usize {
        if self.leaders.is_some() { self.asked } else { self.asked.max(LANES) }
    }

    pub fn time(&self) -> u64 {
        self.running()[0].time
    }

    fn running(&self) -> &[Pack<'a>] {
        self.leaders.as_ref().map_or(&self.packs, std::slice::from_ref)
    }

    /// Goes on to the next time at which averages are noted. Returns false if there is none.
    pub async fn advance(&mut self) -> Result<bool> {
        let Some(&time) = self.times.get(self.averages.len()) else { return Ok(false) };
        let running = self.leaders.as_mut().map_or(&mut self.packs[..], std::slice::from_mut);
        work::all(running.iter_mut().map(|pack| pack.run_to(time)))
            .await
            .into_iter()
            .collect::<Result<()>>()?;
        let sums = self.running().iter().flat_map(|pack| pack.sums[0]).take(self.count());
        self.averages.push(sums.map(|sum| self.system.model.objective.signed(sum / time as f64)).collect());
        self.path.push(self.running()[0].state());
        if time <= self.times[self.times.len() - 1] / 10 {
            self.marks.clear();
        } else if self.leaders.is_none() {
            self.marks.truncate(1);
        }
        self.marks.push((time, self.running().iter().map(|pack| pack.sums.clone()).collect()));
        self.choose_who_runs().await?;
        Ok(true)
    }

    async fn choose_who_runs(&mut self) -> Result<()> {
        let now = self.averages.len() - 1;
        let (Some(trial), Some(relay)) = (self.trial.filter(|trial| *trial <= now), Relay::new(self.asked))
        else {
            return Ok(());
        };
        let (diagnosis, mean) = (self.diagnose(), mean_and_deviation(&self.averages[trial]).0);
        let reach = diagnosis.unrest + 2.0 * diagnosis.spread + 1e-10 * mean.abs();
        if now == trial && diagnosis.verdict() == Verdict::Settles {
            let pack = &mut self.packs[0];
            pack.run_to(pack.time.next_multiple_of(BLOCK as u64)).await?;
            self.leaders = Some(pack.leaders(relay)?);
        } else if now == trial || self.averages[now].iter().any(|average| (average - mean).abs() > reach) {
            (self.trial, self.leaders) = (None, None);
            self.averages.truncate(trial + 1);
            self.path.truncate(trial + 1);
            self.marks = vec![(self.packs[0].time, vec![self.packs[0].sums.clone()])];
        }
        Ok(())
    }

    /// The averages of the cost or reward, of each report and of clamping, after the warm-up. Each error is half
    /// a 95% interval. It comes from the spread between whole runs, so correlation within a run cannot shrink it.
    /// Leaders are too few for that, and are cut into stretches of about the length in which they settled or more.
    pub fn estimates(&self) -> Vec<Estimate> {
        let student = student((self.count() * (self.marks.len() - 1) - 1) as f64);
        let estimate = |at: usize| {
            let mut stretches = Vec::new();
            for ((began, early), (ended, late)) in self.marks.iter().zip(&self.marks[1..]) {
                let sum = |sums: &[Vec<Chunk>], run: usize| sums[run / LANES][at][run % LANES];
                let steps = (ended - began) as f64;
                stretches
                    .extend((0..self.count()).map(|run| (steps, (sum(late, run) - sum(early, run)) / steps)));
            }
            let total = |of: &dyn Fn(f64) -> f64| {
                stretches.iter().map(|(steps, mean)| steps * of(*mean)).sum::<f64>()
            };
            let (steps, first) = (total(&|_| 1.0), stretches[0].1);
            let value = first + total(&|mean| mean - first) / steps;
            let variance = total(&|mean| (mean - value) * (mean - value)) / (stretches.len() - 1) as f64;
            Estimate { value, error: student * (variance / steps).sqrt() }
        };
        let mut estimates: Vec<_> = (0..self.packs[0].sums.len()).map(estimate).collect();
        estimates[0] = estimates[0].signed(self.system.model.objective);
        estimates
    }

    /// Of the time for which there are at least sixteen runs.
    pub fn diagnose(&self) -> Diagnosis {
        let noted = self.averages.partition_point(|runs| runs.len() >= LANES);
        Diagnosis::new(&self.times[..noted], &self.averages[..noted])
    }

    /// A time by which every run was in a recurrent class of the chain, or infinity.
    pub fn entered(&self) -> f64 {
        extremes(self.packs.iter().flat_map(|pack| pack.entered).take(self.count()))[1]
    }

    /// What has been seen so far, showing so many runs.
    pub fn trace(&self, shown: usize) -> Trace {
        Trace {
            times: self.times[..self.averages.len()].iter().map(|time| *time as f64).collect(),
            averages: self.averages.iter().map(|runs| runs[..shown.min(MAX_CURVES)].to_vec()).collect(),
            means: self.averages.iter().map(|runs| mean_and_deviation(runs).0).collect(),
            path: self.path.clone(),
            finals: self.averages.last().map_or_else(Vec::new, |runs| runs[..shown].to_vec()),
        }
    }
}

/// Measured from the first value, so that equal values have a deviation of exactly 0.
pub fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / (count - 1.0)).sqrt())
}

/// The 97.5% point of Student's t, by bisection on the beta law of ν / (ν + t²).
fn student(freedom: f64) -> f64 {
    let tails = |t: f64| Continuous::Beta(freedom / 2.0, 0.5).cdf(freedom / (freedom + t * t));
    let halve = |[low, high]: [f64; 2], _| match low.midpoint(high) {
        middle if tails(middle) > 0.05 => [middle, high],
        middle => [low, middle],
    };
    (0..24).fold([1.0, 13.0], halve)[1]
}

#[cfg(test)]
mod tests {
    #[test]
    fn student_matches_the_tables() {
        for (freedom, tabled) in [(15.0, 2.13145), (120.0, 1.97993), (4095.0, 1.96054)] {
            assert!((super::student(freedom) - tabled).abs() < 1e-5);
        }
    }
}
