//! What a policy really earns on the continuous model.

use serde::{Deserialize, Serialize};

use super::Effort;
use super::cross_check::cross_check;
use super::interpolant::Values;
use super::ladder::Ladder;
use super::simulation::{RUNS, Simulated};
use super::subject::Subject;
use crate::Result;
use crate::model::Model;
use crate::simulate::System;
use crate::statistics::{Averages, Basis, Estimate};

/// The steps of each run in a first look.
const FIRST_STEPS: usize = 512;

/// What a policy does on the continuous model, in the model's own sign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Performance {
    pub averages: Averages<Estimate>,
    /// Under a table, the share of time in each of its cells.
    pub stationary: Vec<f64>,
    /// For the cost and each report, what the checking runs could be off by without showing it.
    unseen: Vec<f64>,
    /// The steps of each of those runs.
    steps: f64,
}

impl Performance {
    /// Grades a policy on ever finer grids and by simulation, which is far more precise with the optimum's `values`.
    /// `preview` is shown the estimate from each rung.
    pub async fn of(
        system: &System,
        effort: Effort,
        seed: u64,
        values: Option<&Values>,
        preview: &(dyn Fn(Self) + Sync),
    ) -> Result<Self> {
        let subject = Subject::Policy(system);
        let limits = if values.is_some() { effort.limits_of_a_check() } else { effort.limits() };
        let mut ladder = Ladder::new(subject, limits).await?;
        let from_ladder = |ladder: &Ladder<'_>| {
            let estimates = (0..=subject.quantities()).map(|quantity| ladder.estimate(quantity));
            let averages = Averages::from_list(estimates.collect::<Option<_>>()?);
            Some(Self::new(&system.model, averages, table_shares(subject, ladder)))
        };
        while ladder.climb().await? {
            if let Some(so_far) = from_ladder(&ladder) {
                preview(so_far);
            }
        }
        Self::checked(&ladder, system, effort, seed, values).await
    }

    /// From a few short runs, to be shown until there is something better.
    pub async fn first_look(system: &System, seed: u64) -> Result<Self> {
        let Simulated { observed, shares, .. } = Simulated::new(system, seed, FIRST_STEPS, None).await?;
        Ok(Self::new(
            &system.model,
            Averages::from_list(observed.iter().map(|of| of.average).collect()),
            shares,
        ))
    }

    /// The same for a system that may have faults where it never goes, or no mean. Runs alone are then left.
    pub async fn despite_faults(system: &System, effort: Effort, seed: u64) -> Result<Self> {
        match Self::of(system, effort, seed, None, &|_| ()).await {
            Err(_) => {
                Self::checked(
                    &Ladder::new(Subject::Policy(system), effort.limits()).await?,
                    system,
                    effort,
                    seed,
                    None,
                )
                .await
            }
            graded => graded,
        }
    }

    async fn checked(
        ladder: &Ladder<'_>,
        system: &System,
        effort: Effort,
        seed: u64,
        values: Option<&Values>,
    ) -> Result<Self> {
        let subject = Subject::Policy(system);
        let (checked, simulated) =
            cross_check(ladder, system, subject.quantities(), effort, seed, values).await?;

        let is_simulated = checked[0].estimate.basis == Basis::Simulation;
        let clamped = ladder.estimate(subject.quantities()).filter(|_| !is_simulated);
        let clamped = clamped.unwrap_or(simulated.observed[subject.quantities()].average);
        let averages =
            Averages::from_list(checked.iter().map(|checked| checked.estimate).chain([clamped]).collect());
        let stationary = if is_simulated { simulated.shares } else { table_shares(subject, ladder) };
        let unseen = checked.iter().map(|checked| checked.unseen).collect();
        Ok(Self { unseen, steps: simulated.steps, ..Self::new(&system.model, averages, stationary) })
    }

    /// From averages whose payoff is a cost.
    pub fn new(model: &Model, mut averages: Averages<Estimate>, stationary: Vec<f64>) -> Self {
        // Extrapolation can carry a share past its ends.
        averages.clamped.value = averages.clamped.value.clamp(0.0, 1.0);
        Self { averages: averages.signed(model.objective), stationary, unseen: Vec::new(), steps: 0.0 }
    }

    /// One answer from this and from so many further runs of so many steps. They replace a simulated average if they do
    /// better, once they too are allowed what they may not have seen. If they contradict it, the error covers both.
    pub fn with_runs(&self, further: &Averages<Estimate>, runs: usize, steps: f64) -> Averages<Estimate> {
        let fewer = (RUNS as f64 / runs as f64).max(1.0);
        let shortfall = (self.steps / steps * fewer).max(fewer.sqrt());
        let (mut averages, mut unseen) = (self.averages.clone(), self.unseen.iter());
        averages.update(further, |own, further| {
            let Some(unseen) = unseen.next() else { return };
            let further = Estimate { error: further.error.max(unseen * shortfall), ..*further };
            let gap = (own.value - further.value).abs();
            if gap > 3.0 * (own.error + further.error) {
                own.error = gap + further.error;
            } else if own.basis == Basis::Simulation && further.error < own.error {
                *own = further;
            }
        });
        averages
    }
}

/// The shares of the finest rung, gathered into the cells of a table.
fn table_shares(subject: Subject<'_>, ladder: &Ladder<'_>) -> Vec<f64> {
    let Some((table, top)) = subject.table().zip(ladder.rungs.last()) else { return Vec::new() };
    let mut shares = vec![0.0; table.count()];
    for (cell, share) in table.parents(&top.grid).into_iter().zip(&top.shares) {
        shares[cell as usize] += share;
    }
    shares
}
