//! The settings of `evaluate`.

use super::settings;
use crate::experiment::Verb::Evaluate;

settings! {
    /// Which policies are evaluated, and what is guaranteed of them.
    pub struct EvaluationSettings {
        /// One of the model's policies, `solve` or `learn` for the policy that verb gives, or a CSV file. Several
        /// are compared: `stay,switch`. By default all of the model's own, or else `solve`.
        policy: String = "", "policy", "Policy", &[Evaluate];
    }
}
