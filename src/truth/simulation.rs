//! A policy's averages on the continuous model, from independent runs.

use std::sync::LazyLock;

use crate::extremes::greater;
use crate::model::LANES;
use crate::simulate::{BLOCK, Rollout, RunSums, Streams, System};
use crate::statistics::{Averages, Basis, Estimate, Student, mean_and_deviation};
use crate::{Result, work};

pub const RUNS: usize = 256;
/// Each run is summed in so many parts, after one more in which to forget its start.
const PARTS: usize = 4;

/// What adding one step to a sum may lose, as a share of the sum: about half a unit in the last place.
const ROUNDING: f64 = 1e-16;
/// A change between parts is more than noise at so many standard errors.
const SIGNIFICANT: f64 = 4.5;

static STUDENT: LazyLock<[Student; 2]> = LazyLock::new(|| [PARTS, RUNS].map(Student::for_samples));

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

pub struct Simulated {
    /// The cost, each report, and the share of clamped steps.
    pub observed: Vec<Observed>,
    /// The steps of each run that count.
    pub steps: f64,
    /// Under a table, the share of time in each of its cells.
    pub shares: Vec<f64>,
    /// The last state of one run, and about the greatest value of each variable in any.
    pub last: Vec<f64>,
    pub greatest: Vec<f64>,
}

impl Simulated {
    pub async fn new(system: &System, seed: u64, steps: usize) -> Result<Self> {
        let blocks = steps.div_ceil(BLOCK * PARTS);
        let steps = (blocks * BLOCK * PARTS) as f64;
        let mut shares = vec![0.0; system.table.as_ref().map_or(0, |(problem, _)| problem.states.count())];
        // For each sixteen runs, the sums of each part.
        let mut parts: Vec<RunSums> = Vec::new();
        let (mut last, mut greatest) = (Vec::new(), vec![f64::NEG_INFINITY; system.variables().len()]);
        for first in (0..RUNS).step_by(LANES) {
            let mut rollout = Rollout::new(system, Streams::new(seed, first).fork())?;
            for part in 0..=PARTS {
                let mut sums = rollout.zero_sums();
                for _ in 0..blocks {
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
        Ok(Self { observed: observed.iter().copied().collect(), steps, shares, last, greatest })
    }
}

/// From what each part of each run adds to its average.
fn observe(runs: &[[f64; PARTS]], steps: f64) -> Observed {
    // The mean over runs of a combination of their parts, and its standard error.
    let combined = |weights: [f64; PARTS]| {
        let of_runs: Vec<f64> = runs
            .iter()
            .map(|parts| parts.iter().zip(weights).map(|(part, weight)| part * weight).sum())
            .collect();
        let (mean, deviation) = mean_and_deviation(&of_runs);
        (mean, deviation / (RUNS as f64).sqrt())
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
        STUDENT[0].half_width(deviation * (PARTS as f64).sqrt())
    } else {
        STUDENT[1].half_width(standard_error)
    };
    Observed {
        average: Estimate { value, error: noise.max(drift.abs()) + rounding, basis: Basis::Simulation },
        drift: drift.abs(),
        is_moving: keeps_on && drift.abs() > SIGNIFICANT * drift_error + rounding,
        runs: if is_one && noise > rounding { 1.0 } else { RUNS as f64 },
    }
}
