//! Finite average-cost problems: chain structure, evaluation and optimisation.

mod finite;

pub use finite::{FiniteModel, Row, Run};
