//! A model together with the policy that acts on it.

use crate::Result;
use crate::grid::{Code, Grid, Policy, Problem};
use crate::model::{Kernel, Model, Variable};

/// A model under a policy, which leaves a Markov chain of states and memories.
pub struct System {
    pub model: Model,
    /// The closed loop, or for a table the model's own transition.
    pub kernel: Kernel,
    /// The policy with its grids, unless it is written as formulas.
    pub table: Option<(Problem, Policy)>,
}

impl System {
    /// A model under one of its own policies. A model without actions takes any name.
    pub fn under_formulas(model: &Model, policy: &str) -> Result<Self> {
        Ok(Self { model: model.clone(), kernel: model.under_policy(policy)?, table: None })
    }

    /// A problem under a policy on its grid.
    pub fn under_table(problem: &Problem, policy: &Policy) -> Result<Self> {
        let model = problem.model.clone();
        Ok(Self {
            kernel: model.transition()?.clone(),
            model,
            table: Some((problem.clone(), policy.clone())),
        })
    }

    /// What one step hands to the next: the states, then any memories that the policy keeps.
    pub fn variables(&self) -> &[Variable] {
        &self.kernel.targets
    }

    /// The table's action in a cell of a grid that refines its own, or 0 under formulas.
    pub fn action_in(&self, grid: &Grid, cell: Code) -> usize {
        let Some((Problem { states, .. }, policy)) = &self.table else { return 0 };
        policy.action(states.nearest(states.code_at(grid.decode(cell).map(|(axis, at)| axis.centre(at)))))
    }

    pub fn is_finite(&self) -> bool {
        let is_listable = |variable: &Variable| !variable.domain.is_interval() && !variable.is_unbounded();
        self.variables().iter().all(is_listable)
    }
}
