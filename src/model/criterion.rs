//! What a policy is judged by.

use serde::{Deserialize, Serialize};

/// How the costs of all steps combine into the one number that a policy minimises.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Criterion {
    /// The long-run average of a step's cost.
    Average,
    /// The sum of the costs, with each step counting β times as much as the one before.
    Discounted(f64),
}
