//! A proof that a policy is nearly optimal on the continuous model.
//!
//! With Th(x) = min over u of c(x, u) + E h(X′), and T_π the same under the policy, any bounded h₁ and h₂ give
//!
//! ```text
//! inf (Th₁ − h₁)  ≤  the optimum  ≤  the policy's average  ≤  sup (T_π h₂ − h₂)
//! ```
//!
//! from every start. Here each h is constant on boxes that cover the states, and the infimum and supremum are
//! bounded on each box by interval arithmetic on the model's tape. No point is sampled and no `assume` is read.
//!
//! The proof takes a next state outside its domain to the nearest member and a cost beyond ±1e100 to that limit,
//! and passes over points at which a formula is undefined. Unless the state is `clamped`, those are all errors
//! that stop a run.

mod cover;
mod masses;
mod outcomes;
mod refine;
mod refusal;
mod relaxation;
mod side;
mod witness;

use refine::prove;
pub use refusal::Refusal;
use serde::{Deserialize, Serialize};
use side::ProofSide;

use crate::grid::{Policy, Problem};
use crate::statistics::Estimate;
use crate::truth::Effort;
use crate::work;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Certificate {
    /// Holds both the optimum with the problem's actions and the policy's average, in the model's own sign.
    Proven([f64; 2]),
    Refused(Refusal),
}

impl Certificate {
    pub async fn of(problem: &Problem, policy: &Policy, effort: Effort) -> Self {
        let Some((tape, allow)) = problem.model.tapes() else {
            return Self::Refused(Refusal::NotFormulas);
        };
        if !problem.states.is_whole() {
            return Self::Refused(Refusal::NotEveryState);
        }
        let sides = [None, Some(policy)].map(|policy| ProofSide { problem, tape, allow, policy });
        let bounds = work::all(sides.iter().map(|side| prove(side, effort.limits().work / 2))).await;
        match bounds.into_iter().collect::<Result<Vec<f64>, _>>() {
            Ok(bounds) => Self::Proven(problem.model.objective.signed_interval([bounds[0], -bounds[1]])),
            Err(refusal) => Self::Refused(refusal),
        }
    }

    /// An estimate of either average, moved into what is proven. If it was further off than its error said, only
    /// the proof is left.
    pub fn correct(&self, estimate: Estimate) -> Estimate {
        let Some([low, high]) = self.interval() else { return estimate };
        let value = estimate.value.max(low).min(high);
        let at_most = (value - low).max(high - value);
        let is_honest = (value - estimate.value).abs() <= estimate.error;
        Estimate { value, error: if is_honest { estimate.error.min(at_most) } else { at_most }, ..estimate }
    }

    pub fn interval(&self) -> Option<[f64; 2]> {
        if let Self::Proven(interval) = self { Some(*interval) } else { None }
    }
}
