//! How long and how wide a model's graph is, which foretells the cost of the two ways to solve its chains.
//!
//! A breadth-first search sorts the states into levels. An iteration carries a change about one level a step, so its
//! work grows with their number. Each level cuts the graph in two, so elimination ends on a dense matrix about as large
//! as the widest. The constants here trade only speed.

use super::budget::Budget;
use super::finite::FiniteModel;
use super::front::dense_work;
use crate::work;

/// The steps that an iteration takes for each level.
const STEPS_PER_LEVEL: u64 = 2;
/// Elimination on a plane lattice takes the work of so many matrices as large as the widest level.
const WIDEST_FRONTS: u64 = 30;
/// Its small fronts take that of so many steps.
const SMALL_FRONT_STEPS: u64 = 50;
/// Few steps cross a model that has a longer run than this, or one part in this many of its states in one level.
const LONGEST_RUN: u32 = 64;
const WIDEST_SHARE: usize = 10;

/// Whether elimination is likely to beat iteration, as on a plane lattice, for a chain with so many entries that mixes
/// slowly.
pub async fn is_lattice(model: &FiniteModel, entries: usize) -> bool {
    let Some((depth, width)) = levels(model).await else { return false };
    let Budget(step) = Budget::steps(1, model.state_count(), entries);
    let steps = (STEPS_PER_LEVEL * depth).saturating_sub(SMALL_FRONT_STEPS);
    dense_work(width, 0).saturating_mul(WIDEST_FRONTS) < steps.saturating_mul(step)
}

/// The number of levels under the moves of all actions, and the states in the widest, unless they are clearly few.
async fn levels(model: &FiniteModel) -> Option<(u64, usize)> {
    let states = model.state_count();
    let (mut is_seen, mut found) = (vec![false; states], Vec::new());
    let (mut deepest, mut widest) = (0, 0);
    // A chain that only moves one way reaches far from one end alone.
    for start in [states - 1].into_iter().chain(0..states) {
        let (mut at, mut level_end, mut depth) = (found.len(), found.len(), 0);
        if !std::mem::replace(&mut is_seen[start], true) {
            found.push(start as u32);
        }
        while at < found.len() && found.len() < states {
            if at == level_end {
                depth += 1;
                level_end = found.len();
            }
            work::spend(add_successors(model, found[at] as usize, &mut is_seen, &mut found)?).await;
            at += 1;
            widest = widest.max(found.len() - level_end);
            if widest > states / WIDEST_SHARE {
                return None;
            }
        }
        deepest = deepest.max(depth);
    }
    Some((deepest, widest))
}

/// Adds the new states that a state leads to, and returns the work done, unless it has a long run.
#[inline(never)]
fn add_successors(
    model: &FiniteModel,
    state: usize,
    is_seen: &mut [bool],
    found: &mut Vec<u32>,
) -> Option<usize> {
    let mut work = 10;
    let mut meet = |next: usize| {
        work += 2;
        if !std::mem::replace(&mut is_seen[next], true) {
            found.push(next as u32);
        }
    };
    for row in model.pairs(state).map(|pair| model.row(pair)) {
        row.singles().for_each(|(next, _)| meet(next));
        for run in row.runs() {
            if run.end - run.start > LONGEST_RUN {
                return None;
            }
            (run.start as usize..run.end as usize).for_each(&mut meet);
        }
    }
    Some(work)
}
