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

/// Packs that are under way at once.
const PACKS_AT_ONCE: usize = 64;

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
        let (runs, mut total, mut longest) = (self.runs as usize, 0.0, 0.0);
        let pack = |first: usize| async move {
            let mut pack = Totals::new(system, chain, Streams::new(seed, first).fork())?;
            let (mut waiting, mut total): (Vec<usize>, _) = ((0..LANES.min(runs - first)).collect(), 0.0);
            while !waiting.is_empty() {
                // A run that has yet to enter a class cannot stop sooner than one that enters it now.
                let now = pack.time as f64;
                let end = |pack: &Totals<'_>, lane: usize| self.length(test, pack.entered[lane].min(now));
                let next = waiting
                    .iter()
                    .map(|lane| end(&pack, *lane))
                    .fold(f64::INFINITY, f64::min)
                    .max((1.01 * now).floor() + 1.0);
                if next > most {
                    return Ok(None);
                }
                pack.run_to(next as u64).await?;
                let fired = waiting.extract_if(.., |lane| self.length(test, pack.entered[*lane]) <= next);
                total += fired.map(|lane| pack.sums.payoff[lane] / next).sum::<f64>();
            }
            Result::Ok(Some((total, pack.time as f64)))
        };
        for first in (0..runs).step_by(PACKS_AT_ONCE * LANES) {
            work::announce(first as f64 / self.runs);
            for ended in work::all((first..runs).step_by(LANES).take(PACKS_AT_ONCE).map(pack)).await {
                let Some((sum, steps)) = ended? else { return Ok(Self { steps: most.floor(), ..self }) };
                (total, longest) = (total + sum, steps.max(longest));
            }
        }
        Ok(Self { steps: longest, average: Some(system.model.objective.signed(total / self.runs)), ..self })
    }
}
