//! Running averages of many runs, noted at times that are evenly spaced on a logarithmic axis.

use serde::{Deserialize, Serialize};

use super::pack::Pack;
use super::{Chain, Diagnosis, System};
use crate::extremes::extremes;
use crate::grade::Estimate;
use crate::model::{Chunk, Continuous, LANES};
use crate::simulate::Streams;
use crate::{Result, work};

const TIMES_A_DECADE: f64 = 40.0;
/// The most runs whose curves are kept in a [`Trace`].
const MAX_CURVES: usize = 32;

/// Independent runs of a system. There are at least sixteen, which cost no more than one.
pub struct Runs<'a> {
    system: &'a System,
    packs: Vec<Pack<'a>>,
    count: usize,
    times: Vec<u64>,
    /// At each time so far, each run's average in the model's own sign.
    averages: Vec<Vec<f64>>,
    path: Vec<Vec<f64>>,
    /// The time in which runs forget their start, about a tenth of the whole, and each pack's sums then.
    warm_up: (u64, Vec<Vec<Chunk>>),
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
        let count = replicas.max(LANES);
        let pack = |first| Pack::new(system, chain, Streams::new(seed, first));
        let packs: Vec<_> = (0..count).step_by(LANES).map(pack).collect::<Result<_>>()?;
        let earlier =
            |back: u32| (steps as f64 * libm::exp10(-f64::from(back) / TIMES_A_DECADE)).round() as u64;
        let mut times: Vec<u64> = (0..).map(earlier).take_while(|time| *time > 0).collect();
        times.dedup();
        times.reverse();
        let warm_up = (0, packs.iter().map(|pack| pack.sums.clone()).collect());
        Ok(Self { system, packs, count, times, averages: Vec::new(), path: Vec::new(), warm_up })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The steps that each run has taken.
    pub fn time(&self) -> u64 {
        self.packs[0].time
    }

    /// Goes on to the next time at which averages are noted. Returns false if there is none.
    pub async fn advance(&mut self) -> Result<bool> {
        let Some(&time) = self.times.get(self.averages.len()) else { return Ok(false) };
        work::all(self.packs.iter_mut().map(|pack| pack.run_to(time)))
            .await
            .into_iter()
            .collect::<Result<()>>()?;
        let sums = self.packs.iter().flat_map(|pack| pack.sums[0]).take(self.count);
        self.averages.push(sums.map(|sum| self.system.model.objective.signed(sum / time as f64)).collect());
        self.path.push(self.packs[0].state());
        if time <= self.times[self.times.len() - 1] / 10 {
            self.warm_up = (time, self.packs.iter().map(|pack| pack.sums.clone()).collect());
        }
        Ok(true)
    }

    /// The averages of the cost or reward, of each report and of clamping, after the warm-up. Each error is half
    /// a 95% interval. It comes from the spread between whole runs, so correlation within a run cannot shrink it.
    pub fn estimates(&self) -> Vec<Estimate> {
        let (runs, (began, early)) = (self.count as f64, &self.warm_up);
        let student = student(runs - 1.0);
        let estimate = |at: usize| {
            let lanes = self
                .packs
                .iter()
                .zip(early)
                .flat_map(|(pack, early)| pack.sums[at].into_iter().zip(early[at]));
            let averages: Vec<f64> = lanes
                .take(self.count)
                .map(|(all, early)| (all - early) / (self.time() - began) as f64)
                .collect();
            let (value, deviation) = mean_and_deviation(&averages);
            Estimate { value, error: student * deviation / runs.sqrt() }
        };
        let mut estimates: Vec<_> = (0..early[0].len()).map(estimate).collect();
        estimates[0] = estimates[0].signed(self.system.model.objective);
        estimates
    }

    pub fn diagnose(&self) -> Diagnosis {
        Diagnosis::new(&self.times[..self.averages.len()], &self.averages)
    }

    /// A time by which every run was in a recurrent class of the chain, or infinity.
    pub fn entered(&self) -> f64 {
        extremes(self.packs.iter().flat_map(|pack| pack.entered).take(self.count))[1]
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
