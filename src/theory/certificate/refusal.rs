//! Why a model has no certificate.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Refusal {
    /// The policy was learned from a log, and the model has only its variables.
    NoDynamics,
    /// The dynamics are Rust code.
    NotFormulas,
    /// Intervals find no bound on the cost near this state.
    UnboundedCost(Vec<f64>),
    /// Only the reachable states were built.
    NotEveryState,
    NoAllowedAction,
    InvalidProbabilities,
    InvalidShape,
    /// The shape of a gamma or beta draw depends on a real state or on another draw.
    VaryingShape,
    /// Each of these three has the limit that was passed.
    TooManyCells(usize),
    TooManyOutcomesOfADraw(usize),
    TooManyOutcomesInAll(usize),
    TooManyOutcomesOfAStep,
    TooMuchWork,
}
