//! Policy iteration as an inexact Newton method: between improvements, the policy's linear equations are solved
//! only as far as is worthwhile.
//!
//! A round corrects the values h by the x for which (I − P)·x + damping·x + g = c + P·h − h, and then takes the greedy
//! policy. The bracket alone vouches for the answer, so the constants here trade only speed.

use super::band::solve_in_band;
use super::bellman::Bellman;
use super::budget::Budget;
use super::gmres::LinearSystem;
use super::iteration_log::IterationLog;
use super::shape::is_lattice;
use super::solution::Solution;

/// After so many rounds, policy iteration takes over.
const MOST_ROUNDS: usize = 60;
/// How many rounds may neither narrow the bracket nor change fewer states than any before.
const MOST_SETBACKS: usize = 8;
/// A bracket has narrowed if its span is at most this part of the least so far.
const NARROWING: f64 = 0.7;

/// The first policies are often poor ones that mix slowly. For so many rounds, each gets only so many plain steps.
const OPENING_ROUNDS: usize = 3;
const OPENING_STEPS: usize = 3;
/// Plain steps beat GMRES while they shrink the increments' span at least this much each.
const FAST_MIXING: f64 = 0.75;
/// How far plain steps may fall behind that pace, as they do until a delay has passed.
const LAG: f64 = 5.0;
/// Where a plain step leaves more than this part of the span, elimination may beat GMRES.
const SLOW_MIXING: f64 = 0.97;

/// The damping before the first round, and what each round multiplies it by: in a band, and otherwise.
const FIRST_DAMPING: f64 = 0.1;
const BAND_DAMPING_DECAY: f64 = 0.04;
const DAMPING_DECAY: f64 = 0.25;
/// The damping shortens a step by its product with the time to mix, and rounding grows with its inverse.
const LEAST_BAND_DAMPING: f64 = 1e-12;
/// GMRES keeps at least this much damping for each unit of the bracket's relative width.
const DAMPING_PER_WIDTH: f64 = 2e-3;
/// A policy that stays the same under less damping than this is taken for the last, and solved in full.
const FINAL_DAMPING: f64 = 4e-3;

/// The forcing term: a round aims to multiply the span by this times the bracket's relative width. Being
/// proportional to that width, it keeps Newton's quadratic convergence.
const FORCING: f64 = 0.03;
/// The least forcing term of plain steps, where an improvement costs only a few of them.
const LEAST_QUICK_FORCING: f64 = 0.01;
/// No round aims to shrink the span by more than this, which is near what rounding allows.
const DEEPEST_REDUCTION: f64 = 1e-12;
/// GMRES measures the mean square, which shrinks sooner than the span. So its last solve aims this much lower.
const NORM_MARGIN: f64 = 0.3;
/// GMRES gets the work of so many steps, and must leave at most this part of the residual to be of any use.
const GMRES_STEPS: u64 = 100;
const USEFUL_REDUCTION: f64 = 0.1;

/// Gives no solution if the rounds stop making progress, or the model is a lattice that mixes slowly.
pub async fn newton(bellman: &mut Bellman<'_>, log: &mut IterationLog<'_>) -> Option<Solution> {
    let mut corrector = Corrector {
        round: 0,
        damping: FIRST_DAMPING,
        mixes_fast: true,
        pace: 0.0,
        has_seen_shape: false,
        needs_sweeps: false,
    };
    let mut changes = bellman.values.len();
    let mut fewest_changes = usize::MAX;
    let mut narrowest = f64::INFINITY;
    let mut setbacks = 0;
    while !bellman.has_converged() {
        bellman.record(log);
        if bellman.span() > NARROWING * narrowest && changes >= fewest_changes {
            setbacks += 1;
        }
        narrowest = narrowest.min(bellman.span());
        fewest_changes = fewest_changes.min(changes);
        if corrector.round >= MOST_ROUNDS || setbacks > MOST_SETBACKS {
            return None;
        }
        match bellman.band {
            Some(band) => corrector.eliminate(bellman, band).await,
            None => match corrector.iterate(bellman, changes).await {
                Convergence::Reached => {}
                Convergence::Partial => setbacks += 1,
                Convergence::Stalled => return None,
            },
        }
        changes = bellman.improve().await;
        corrector.round += 1;
    }
    bellman.solution(log)
}

/// How near an iteration came to its goal.
enum Convergence {
    Reached,
    Partial,
    Stalled,
}

/// Corrects the values under one policy after another.
struct Corrector {
    round: usize,
    /// Early policies are evaluated over a short horizon, which keeps the values bounded if one traps the chain.
    damping: f64,
    mixes_fast: bool,
    /// What the last plain step multiplied the span by.
    pace: f64,
    has_seen_shape: bool,
    /// Whether GMRES has needed its sweeps for an earlier policy.
    needs_sweeps: bool,
}

impl Corrector {
    async fn eliminate(&mut self, bellman: &mut Bellman<'_>, band: usize) {
        let model = bellman.matrix.model;
        let decayed = if model.is_chain() { 0.0 } else { BAND_DAMPING_DECAY * self.damping };
        self.damping = decayed.max(LEAST_BAND_DAMPING);
        let changes = solve_in_band(model, &bellman.policy, band, self.damping, bellman.residuals()).await;
        bellman.correct(&changes).await;
    }

    /// Takes plain steps or uses GMRES, for a policy that differs from the last in so many states.
    async fn iterate(&mut self, bellman: &mut Bellman<'_>, changes: usize) -> Convergence {
        let (states, span) = (bellman.values.len(), bellman.span());
        let relative_width = (span / bellman.scale).min(1.0);
        self.damping =
            (DAMPING_DECAY * self.damping).max(DAMPING_PER_WIDTH * relative_width).min(relative_width);
        let is_final = bellman.matrix.model.is_chain() || (changes == 0 && self.damping < FINAL_DAMPING);
        // A policy that has changed in over a tenth of the states may mix quite differently.
        let is_new = !is_final && 10 * changes > states;
        let last_goal = bellman.goal().max(DEEPEST_REDUCTION * span);
        let goal_for = |forcing: f64| if is_final { last_goal } else { last_goal.max(forcing * span) };

        let forcing = FORCING * relative_width;
        if self.mixes_fast || is_new {
            // Unlike GMRES, plain steps lose nothing by stopping often for an improvement, if that is quick.
            let step_work = bellman.matrix.entry_count() + 4 * states;
            let is_quick = bellman.improvement_work < 4 * step_work;
            let goal = goal_for(if is_quick { forcing.max(LEAST_QUICK_FORCING) } else { forcing });
            let most_steps = if is_new && self.round < OPENING_ROUNDS { OPENING_STEPS } else { usize::MAX };
            self.mixes_fast = self.take_plain_steps(bellman, goal, most_steps).await;
            if self.mixes_fast {
                return Convergence::Reached;
            }
        }

        if self.pace > SLOW_MIXING && !self.has_seen_shape {
            self.has_seen_shape = true;
            if is_lattice(bellman.matrix.model, bellman.matrix.entry_count()).await {
                return Convergence::Stalled;
            }
        }
        let mut system = LinearSystem::new(&bellman.matrix, vec![0; states]).await;
        system.damping = if is_final { 0.0 } else { self.damping };
        system.is_slow = self.needs_sweeps;
        let goal = goal_for(forcing);
        let margin = if goal == last_goal { NORM_MARGIN } else { 1.0 };
        let reduction = margin * goal / bellman.span();
        let budget = Budget::steps(GMRES_STEPS, states, bellman.matrix.entry_count());
        let correction = system.solve(bellman.residuals(), reduction, budget).await;
        self.needs_sweeps = system.is_slow;
        let is_useful = correction.remainder <= reduction.max(USEFUL_REDUCTION);
        if !is_useful {
            return Convergence::Stalled;
        }
        bellman.correct(&correction.values).await;
        if correction.converged { Convergence::Reached } else { Convergence::Partial }
    }

    /// Takes steps of value iteration under the policy until the increments' span is down to the goal, and returns
    /// whether they kept pace.
    async fn take_plain_steps(&mut self, bellman: &mut Bellman<'_>, goal: f64, most_steps: usize) -> bool {
        let mut allowed = LAG * bellman.span();
        for _ in 0..most_steps {
            let before = bellman.span();
            bellman.step(1.0).await;
            let span = bellman.span();
            self.pace = span / before;
            allowed = FAST_MIXING * allowed.min(LAG * span);
            if span <= goal || span > allowed || !allowed.is_finite() {
                return span <= goal;
            }
        }
        true
    }
}
