//! The best that any policy earns on the continuous model.

use serde::{Deserialize, Serialize};

use super::Effort;
use super::cross_check::contradiction;
use super::ladder::{Ladder, Subject};
use crate::Result;
use crate::grid::{Grid, Policy, Problem};
use crate::statistics::Estimate;

/// The optimum of the continuous-state model, in the model's own sign, with the finest grid's solution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Optimum {
    pub average: Estimate,
    pub grid: Grid,
    pub policy: Policy,
    pub relative_values: Vec<f64>,
}

impl Optimum {
    /// The optimum of a subject other than a policy, if fine enough grids are within reach.
    pub async fn of(
        problem: &Problem,
        subject: Subject<'_>,
        effort: Effort,
        preview: &(dyn Fn(Self) + Sync),
    ) -> Result<Option<Self>> {
        let objective = problem.model.objective;
        let from_ladder = |ladder: &Ladder<'_>| {
            let average = ladder.average_cost()?.signed(objective);
            let top = ladder.top.as_ref()?;
            let relative_values = objective.relative(top.per_cell.clone());
            Some(Self { average, grid: top.grid.clone(), policy: top.policy.clone(), relative_values })
        };
        let mut ladder = Ladder::new(problem, subject, effort.reach())?;
        while ladder.climb().await? {
            if let Some(so_far) = from_ladder(&ladder) {
                preview(so_far);
            }
        }
        let needs_check = matches!(subject, Subject::Optimum) && !ladder.is_beyond_doubt;
        if needs_check
            && let Some(claim) = ladder.average_cost()
            && let Some(top) = &ladder.top
        {
            // The finest policy must really earn about this much, and not only by exploiting its grid.
            let fine =
                Problem::new(problem.model.clone(), top.grid.clone(), Grid::clone(&problem.actions)).await?;
            let claim = claim.widened(2.0 * claim.error);
            if contradiction(&ladder, claim, &fine, &top.policy, effort, 0).await?.is_some() {
                return Ok(None);
            }
        }
        Ok(from_ladder(&ladder))
    }
}
