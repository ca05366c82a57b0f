//! Why a theorem gives no bound.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Obstacle {
    /// It needs the `assume` line with this name.
    NotAssumed(String),
    /// It needs L_c and L_T.
    LossesUnknown,
    /// The model contradicts the `assume` line with this name.
    Contradicted(String),
    /// The measured averages break some bound, so one of the `assume` lines is false.
    Refuted,
    /// `allow` limits the actions.
    LimitedActions,
    NoRealAction,
    /// K_T is not below 1.
    NoContraction,
    ZeroMinorization,
    /// No Hölder exponent is admissible.
    NoExponent,
}

impl Obstacle {
    /// Whether something that the theorem needs is not known, as opposed to false.
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::NotAssumed(_) | Self::LossesUnknown)
    }
}
