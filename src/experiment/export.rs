//! The verb `export`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::Experiment;
use crate::quantize::Quantized;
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
}

impl FiniteModel {
    /// Writes a line for each transition. States and actions are numbered from 0, and a reward is a negative cost.
    pub fn write_csv(&self, writer: &mut dyn Write) -> io::Result<()> {
        writeln!(writer, "state,action,next_state,probability,cost")?;
        for state in 0..self.state_count() {
            for pair in self.pairs(state) {
                let (row, action, cost) = (self.row(pair), self.action(pair), self.costs()[pair] + 0.0);
                let mut next: BTreeMap<u32, f64> =
                    row.states.iter().copied().zip(row.probabilities.iter().copied()).collect();
                for run in row.runs {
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
