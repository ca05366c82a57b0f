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
mod relaxation;
mod side;
mod witness;

use serde::{Deserialize, Serialize};
use side::Side;

use crate::grid::{Policy, Problem};
use crate::model::Objective;
use crate::truth::{Effort, Estimate};
use crate::work;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Certificate {
    /// Holds both the optimum with the problem's actions and the policy's average, in the model's own sign.
    Proven([f64; 2]),
    /// Why the model cannot be certified.
    Refused(String),
}

impl Certificate {
    pub async fn of(problem: &Problem, policy: &Policy, effort: Effort) -> Self {
        let Some((tape, allow)) = problem.model.tapes() else {
            return Self::Refused("its dynamics are not written as formulas".into());
        };
        let sides = [None, Some(policy)].map(|policy| Side { problem, tape, allow, policy });
        match &work::all(sides.iter().map(|side| side.prove(effort.reach().work / 2))).await[..] {
            &[Ok(least), Ok(negated_most)] => {
                let [a, b] = [least, -negated_most].map(|cost| problem.model.objective.signed(cost));
                Self::Proven(if problem.model.objective == Objective::Cost { [a, b] } else { [b, a] })
            }
            sides => Self::Refused(sides.iter().find_map(|side| side.clone().err()).unwrap_or_default()),
        }
    }

    /// An estimate of either average, moved into what is proven. If it was further off than its error said, only
    /// the proof is left.
    pub fn correct(&self, estimate: Estimate) -> Estimate {
        let Some([low, high]) = self.interval() else { return estimate };
        let value = estimate.value.max(low).min(high);
        let at_most = (value - low).max(high - value);
        let is_honest = (value - estimate.value).abs() <= estimate.error;
        Estimate { value, error: if is_honest { estimate.error.min(at_most) } else { at_most } }
    }

    pub fn interval(&self) -> Option<[f64; 2]> {
        if let Self::Proven(interval) = self { Some(*interval) } else { None }
    }
}
