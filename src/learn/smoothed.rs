//! The empirical model, with each pair borrowing from the same action in the bins on either side.
//!
//! Narrow bins have few samples each, but Q is close to linear across three of them, so the neighbours' mean is a
//! second estimate of a pair's value. The pair's law moves towards theirs by the weight of least variance:
//!
//! ```text
//! weight = own variance / max(variance of the gap, gap² / 9)
//! ```
//!
//! The second term withdraws the weight where the gap is past three standard errors, as at a jump or a kink. So the
//! change in a pair's one-step value is never above three of its standard errors, and the limit is that of
//! Algorithm 2 still.
//!
//! Where Q is curved, those small changes all lean one way, and would add up in the average. So the average is
//! that of the smoothed model's policy in the plain model.

use super::tally::{FittedModel, Tally};
use crate::grid::Problem;
use crate::solve::policy_average;
use crate::{Result, work};

/// The squared gap, in variances, up to which noise explains it.
const TOLERANCE: f64 = 9.0;

/// Improves on the fit of a tally.
pub async fn refit(problem: &Problem, tally: &Tally, plain: FittedModel) -> Result<FittedModel> {
    let smoothed = smooth(problem, tally, &plain).await;
    let Some(fit) = smoothed.fit(problem, Some(&plain.relative_values)).await? else { return Ok(plain) };
    // Both models have the same pairs, so a policy of one is a policy of the other.
    let total: f64 = plain.counts.iter().sum();
    let share = |cell| plain.counts[problem.pairs(cell)].iter().sum::<f64>() / total;
    let start: Vec<f64> = (0..problem.states.count()).map(share).collect();
    let average = policy_average(&plain.finite, &fit.policy, &start).await?;
    Ok(FittedModel { average, counts: plain.counts, ..fit })
}

async fn smooth(problem: &Problem, tally: &Tally, fit: &FittedModel) -> Tally {
    let sum_of_squares: Vec<f64> =
        (0..problem.pair_count()).map(|pair| tally.sum_of_squares(pair, &fit.relative_values)).collect();
    let mut smoothed = Tally::new(problem);
    let (grid, mut others) = (&problem.states, Vec::new());
    for pair in (0..problem.pair_count()).filter(|pair| fit.counts[*pair] > 0.0) {
        let (cell, action) = problem.pair(pair);
        others.clear();
        for axis in (0..grid.axes.len()).filter(|axis| grid.axes[*axis].edges().is_some()) {
            let side = |cell: Option<usize>| {
                problem.find_pair(cell?, action).filter(|other| fit.counts[*other] > 0.0)
            };
            if let [Some(below), Some(above)] = grid.neighbours(cell, axis).map(side) {
                others.extend([below, above]);
            }
        }
        let count = fit.counts[pair];
        let weight = weight(pair, &others, fit, &sum_of_squares);
        let mut entries = smoothed.add_scaled(pair, tally, pair, count * (1.0 - weight));
        if weight > 0.0 {
            for other in &others {
                entries += smoothed.add_scaled(pair, tally, *other, count * weight / others.len() as f64);
            }
        }
        work::spend(100 + 20 * entries).await;
    }
    smoothed
}

fn weight(pair: usize, others: &[usize], fit: &FittedModel, sum_of_squares: &[f64]) -> f64 {
    let sum = |of: &dyn Fn(usize) -> f64| others.iter().map(|other| of(*other)).sum::<f64>();
    let (own, sides) = (fit.counts[pair], others.len() as f64);
    // One sample's variance is pooled, since a pair with few samples cannot tell its own.
    let freedom = own + sum(&|other| fit.counts[other]) - sides - 1.0;
    let variance = (sum_of_squares[pair] + sum(&|other| sum_of_squares[other])) / freedom.max(1.0);
    if others.is_empty() || variance <= 0.0 {
        return 0.0;
    }
    let gap = fit.q_values[pair] - sum(&|other| fit.q_values[other]) / sides;
    let gap_variance = variance * (1.0 / own + sum(&|other| 1.0 / fit.counts[other]) / (sides * sides));
    variance / own / gap_variance.max(gap * gap / TOLERANCE)
}
