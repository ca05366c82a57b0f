//! Discounted costs, as the average costs of a model that restarts.
//!
//! With discount β, a model that returns to state 0 with probability 1 − β has the discounted values as its relative
//! values, up to a constant. Its average is 1 − β times the discounted value of state 0, which fixes the constant.

use super::finite::FiniteModel;
use super::optimise::{Options, optimise};
use crate::grid::{Row, StateRun};
use crate::{Error, Result, work};

/// The optimal discounted Q-value of each pair, for a discount in [0, 1).
///
/// It is solved as an average-cost problem, so a discount near 1 costs no accuracy.
///
/// # Errors
///
/// Those of [`optimise`], and one of the kind [`Setting`](crate::ErrorKind::Setting) for any other discount.
pub async fn discounted(model: &FiniteModel, discount: f64) -> Result<Vec<f64>> {
    if !(0.0..1.0).contains(&discount) {
        return Err(Error::setting(format!(
            "the discount must be at least 0 and less than 1, not {discount}"
        )));
    }
    model.check()?;
    if discount == 0.0 {
        return Ok(model.costs().to_vec());
    }
    let restarting = with_restarts(model, discount).await;
    let solution = optimise(&restarting, Options::default()).await?;
    let level = solution.averages[0] / (1.0 - discount) - solution.relative_values[0];
    let expected = model.expect(&solution.relative_values);
    let q_value = |(expected, cost): (&f64, &f64)| cost + discount * (expected + level);
    Ok(expected.iter().zip(model.costs()).map(q_value).collect())
}

async fn with_restarts(model: &FiniteModel, discount: f64) -> FiniteModel {
    let mut restarting = FiniteModel::new_unchecked(model.widths().to_vec());
    for state in 0..model.state_count() {
        for pair in model.pairs(state) {
            let row = model.row(pair);
            let singles = row.singles().map(|(next, p)| (next as u32, discount * p));
            let (states, probabilities): (Vec<u32>, Vec<f64>) = singles.chain([(0, 1.0 - discount)]).unzip();
            let runs: Vec<StateRun> =
                row.runs().iter().map(|run| StateRun { density: discount * run.density, ..*run }).collect();
            let with_restart = Row { states: &states, probabilities: &probabilities, runs: &runs };
            restarting.push_unchecked(state, model.action(pair), model.costs()[pair], with_restart);
            work::spend(100 + 4 * row.entry_count()).await;
        }
    }
    restarting
}
