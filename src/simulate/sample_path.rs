//! One short run under a policy, to be drawn.

use serde::{Deserialize, Serialize};

use super::{Rollout, Streams, System};
use crate::Result;
use crate::grid::{Policy, Problem};
use crate::model::LANES;

/// The length of the run.
const BLOCKS: usize = 12;

/// For each state and action its value at each step, and the cost or reward of each step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SamplePath {
    pub states: Vec<Vec<f64>>,
    pub actions: Vec<Vec<f64>>,
    pub payoffs: Vec<f64>,
}

impl SamplePath {
    pub fn new(problem: &Problem, policy: &Policy, seed: u64) -> Result<Self> {
        let (model, system) = (&problem.model, System::under_table(problem, policy)?);
        let mut rollout = Rollout::new(&system, Streams::new(seed, 0).fork())?;
        let mut inputs = vec![Vec::new(); model.states.len() + model.actions.len()];
        let mut payoffs = Vec::new();
        for _ in 0..BLOCKS {
            payoffs.extend(rollout.roll()?.iter().map(|step| model.objective.signed(step.cost[0])));
            for (input, values) in inputs.iter_mut().enumerate() {
                values.extend(rollout.batch().input(input).iter().step_by(LANES).map(|value| value + 0.0));
            }
        }
        let actions = inputs.split_off(model.states.len());
        Ok(Self { states: inputs, actions, payoffs })
    }
}
