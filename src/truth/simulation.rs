//! A policy's averages on the continuous model, from independent runs.

use crate::grid::{Policy, Problem};
use crate::model::{Chunk, LANES};
use crate::simulate::{BLOCK, Rollout, RunSums, Streams, System};
use crate::statistics::{Averages, Basis, Estimate, Student, standard_error};
use crate::{Result, work};

pub const RUNS: usize = 256;

/// What adding one step to a sum may lose, as a share of the sum: about half a unit in the last place.
const ROUNDING: f64 = 1e-16;

pub struct Simulated {
    /// The payoff is a cost.
    pub averages: Averages<Estimate>,
    /// The share of time in each cell.
    pub shares: Vec<f64>,
}

impl Simulated {
    /// Each run takes `steps` steps, after a quarter as many in which to forget its start.
    pub async fn new(problem: &Problem, policy: &Policy, seed: u64, steps: usize) -> Result<Self> {
        let system = System::under_table(problem, policy)?;
        let blocks = steps.div_ceil(BLOCK).next_multiple_of(2);
        let steps = (blocks * BLOCK) as f64;
        let mut shares = vec![0.0; problem.states.count()];
        // For each sixteen runs, the sums of their first half and then those of their second.
        let mut halves: Vec<RunSums> = Vec::new();
        for first in (0..RUNS).step_by(LANES) {
            let mut rollout = Rollout::new(&system, Streams::new(seed, first).fork())?;
            for _ in 0..blocks / 4 {
                rollout.roll()?;
                work::spend(Rollout::BLOCK_WORK).await;
            }
            for _ in 0..2 {
                let mut sums = rollout.zero_sums();
                for _ in 0..blocks / 2 {
                    for cell in rollout.roll()?.iter().flat_map(|step| step.from) {
                        shares[cell as usize] += 1.0 / (steps * RUNS as f64);
                    }
                    rollout.add(0..BLOCK, &mut sums);
                    work::spend(Rollout::BLOCK_WORK).await;
                }
                halves.push(sums);
            }
        }
        let student = Student::for_samples(RUNS);
        Ok(Self { averages: Averages::combine(&halves, |halves| estimate(halves, steps, student)), shares })
    }
}

/// From the sums of one quantity over the halves of runs of so many steps.
fn estimate(halves: &[&Chunk], steps: f64, student: Student) -> Estimate {
    let runs = halves.as_chunks().0.iter().flat_map(|[early, late]| early.iter().zip(*late));
    let runs = runs.map(|(early, late)| (early / steps, late / steps));
    let means = runs.clone().map(|(early, late)| early + late);
    let value = means.clone().sum::<f64>() / RUNS as f64;
    let noise = student.half_width(standard_error(means.map(|mean| (mean, 1.0)), value));
    // Runs that all agree may still be drifting together, which shows between the two halves.
    let drift = runs.map(|(early, late)| early - late).sum::<f64>() / RUNS as f64;
    Estimate {
        value,
        error: noise.max(drift.abs()) + ROUNDING * steps * value.abs(),
        basis: Basis::Simulation,
    }
}
