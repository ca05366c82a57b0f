//! A policy run on the continuous model.

use serde::{Deserialize, Serialize};

use super::Estimate;
use crate::grid::{Policy, Problem};
use crate::model::LANES;
use crate::simulate::{BLOCK, Paths, Streams};
use crate::{Result, work};

/// The steps of a sample path.
const PATH_BLOCKS: usize = 12;
/// Independent runs, and the 97.5% point of Student's t for so many.
pub const RUNS: usize = 256;
const STUDENT: f64 = 1.97;

/// One trajectory: for each state and action its value at each step, and the cost or reward of each step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SamplePath {
    pub states: Vec<Vec<f64>>,
    pub actions: Vec<Vec<f64>>,
    pub payoffs: Vec<f64>,
}

impl SamplePath {
    pub fn new(problem: &Problem, policy: &Policy, seed: u64) -> Result<Self> {
        let (model, states) = (&problem.model, problem.model.states.len());
        let mut paths = Paths::new(problem, Streams::new(seed, 0).fork())?;
        let (mut inputs, mut payoffs) = (vec![Vec::new(); states + model.actions.len()], Vec::new());
        for _ in 0..PATH_BLOCKS {
            payoffs.extend(
                paths
                    .steer(&mut |_, cell, _| policy.action(cell))?
                    .iter()
                    .map(|step| model.objective.signed(step.cost[0])),
            );
            for (input, values) in inputs.iter_mut().enumerate() {
                values.extend(paths.batch().input(input).iter().step_by(LANES).map(|value| value + 0.0));
            }
        }
        let actions = inputs.split_off(states);
        Ok(Self { states: inputs, actions, payoffs })
    }
}

/// Long-run averages from independent runs.
pub struct Simulated {
    /// The cost, each report and the share of clamped steps. Each error is half a 95% confidence interval.
    pub averages: Vec<Estimate>,
    /// The share of time in each cell.
    pub shares: Vec<f64>,
}

impl Simulated {
    /// Each run takes `steps` steps, after a quarter as many in which to forget its start.
    pub async fn new(problem: &Problem, policy: &Policy, seed: u64, steps: usize) -> Result<Self> {
        let (states, quantities) = (&problem.model.states, problem.model.transition()?.quantities.len());
        let blocks = steps.div_ceil(BLOCK).next_multiple_of(2);
        let (steps, runs) = ((blocks * BLOCK) as f64, RUNS as f64);
        // For each quantity and run, the sums of the two halves.
        let mut sums = vec![[[0.0; 2]; RUNS]; quantities + 1];
        let mut shares = vec![0.0; problem.states.count()];
        for first in (0..RUNS).step_by(LANES) {
            let mut paths = Paths::new(problem, Streams::new(seed, first).fork())?;
            for block in 0..blocks + blocks / 4 {
                let taken = paths.steer(&mut |_, cell, _| policy.action(cell))?;
                if let Some(half) = block.checked_sub(blocks / 4).map(|counted| 2 * counted / blocks) {
                    taken
                        .iter()
                        .flat_map(|step| step.from)
                        .for_each(|cell| shares[cell as usize] += 1.0 / (steps * runs));
                    let batch = paths.batch();
                    for (at, sums) in sums[..quantities].iter_mut().enumerate() {
                        let values = batch.output(states.len() + at).iter().enumerate();
                        values.for_each(|(lane, value)| sums[first + lane % LANES][half] += value);
                    }
                    let mut is_clamped = [false; BLOCK * LANES];
                    for (at, state) in states.iter().enumerate().filter(|(_, state)| state.clamped) {
                        is_clamped
                            .iter_mut()
                            .zip(batch.output(at))
                            .for_each(|(is, next)| *is |= state.is_outside(*next));
                    }
                    for (lane, is_clamped) in is_clamped.into_iter().enumerate() {
                        sums[quantities][first + lane % LANES][half] += f64::from(is_clamped);
                    }
                }
                work::spend(30 * BLOCK * LANES).await;
            }
        }
        let estimate = |sums: &[[f64; 2]; RUNS]| {
            let mean = |of: &dyn Fn(f64, f64) -> f64| {
                sums.iter().map(|[a, b]| of(a / steps, b / steps)).sum::<f64>() / runs
            };
            let value = mean(&|a, b| a + b);
            let spread = STUDENT * (mean(&|a, b| (a + b - value) * (a + b - value)) / (runs - 1.0)).sqrt();
            // Runs that all agree may still be drifting together, which shows between the two halves.
            Estimate { value, error: spread.max(mean(&|a, b| a - b).abs()) + 1e-16 * steps * value.abs() }
        };
        Ok(Self { averages: sums.iter().map(estimate).collect(), shares })
    }
}
