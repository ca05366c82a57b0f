//! What `solve` found.

use serde::{Deserialize, Serialize};

use super::outcome::assumptions::bounds_json;
use super::outcome::{named, range};
use super::{Findings, Headline, Object, Outcome, Report, Table, put};
use crate::format::{estimate, significant};
use crate::grid::Policy;
use crate::theory::{Bounds, Gap};
use crate::truth::{Basis, Estimate};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Solved {
    pub outcome: Outcome,
    /// The optimum of the finite model from the start, and the solver's bounds on it.
    pub model_average: f64,
    pub bracket: [f64; 2],
    /// The optimum from each cell, where these differ.
    pub averages: Option<Vec<f64>>,
    /// In the finite model under its policy: the share of time in each cell, each report's average, and the
    /// share of clamped steps.
    pub model_stationary: Vec<f64>,
    pub model_reports: Vec<f64>,
    pub model_clamped: f64,
    /// The optimum if real actions could take any value.
    pub continuous_average: Option<Estimate>,
    /// The paper's bounds. An ungraded run has them only if the model has `assume` lines.
    pub bounds: Option<Bounds>,
    /// Recorded when the setting `method` names a solver.
    pub iterations: Vec<Iteration>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Iteration {
    pub iteration: u64,
    pub bracket: [f64; 2],
    pub policy: Policy,
    pub relative_values: Vec<f64>,
}

impl Solved {
    /// The least bound on a gap that the model's `assume` lines give.
    pub fn bound(&self, gap: Gap) -> Option<f64> {
        self.bounds.as_ref()?.on(gap)
    }
}

impl Findings for Solved {
    fn verb(&self) -> &'static str {
        "solve"
    }

    fn numbers(&self, numbers: &mut Vec<f64>) {
        numbers.extend(
            [self.model_average].into_iter().chain(self.continuous_average.map(|average| average.value)),
        );
        self.outcome.numbers(numbers);
    }

    fn json(&self, report: &Report, object: &mut Object) {
        put!(object, "model_average": self.model_average);
        self.outcome.json(report, object);
        let losses = self.bounds.as_ref().and_then(|bounds| bounds.losses);
        put!(object,
            "value_bound": self.bound(Gap::Value),
            "regret_bound": self.bound(Gap::Regret),
            "bounds": self.bounds.as_ref().map(bounds_json),
            "l_c": losses.map(|losses| losses.cost),
            "l_t": losses.map(|losses| losses.kernel),
            "continuous_average": self.continuous_average.map(|average| average.value),
            "continuous_error": self.continuous_average.map(|average| average.error),
            "bracket": &self.bracket[..],
            "depends_on_start": self.averages.is_some(),
            "model_averages": self.averages.clone(),
        );
        if self.outcome.performance.is_none() {
            put!(object, "stationary": &self.model_stationary[..], "clamped": self.model_clamped);
            put!(object, "reports": named(&report.reports, self.model_reports.iter().copied()));
        }
    }

    fn headlines(&self, report: &Report) -> Vec<Headline> {
        let mut headlines = self.outcome.headlines(report);
        if self.outcome.performance.as_ref().is_some_and(|graded| graded.basis == Basis::Exact) {
            // The policy is optimal, so three of the headlines say the same.
            headlines.drain(1..3);
            headlines[0] = Headline::new(
                format!("Optimal {}", report.objective.name()),
                significant(self.model_average, 8),
                "The best long-run average with these actions.",
            );
        } else {
            let help = "The optimum of the finite model, which takes each bin for one state. Its averages over bins are integrated numerically.";
            let digits = if self.outcome.grid.bins().len() > 1 { 4 } else { 6 };
            headlines.insert(0, Headline::new("Finite model", significant(self.model_average, digits), help));
        }
        let help = "The best average if the actions were not limited to levels.";
        let any_action = |average: Estimate| {
            Headline::new("With any action", estimate(average.value, average.error), help)
        };
        headlines.extend(self.continuous_average.map(any_action));
        for (gap, label, help) in [
            (
                Gap::Value,
                "Value bound",
                "Theorem 16: if the `assume` lines are true, the finite model is this close to the optimum.",
            ),
            (
                Gap::Regret,
                "Regret bound",
                "Theorem 16: if the `assume` lines are true, the regret is at most this.",
            ),
        ] {
            headlines.extend(self.bound(gap).map(|bound| Headline::new(label, significant(bound, 3), help)));
        }
        headlines
    }

    fn notes(&self, report: &Report) -> Vec<String> {
        let varies = self.averages.iter().map(|averages| {
            format!("The finite model’s average depends on the start: it ranges {}. These figures are from the chosen start.", range(averages))
        });
        let refuted = self.bounds.iter().filter(|bounds| bounds.is_refuted).map(|_| {
            "The measured averages break the paper’s bounds, so an `assume` line is false and no bound is drawn.".into()
        });
        varies.chain(refuted).chain(self.outcome.notes(report)).collect()
    }

    fn table(&self, report: &Report) -> Table {
        let averages = self.averages.iter().map(|averages| ("average", &averages[..]));
        let shares = self.outcome.performance.is_none().then_some(("stationary", &self.model_stationary[..]));
        self.outcome.table(report, &shares.into_iter().chain(averages).collect::<Vec<_>>())
    }
}
