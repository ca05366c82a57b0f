//! A model together with the policy that acts on it.

use crate::Result;
use crate::grid::{Grid, Policy, Problem};
use crate::integrate::{Patch, Task};
use crate::model::{Kernel, Model, Variable};
use crate::quantize::Quantized;

/// A model under a policy, which leaves a Markov chain of states and memories.
pub struct System {
    pub model: Model,
    /// The closed loop, or for a table the model's own transition.
    pub(super) kernel: Kernel,
    pub(super) table: Option<(Problem, Policy)>,
}

impl System {
    /// A model under one of its own policies. A model without actions takes any name.
    pub fn under(model: &Model, policy: &str) -> Result<Self> {
        Ok(Self { model: model.clone(), kernel: model.under_policy(policy)?, table: None })
    }

    /// A problem under a table with the number of an action for each cell.
    pub fn tabled(problem: &Problem, policy: &Policy) -> Result<Self> {
        let (model, table) = (problem.model.clone(), Some((problem.clone(), policy.clone())));
        Ok(Self { kernel: model.transition()?.clone(), model, table })
    }

    /// What one step hands to the next: the states, then any memories that the policy keeps.
    pub fn variables(&self) -> &[Variable] {
        &self.kernel.targets
    }

    pub fn is_finite(&self) -> bool {
        let is_listable = |of: &Variable| !of.domain.is_interval() && !super::is_unbounded(of);
        self.variables().iter().all(is_listable)
    }

    /// The probability of starting in each cell of a grid of the variables.
    pub(super) async fn start_on(&self, to: &Grid, level: u32) -> Result<Vec<f64>> {
        let from = &Grid { axes: Vec::new() };
        let task =
            Task { kernel: &self.model.start, problem: None, from, to, panels: 0, level, means: false };
        let whole = |_, patches: &mut Vec<Patch>| patches.push(Patch { cell: 0, action: 0, weight: 1.0 });
        Ok(Quantized::from_rows(task, 1, &whole, &|_| (0, 0)).await?.finite.dense_row(0))
    }

    /// The steps from some cells of a grid of the variables, with one row for each of them.
    pub(super) async fn steps_from(&self, grid: &Grid, cells: &[usize], level: u32) -> Result<Quantized> {
        let problem = self.table.as_ref().map(|(problem, _)| problem);
        let task =
            Task { kernel: &self.kernel, problem, from: grid, to: grid, panels: 0, level, means: true };
        let patches = |row: usize, patches: &mut Vec<Patch>| {
            let action = self.table.as_ref().map_or(0, |(_, policy)| policy.action(cells[row]));
            patches.push(Patch { cell: cells[row], action, weight: 1.0 });
        };
        Quantized::from_rows(task, cells.len(), &patches, &|row| (row, 0)).await
    }
}
