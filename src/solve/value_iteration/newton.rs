//! Long steps between sweeps: each one solves the greedy policy's linear equations, as far as is worthwhile.

use super::{CLOSED, Sweeps};
use crate::extremes::extremes;
use crate::solve::Solution;
use crate::solve::chain::Chain;
use crate::solve::krylov::System;
use crate::solve::race::Budget;
use crate::solve::solution::Progress;
use crate::solve::wide::magnitude;

/// Plain steps beat GMRES while each shrinks the residual at least this much.
const FAST_MIXING: f64 = 0.65;
const MOST_NEWTON_STEPS: usize = 60;
/// How many Newton steps may fail to narrow the bracket.
const MOST_SETBACKS: usize = 8;

impl Sweeps<'_> {
    /// Policy iteration as an inexact Newton method. Early policies are evaluated roughly and over a short
    /// horizon, which also keeps the values bounded under a policy that traps the chain.
    pub async fn accelerate(&mut self, progress: &mut Progress) -> Option<Solution> {
        let (model, states) = (self.model, self.values.len());
        let (mut damping, mut narrowest, mut setbacks) = (0.1f64, f64::INFINITY, 0);
        let (mut kept, mut mixes_fast) = (None, true);
        for _ in 0..MOST_NEWTON_STEPS {
            let changes = self.sweep().await;
            if self.is_settled() {
                return self.solution(progress);
            }
            self.record(progress);
            let openness = (self.span() / self.scale).min(1.0);
            damping = (0.25 * damping).max(2e-3 * openness).min(openness);
            let is_final = model.is_chain() || (changes == 0 && damping < 4e-3);
            let enough = (0.1 * CLOSED * self.scale).max(self.rounding).max(1e-12 * self.span());
            let goal = if is_final { enough } else { enough.max(0.03 * openness * self.span()) };
            setbacks += usize::from(self.span() > 0.7 * narrowest);
            narrowest = narrowest.min(self.span());

            let chain = match kept.take() {
                Some(chain) if changes == 0 => kept.insert(chain),
                _ => kept.insert(Chain::new(model, &self.policy).await),
            };
            let mut residuals: Vec<f64> =
                self.increments.iter().map(|increment| increment - self.middle()).collect();
            mixes_fast = mixes_fast && self.relax(chain, &mut residuals, goal).await;
            if mixes_fast {
                continue;
            }
            let mut system = System::new(chain, vec![0; states]).await;
            system.damping = if is_final { 0.0 } else { damping };
            // GMRES measures the mean square, which shrinks sooner than the span.
            let goal =
                if goal == enough { 0.1 } else { 1.0 } * goal / (2.0 * magnitude(residuals.iter().copied()));
            let correction = system.solve(residuals, goal, Budget::steps(chain, 100)).await;
            setbacks += usize::from(!correction.converged);
            if correction.remainder > goal.max(0.1) || setbacks > MOST_SETBACKS {
                break;
            }
            self.values.iter_mut().zip(correction.values).for_each(|(value, change)| *value += change);
        }
        None
    }

    /// Takes plain steps on a chain, which is quickest if it mixes fast, and returns whether they brought the
    /// residuals' span down to the goal.
    async fn relax(&mut self, chain: &Chain<'_>, residuals: &mut [f64], goal: f64) -> bool {
        let (mut allowed, mut next) = (4.0 * self.span(), vec![0.0; residuals.len()]);
        loop {
            self.values.iter_mut().zip(&*residuals).for_each(|(value, residual)| *value += residual);
            self.product.load(residuals);
            self.product.drifts(chain, residuals, &mut next).await;
            next.iter_mut().zip(&*residuals).for_each(|(next, residual)| *next += residual);
            let [least, greatest] = extremes(next.iter().copied());
            let middle = least.midpoint(greatest);
            residuals.iter_mut().zip(&next).for_each(|(residual, next)| *residual = next - middle);
            allowed = FAST_MIXING * allowed.min(4.0 * (greatest - least));
            if greatest - least <= goal || greatest - least > allowed || !allowed.is_finite() {
                return greatest - least <= goal;
            }
        }
    }
}
