//! A policy run on the continuous model.

use serde::{Deserialize, Serialize};

use super::Estimate;
use crate::grid::Problem;
use crate::model::LANES;
use crate::simulate::{BLOCK, Paths, Streams};
use crate::{Result, work};

/// The steps of a sample path.
const PATH_BLOCKS: usize = 12;
/// The 97.5% point of Student's t for sixteen replicas.
const STUDENT: f64 = 2.131;

/// One trajectory: for each state and action its value at each step, and the cost or reward of each step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SamplePath {
    pub states: Vec<Vec<f64>>,
    pub actions: Vec<Vec<f64>>,
    pub payoffs: Vec<f64>,
}

impl SamplePath {
    pub fn new(problem: &Problem, policy: &[u32], seed: u64) -> Result<Self> {
        let (model, states) = (&problem.model, problem.model.states.len());
        let mut paths = Paths::new(problem, Streams::new(seed, 0).fork())?;
        let (mut inputs, mut payoffs) = (vec![Vec::new(); states + model.actions.len()], Vec::new());
        for _ in 0..PATH_BLOCKS {
            payoffs.extend(
                paths
                    .steer(&mut |_, cell, _| policy[cell] as usize)?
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

/// Long-run averages from sixteen independent runs.
pub struct Simulated {
    /// The cost, each report and the share of clamped steps. Each error is half a 95% confidence interval.
    pub averages: Vec<Estimate>,
    /// The share of time in each cell.
    pub shares: Vec<f64>,
}

impl Simulated {
    /// Each run takes `steps` steps, after a quarter as many in which to forget its start.
    pub async fn new(problem: &Problem, policy: &[u32], seed: u64, steps: usize) -> Result<Self> {
        let (states, quantities) = (&problem.model.states, problem.model.transition()?.quantities.len());
        let mut paths = Paths::new(problem, Streams::new(seed, 0).fork())?;
        let blocks = steps.div_ceil(BLOCK).next_multiple_of(2);
        let steps = (blocks * BLOCK) as f64;
        let (mut sums, mut shares) = (vec![[0.0; LANES]; quantities + 1], vec![0.0; problem.states.count()]);
        let mut at_half = Vec::new();
        for block in 0..blocks + blocks / 4 {
            if block == blocks / 4 + blocks / 2 {
                at_half.clone_from(&sums);
            }
            let taken = paths.steer(&mut |_, cell, _| policy[cell] as usize)?;
            if block >= blocks / 4 {
                taken
                    .iter()
                    .flat_map(|step| step.from)
                    .for_each(|cell| shares[cell as usize] += 1.0 / (steps * LANES as f64));
                let batch = paths.batch();
                for lane in 0..BLOCK * LANES {
                    (0..quantities)
                        .for_each(|at| sums[at][lane % LANES] += batch.output(states.len() + at)[lane]);
                    let is_clamped = |(at, state): (usize, &crate::model::Variable)| {
                        state.clamped && state.is_outside(batch.output(at)[lane])
                    };
                    sums[quantities][lane % LANES] += f64::from(states.iter().enumerate().any(is_clamped));
                }
            }
            work::spend(30 * BLOCK * LANES).await;
        }
        let estimate = |(sums, at_half): (&[f64; LANES], &[f64; LANES])| {
            let value = sums.iter().sum::<f64>() / (steps * LANES as f64);
            let squares: f64 = sums.iter().map(|sum| (sum / steps - value) * (sum / steps - value)).sum();
            // Runs that all agree may still be drifting together, which shows between the two halves.
            let drift = (2.0 * at_half.iter().sum::<f64>() / (steps * LANES as f64) - value).abs();
            let spread = STUDENT * (squares / (LANES * (LANES - 1)) as f64).sqrt();
            Estimate { value, error: spread.max(drift) + 1e-16 * steps * value.abs() }
        };
        Ok(Self { averages: sums.iter().zip(&at_half).map(estimate).collect(), shares })
    }
}
