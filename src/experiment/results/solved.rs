//! What `solve` found.

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::grid::Policy;
use crate::statistics::{Averages, Estimate};
use crate::theory::{Bounds, Gap};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Solved {
    pub outcome: Outcome,
    /// The finite model's averages from the start, under its optimal policy.
    pub model_averages: Averages<f64>,
    /// The solver's bounds on that optimum.
    pub bracket: [f64; 2],
    /// The optimum from each cell, where these differ.
    pub averages_by_start: Option<Vec<f64>>,
    /// The share of time in each cell, in the finite model under its policy.
    pub model_stationary: Vec<f64>,
    /// The optimum if real actions could take any value.
    pub continuous_average: Option<Estimate>,
    /// Whether that was sought, and not found.
    pub lacks_continuous_average: bool,
    /// The paper's bounds. An ungraded run has them only if the model has `assume` lines.
    pub bounds: Option<Bounds>,
    /// Recorded when the setting `method` names a solver.
    pub iterations: Vec<Iteration>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Iteration {
    pub iteration: u64,
    pub bracket: [f64; 2],
    pub policy: Policy,
    pub relative_values: Vec<f64>,
}

impl Solved {
    /// The least bound on a gap that the model's `assume` lines give.
    pub fn bound(&self, gap: Gap) -> Option<f64> {
        self.bounds.as_ref()?.on(gap)
    }
}
