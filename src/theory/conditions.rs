//! What the learners' theorems ask of the finite model and of the exploration.

use serde::{Deserialize, Serialize};

use crate::grid::{Problem, Weights};
use crate::quantize::{Exploration, Quantized};
use crate::solve::{FiniteModel, recurrent_classes};
use crate::{Result, work};

/// The most pairs × cells of a finite model that is examined, and the most work for each condition.
const MAX_SIZE: usize = 1_000_000;
const BUDGET: usize = 40_000_000;
const MAX_STEPS: u32 = 64;
/// A probability below this may be an error of integration.
const NEGLIGIBLE: f64 = 1e-9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    pub mixing: Mixing,
    /// An error if the model's `explore` cannot be run.
    pub exploring: Result<Exploring>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mixing {
    /// β of condition (26): the greatest total variation between two rows. It holds if this is below 1.
    pub beta: f64,
    /// Whether there were too many rows to compare in pairs, so that β may be less.
    pub is_upper_bound: bool,
    /// Proposition 21(b): the fewest steps after which all starts and policies share some probability, and how much.
    pub shared: Option<(u32, f64)>,
    pub steps_tried: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exploring {
    /// Assumption 6: the bin that is surest to come next, and its least probability, which δ must stay below.
    pub anchor: Option<(u32, f64)>,
    /// Assumption 7: the cells that exploration never returns to, and the actions that it never tries in others.
    pub unvisited: Vec<u32>,
    pub untried: Vec<(u32, u32)>,
    /// The closed sets of cells in which exploration can end up. It is uniquely ergodic only if there is one.
    pub classes: u32,
}

impl Conditions {
    /// Whether the finite model is small enough to be examined in passing.
    pub fn are_affordable(problem: &Problem) -> bool {
        problem.pair_count().saturating_mul(problem.states.count()) <= MAX_SIZE
    }

    pub async fn of(problem: &Problem, weights: &Weights) -> Result<Self> {
        let mixing = Mixing::of(problem, &dense_rows(problem, weights).await?).await;
        Ok(Self { mixing, exploring: Exploring::of(problem).await })
    }
}

async fn dense_rows(problem: &Problem, weights: &Weights) -> Result<Vec<Vec<f64>>> {
    let finite = Quantized::new(problem, weights).await?.finite;
    Ok((0..finite.pair_count()).map(|pair| finite.dense_row(pair)).collect())
}

impl Mixing {
    pub fn holds(&self) -> bool {
        self.beta < 1.0
    }

    async fn of(problem: &Problem, rows: &[Vec<f64>]) -> Self {
        let cells = problem.states.count();
        let shared_by_all: f64 = common_part(rows).iter().sum();
        let (mut overlap, mut spent, mut is_upper_bound) = (1.0, 0, false);
        // Rows that are far apart come first, as they are the likeliest to share nothing.
        for (at, row) in rows.iter().enumerate() {
            for other in rows[at..].iter().rev() {
                overlap = row.iter().zip(other).map(|(a, b)| a.min(*b)).sum::<f64>().min(overlap);
            }
            spent += (rows.len() - at) * cells;
            work::spend((rows.len() - at) * cells).await;
            if overlap <= shared_by_all + NEGLIGIBLE {
                break;
            } else if spent > BUDGET {
                (overlap, is_upper_bound) = (shared_by_all, true);
                break;
            }
        }

        // For each start, the least probability that any policy gives of being in each cell after `steps` steps.
        let mut surely: Vec<_> = (0..cells).map(|cell| common_part(&rows[problem.pairs(cell)])).collect();
        let each_step = cells.saturating_mul(rows.iter().flatten().filter(|entry| **entry > 0.0).count());
        let mut steps = 1;
        let shared = loop {
            let mass: f64 = common_part(&surely).iter().sum();
            if mass > NEGLIGIBLE || steps == MAX_STEPS || each_step.saturating_mul(steps as usize) > BUDGET {
                break (mass > NEGLIGIBLE).then_some((steps, mass.min(1.0)));
            }
            let mut further = Vec::new();
            for cell in 0..cells {
                let by_action: Vec<_> =
                    rows[problem.pairs(cell)].iter().map(|row| mixture(row, &surely)).collect();
                further.push(common_part(&by_action));
                work::spend(each_step / cells).await;
            }
            (surely, steps) = (further, steps + 1);
        };
        let beta = if overlap > NEGLIGIBLE { (1.0 - overlap).max(0.0) } else { 1.0 };
        Self { beta, is_upper_bound, shared, steps_tried: steps }
    }
}

impl Exploring {
    pub fn is_complete(&self) -> bool {
        self.unvisited.is_empty() && self.untried.is_empty() && self.classes == 1
    }

    async fn of(problem: &Problem) -> Result<Self> {
        let Exploration { weights, visits, .. } = Exploration::of(problem).await?;
        let rows = dense_rows(problem, &weights).await?;
        let surest = (0..)
            .zip(common_part(&rows))
            .reduce(|best, next| if next.1 > best.1 + 1e-12 { next } else { best });
        let (mut unvisited, mut untried, mut chain) = (Vec::new(), Vec::new(), Vec::new());
        for cell in 0..problem.states.count() {
            let pairs = problem.pairs(cell);
            let total: f64 = visits[pairs.clone()].iter().sum();
            let share =
                |pair: usize| if total > 0.0 { visits[pair] / total } else { 1.0 / pairs.len() as f64 };
            if total > 0.0 {
                let never = pairs.clone().filter(|pair| visits[*pair] == 0.0);
                untried.extend(never.map(|pair| (cell as u32, problem.pair(pair).1 as u32)));
            } else {
                unvisited.push(cell as u32);
            }
            let shares: Vec<f64> = pairs.clone().map(share).collect();
            chain.push(vec![(0.0, mixture(&shares, &rows[pairs]))]);
        }
        let chain = FiniteModel::from_dense(&chain)?;
        let classes = recurrent_classes(&chain, &chain.first_policy()).len() as u32;
        Ok(Self { anchor: surest.filter(|(_, least)| *least > NEGLIGIBLE), unvisited, untried, classes })
    }
}

fn mixture(shares: &[f64], rows: &[Vec<f64>]) -> Vec<f64> {
    let mut mixed = vec![0.0; rows[0].len()];
    for (share, row) in shares.iter().zip(rows).filter(|(share, _)| **share > 0.0) {
        mixed.iter_mut().zip(row).for_each(|(sum, entry)| *sum += share * entry);
    }
    mixed
}

/// For each column, the least entry that any row has there.
fn common_part(rows: &[Vec<f64>]) -> Vec<f64> {
    let mut least = rows[0].clone();
    for row in rows {
        least.iter_mut().zip(row).for_each(|(least, entry)| *least = least.min(*entry));
    }
    least
}
