//! What `learn` found.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Findings, Headline, Object, Outcome, Report, Table, put};
use crate::format::{count, estimate, significant};
use crate::learn::Checkpoint;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    /// The greedy policy of the replicas' mean Q-values.
    pub outcome: Outcome,
    /// The learner's name as a setting, and the algorithm in words with its shift and step size.
    pub learner: String,
    pub method: String,
    /// The samples that each replica will have taken at the end.
    pub steps: u64,
    /// Each replica's latest estimate of the average.
    pub averages: Vec<f64>,
    /// What the estimate and the relative values converge to.
    pub limit_average: f64,
    pub limit_values: Vec<f64>,
    pub limit_depends_on_start: bool,
    /// The long-run share of the learner's samples that come from each cell.
    pub visits: Vec<f64>,
    /// The cells whose relative values the checkpoints hold.
    pub traced: Vec<u32>,
    /// Never empty.
    pub history: Vec<Checkpoint>,
}

impl Learned {
    pub fn latest(&self) -> &Checkpoint {
        &self.history[self.history.len() - 1]
    }

    /// The standard error of the mean of the replicas' estimates, if there are several.
    pub fn standard_error(&self) -> Option<f64> {
        let (mean, replicas) = (self.latest().average.mean, self.averages.len() as f64);
        let squares: f64 = self.averages.iter().map(|average| (average - mean) * (average - mean)).sum();
        (replicas > 1.0).then(|| (squares / (replicas - 1.0) / replicas).sqrt())
    }
}

impl Findings for Learned {
    fn verb(&self) -> &'static str {
        "learn"
    }

    fn numbers(&self, numbers: &mut Vec<f64>) {
        numbers.extend(self.averages.iter().chain([&self.limit_average, &self.latest().span_error.mean]));
        self.outcome.numbers(numbers);
    }

    fn json(&self, report: &Report, object: &mut Object) {
        put!(object,
            "learner": self.learner.clone(),
            "method": self.method.clone(),
            "steps": self.latest().samples,
            "average": self.latest().average.mean,
            "standard_error": self.standard_error(),
            "limit_average": self.limit_average,
            "span_error": self.latest().span_error.mean,
        );
        self.outcome.json(report, object);
        let mut history = Object::new();
        let series = |of: fn(&Checkpoint) -> Value| self.history.iter().map(of).collect::<Value>();
        put!(history, "samples": series(|at| at.samples.into()), "average": series(|at| at.average.mean.into()));
        put!(history, "span_error": series(|at| at.span_error.mean.into()));
        put!(object, "averages": &self.averages[..], "limit_relative_values": &self.limit_values[..], "history": history);
    }

    fn headlines(&self, report: &Report) -> Vec<Headline> {
        let Checkpoint { average, span_error, .. } = self.latest();
        let shown =
            self.standard_error().map_or(significant(average.mean, 4), |error| estimate(average.mean, error));
        let own = [
            Headline::new(
                "Learned average",
                shown,
                "The learner’s estimate: the mean over replicas, ± its standard error.",
            ),
            Headline::new(
                "Its limit",
                significant(self.limit_average, 5),
                "What the estimate converges to, computed without sampling.",
            ),
            Headline::new(
                "Error of Q",
                significant(span_error.mean, 2),
                "The span of Q less its limit, averaged over replicas.",
            ),
        ];
        own.into_iter().chain(self.outcome.headlines(report)).collect()
    }

    fn notes(&self, report: &Report) -> Vec<String> {
        let mut notes = Vec::new();
        let gap = (self.latest().average.mean - self.limit_average).abs();
        let is_far =
            gap > 0.01 * self.limit_average.abs() && gap > 1e-12 && self.latest().samples == self.steps;
        if self.limit_depends_on_start {
            notes.push("The finite model’s average depends on the start, so the learner has no one limit, and Q need not settle.".into());
        } else if is_far {
            notes.push(format!(
                "The learner has not converged: after {} steps of {} its estimate is still {} from its limit. Raise `steps`, or try `delta` 1 with `step-size` 10/(10+n).",
                count(self.steps), self.method, significant(gap, 2)
            ));
        }
        let unvisited = self.visits.iter().filter(|share| **share == 0.0).count();
        if unvisited > 0 {
            notes.push(format!("Exploration never returns to {unvisited} of the {} states, so their actions are not learned.", self.visits.len()));
        }
        notes.extend(self.outcome.notes(report));
        notes
    }

    fn table(&self, report: &Report) -> Table {
        self.outcome.table(report, &[("limit_relative_value", &self.limit_values), ("visits", &self.visits)])
    }
}
