//! What `solve` found.

use serde_json::Value;

use super::assumptions::bounds_json;
use super::findings::{Findings, Headline, show};
use super::json::{Object, named, one_or_many, put};
use super::policy_table::full_table;
use super::{Table, outcome};
use crate::experiment::results::{Outcome, Solved};
use crate::extremes::extremes;
use crate::format::{digits_with_decimals, exact, number, significant};
use crate::statistics::Basis;
use crate::theory::Gap;
use crate::{Report, Verb};

impl Findings for Solved {
    fn verb(&self) -> Verb {
        Verb::Solve
    }

    fn json(&self, report: &Report, object: &mut Object) {
        put!(object, "model_average": self.model_averages.payoff);
        outcome::json(&self.outcome, report, object);
        let losses = self.bounds.as_ref().and_then(|bounds| bounds.losses);
        let outcome = &self.outcome;
        let action = |action: usize| one_or_many(outcome.actions.centre(action));
        let ties = (0..outcome.grid.count()).map(|cell| outcome.ties_in(cell).map(action).collect::<Value>());
        put!(object,
            "ties": outcome.ties.is_some().then(|| ties.collect::<Value>()),
            "value_bound": self.bound(Gap::Value),
            "regret_bound": self.bound(Gap::Regret),
            "bounds": self.bounds.as_ref().map(bounds_json),
            "l_c": losses.map(|losses| losses.cost),
            "l_t": losses.map(|losses| losses.kernel),
            "continuous_average": self.continuous_average.map(|average| average.value),
            "continuous_error": self.continuous_average.map(|average| average.error),
            "bracket": &self.bracket[..],
            "depends_on_start": self.averages_by_start.is_some(),
            "model_averages": self.averages_by_start.clone(),
        );
        if self.outcome.performance.is_none() {
            put!(object, "stationary": &self.model_stationary[..], "clamped": self.model_averages.clamped);
            put!(object, "reports": named(&report.reports, self.model_averages.reports.iter().copied()));
        }
    }

    fn headlines(&self, report: &Report) -> Vec<Headline> {
        let mut headlines = Vec::new();
        if let Some(average) = self.outcome.policy_average().filter(|average| average.basis == Basis::Exact) {
            // The policy is optimal, so one headline serves for its average, the optimum and the regret.
            let label = format!("Optimal {}", report.objective.name());
            let help = "The best long-run average with these actions.";
            headlines.push(Headline::new(label, exact(self.model_averages.payoff, average.error), help));
            headlines.extend(outcome::further_headlines(&self.outcome, report));
        } else {
            headlines.extend(outcome::headlines(&self.outcome, report));
            // With nothing quantized, a graded optimum is the same number again.
            if self.outcome.policy_average().is_none_or(|average| average.basis != Basis::Integration) {
                let help = "The optimum of the finite model, which takes each bin for one state. It is no estimate of the true optimum, and with wide bins it can be far from that.";
                let digits = if self.outcome.grid.bins().len() > 1 { 4 } else { 6 };
                let digits = digits_with_decimals(
                    self.model_averages.payoff,
                    self.outcome.error().unwrap_or(0.0),
                    digits,
                );
                headlines.push(Headline::new(
                    "Finite model claims",
                    significant(self.model_averages.payoff, digits),
                    help,
                ));
            }
        }
        if let Some(average) = self.continuous_average {
            let help = "The best average if the actions were not limited to levels.";
            headlines.push(Headline::new("With any action", show(average), help));
        }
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
        let mut notes = Vec::new();
        if let Some(averages) = &self.averages_by_start {
            let [low, high] = extremes(averages.iter().copied()).map(number);
            notes.push(format!("The finite model’s average depends on the start: it ranges from {low} to {high}. These figures are from the chosen start."));
        }
        if self.bounds.as_ref().is_some_and(|bounds| bounds.is_refuted) {
            notes.push("The measured averages break the paper’s bounds, so an `assume` line is false and no bound is drawn.".into());
        }
        notes.extend(outcome::notes(&self.outcome, report));
        if self.lacks_continuous_average {
            notes.push("The optimum with any action is unknown: grids within this `effort` cannot find it, or the model fails between its levels.".into());
        }
        notes.extend(tie_note(&self.outcome, report));
        notes
    }

    fn table(&self, report: &Report) -> Table {
        let mut columns: Vec<(&str, &[f64])> = Vec::new();
        if self.outcome.performance.is_none() {
            columns.push(("stationary", &self.model_stationary));
        }
        if let Some(averages) = &self.averages_by_start {
            columns.push(("average", averages));
        }
        full_table(&self.outcome, report, &columns)
    }
}

/// For ties that could not be broken, or that leave nothing to choose.
fn tie_note(outcome: &Outcome, report: &Report) -> Option<String> {
    let Some(ties) = &outcome.ties else {
        return Some("The policy has the best average, but others that tie with it could not be compared, and may do better on the way there.".into());
    };
    let pairs = outcome.q_values.iter().filter(|q| !q.is_nan()).count();
    (!ties.is_empty() && ties.len() + outcome.grid.count() == pairs).then(|| {
        format!(
            "All actions tie in every state, so the policy shown is arbitrary: no choice changes the {} in the long run or on the way.",
            report.objective.name()
        )
    })
}
