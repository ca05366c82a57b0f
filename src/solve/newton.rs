//! Policy iteration as an inexact Newton method: between improvements, the policy's linear equations are solved
//! only as far as is worthwhile.

use super::Solution;
use super::band::solve_in_band;
use super::krylov::System;
use super::race::Budget;
use super::solution::Progress;
use super::sweeps::Sweeps;

const MOST_ROUNDS: usize = 60;
/// How many rounds may neither narrow the bracket nor change fewer states than any before.
const MOST_SETBACKS: usize = 8;
/// The first policies are often poor ones that mix slowly. For so many rounds, each gets only so many plain steps.
const OPENING: usize = 3;
/// Plain steps beat GMRES while they shrink the increments' span at least this much each.
const FAST_MIXING: f64 = 0.75;
/// How far plain steps may fall behind that pace, as they do until a delay has passed.
const LAG: f64 = 5.0;
/// The damping shortens a step by its product with the time to mix, and rounding grows with its inverse.
const LEAST_DAMPING: f64 = 1e-12;

/// Gives no solution if the rounds stop making progress.
pub async fn newton(sweeps: &mut Sweeps<'_>, progress: &mut Progress<'_>) -> Option<Solution> {
    let states = sweeps.values.len();
    let mut corrector = Corrector { round: 0, damping: 0.1, mixes_fast: true };
    let (mut changes, mut fewest, mut narrowest, mut setbacks) = (states, usize::MAX, f64::INFINITY, 0);
    while !sweeps.is_settled() {
        sweeps.record(progress);
        setbacks += usize::from(sweeps.span() > 0.7 * narrowest && changes >= fewest);
        (narrowest, fewest) = (narrowest.min(sweeps.span()), fewest.min(changes));
        (corrector.round < MOST_ROUNDS && setbacks <= MOST_SETBACKS).then_some(())?;
        match sweeps.band {
            Some(band) => corrector.eliminate(sweeps, band).await,
            None => setbacks += usize::from(!corrector.iterate(sweeps, changes).await?),
        }
        changes = sweeps.improve().await;
        corrector.round += 1;
    }
    sweeps.solution(progress)
}

/// Corrects the values under one policy after another.
struct Corrector {
    round: usize,
    /// Early policies are evaluated over a short horizon, which keeps the values bounded if one traps the chain.
    damping: f64,
    mixes_fast: bool,
}

impl Corrector {
    async fn eliminate(&mut self, sweeps: &mut Sweeps<'_>, band: usize) {
        let model = sweeps.matrix.model;
        self.damping = if model.is_chain() { 0.0 } else { 0.04 * self.damping }.max(LEAST_DAMPING);
        let changes = solve_in_band(model, &sweeps.policy, band, self.damping, sweeps.residuals()).await;
        sweeps.correct(&changes).await;
    }

    /// Returns whether the goal was reached, or nothing if it is out of reach.
    async fn iterate(&mut self, sweeps: &mut Sweeps<'_>, changes: usize) -> Option<bool> {
        let (states, span) = (sweeps.values.len(), sweeps.span());
        let openness = (span / sweeps.scale).min(1.0);
        self.damping = (0.25 * self.damping).max(2e-3 * openness).min(openness);
        let is_final = sweeps.matrix.model.is_chain() || (changes == 0 && self.damping < 4e-3);
        let is_new = !is_final && 10 * changes > states;
        let last_goal = sweeps.goal().max(1e-12 * span);
        let goal = |part: f64| if is_final { last_goal } else { last_goal.max(part * span) };

        let part = 0.03 * openness;
        if self.mixes_fast || is_new {
            // Unlike GMRES, plain steps lose nothing by stopping often for an improvement, if that is quick.
            let is_quick = sweeps.improvement_work < 4 * (sweeps.matrix.entry_count() + 4 * states);
            let most = if is_new && self.round < OPENING { OPENING } else { usize::MAX };
            self.mixes_fast = relax(sweeps, goal(if is_quick { part.max(0.01) } else { part }), most).await;
            if self.mixes_fast {
                return Some(true);
            }
        }
        let mut system = System::new(&sweeps.matrix, vec![0; states]).await;
        system.damping = if is_final { 0.0 } else { self.damping };
        // GMRES measures the mean square, which shrinks sooner than the span.
        let goal = goal(part);
        let reduction = if goal == last_goal { 0.3 } else { 1.0 } * goal / sweeps.span();
        let budget = Budget::steps(100, states, sweeps.matrix.entry_count());
        let correction = system.solve(sweeps.residuals(), reduction, budget).await;
        (correction.remainder <= reduction.max(0.1)).then_some(())?;
        sweeps.correct(&correction.values).await;
        Some(correction.converged)
    }
}

/// Takes plain steps until the increments' span is down to the goal, and returns whether they kept pace.
async fn relax(sweeps: &mut Sweeps<'_>, goal: f64, most_steps: usize) -> bool {
    let mut allowed = LAG * sweeps.span();
    for _ in 0..most_steps {
        sweeps.step(1.0).await;
        let span = sweeps.span();
        allowed = FAST_MIXING * allowed.min(LAG * span);
        if span <= goal || span > allowed || !allowed.is_finite() {
            return span <= goal;
        }
    }
    true
}
