//! One end of the certificate, refined where it is loosest.

use super::cover::Cover;
use super::outcomes::Outcomes;
use super::relaxation::{MAX_COST, Relaxation};
use super::witness::Witness;
use crate::grid::{Policy, Problem};
use crate::model::{Interval, Tape, show_values};

const MAX_ROUNDS: u32 = 14;
const MAX_CELLS: usize = 100_000;
/// Refining ends once the cells and pieces lose less than this share of the bound.
const TOLERANCE: f64 = 2e-5;

/// Without a policy, a lower bound on the cost of every policy. With one, a lower bound on minus its cost.
pub struct Side<'a> {
    pub problem: &'a Problem,
    pub tape: &'a Tape,
    pub allow: Option<&'a Tape>,
    pub policy: Option<&'a Policy>,
}

impl Side<'_> {
    /// The best bound that rounds of ever finer cells prove, each with no more work than `budget`, or why there
    /// is none.
    pub async fn prove(&self, budget: u64) -> Result<f64, String> {
        if self.problem.states.count() > MAX_CELLS {
            return Err("it has more than 100,000 bins and states".into());
        }
        let reals = self.problem.states.bins().len();
        let draws = self.tape.draws().iter().filter(|draw| !draw.is_discrete()).count();
        // About four cells to a piece balances their errors.
        let mut top = if reals > 1 { 1 } else { 3 }.min(6 / draws.max(1) as u32);
        let cover = match self.policy {
            Some(_) => Cover::of(&self.problem.states),
            None => Cover::of(&self.problem.states.recut(1)),
        };
        let cover = cover.at_least([1, 32, 8, 4, 2][reals.min(4)]);
        let (mut guess, mut visits) = (vec![0.0; cover.count()], None);
        // An answer at all is worth more than a finer one.
        let mut relaxation = Relaxation::new(self, cover, &|_, _| top, 4 * budget).await?;
        let (mut proven, mut funds) = (Err(String::new()), 3 * budget);
        let mut growth = f64::from(1 << (reals + draws.min(2)).min(8));
        for round in 1.. {
            let cells = relaxation.cover.count();
            let (mut scores, mut contenders) = (vec![1.0; cells], vec![true; relaxation.pairs.len()]);
            if let Some(why) = self.unbounded_cost(&relaxation) {
                proven = proven.or(Err(why));
            } else {
                let (witness, shares) = Witness::search(&relaxation, guess, visits, &mut funds).await;
                proven = Ok(proven.map_or(witness.bound, |known: f64| known.max(witness.bound)));
                let loss = witness.mean_looseness(&shares);
                if loss <= TOLERANCE * witness.bound.abs() {
                    break;
                }
                for cell in 0..cells {
                    // A cell that is never visited counts a little, or its looseness would soon attract visits.
                    scores[cell] = witness.looseness[cell] * (shares[cell] + 0.05 / cells as f64);
                    let cutoff = witness.gains[witness.chosen[cell]] + witness.looseness[cell];
                    relaxation.pairs(cell).for_each(|pair| contenders[pair] = witness.gains[pair] <= cutoff);
                }
                (guess, visits) = (witness.values, Some(shares));
            }
            // Where finer pieces are out of reach, finer cells alone may not be.
            let fits = |growth: f64| relaxation.work as f64 * growth <= budget as f64;
            let is_full = draws > 0 && fits(growth);
            if round == MAX_ROUNDS || !(is_full || (reals > 0 && fits(f64::from(1 << reals.min(8))))) {
                break;
            }

            let cover = relaxation.cover.refined(&scores);
            if cover.count() > MAX_CELLS {
                break;
            }
            let parents = relaxation.cover.parents(&cover);
            top += u32::from(is_full);
            // An action that is far from the best even at its most favourable needs no finer pieces.
            let level = |cell: usize, action: usize| {
                let known =
                    relaxation.pairs(parents[cell]).find(|pair| relaxation.pairs[*pair].action == action);
                known.filter(|pair| !contenders[*pair]).map_or(top, |pair| relaxation.pairs[pair].level)
            };
            let Ok(finer) = Relaxation::new(self, cover, &level, 2 * budget).await else { break };
            if is_full {
                growth = finer.work as f64 / relaxation.work as f64;
            }
            let mut children = vec![0.0; cells];
            parents.iter().for_each(|parent| children[*parent] += 1.0);
            visits = visits
                .map(|shares| parents.iter().map(|parent| shares[*parent] / children[*parent]).collect());
            (guess, relaxation) = (parents.iter().map(|parent| guess[*parent]).collect(), finer);
        }
        proven
    }

    fn unbounded_cost(&self, relaxation: &Relaxation) -> Option<String> {
        let is_unbounded = |pair: usize| relaxation.pairs[pair].cost.low < -1e-40 * MAX_COST;
        let cell = (0..relaxation.cover.count()).find(|cell| relaxation.pairs(*cell).any(is_unbounded))?;
        let model = &self.problem.model;
        let place = show_values(&model.states, &relaxation.cover.member(cell));
        Some(format!("intervals find no bound on the {} near {place}", model.objective.name()))
    }

    /// The actions that may be taken somewhere in a cell.
    pub fn actions(
        &self,
        cover: &Cover,
        cell: usize,
        allow: Option<&mut Outcomes<'_>>,
    ) -> Result<Vec<usize>, &'static str> {
        let (problem, all) = (self.problem, 0..self.problem.actions.count());
        let wanted = self.policy.map(|policy| policy.action(problem.states.locate(&cover.member(cell))));
        let Some(allow) = allow else {
            return Ok(wanted.map_or_else(|| all.collect(), |action| vec![action]));
        };
        let mut truths = Vec::new();
        for action in all.clone() {
            let values = problem.actions.centre(action).into_iter().map(Interval::from);
            allow.each(&cover.states(cell).chain(values).collect::<Vec<_>>(), 0, &mut |outputs, _| {
                truths.push(outputs[0])
            })?;
        }
        let mut possible: Vec<usize> = all.filter(|action| truths[*action] != Interval::ZERO).collect();
        if let Some(wanted) = wanted {
            // Where the policy's action is not allowed the nearest one is taken, which is no further than any
            // that is allowed all over the cell.
            let distance = |action: &usize| distance(problem, wanted, *action);
            let sure = possible.iter().filter(|action| !truths[**action].contains(0.0));
            let reach = sure.map(distance).fold(f64::INFINITY, f64::min);
            possible.retain(|action| distance(action) <= reach + 1e-9);
        }
        if possible.is_empty() { Err("some state allows no action") } else { Ok(possible) }
    }
}

/// What decides which available action is the nearest: each variable is measured against its range.
fn distance(problem: &Problem, from: usize, to: usize) -> f64 {
    let gaps =
        problem.actions.centre(from).into_iter().zip(problem.actions.centre(to)).map(|(a, b)| (a - b).abs());
    let ranges = problem.model.actions.iter().map(|action| action.domain.ends());
    gaps.zip(ranges).filter(|(gap, _)| *gap > 0.0).map(|(gap, (low, high))| gap / (high - low)).sum()
}
