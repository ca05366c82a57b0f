//! Discounted costs, as the average costs of a model that restarts.

use super::{FiniteModel, Options, Row, StateRun, optimise};
use crate::{Error, Result, work};

/// The optimal discounted Q-value of each pair, for a discount in [0, 1).
///
/// A model that returns to state 0 with probability 1 − discount has the discounted values as its relative
/// values, up to a constant that its average fixes. So a discount near 1 costs no accuracy.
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
    let mut restarting = FiniteModel::new_unchecked(model.widths().to_vec());
    for state in 0..model.state_count() {
        for pair in model.pairs(state) {
            let row = model.row(pair);
            let singles = row.singles().map(|(next, p)| (next as u32, discount * p));
            let (states, probabilities): &(Vec<u32>, Vec<f64>) =
                &singles.chain([(0, 1.0 - discount)]).unzip();
            let runs: &Vec<StateRun> =
                &row.runs().iter().map(|run| StateRun { density: discount * run.density, ..*run }).collect();
            restarting.push_unchecked(
                state,
                model.action(pair),
                model.costs()[pair],
                Row { states, probabilities, runs },
            );
            work::spend(100 + 4 * row.entry_count()).await;
        }
    }
    let solution = optimise(&restarting, Options::default()).await?;
    let level = solution.averages[0] / (1.0 - discount) - solution.relative_values[0];
    let expected = model.expect(&solution.relative_values);
    Ok(expected
        .iter()
        .zip(model.costs())
        .map(|(expected, cost)| cost + discount * (expected + level))
        .collect())
}
