//! Where exploration spends its time: the invariant measure that weights the limit of an asynchronous learner.

use super::build::rough_task;
use super::{Quantized, start_distribution};
use crate::grid::Axis;
use crate::grid::{FineWeights, Grid, Problem, Weights};
use crate::integrate::{Patch, Task};
use crate::model::{Domain, Variable};
use crate::{Result, solve};

/// The most cells and the most work that the invariant measure is computed with.
const MAX_CELLS: usize = 2048;
const BUDGET: u64 = 150_000_000;
/// The fewest cells of the first grid, and the most that one refinement multiplies the bins by.
const FIRST_CELLS: usize = 128;
const MAX_REFINEMENT: usize = 32;
/// With more entries to a row than this, rows are taken to grow with the grid, and so the work with its square.
const DENSE_ROW: usize = 16;

pub struct Exploration {
    pub weights: Weights,
    /// The long-run share of steps at each pair.
    pub visits: Vec<f64>,
}

impl Exploration {
    pub async fn of(problem: &Problem) -> Result<Self> {
        let ExploringChain { grid, choices, quantized } = ExploringChain::finest(problem).await?;
        let start = start_distribution(&problem.model, &grid).await?;
        let occupancy = solve::occupancy(&quantized.finite, &quantized.finite.first_policy(), &start).await?;
        let mass = |cell: usize, action: usize| {
            let chosen = choices[cell].binary_search_by_key(&action, |(action, _)| *action);
            occupancy[cell] * chosen.map_or(0.0, |at| choices[cell][at].1)
        };
        let mut visits = vec![0.0; problem.pair_count()];
        for (cell, parent) in problem.states.parents(&grid).into_iter().enumerate() {
            for pair in problem.pairs(parent as usize) {
                visits[pair] += mass(cell, problem.pair(pair).1);
            }
        }
        let weights = if problem.states.bins().is_empty() {
            Weights::Uniform
        } else {
            Weights::Fine(FineWeights::new(problem, grid, mass))
        };
        Ok(Self { weights, visits })
    }
}

/// The exploring chain on a finer grid.
struct ExploringChain {
    grid: Grid,
    /// For each fine cell, the actions that are tried, in order, with their probabilities.
    choices: Vec<Vec<(usize, f64)>>,
    quantized: Quantized,
}

impl ExploringChain {
    /// Tries a small grid to learn what one costs, then takes the finest that is affordable.
    async fn finest(problem: &Problem) -> Result<Self> {
        let dimensions = problem.states.bins().len() as u32;
        if dimensions == 0 {
            return Self::new(problem, 1).await;
        }
        let cells = |parts: usize| problem.states.count().saturating_mul(parts.saturating_pow(dimensions));
        let mut parts = 1;
        while cells(parts) < FIRST_CELLS {
            parts += 1;
        }
        loop {
            let chain = Self::new(problem, parts).await?;
            let is_dense = chain.quantized.finite.entry_count() > DENSE_ROW * chain.grid.count();
            let growth = |times: usize| (times.pow(dimensions) as u64).pow(if is_dense { 2 } else { 1 });
            let is_affordable = |times: &usize| {
                cells(parts * times) <= MAX_CELLS && chain.quantized.work * growth(*times) <= BUDGET
            };
            match (2..=MAX_REFINEMENT).take_while(is_affordable).last() {
                Some(times) => parts *= times,
                None => return Ok(chain),
            }
        }
    }

    /// With each bin cut into `parts` along each axis.
    async fn new(problem: &Problem, parts: usize) -> Result<Self> {
        let grid = problem.states.refined(parts);
        let choices = choices(problem, &grid).await?;
        let patches = |cell: usize, patches: &mut Vec<Patch>| {
            patches.extend(choices[cell].iter().map(|&(action, weight)| Patch { cell, action, weight }));
        };
        // Only the moves matter here.
        let task = rough_task(problem, &grid)?;
        let quantized = Quantized::from_rows(task, grid.count(), &patches, &|cell| (cell, 0)).await?;
        Ok(Self { grid, choices, quantized })
    }
}

/// For a real action, a bin for the values that are nearest to each level.
fn catchments((levels, variable): (&Axis, &Variable)) -> Axis {
    let Domain::Interval { low, high } = variable.domain else { return levels.clone() };
    let mut values: Vec<f64> = (0..levels.count()).map(|level| levels.centre(level)).collect();
    values.sort_by(f64::total_cmp);
    let inner = values.windows(2).map(|pair| pair[0].midpoint(pair[1]));
    Axis::Bins { edges: [low].into_iter().chain(inner).chain([high]).collect(), is_uniform: false }
}

async fn choices(problem: &Problem, grid: &Grid) -> Result<Vec<Vec<(usize, f64)>>> {
    let parents = problem.states.parents(grid);
    let Some(kernel) = &problem.model.explore else {
        let uniform = |parent: &u32| {
            let pairs = problem.pairs(*parent as usize);
            pairs.clone().map(|pair| (problem.pair(pair).1, 1.0 / pairs.len() as f64)).collect()
        };
        return Ok(parents.iter().map(uniform).collect());
    };
    let mut all = Vec::new();
    let to = &Grid::new(problem.actions.axes.iter().zip(&problem.model.actions).map(catchments).collect());
    let task = Task { kernel, problem: None, to, ..rough_task(problem, grid)? };
    let whole = |cell, patches: &mut Vec<Patch>| patches.push(Patch::whole(cell, 0));
    let tried = Quantized::from_rows(task, grid.count(), &whole, &|_| (0, 0)).await?.finite;
    for (cell, parent) in parents.iter().enumerate() {
        let mut chances: Vec<(usize, f64)> = Vec::new();
        for (drawn, probability) in
            tried.dense_row(cell).into_iter().enumerate().filter(|(_, chance)| *chance > 0.0)
        {
            let action = problem.nearest_offered(*parent as usize, problem.actions.locate(&to.centre(drawn)));
            match chances.binary_search_by_key(&action, |(action, _)| *action) {
                Ok(at) => chances[at].1 += probability,
                Err(at) => chances.insert(at, (action, probability)),
            }
        }
        all.push(chances);
    }
    Ok(all)
}
