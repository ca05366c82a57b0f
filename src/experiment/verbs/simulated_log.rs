//! The verb `export` with the setting `simulate`.

use crate::experiment::setup;
use crate::model::{LANES, Objective, Variable};
use crate::simulate::{BLOCK, Paths, Source, Streams};
use crate::{Experiment, Result, work};

/// The exploration that the first replica of `learn` would see.
pub struct SimulatedLog {
    /// The states, then the actions.
    pub variables: Vec<Variable>,
    pub objective: Objective,
    paths: Paths,
    steps_left: u64,
}

impl SimulatedLog {
    pub fn new(experiment: &Experiment) -> Result<Self> {
        let problem = work::finish(
            experiment
                .despite_unreachable_faults(|experiment| async move { setup::problem(&experiment).await }),
        )?;
        let settings = &experiment.settings.learning;
        Ok(Self {
            variables: [&problem.model.states[..], &problem.model.actions].concat(),
            objective: problem.model.objective,
            paths: Paths::new(&problem, Streams::new(settings.seed.0, 0))?,
            steps_left: settings.steps.0,
        })
    }

    /// Hands the next few steps to `visit`, each as the values of the variables and its cost or reward. Returns false
    /// once there are none.
    pub fn advance(&mut self, mut visit: impl FnMut(&[f64], f64)) -> Result<bool> {
        if self.steps_left == 0 {
            return Ok(false);
        }
        let steps = self.steps_left.min(BLOCK as u64);
        self.steps_left -= steps;
        let costs: Vec<f64> = self.paths.next_block()?.iter().map(|step| step.cost[0]).collect();
        for (step, cost) in costs.into_iter().take(steps as usize).enumerate() {
            visit(
                &self.paths.batch().lane(step * LANES, 0..self.variables.len()),
                self.objective.signed(cost),
            );
        }
        Ok(true)
    }
}
