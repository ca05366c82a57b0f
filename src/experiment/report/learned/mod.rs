//! What `learn` found.

mod notes;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Findings, Headline, Object, Outcome, Report, Table, put};
use crate::format::{count, estimate, significant};
use crate::learn::log::Summary;
use crate::learn::{Checkpoint, Coverage, Discount};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    /// The greedy policy of the replicas' mean Q-values.
    pub outcome: Outcome,
    /// The learner's name as a setting, and the algorithm in words with its shift and step size.
    pub learner: String,
    pub method: String,
    /// What to change if it has not converged.
    pub advice: String,
    /// Whether it steered, so that its average is what it paid and its limit is the optimum.
    pub steers: bool,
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
    pub coverage: Coverage,
    pub log: Option<Box<Summary>>,
    /// For a discounted learner, the exact solution at discounts that rise towards 1.
    pub discounts: Vec<Discount>,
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

    /// The exponent r with which the error of Q falls like samples^r, by least squares on logarithms over the
    /// last [`Self::RATE_SPAN`]-fold rise in samples.
    pub fn rate(&self) -> Option<f64> {
        let from = self.latest().samples / Self::RATE_SPAN;
        let recent = self.history.iter().filter(|at| at.samples >= from && at.span_error.mean > 1e-12);
        let points: Vec<_> =
            recent.map(|at| (libm::log(at.samples as f64), libm::log(at.span_error.mean))).collect();
        let centre = points.iter().map(|(x, _)| x).sum::<f64>() / points.len() as f64;
        let (rise, run) = points.iter().fold((0.0, 0.0), |(rise, run), (x, y)| {
            (rise + (x - centre) * y, run + (x - centre) * (x - centre))
        });
        (points.len() >= 8).then_some(rise / run)
    }

    pub const RATE_SPAN: u64 = 30;

    /// Whether the estimate is within 1% of its limit.
    pub fn is_converged(&self) -> bool {
        let gap = (self.latest().average.mean - self.limit_average).abs();
        gap <= (0.01 * self.limit_average.abs()).max(1e-12)
    }
}

impl Findings for Learned {
    fn verb(&self) -> &'static str {
        "learn"
    }

    fn numbers(&self, numbers: &mut Vec<f64>) {
        numbers.extend(self.averages.iter().chain([&self.limit_average, &self.latest().span_error.mean]));
        numbers.extend(self.log.iter().flat_map(|log| log.interval).flatten());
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
            "rate": self.rate(),
            "converged": self.is_converged() && self.log.as_ref().is_none_or(|log| log.interval.is_some()),
        );
        self.outcome.json(report, object);
        let Coverage { samples, pairs, untried_pairs, .. } = &self.coverage;
        put!(object, "coverage": json!({
            "states": samples.len(),
            "unvisited_states": self.coverage.unvisited().collect::<Vec<_>>(),
            "pairs": pairs,
            "untried_pairs": untried_pairs,
            "samples": samples,
        }));
        if let Some(Summary { reading, interval, .. }) = self.log.as_deref() {
            put!(object, "interval": interval.map(Vec::from));
            put!(object, "log": json!({
                "rows": reading.rows,
                "episodes": reading.episodes,
                "rounded": reading.rounded,
                "skipped": reading.skipped,
            }));
        }
        if !self.discounts.is_empty() {
            let row = |row: &Discount| json!({ "discount": row.discount, "value": row.value, "policy_average": row.policy_average });
            put!(object, "discounts": self.discounts.iter().map(row).collect::<Value>());
        }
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
        let (label, help) = match (self.steers, &self.log) {
            (true, _) => ("Average so far", "What the steps taken really gave, exploration included."),
            (_, Some(_)) => ("Learned average", "The learner’s estimate of the best long-run average."),
            _ => ("Learned average", "The learner’s estimate: the mean over replicas, ± its standard error."),
        };
        let mut headlines = vec![Headline::new(label, shown, help)];
        let limit = significant(self.limit_average, 5);
        if let Some(log) = &self.log {
            let show = |[low, high]: [f64; 2]| {
                let digits = libm::log10(low.abs().max(high.abs()) / (high - low)) + 3.0;
                [low, high].map(|end| significant(end, (digits as usize).clamp(3, 8))).join(" to ")
            };
            let help = "Where the optimum on these bins would lie with an endless log of the same behaviour.";
            headlines.push(Headline::new("95% interval", log.interval.map_or("unknown".into(), show), help));
            let Coverage { pairs, untried_pairs, .. } = self.coverage;
            let tried = format!("{} of {} pairs", count(pairs - untried_pairs), count(pairs));
            headlines.push(Headline::new(
                "Coverage",
                tried,
                "The pairs of a state and an action that the log shows.",
            ));
            if !self.is_converged() {
                headlines.push(Headline::new(
                    "Its limit",
                    limit,
                    "The exact solution of the log’s empirical model.",
                ));
            }
        } else if self.steers {
            let best = Headline::new("Optimum", limit, "The best average with these actions and no bins.");
            headlines.extend(self.outcome.optimum.is_none().then_some(best));
        } else {
            let help = "What the estimate converges to, computed without sampling.";
            headlines.push(Headline::new("Its limit", limit, help));
            let help = "The span of Q less its limit, averaged over replicas.";
            headlines.push(Headline::new("Error of Q", significant(span_error.mean, 2), help));
        }
        headlines.extend(self.outcome.headlines(report));
        headlines
    }

    fn notes(&self, report: &Report) -> Vec<String> {
        let own = [self.convergence_note(), self.coverage_note(report), self.discount_note()];
        own.into_iter().flatten().chain(self.log_notes()).chain(self.outcome.notes(report)).collect()
    }

    fn table(&self, report: &Report) -> Table {
        let untried: Vec<f64> = self.coverage.untried.iter().map(|count| f64::from(*count)).collect();
        let columns: [(&str, &[f64]); 4] = [
            ("limit_relative_value", &self.limit_values),
            ("visits", &self.visits),
            ("samples", &self.coverage.samples),
            ("untried_actions", &untried),
        ];
        self.outcome.table(report, &columns)
    }
}
