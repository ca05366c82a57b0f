//! A chain's linear equations where every move is short, by Gaussian elimination within the band.
//!
//! States are eliminated in order, so nothing outside the band fills in, and the work is states × bandwidth².

use std::ops::Range;

use super::blocks::blocks;
use super::chosen::ChosenPairs;
use super::finite::FiniteModel;
use crate::work;

/// A band reaches at most this far to each side. A row is then a small array, and its square is cheap.
pub const WIDEST_BAND: usize = 8;

/// The farthest that any move of a model goes, unless that is past [`WIDEST_BAND`].
pub fn bandwidth(model: &FiniteModel) -> Option<usize> {
    let mut band = 1;
    for state in 0..model.state_count() {
        for row in model.pairs(state).map(|pair| model.row(pair)) {
            for (next, _) in row.singles() {
                band = band.max(state.abs_diff(next));
            }
            for run in row.runs() {
                band = band.max(state.abs_diff(run.start as usize)).max(state.abs_diff(run.end as usize - 1));
            }
        }
        if band > WIDEST_BAND {
            return None;
        }
    }
    Some(band)
}

/// The x for which (I − P)·x + damping·x = b. The damping is a chance of stopping, so every chain has such an x.
pub async fn solve_in_band(
    model: &FiniteModel,
    policy: &ChosenPairs,
    band: usize,
    damping: f64,
    b: Vec<f64>,
) -> Vec<f64> {
    let laws = vec![0.0; policy.state_count() * (band + 1)];
    let mut system = BandSystem { model, policy, band, damping, totals: b, laws };
    for (states, work) in blocks(policy.state_count(), system.laws.len().saturating_mul(10 * (band + 1))) {
        system.eliminate(states);
        work::spend(work).await;
    }
    system.back_substitute()
}

struct BandSystem<'a> {
    model: &'a FiniteModel,
    policy: &'a ChosenPairs,
    band: usize,
    damping: f64,
    /// For each state: b, and once it is eliminated, the sum of b until the chain stops or reaches a later state.
    totals: Vec<f64>,
    /// For each eliminated state, the chance that the chain stops first, and that it reaches each later state first.
    laws: Vec<f64>,
}

impl BandSystem<'_> {
    /// Each pivot is the sum of the ways to leave its state, so no digits are lost in a subtraction.
    #[inline(never)]
    fn eliminate(&mut self, states: Range<usize>) {
        let band = self.band;
        let (totals, laws) = (&mut self.totals[..], &mut self.laws[..]);
        for state in states {
            // The state itself is in the middle.
            let mut row = [0.0; 2 * WIDEST_BAND + 1];
            let moves = self.model.row(self.policy.pair(state));
            for (next, probability) in moves.singles() {
                row[WIDEST_BAND + next - state] += probability;
            }
            for run in moves.runs() {
                for next in run.start as usize..run.end as usize {
                    row[WIDEST_BAND + next - state] += run.density * self.model.widths()[next];
                }
            }
            let (mut stop, mut total) = (self.damping, totals[state]);
            for earlier in state.saturating_sub(band)..state {
                let place = WIDEST_BAND + earlier - state;
                let law = &laws[earlier * (band + 1)..][..=band];
                let through = row[place];
                stop += through * law[0];
                total += through * totals[earlier];
                for step in 1..law.len() {
                    row[place + step] += through * law[step];
                }
            }
            let exits = &row[WIDEST_BAND + 1..][..band];
            let visits = 1.0 / (exits.iter().sum::<f64>() + stop);
            let law = &mut laws[state * (band + 1)..][..=band];
            law[0] = stop * visits;
            totals[state] = total * visits;
            for (chance, exit) in law[1..].iter_mut().zip(exits) {
                *chance = exit * visits;
            }
        }
    }

    #[inline(never)]
    fn back_substitute(mut self) -> Vec<f64> {
        for (state, law) in self.laws.chunks_exact(self.band + 1).enumerate().rev() {
            let (earlier, later) = self.totals.split_at_mut(state + 1);
            earlier[state] =
                law[1..].iter().zip(later).fold(earlier[state], |sum, (chance, x)| sum + chance * *x);
        }
        self.totals
    }
}
