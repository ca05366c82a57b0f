//! The look at a fine grid that tells where the edges of a coarse one belong.

use super::{Quantized, start_distribution};
use crate::Result;
use crate::grid::{FineSolution, Problem, Survey};
use crate::solve::{Options, occupancy, optimise};

/// For edges at evenly spaced levels of the cost, from the problem on [`Survey::fine_grid`].
pub async fn survey_costs(fine: &Problem) -> Result<Survey> {
    Ok(Survey::of_costs(fine, Quantized::means(fine).await?.finite.costs()))
}

/// For edges where splitting a bin gains the most.
pub async fn survey_gains(fine: &Problem) -> Result<Survey> {
    let finite = Quantized::fine(fine).await?.finite;
    let solution = optimise(&finite, Options::default()).await?;
    let start = start_distribution(&fine.model, &fine.states).await?;
    let solved = FineSolution {
        shares: occupancy(&finite, &solution.policy, &start).await?,
        q_values: solution.q_values(&finite),
        policy: solution.policy,
        relative_values: solution.relative_values,
    };
    Ok(Survey::of_gains(fine, &solved).await)
}
