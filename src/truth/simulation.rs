//! A policy's averages on the continuous model, from independent runs.

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::interpolant::{Gauge, Values};
use crate::extremes::greater;
use crate::model::{Batch, LANES};
use crate::simulate::{BLOCK, Rollout, RunSums, Streams, System};
use crate::statistics::{Averages, Basis, Estimate, Student, mean_and_deviation};
use crate::{Result, work};

pub const RUNS: usize = 256;
/// Each run is summed in so many parts, after one more in which to forget its start.
pub const PARTS: usize = 4;

/// What adding one step to a sum may lose, as a share of the sum: about half a unit in the last place.
const ROUNDING: f64 = 1e-16;
/// Runs contradict an estimate when they are off by so many times their own error.
pub const CONTRADICTION: f64 = 2.5;
/// A change between parts is more than noise at so many standard errors.
const SIGNIFICANT: f64 = 4.5;

/// What the runs show of one quantity.
#[derive(Clone, Copy)]
pub struct Observed {
    /// Its error is half a 95% interval, or the change between the runs' halves if that is more.
    pub average: Estimate,
    /// That change.
    pub drift: f64,
    /// Whether each part of the runs moves on from the last in the same direction, so that they have not arrived.
    pub is_moving: bool,
    /// The runs that differ: all of them, or one where nothing random tells them apart.
    pub runs: f64,
}

impl Observed {
    /// How far an estimate is from these runs, if chance all but never gives that, and else zero.
    pub fn contradiction(self, other: Estimate) -> f64 {
        let gap = (self.average.value - other.value).abs();
        if gap > other.error + CONTRADICTION * self.average.error { gap } else { 0.0 }
    }
}

/// Values by which to gauge the cost, at one step in so many. That number is a power of two.
#[derive(Clone, Copy)]
pub struct Gauging<'a> {
    pub values: &'a Values,
    pub every: usize,
}

pub struct Simulated {
    /// The cost, each report, and the share of clamped steps.
    pub observed: Vec<Observed>,
    /// The cost as it was [gauged](Gauge), with the work that each such step took.
    pub gauged: Option<(Observed, f64)>,
    /// The steps of each run that count.
    pub steps: f64,
    /// Under a table, the share of time in each of its cells.
    pub shares: Vec<f64>,
    /// The last state of one run, and about the greatest value of each variable in any.
    pub last: Vec<f64>,
    pub greatest: Vec<f64>,
}

impl Simulated {
    pub async fn new(system: &System, seed: u64, steps: usize, gauging: Option<Gauging<'_>>) -> Result<Self> {
        let stretch = gauging.map_or(BLOCK, |gauging| gauging.every.max(BLOCK));
        let blocks = steps.div_ceil(stretch * PARTS) * stretch / BLOCK;
        let steps = (blocks * BLOCK * PARTS) as f64;
        let mut shares = vec![0.0; system.table.as_ref().map_or(0, |(problem, _)| problem.states.count())];
        // For each sixteen runs, the sums of each part.
        let mut parts: Vec<RunSums> = Vec::new();
        let (mut last, mut greatest) = (Vec::new(), vec![f64::NEG_INFINITY; system.variables().len()]);
        let mut sampled = gauging.map(|gauging| Sampled::new(system, gauging, seed));
        for first in (0..RUNS).step_by(LANES) {
            let mut rollout = Rollout::new(system, Streams::new(seed, first).fork())?;
            for part in 0..=PARTS {
                let mut sums = rollout.zero_sums();
                for block in 0..blocks {
                    for cell in rollout.roll()?.iter().flat_map(|step| step.from).filter(|_| part > 0) {
                        shares[cell as usize] += 1.0 / (steps * RUNS as f64);
                    }
                    rollout.add(0..BLOCK, &mut sums);
                    for (variable, most) in greatest
                        .iter_mut()
                        .enumerate()
                        .filter(|(at, _)| system.variables()[*at].is_unbounded())
                    {
                        *most = rollout
                            .batch()
                            .input(variable)
                            .iter()
                            .fold(*most, |most, value| greater(*value, most));
                    }
                    if let Some(sampled) = sampled.as_mut().filter(|_| part > 0) {
                        work::spend_many(sampled.add(rollout.batch(), first, part - 1, block * BLOCK)?).await;
                    }
                    work::spend(Rollout::BLOCK_WORK).await;
                }
                parts.extend((part > 0).then_some(sums));
            }
            last = rollout.state(BLOCK - 1, 0);
        }
        let observed = Averages::combine(&parts, |parts| {
            let of_run = |run: usize| {
                std::array::from_fn(|part| parts[run / LANES * PARTS + part][run % LANES] / steps)
            };
            observe(&(0..RUNS).map(of_run).collect::<Vec<_>>(), steps)
        });
        Ok(Self {
            observed: observed.iter().copied().collect(),
            gauged: sampled.map(|sampled| sampled.finish(steps)),
            steps,
            shares,
            last,
            greatest,
        })
    }
}

/// Gauges steps that are picked at random, so that no cycle can hide between them.
struct Sampled<'a> {
    gauge: Gauge<'a>,
    every: usize,
    /// The next step to be gauged.
    due: usize,
    random: SplitMix64,
    sums: Vec<[f64; PARTS]>,
    inputs: Vec<[f64; 2]>,
    work: u64,
}

impl<'a> Sampled<'a> {
    fn new(system: &'a System, Gauging { values, every }: Gauging<'a>, seed: u64) -> Self {
        Self {
            gauge: Gauge::new(&system.kernel, values, seed),
            due: 0,
            random: SplitMix64::seed_from_u64(!seed),
            sums: vec![[0.0; PARTS]; RUNS],
            inputs: vec![[0.0; 2]; system.kernel.inputs.len()],
            work: 0,
            every,
        }
    }

    /// Adds a block of the runs from `first` on, which starts at some step of a part. Returns the work done.
    fn add(&mut self, batch: &Batch, first: usize, part: usize, start: usize) -> Result<u64> {
        for step in start..start + BLOCK {
            if step % self.every == 0 {
                self.due = step + (self.random.next_u64() % self.every as u64) as usize;
            }
            for lane in (0..LANES).filter(|_| step == self.due) {
                for (input, bounds) in self.inputs.iter_mut().enumerate() {
                    *bounds = [batch.input(input)[(step - start) * LANES + lane]; 2];
                }
                self.sums[first + lane][part] += self.gauge.measure(&self.inputs)?;
            }
        }
        let work = self.gauge.take_work();
        self.work += work;
        Ok(work)
    }

    fn finish(self, steps: f64) -> (Observed, f64) {
        let gauged = steps / self.every as f64;
        let runs: Vec<_> = self.sums.iter().map(|parts| parts.map(|sum| sum / gauged)).collect();
        (observe(&runs, steps), self.work as f64 / (gauged * RUNS as f64))
    }
}

/// From what each part of each run adds to its average.
pub fn observe(runs: &[[f64; PARTS]], steps: f64) -> Observed {
    // The mean over runs of a combination of their parts, and its standard error.
    let combined = |weights: [f64; PARTS]| {
        let of_runs: Vec<f64> = runs
            .iter()
            .map(|parts| parts.iter().zip(weights).map(|(part, weight)| part * weight).sum())
            .collect();
        let (mean, deviation) = mean_and_deviation(&of_runs);
        (mean, deviation / (runs.len() as f64).sqrt())
    };
    let (value, standard_error) = combined([1.0; PARTS]);
    let (drift, drift_error) = combined([-1.0, -1.0, 1.0, 1.0]);
    let rounding = ROUNDING * steps * value.abs();
    let changes = [[-1.0, 1.0, 0.0, 0.0], [0.0, -1.0, 1.0, 0.0], [0.0, 0.0, -1.0, 1.0]].map(combined);
    let keeps_on = changes.iter().all(|(change, error)| change * drift.signum() > -error);
    // Runs that are all the same are one sample, and only its parts show how it varies.
    let is_one = standard_error <= rounding;
    let noise = if is_one {
        let (_, deviation) = mean_and_deviation(&runs[0]);
        Student::for_samples(PARTS).half_width(deviation * (PARTS as f64).sqrt())
    } else {
        Student::for_samples(runs.len()).half_width(standard_error)
    };
    Observed {
        average: Estimate { value, error: noise.max(drift.abs()) + rounding, basis: Basis::Simulation },
        drift: drift.abs(),
        is_moving: keeps_on && drift.abs() > SIGNIFICANT * drift_error + rounding,
        runs: if is_one && noise > rounding { 1.0 } else { runs.len() as f64 },
    }
}
