//! What is measured of a learner as it goes.

use serde::{Deserialize, Serialize};

use crate::statistics::Band;

/// The replicas after some number of samples each, in the model's own sign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub samples: u64,
    pub average: Band,
    /// The mean distance of a replica's average from the limit.
    pub average_error: f64,
    pub span_error: Band,
    /// The relative values of the traced cells.
    pub relative_values: Vec<Band>,
}
