//! Costs and rewards.

use serde::{Deserialize, Serialize};

/// Whether a model is written with a `cost` or a `reward`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    /// Less is better.
    Cost,
    /// More is better.
    Reward,
}

impl Objective {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Cost => "cost",
            Self::Reward => "reward",
        }
    }

    /// Turns a cost, which is what the engine works with, into the model's own sign, and back.
    pub(crate) fn signed(self, cost: f64) -> f64 {
        match self {
            Self::Cost => cost + 0.0,
            Self::Reward => 0.0 - cost,
        }
    }

    /// Turns an interval of costs into one in the model's own sign, with its lower end first.
    pub(crate) fn signed_interval(self, [low, high]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Cost => [self.signed(low), self.signed(high)],
            Self::Reward => [self.signed(high), self.signed(low)],
        }
    }

    /// Turns relative costs into relative values in the model's own sign, the least of which is 0.
    pub(crate) fn relative(self, mut costs: Vec<f64>) -> Vec<f64> {
        let least = costs.iter().map(|cost| self.signed(*cost)).fold(f64::INFINITY, f64::min);
        for value in &mut costs {
            *value = self.signed(*value) - least;
        }
        costs
    }
}
