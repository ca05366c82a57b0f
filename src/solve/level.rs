//! How the actions of a solved model compare with its policy's, and whether their ties can matter.

use super::chain::Chain;
use super::chosen::ChosenPairs;
use super::classes::{ClassStructure, TRANSIENT};
use super::finite::FiniteModel;
use super::scale::{CostScale, ROUNDING};
use super::solution::Solution;
use super::tree::RunTree;

/// Actions this close, relative to the natural scale, are tied. It is the width of a closed bracket.
const TIE: f64 = 1e-10;
/// The errors of the relative values can move an advantage by a few widths of the bracket.
const WIDTHS: f64 = 10.0;
/// An advantage of up to so many tolerances is nearly a tie, as those deep in a trap are.
const NEARLY: f64 = 1e3;

/// One level of the optimality equations.
pub struct Level<'a> {
    pub model: &'a FiniteModel,
    pub policy: ChosenPairs,
    /// c + P·h − h − g for each pair. It is exactly 0 for a tie, and infinite for one that leads to a higher average.
    pub advantages: Vec<f64>,
    /// For each state, the natural scale, and the advantage that counts as a tie.
    pub scales: Vec<f64>,
    pub tolerances: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    /// Every choice among the ties ends in the same recurrent class, and so has the least bias.
    Decided,
    Open,
    /// The policy may hold a run for ages in transient states that pay just the average. Any relative values there close
    /// the bracket, so it does not vouch for them.
    MayBeTrapped,
}

impl<'a> Level<'a> {
    /// `noise` is what the errors of the costs may add to an advantage in a state.
    pub fn new(model: &'a FiniteModel, solution: &Solution, noise: &dyn Fn(usize) -> f64) -> Self {
        let states = 0..model.state_count();
        let policy: ChosenPairs =
            states.clone().map(|state| model.chosen_pair(&solution.policy, state)).collect();
        let scale = CostScale::new(model.costs()).restricted_to(&Chain::new(model, &policy).costs);
        let mut advantages = solution.q_values(model);
        let (mut scales, mut tolerances) = (Vec::new(), Vec::new());
        for state in states {
            let (average, [low, high]) = (solution.averages[state], solution.brackets[state]);
            let scale = scale.of(average);
            let tolerance = TIE * scale + WIDTHS * (high - low) + ROUNDING * average.abs() + noise(state);
            let rounding = ROUNDING * solution.relative_values[state];
            let chosen = advantages[policy.pair(state)];
            for advantage in &mut advantages[model.pairs(state)] {
                *advantage = beyond(*advantage - chosen, tolerance + rounding);
            }
            scales.push(scale);
            tolerances.push(tolerance);
        }
        for &pair in &solution.losing_pairs {
            advantages[pair] = f64::INFINITY;
        }
        Self { model, policy, advantages, scales, tolerances }
    }

    pub async fn outlook(&self, averages: &[f64]) -> Outlook {
        let Self { model, policy, advantages, tolerances, .. } = self;
        let ClassStructure { classes, class_of, .. } =
            ClassStructure::new(&Chain::new(model, policy), &RunTree::new(model), None).await;
        let is_transient = |state: &usize| class_of[*state] == TRANSIENT;
        let mut states = 0..model.state_count();
        let excess = |state: usize, pair: usize| (model.costs()[pair] - averages[state], tolerances[state]);

        // A run can linger among transient states at no loss only if their costs are not all on one side of the average.
        let (mut reaches_up, mut reaches_down, mut looks_trapped) = (false, false, false);
        for state in states.clone().filter(is_transient) {
            for pair in model.pairs(state).filter(|&pair| advantages[pair] == 0.0) {
                let (excess, tolerance) = excess(state, pair);
                reaches_up |= excess >= -tolerance;
                reaches_down |= excess <= tolerance;
            }
            let (excess, tolerance) = excess(state, policy.pair(state));
            looks_trapped |= excess.abs() <= tolerance || self.has_rival(state, NEARLY * tolerance);
        }
        let can_linger = reaches_up && reaches_down;
        let matters = |state: usize| (can_linger || !is_transient(&state)) && self.has_rival(state, 0.0);
        if can_linger && looks_trapped {
            Outlook::MayBeTrapped
        } else if classes.len() > 1 || states.any(matters) {
            Outlook::Open
        } else {
            Outlook::Decided
        }
    }

    /// Whether an action that moves otherwise than the policy's has at most this advantage.
    fn has_rival(&self, state: usize, advantage: f64) -> bool {
        let (model, chosen) = (self.model, self.policy.pair(state));
        let is_near = |pair: &usize| *pair != chosen && self.advantages[*pair] <= advantage;
        model.pairs(state).filter(is_near).any(|pair| model.row(pair) != model.row(chosen))
    }
}

/// The advantage, or 0 if it does not pass the tolerance.
pub fn beyond(advantage: f64, tolerance: f64) -> f64 {
    if advantage > tolerance { advantage } else { 0.0 }
}
