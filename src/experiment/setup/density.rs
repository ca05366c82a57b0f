//! The setting `density`.

use std::ops::RangeInclusive;

use crate::experiment::settings::Weighting;
use crate::format::number;
use crate::grid::{FineWeights, Grid, Problem, Weights};
use crate::model::show_values;
use crate::quantize::Quantized;
use crate::{Error, Experiment, Result};

/// About how many cells a density is evaluated on.
const DENSITY_CELLS: usize = 4096;

/// The parts into which each bin is cut along each real state: as many as fit those cells, or else two.
const PARTS: RangeInclusive<usize> = 4..=512;

/// The name of the `report` as which a density is compiled.
const DENSITY: &str = "the_weight_density";

/// Weights in proportion to the setting `density`.
pub async fn density(experiment: &Experiment, problem: &Problem) -> Result<Weights> {
    let formula = experiment.settings.grid.density.replace(['\n', '\r'], " ");
    if experiment.settings.grid.weights != Weighting::Uniform {
        return Err(Error::setting("`density` and `weights` cannot both be given"));
    }
    let model = problem.model.with_report(DENSITY, &formula)?;
    let reals = problem.states.bins().len() as u32;
    let fits =
        |parts: &usize| problem.states.count().saturating_mul(parts.saturating_pow(reals)) <= DENSITY_CELLS;
    let parts = PARTS.take_while(fits).last().unwrap_or(2);
    Problem::check_size(
        &model,
        problem.states.count().saturating_mul(parts.pow(reals)),
        problem.actions.count(),
    )?;
    let grid = problem.states.refined(parts);
    let fine = Problem::new(model, grid.clone(), Grid::clone(&problem.actions)).await?;
    let heights = Quantized::means(&fine).await?.reports.pop().unwrap_or_default();

    check_heights(problem, &fine, &heights)?;
    // The fine cells of one bin are equally large, so their masses are as their heights.
    let mass = |cell, action| {
        fine.find_pair(cell, fine.nearest_offered(cell, action)).map_or(0.0, |pair| heights[pair])
    };
    Ok(Weights::Fine(FineWeights::new(problem, grid, mass)))
}

/// Refuses a density that is negative somewhere, or gives a bin no weight. It has a height for each pair of `fine`.
fn check_heights(problem: &Problem, fine: &Problem, heights: &[f64]) -> Result<()> {
    let place = |grid: &Grid, cell: usize| show_values(&problem.model.states, &grid.centre(cell));
    if let Some(pair) = heights.iter().position(|height| *height < 0.0) {
        let place = place(&fine.states, fine.pair(pair).0);
        return Err(Error::setting(format!(
            "it is {} at {place}, but cannot be negative",
            number(heights[pair])
        )));
    }
    let mut is_weighted = vec![false; problem.states.count()];
    for (cell, parent) in problem.states.parents(&fine.states).into_iter().enumerate() {
        is_weighted[parent as usize] |= heights[fine.pairs(cell)].iter().any(|height| *height > 0.0);
    }
    if let Some(cell) = is_weighted.iter().position(|is_weighted| !is_weighted) {
        let error =
            Error::setting(format!("it is 0 all over the bin around {}", place(&problem.states, cell)));
        return Err(error.hint("every bin needs some weight"));
    }
    Ok(())
}
