//! The verb `export`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::Experiment;
use crate::model::{LANES, Variable};
use crate::quantize::Quantized;
use crate::simulate::{BLOCK, Paths, Source, Streams};
use crate::solve::FiniteModel;
use crate::{Result, work};

impl Experiment {
    /// The finite model that `solve` would solve.
    pub fn export(&self) -> Result<FiniteModel> {
        work::finish(async {
            let problem = self.problem().await?;
            Ok(Quantized::new(&problem, &self.weights(&problem).await?).await?.finite)
        })
    }

    /// A log of the exploration that the first replica of `learn` would see, as pieces of CSV text. Each number
    /// has all its digits.
    pub fn simulated_log(&self) -> Result<impl Iterator<Item = Result<String>> + use<>> {
        let (problem, settings) = (work::finish(self.problem())?, &self.settings.learning);
        let mut paths = Paths::new(&problem, Streams::new(settings.seed.0, 0))?;
        let (objective, steps) = (problem.model.objective, settings.steps.0);
        let variables = [&problem.model.states[..], &problem.model.actions].concat();
        // Names and labels are identifiers, so none needs quotes.
        let names: Vec<&str> = variables.iter().map(|variable| variable.name.as_str()).collect();
        let header = format!("{},{}\n", names.join(","), objective.name());
        let block = move |first: u64| {
            let costs: Vec<f64> = paths.next_block()?.iter().map(|step| step.cost[0]).collect();
            let mut text = String::new();
            for (step, cost) in costs.into_iter().enumerate().take((steps - first).min(BLOCK as u64) as usize)
            {
                for (column, variable) in variables.iter().enumerate() {
                    text += &(field(variable, paths.batch().input(column)[step * LANES]) + ",");
                }
                text += &format!("{:?}\n", objective.signed(cost));
            }
            Ok(text)
        };
        Ok([Ok(header)].into_iter().chain((0..steps).step_by(BLOCK).map(block)))
    }
}

fn field(variable: &Variable, value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 { variable.show(value) } else { format!("{value:?}") }
}

impl FiniteModel {
    /// Writes a line for each transition. States and actions are numbered from 0, and a reward is a negative cost.
    pub fn write_csv(&self, writer: &mut dyn Write) -> io::Result<()> {
        writeln!(writer, "state,action,next_state,probability,cost")?;
        for state in 0..self.state_count() {
            for pair in self.pairs(state) {
                let (row, action, cost) = (self.row(pair), self.action(pair), self.costs()[pair] + 0.0);
                let mut next: BTreeMap<u32, f64> =
                    row.singles().map(|(to, probability)| (to as u32, probability)).collect();
                for run in row.runs() {
                    (run.start..run.end).for_each(|to| {
                        *next.entry(to).or_default() += run.density * self.widths()[to as usize]
                    });
                }
                next.into_iter().try_for_each(|(to, probability)| {
                    writeln!(writer, "{state},{action},{to},{probability:?},{cost:?}")
                })?;
            }
        }
        Ok(())
    }
}
