//! Proves one side of the certificate, in rounds that refine the cells and pieces where the bound is loosest.

use super::Refusal;
use super::cover::Cover;
use super::relaxation::Relaxation;
use super::side::ProofSide;
use super::witness::Witness;
use crate::model::MAX_QUANTITY;

const MAX_ROUNDS: u32 = 14;
const MAX_CELLS: usize = 100_000;

/// The cells along each real state in the first round, for none, one, and so on up to four or more of them.
const FIRST_CELLS: [usize; 5] = [1, 32, 8, 4, 2];
/// The most that the levels of all continuous draws add up to in the first round, which makes 64 pieces in all.
const FIRST_LEVELS: u32 = 6;

/// Refining ends once the cells and pieces lose less than this share of the bound.
const TOLERANCE: f64 = 2e-5;

/// A mean cost below this comes from the cap on costs, met with some faint probability, and not from the model.
const UNBOUNDED_COST: f64 = -1e-40 * MAX_QUANTITY;

/// The share of time that is spread evenly when cells are scored. Without it, the looseness of a cell that is never
/// visited would soon attract visits.
const EVEN_SHARE: f64 = 0.05;

/// The best bound that rounds of ever finer cells prove, each with no more work than `budget`, or why there is none.
pub async fn prove(side: &ProofSide<'_>, budget: u64) -> Result<f64, Refusal> {
    let grid = &side.problem.states;
    if grid.count() > MAX_CELLS {
        return Err(Refusal::TooManyCells(MAX_CELLS));
    }
    let reals = grid.bins().len();
    let draws = side.tape.draws().iter().filter(|draw| !draw.is_discrete()).count();
    // About four cells to a piece balances their errors.
    let mut finest_level = if reals > 1 { 1 } else { 3 }.min(FIRST_LEVELS / draws.max(1) as u32);
    let cover = if side.policy.is_some() { Cover::of(grid) } else { Cover::of(&grid.recut(1)) };
    let cover = cover.at_least(FIRST_CELLS[reals.min(FIRST_CELLS.len() - 1)]);
    let mut guess = vec![0.0; cover.count()];
    let mut visits = None;
    // An answer at all is worth more than a finer one.
    let mut relaxation = Relaxation::new(side, cover, &|_, _| finest_level, 4 * budget).await?;
    let mut work_left = 3 * budget;
    // How many times more work a round takes than the last, if its pieces are finer too.
    let mut growth = f64::from(1 << (reals + draws.min(2)).min(8));
    let mut proven: Option<f64> = None;
    let mut unbounded_near = Vec::new();
    for round in 1.. {
        let cells = relaxation.cover.count();
        let mut scores = vec![1.0; cells];
        let mut contenders = vec![true; relaxation.pairs.len()];
        if let Some(cell) = cell_with_unbounded_cost(&relaxation) {
            unbounded_near = relaxation.cover.member(cell);
        } else {
            let (witness, shares) = Witness::search(&relaxation, guess, visits, &mut work_left).await;
            proven = Some(proven.map_or(witness.bound, |known| known.max(witness.bound)));
            if witness.mean_looseness(&shares) <= TOLERANCE * witness.bound.abs() {
                break;
            }
            for cell in 0..cells {
                scores[cell] = witness.looseness[cell] * (shares[cell] + EVEN_SHARE / cells as f64);
                let cutoff = witness.gains[witness.chosen[cell]] + witness.looseness[cell];
                for pair in relaxation.pairs(cell) {
                    contenders[pair] = witness.gains[pair] <= cutoff;
                }
            }
            guess = witness.values;
            visits = Some(shares);
        }

        // Where finer pieces are out of reach, finer cells alone may not be.
        let fits = |growth: f64| relaxation.work as f64 * growth <= budget as f64;
        let refines_pieces = draws > 0 && fits(growth);
        let refines_cells = reals > 0 && fits(f64::from(1 << reals.min(8)));
        if round == MAX_ROUNDS || !(refines_pieces || refines_cells) {
            break;
        }
        let cover = relaxation.cover.refined(&scores);
        if cover.count() > MAX_CELLS {
            break;
        }
        let parents = relaxation.cover.parents(&cover);
        finest_level += u32::from(refines_pieces);
        // An action that is far from the best even at its most favourable needs no finer pieces.
        let level = |cell: usize, action: usize| {
            let known = relaxation.pairs(parents[cell]).find(|pair| relaxation.pairs[*pair].action == action);
            known.filter(|pair| !contenders[*pair]).map_or(finest_level, |pair| relaxation.pairs[pair].level)
        };
        let Ok(finer) = Relaxation::new(side, cover, &level, 2 * budget).await else { break };
        if refines_pieces {
            growth = finer.work as f64 / relaxation.work as f64;
        }
        visits = visits.map(|shares| divide_among_children(&shares, &parents));
        guess = parents.iter().map(|parent| guess[*parent]).collect();
        relaxation = finer;
    }
    proven.ok_or(Refusal::UnboundedCost(unbounded_near))
}

fn cell_with_unbounded_cost(relaxation: &Relaxation) -> Option<usize> {
    let is_unbounded = |pair: usize| relaxation.pairs[pair].cost.low < UNBOUNDED_COST;
    (0..relaxation.cover.count()).find(|cell| relaxation.pairs(*cell).any(is_unbounded))
}

fn divide_among_children(shares: &[f64], parents: &[usize]) -> Vec<f64> {
    let mut children = vec![0.0; shares.len()];
    for parent in parents {
        children[*parent] += 1.0;
    }
    parents.iter().map(|parent| shares[*parent] / children[*parent]).collect()
}
