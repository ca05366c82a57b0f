//! What the learners' theorems ask of the finite model and of the exploration.

use serde::{Deserialize, Serialize};

use crate::grid::{Problem, Weights};
use crate::quantize::{Exploration, NEGLIGIBLE_PROBABILITY, Quantized, common_part};
use crate::solve::{FiniteModel, recurrent_classes};
use crate::{Error, Result, work};

/// The most pairs × cells of a finite model that is examined, and the most work for each condition.
const MAX_SIZE: usize = 1_000_000;
const BUDGET: usize = 40_000_000;
/// Exploration takes several finer models, so it is examined only if the finite model took no more work than this.
const MAX_BUILDING_WORK: u64 = 400_000_000;
/// The most steps after which rows are searched for a part in common.
const MAX_STEPS: u32 = 64;
/// Probabilities that differ by less than this are a tie: the difference is rounding.
const TIE: f64 = 1e-12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    pub mixing: Mixing,
    /// An error if the model's `explore` cannot be run, or would take too long.
    pub exploring: Result<Exploring>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mixing {
    /// β of condition (26): the greatest total variation between two rows. It holds if this is below 1.
    pub beta: f64,
    /// Whether there were too many rows to compare in pairs, so that β may be less.
    pub is_upper_bound: bool,
    pub shared: Option<SharedMass>,
    pub steps_tried: u32,
}

/// Proposition 21(b): the fewest steps after which all starts and policies share some probability, and how much.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedMass {
    pub steps: u32,
    pub mass: f64,
}

/// Assumption 6: the bin that is surest to come next, and its least probability, which δ must stay below.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReferenceBin {
    pub cell: u32,
    pub probability: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exploring {
    pub reference_bin: Option<ReferenceBin>,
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
        let Quantized { finite, work, .. } = Quantized::new(problem, weights).await?;
        let mixing = Mixing::of(problem, &dense_rows(&finite)).await;
        let exploring = if work <= MAX_BUILDING_WORK {
            Exploring::of(problem).await
        } else {
            Err(Error::too_large("the exploring chain would take too long to build"))
        };
        Ok(Self { mixing, exploring })
    }
}

fn dense_rows(finite: &FiniteModel) -> Vec<Vec<f64>> {
    (0..finite.pair_count()).map(|pair| finite.dense_row(pair)).collect()
}

impl Mixing {
    pub fn holds(&self) -> bool {
        self.beta < 1.0
    }

    async fn of(problem: &Problem, rows: &[Vec<f64>]) -> Self {
        let (overlap, is_lower_bound) = least_overlap(rows).await;
        let beta = if overlap > NEGLIGIBLE_PROBABILITY { (1.0 - overlap).max(0.0) } else { 1.0 };
        let (steps, mass) = first_shared_mass(problem, rows).await;
        let shared = (mass > NEGLIGIBLE_PROBABILITY).then_some(SharedMass { steps, mass: mass.min(1.0) });
        Self { beta, is_upper_bound: is_lower_bound, shared, steps_tried: steps }
    }
}

/// The least probability that two rows share, and whether the budget ran out, so that it is only a lower bound.
async fn least_overlap(rows: &[Vec<f64>]) -> (f64, bool) {
    let shared_by_all: f64 = common_part(rows).iter().sum();
    let mut overlap = 1.0;
    let mut spent = 0;
    // Rows that are far apart come first, as they are the likeliest to share nothing.
    for (at, row) in rows.iter().enumerate() {
        for other in rows[at..].iter().rev() {
            overlap = row.iter().zip(other).map(|(a, b)| a.min(*b)).sum::<f64>().min(overlap);
        }
        let compared = (rows.len() - at) * row.len();
        spent += compared;
        work::spend(compared).await;
        if overlap <= shared_by_all + NEGLIGIBLE_PROBABILITY {
            break;
        } else if spent > BUDGET {
            return (shared_by_all, true);
        }
    }
    (overlap, false)
}

/// Takes steps until all starts and policies share some probability, or the search must end. Returns the steps taken
/// and the probability that is shared then.
async fn first_shared_mass(problem: &Problem, rows: &[Vec<f64>]) -> (u32, f64) {
    let cells = problem.states.count();
    // For each start, the least probability that any policy gives of being in each cell after `steps` steps.
    let mut surely: Vec<_> = (0..cells).map(|cell| common_part(&rows[problem.pairs(cell)])).collect();
    let each_step = cells.saturating_mul(rows.iter().flatten().filter(|entry| **entry > 0.0).count());
    let mut steps = 1;
    loop {
        let mass: f64 = common_part(&surely).iter().sum();
        let is_spent = steps == MAX_STEPS || each_step.saturating_mul(steps as usize) > BUDGET;
        if mass > NEGLIGIBLE_PROBABILITY || is_spent {
            return (steps, mass);
        }
        let mut further = Vec::new();
        for cell in 0..cells {
            further.push(common_part(rows[problem.pairs(cell)].iter().map(|row| mixture(row, &surely))));
            work::spend(each_step / cells).await;
        }
        surely = further;
        steps += 1;
    }
}

impl ReferenceBin {
    fn of(rows: &[Vec<f64>]) -> Option<Self> {
        let bins = (0..).zip(common_part(rows)).map(|(cell, probability)| Self { cell, probability });
        let surest =
            bins.reduce(|best, next| if next.probability > best.probability + TIE { next } else { best });
        surest.filter(|bin| bin.probability > NEGLIGIBLE_PROBABILITY)
    }
}

impl Exploring {
    pub fn is_complete(&self) -> bool {
        self.unvisited.is_empty() && self.untried.is_empty() && self.classes == 1
    }

    async fn of(problem: &Problem) -> Result<Self> {
        let Exploration { weights, visits, .. } = Exploration::of(problem).await?;
        let rows = dense_rows(&Quantized::new(problem, &weights).await?.finite);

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
        Ok(Self { reference_bin: ReferenceBin::of(&rows), unvisited, untried, classes })
    }
}

fn mixture(shares: &[f64], rows: &[Vec<f64>]) -> Vec<f64> {
    let mut mixed = vec![0.0; rows[0].len()];
    for (share, row) in shares.iter().zip(rows).filter(|(share, _)| **share > 0.0) {
        for (sum, entry) in mixed.iter_mut().zip(row) {
            *sum += share * entry;
        }
    }
    mixed
}
