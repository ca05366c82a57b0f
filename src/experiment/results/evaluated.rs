//! What `evaluate` found.

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::Result;
use crate::evaluate::{
    Comparability, Diagnosis, DynamicsMatrix, LongRun, NoGuarantee, Resets, RunCurves, Sketch, Verdict,
};
use crate::model::Variable;
use crate::statistics::{Averages, Basis, Estimate};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluated {
    /// In the order in which they were named. There is at least one.
    pub policies: Vec<Evaluation>,
}

/// What was found of one policy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub name: String,
    /// The states, then the policy's memories.
    pub variables: Vec<Variable>,
    pub runs: u32,
    pub trace: RunCurves,
    /// The answer: computed where that is possible and checked by the runs, or else theirs.
    pub averages: Option<Averages<Estimate>>,
    /// What the runs alone give, once they have ended.
    pub simulated: Option<Averages<Estimate>>,
    pub diagnosis: Option<Diagnosis>,
    /// For a finite system, what its chain says, or why that could not be solved.
    pub chain: Option<Result<LongRun>>,
    pub comparability: Option<Comparability>,
    /// Once the runs have ended, what the convergence test gives, or why there is none.
    pub guarantee: Option<Result<Guarantee, NoGuarantee>>,
    /// A table's grade against the optimum.
    pub outcome: Option<Outcome>,
    /// For figures, where the system allows them.
    pub sketch: Option<Sketch>,
    pub matrix: Option<DynamicsMatrix>,
}

/// What is guaranteed of a policy's runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guarantee {
    pub confidence: f64,
    /// Whether it rests on the model's `assume minorization`, and not on a finite chain.
    pub is_assumed: bool,
    /// How near its own limit a run's average is at the last step, and stays. `None` while some run has yet to
    /// enter a recurrent class.
    pub within: Option<f64>,
    /// The step by which the test for the setting `accuracy` fires on every run, which may be past the last.
    pub fires_at: Option<f64>,
    pub resets: Option<Resets>,
}

impl Evaluation {
    pub fn long_run(&self) -> Option<&LongRun> {
        self.chain.as_ref()?.as_ref().ok()
    }

    /// The chain's verdict, or else that of the runs once they have ended.
    pub fn verdict(&self) -> Option<Verdict> {
        self.long_run().map(|long_run| long_run.verdict).or(self.diagnosis.as_ref().map(Diagnosis::verdict))
    }

    pub fn basis(&self) -> Basis {
        self.averages.as_ref().map_or(Basis::Simulation, |averages| averages.payoff.basis)
    }

    /// The long-run average with its error, unless there seems to be none or nothing bounds that error.
    pub fn estimate(&self) -> Option<Estimate> {
        if self.verdict() == Some(Verdict::Drifts) && self.basis() == Basis::Simulation {
            return None;
        }
        Some(self.averages.as_ref()?.payoff).filter(|average| average.error.is_finite())
    }

    /// The long-run average, or where there seems to be none the latest running average.
    pub fn average(&self) -> Option<f64> {
        self.estimate().map(|average| average.value).or(self.trace.means.last().copied())
    }

    pub fn interval(&self) -> Option<[f64; 2]> {
        self.estimate().map(Estimate::interval)
    }
}
