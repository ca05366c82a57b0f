//! A log's empirical model, and an interval for that model's optimum.
//!
//! Transitions are dealt into sixteen folds, in stretches that grow with the log, so that neighbouring steps, which
//! depend on each other, mostly share a fold. The model is solved with all folds, and with thirty balanced halves
//! of them. A half differs from the whole log about as much as the whole differs from the truth, so the halves show
//! both the noise of the optimum and its optimism: the best of several noisy actions looks better than it is.

use std::f64::consts::SQRT_2;

use serde::{Deserialize, Serialize};

use super::{Reader, Reading};
use crate::format::count;
use crate::grid::Problem;
use crate::learn::Limit;
use crate::learn::tally::{FittedModel, Tally};
use crate::solve::policy_average;
use crate::statistics::Student;
use crate::{Error, Result, work};

const FOLDS: usize = 16;

/// A stretch is this many times shorter than all that came before it.
const STRETCHES: u64 = 100;
/// What the solver may be off by, as a share of the average. It is all the width that a log without noise has.
const SOLVER_ERROR: f64 = 1e-9;

/// The most entries of all folds together, which is what bounds the memory.
const MAX_ENTRIES: usize = 16_000_000;
/// Transitions between two looks at the memory and two reports of progress.
const CHECK_EVERY: u64 = 1024;
/// The length of a log is not known while it is read, so progress only nears the end. It is half at this length.
const TYPICAL_LENGTH: f64 = 3e6;
/// The greatest [thin share](Limit::thin_share) at which there is an interval.
const THIN_SHARE: f64 = 0.1;

/// What is known of a log once it has been read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub reading: Reading,
    /// A 95% interval for the optimum that an endless log would give, in the log's own sign, if there are
    /// samples enough for one.
    pub interval: Option<[f64; 2]>,
    /// The share of its time that the optimal policy spends on pairs without [enough samples](Limit::ENOUGH_SAMPLES).
    pub thin_share: f64,
}

/// Reads a log to its end. The limit is the solution of its empirical model.
pub async fn study(problem: &Problem, mut reader: Reader) -> Result<(Limit, Summary)> {
    let folds = deal(problem, &mut reader).await?;
    let mut whole = Tally::new(problem);
    for fold in &folds {
        whole.add(fold).await;
    }
    let fit = whole.fit(problem, None).await?.ok_or_else(|| reader.too_short())?;

    let total: f64 = fit.counts.iter().sum();
    let FittedModel { finite, policy, average, depends_on_start, mut relative_values, q_values, counts } =
        fit;
    for (cell, value) in relative_values.iter_mut().enumerate() {
        if counts[problem.pairs(cell)].iter().all(|count| *count == 0.0) {
            *value = f64::NAN;
        }
    }
    let visits = counts.iter().map(|count| count / total).collect();
    let limit = Limit { finite, average, policy, q_values, relative_values, visits, depends_on_start };

    let thin_share = limit.thin_share(problem, total as u64).await?;
    let is_regular = thin_share <= THIN_SHARE && !depends_on_start;
    let interval = if is_regular { interval(problem, &limit, &folds).await? } else { None };
    Ok((limit, Summary { reading: reader.reading, interval, thin_share }))
}

/// Refuses a problem whose folds would be too large even while empty.
pub fn check_pairs(pairs: usize) -> Result<()> {
    check_size(FOLDS.saturating_mul(Tally::PAIR_SIZE * pairs))
}

fn check_size(entries: usize) -> Result<()> {
    if entries <= MAX_ENTRIES {
        return Ok(());
    }
    let limit = count(MAX_ENTRIES as u64);
    Err(Error::too_large(format!("the log’s empirical model needs more entries than the limit of {limit}"))
        .hint("lower `bins` or `levels`"))
}

async fn deal(problem: &Problem, reader: &mut Reader) -> Result<Vec<Tally>> {
    check_pairs(problem.pair_count())?;
    let mut folds = vec![Tally::new(problem); FOLDS];
    let mut stretch = 0;
    let mut stretch_end = 1;
    while let Some(step) = reader.next_transition().await? {
        folds[stretch % FOLDS].record(step.pair, step.to, step.cost);
        let dealt = reader.reading.transitions;
        if dealt == stretch_end {
            stretch += 1;
            stretch_end = dealt + 1 + dealt / STRETCHES;
        }
        if dealt.is_multiple_of(CHECK_EVERY) {
            check_size(folds.iter().map(Tally::size).sum())?;
            work::announce(dealt as f64 / (dealt as f64 + TYPICAL_LENGTH));
        }
    }
    Ok(folds)
}

/// `None` if some half of the log has no model.
async fn interval(problem: &Problem, whole: &Limit, folds: &[Tally]) -> Result<Option<[f64; 2]>> {
    let start = whole.cell_visits(problem);
    let halves = 2.0 * (FOLDS - 1) as f64;
    let (mut variance, mut optimism) = (0.0, 0.0);
    // The rows of a Hadamard matrix: any two splits are orthogonal.
    for (split, side) in (1..FOLDS).flat_map(|split| [(split, 0), (split, 1)]) {
        let mut half = Tally::new(problem);
        for fold in (0..FOLDS).filter(|fold| (fold & split).count_ones() % 2 == side) {
            half.add(&folds[fold]).await;
        }
        let Some(fit) = half.fit(problem, None).await? else { return Ok(None) };
        // The half's policy, where the half has seen the cell and the whole log has the action.
        let chosen = |(cell, action): (usize, usize)| {
            let is_known = fit.counts[problem.pairs(cell)].iter().any(|count| *count > 0.0);
            if is_known && whole.finite.find_pair(cell, action).is_some() {
                action
            } else {
                whole.policy.action(cell)
            }
        };
        let policy = fit.policy.actions().enumerate().map(chosen).collect();
        optimism += (policy_average(&whole.finite, &policy, &start).await? - fit.average) / halves;
        variance += (fit.average - whole.average) * (fit.average - whole.average) / halves;
    }
    let reach = Student::for_samples(FOLDS).half_width(variance.sqrt()) + SOLVER_ERROR * whole.average.abs();
    // Actions that tie in truth are apart in the log, which hides all but 1/√2 of the optimism from its halves.
    let ends = [whole.average - reach, whole.average + SQRT_2 * optimism.max(0.0) + reach];
    Ok(Some(problem.model.objective.signed_interval(ends)))
}
