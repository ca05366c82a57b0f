//! The evaluator with resets of Theorem 5 of Grinberg and Precup.
//!
//! For an accuracy ε and a confidence 2γ − 1, it takes M runs from the start, so many that by Hoeffding's
//! inequality the mean of their limits is within ε/2 of its expectation with probability γ. Each run goes on until
//! the convergence test fires for ε/2 and the risk 1 − γ^(1/M).

use serde::{Deserialize, Serialize};

use super::totals::Totals;
use super::{ConvergenceTest, SolvedChain};
use crate::model::LANES;
use crate::simulate::{Streams, System};
use crate::{Result, work};

/// Groups of sixteen runs that are under way at once.
const GROUPS_AT_ONCE: usize = 64;
/// The test is tried again only once the time has grown by this factor, which wastes at most 1% of the steps.
const LEAST_GROWTH: f64 = 1.01;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resets {
    pub accuracy: f64,
    pub confidence: f64,
    /// M.
    pub runs: f64,
    /// The steps of the longest run, or without an `average` the fewest that any run would take.
    pub steps: f64,
    /// The estimate of the expected average. `None` if the runs would take more steps than allowed.
    pub average: Option<f64>,
}

impl Resets {
    /// Plans the runs, without making them.
    pub fn plan(test: &ConvergenceTest, accuracy: f64, confidence: f64) -> Self {
        let ratio = test.range_of_limits() / (accuracy / 2.0);
        let runs = (ratio * ratio * libm::log(4.0 / (1.0 - confidence)) / 2.0).ceil().max(1.0);
        let plan = Self { accuracy, confidence, runs, steps: 0.0, average: None };
        Self { steps: plan.length(test, 0.0), ..plan }
    }

    fn length(&self, test: &ConvergenceTest, entered: f64) -> f64 {
        let risk = -libm::expm1(libm::log1p((self.confidence - 1.0) / 2.0) / self.runs);
        test.fires_at(self.accuracy / 2.0, risk, entered)
    }

    /// Makes the planned runs, unless they take more than `budget` steps, counted sixteen runs at a time.
    pub async fn run(
        self,
        system: &System,
        chain: Option<&SolvedChain>,
        test: &ConvergenceTest,
        seed: u64,
        budget: f64,
    ) -> Result<Self> {
        let most = budget / (self.runs / LANES as f64).ceil() / LANES as f64;
        if self.steps > most {
            return Ok(self);
        }
        let runs = self.runs as usize;
        let group = |first: usize| async move {
            let totals = Totals::new(system, chain, Streams::new(seed, first).fork())?;
            self.run_group(totals, LANES.min(runs - first), test, most).await
        };
        let mut total = 0.0;
        let mut longest = 0.0;
        for first in (0..runs).step_by(GROUPS_AT_ONCE * LANES) {
            work::announce(first as f64 / self.runs);
            for ended in work::all((first..runs).step_by(LANES).take(GROUPS_AT_ONCE).map(group)).await {
                let Some(EndedGroup { sum, steps }) = ended? else {
                    return Ok(Self { steps: most.floor(), ..self });
                };
                total += sum;
                longest = steps.max(longest);
            }
        }
        Ok(Self { steps: longest, average: Some(system.model.objective.signed(total / self.runs)), ..self })
    }

    /// Goes on with the first `runs` lanes until the test has fired in each. `None` if one needs more than
    /// `most` steps.
    async fn run_group(
        &self,
        mut totals: Totals<'_>,
        runs: usize,
        test: &ConvergenceTest,
        most: f64,
    ) -> Result<Option<EndedGroup>> {
        let mut waiting: Vec<usize> = (0..runs).collect();
        let mut sum = 0.0;
        while !waiting.is_empty() {
            // A run that has yet to enter a class cannot stop sooner than one that enters it now.
            let now = totals.time as f64;
            let ends = waiting.iter().map(|lane| self.length(test, totals.entered[*lane].min(now)));
            let next = ends.fold(f64::INFINITY, f64::min).max((LEAST_GROWTH * now).floor() + 1.0);
            if next > most {
                return Ok(None);
            }
            totals.run_to(next as u64).await?;
            let fired = waiting.extract_if(.., |lane| self.length(test, totals.entered[*lane]) <= next);
            sum += fired.map(|lane| totals.sums.payoff[lane] / next).sum::<f64>();
        }
        Ok(Some(EndedGroup { sum, steps: totals.time as f64 }))
    }
}

struct EndedGroup {
    /// Of the runs' average costs.
    sum: f64,
    /// Of the longest run.
    steps: f64,
}
