//! Section 5.1 of Kara and Yüksel: discounted Q-learning, with a discount β near 1.
//!
//! ```text
//! Q(y, u) ← (1 − α)·Q(y, u) + α·(c + β·V(y′) − δ·V(reference))
//! ```
//!
//! With δ = 0 this is the classical algorithm, whose values must all climb to about ρ/(1 − β). A shift lowers the
//! limit by a constant, which changes no policy and spares that climb. Either way (1 − β + δ)·V(reference) tends to
//! 1 − β times the discounted cost from the reference bin, and that tends to the optimal average as β → 1.

use serde::{Deserialize, Serialize};

use super::{Arithmetic, Limit, Rule, Shift};
use crate::Result;
use crate::grid::Problem;
use crate::solve::{discounted, policy_average};

/// The horizons 1/(1 − β) of a sweep.
const HORIZONS: [f64; 10] = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 1000.0, 10000.0];

/// Discounts this close are one: `1 - 1/100` and `0.99` may differ by rounding.
const SAME_DISCOUNT: f64 = 1e-12;

#[derive(Clone, Copy)]
pub struct Discounted {
    pub discount: f64,
    pub shift: Shift,
}

impl Rule for Discounted {
    #[inline(always)]
    fn target<N: Arithmetic>(self, cost: N, next: N, total: N, value: impl Fn(usize) -> N) -> N {
        self.shift.target(cost, next * self.discount, total, value)
    }

    fn average<N: Arithmetic>(self, _: N, value: impl Fn(usize) -> N) -> N {
        value(self.shift.reference) * (1.0 - self.discount + self.shift.delta)
    }
}

/// The exact solution of a finite model at one discount, in the model's own sign.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AtDiscount {
    pub discount: f64,
    /// 1 − β times the discounted cost from the reference bin.
    pub value: f64,
    /// The long-run average of the policy that is optimal at this discount.
    pub policy_average: f64,
}

impl Discounted {
    /// Solves a limit's model at discounts that rise towards 1, this one among them.
    pub async fn at_rising_discounts(self, problem: &Problem, limit: &Limit) -> Result<Vec<AtDiscount>> {
        let mut discounts = HORIZONS.map(|horizon| 1.0 - 1.0 / horizon).to_vec();
        discounts.retain(|discount| (discount - self.discount).abs() > SAME_DISCOUNT);
        discounts.insert(discounts.partition_point(|discount| *discount < self.discount), self.discount);
        let finite = &limit.finite;
        let start = limit.cell_visits(problem);
        let mut rows = Vec::new();
        for discount in discounts {
            let q = discounted(finite, discount).await?;
            let policy = finite.greedy(&q);
            let paid = policy_average(finite, &policy, &start).await?;
            let value = (1.0 - discount) * q[finite.chosen_pair(&policy, self.shift.reference)];
            let [value, policy_average] = [value, paid].map(|cost| problem.model.objective.signed(cost));
            rows.push(AtDiscount { discount, value, policy_average });
        }
        Ok(rows)
    }
}
