//! What `evaluate` found of one policy.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Guarantee;
use crate::evaluate::{
    Class, Comparability, Diagnosis, DynamicsMatrix, Limit, Sketch, System, Trace, Verdict,
};
use crate::experiment::report::outcome::named;
use crate::experiment::report::{Headline, Object, Outcome, Report, put};
use crate::format::{count, estimate, number, significant};
use crate::model::{LANES, Variable};
use crate::truth::Estimate;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub name: String,
    /// The states, then the policy's memories.
    pub variables: Vec<Variable>,
    pub runs: u32,
    pub trace: Trace,
    /// Once the runs have ended: the averages of the cost or reward, of each report and of clamping.
    pub simulated: Vec<Estimate>,
    pub diagnosis: Option<Diagnosis>,
    /// What the chain of a finite system says, or why it could not be solved.
    pub limit: Option<Limit>,
    pub comparability: Option<Comparability>,
    pub no_chain: Option<String>,
    /// What the convergence test gives, or why there is none.
    pub guarantee: Option<Guarantee>,
    pub no_guarantee: Option<String>,
    /// A table's grade against the optimum.
    pub outcome: Option<Outcome>,
    /// For figures, where the system allows them.
    pub sketch: Option<Sketch>,
    pub matrix: Option<DynamicsMatrix>,
}

impl Evaluation {
    pub fn new(name: &str, system: &System) -> Self {
        Self { name: name.into(), variables: system.variables().to_vec(), ..Self::default() }
    }

    /// The chain's verdict, or else that of the runs once they have ended.
    pub fn verdict(&self) -> Option<Verdict> {
        self.limit.as_ref().map(|limit| limit.verdict).or(self.diagnosis.as_ref().map(Diagnosis::verdict))
    }

    pub(super) fn basis(&self) -> &'static str {
        self.limit.as_ref().map_or("simulation", |limit| if limit.is_exact { "exact" } else { "integration" })
    }

    pub(super) fn averages(&self) -> &[Estimate] {
        self.limit.as_ref().map_or(&self.simulated, |limit| &limit.averages)
    }

    /// The long-run average, or where there seems to be none the latest running average.
    pub fn average(&self) -> Option<f64> {
        self.estimate().map(|average| average.value).or(self.trace.means.last().copied())
    }

    pub fn interval(&self) -> Option<[f64; 2]> {
        self.estimate().map(ends)
    }

    /// The long-run average with its error, unless there seems to be none.
    pub fn estimate(&self) -> Option<Estimate> {
        self.averages().first().copied().filter(|_| self.verdict() != Some(Verdict::Drifts))
    }

    pub(super) fn regret(&self, report: &Report) -> Option<f64> {
        Some(self.outcome.as_ref()?.regret(report.objective)?.value)
    }

    pub(super) fn numbers(&self, numbers: &mut Vec<f64>) {
        numbers.extend(self.simulated.iter().chain(self.averages()).flat_map(|of| [of.value, of.error]));
        numbers.extend(self.trace.means.last());
        numbers.extend(self.verdict().map(|verdict| f64::from(verdict as u8)));
        for Guarantee { within, resets, .. } in self.guarantee.iter() {
            numbers.extend([*within, resets.and_then(|resets| resets.average)].into_iter().flatten());
        }
        self.outcome.iter().for_each(|outcome| outcome.numbers(numbers));
    }

    pub(super) fn json(&self, report: &Report) -> Object {
        let (mut object, averages, simulated) = (Object::new(), self.averages(), self.simulated.first());
        put!(object,
            "policy": &*self.name,
            "verdict": self.verdict().map(Verdict::name),
            "basis": self.basis(),
            "average": self.average(),
            "interval": self.interval().map(Vec::from),
            "reports": named(&report.reports, averages.iter().skip(1).map(|of| of.value)),
            "report_errors": named(&report.reports, averages.iter().skip(1).map(|of| of.error)),
            "clamped": averages.last().map(|share| share.value),
            "simulated_average": simulated.map(|average| average.value),
            "simulated_interval": simulated.map(|average| Vec::from(ends(*average))),
            "runs": self.runs,
            "final_averages": &self.trace.finals[..],
            "evidence": plain(&self.diagnosis),
            "classes": plain(&self.limit.as_ref().map(|limit| &limit.classes)),
            "class_count": self.limit.as_ref().map(|limit| limit.class_count),
            "comparable": self.comparability.map(|of| of.classes == 1),
            "guarantee": plain(&self.guarantee),
            "ranks": self.matrix.as_ref().map(|matrix| &matrix.ranks[..]),
        );
        if let Some(outcome) = &self.outcome {
            put!(object,
                "policy_average": outcome.performance.as_ref().map(|graded| graded.average.value),
                "optimal_average": outcome.optimum.as_ref().map(|optimum| optimum.average.value),
                "regret": self.regret(report),
                "error": outcome.error(),
            );
        }
        object
    }

    fn show(&self, average: Estimate) -> String {
        match &self.limit {
            Some(limit) if limit.is_exact => significant(average.value, 8),
            None if average.error == 0.0 => number(average.value) + " in every run",
            _ => estimate(average.value, average.error),
        }
    }

    fn show_average(&self) -> String {
        let so_far =
            || self.average().map_or_else(String::new, |average| significant(average, 3) + " so far");
        self.estimate().map_or_else(so_far, |average| self.show(average))
    }

    fn show_verdict(&self) -> String {
        let kind = if self.limit.is_some() { "from the chain" } else { "diagnostic" };
        self.verdict().map_or("running".into(), |verdict| format!("{} ({kind})", verdict.name()))
    }

    /// One headline, to set beside other policies'.
    pub(super) fn brief(&self) -> Headline {
        let help = "The policy’s long-run average and its verdict. ± is a 95% interval.";
        Headline::new(&self.name, format!("{}, {}", self.show_average(), self.show_verdict()), help)
    }

    pub(super) fn headlines(&self, report: &Report) -> Vec<Headline> {
        let help =
            "Whether the running average has a limit. A finite chain decides this; runs only suggest it.";
        let mut headlines = vec![Headline::new("Verdict", self.show_verdict(), help)];
        let (word, help) = match (self.verdict(), &self.limit) {
            (Some(Verdict::Drifts), _) => ("Running", "The mean of the runs’ averages at the last step."),
            (Some(Verdict::DependsOnRun), _) => {
                ("Expected", "The mean of the different averages that runs settle on.")
            }
            (_, Some(_)) => ("Average", "The long-run average, from the chain of states and memories."),
            _ => ("Average", "The mean over runs, after the first tenth of each. ± is a 95% interval."),
        };
        headlines.push(Headline::new(
            format!("{word} {}", report.objective.name()),
            self.show_average(),
            help,
        ));
        let graded = self.outcome.iter().flat_map(|outcome| {
            // On a finite model the first of these is the average again.
            let count = if outcome.optimum.is_some() { 3 } else { 1 };
            outcome.headlines(report).into_iter().take(count).skip(self.limit.iter().len())
        });
        headlines.extend(graded.chain(self.guarantee.iter().flat_map(Guarantee::headlines)));
        let (reports, help) =
            (self.averages().iter().skip(1), "The average of this `report` under the policy.");
        headlines.extend(
            report.reports.iter().zip(reports).map(|(name, of)| Headline::new(name, self.show(*of), help)),
        );
        headlines
    }

    pub(super) fn notes(&self, report: &Report) -> Vec<String> {
        let mut notes = Vec::new();
        notes.extend(
            self.no_chain.iter().map(|why| format!("The model is finite, but has no exact verdict: {why}.")),
        );
        match &self.limit {
            Some(limit) => notes.push(describe(limit)),
            None => notes.extend(self.diagnosis.iter().map(Diagnosis::evidence)),
        }
        if let Some(judged) = self.diagnosis.as_ref().filter(|_| (self.runs as usize) < LANES) {
            notes.push(format!(
                "{LANES} runs were compared over the first {} steps, and only {} went on. Later disagreement between runs would not show.",
                count(judged.steps),
                self.runs
            ));
        }
        if self.verdict() == Some(Verdict::Undecided) {
            notes.push(
                "The interval is for the average over these steps, which may be far from the long run’s."
                    .into(),
            );
        }
        notes.extend(self.comparability.map(|Comparability { classes, averages: [low, high] }| match classes {
            1 => "Theorem 4 applies: the average is the same whatever was done before, so the policy can be compared with others.".into(),
            _ if number(low) == number(high) => format!(
                "Theorem 4 does not apply, since earlier actions or chance can lead to {classes} recurrent classes, but all have the same average."
            ),
            _ => format!(
                "Theorem 4 does not apply: earlier actions or chance can lead to {classes} recurrent classes, with averages from {} to {}.",
                number(low),
                number(high)
            ),
        }));
        notes.extend(self.guarantee.iter().flat_map(Guarantee::notes));
        match (&self.outcome, self.averages().last()) {
            (Some(outcome), _) => notes.extend(outcome.notes(report)),
            (_, Some(share)) if share.value >= 1e-6 => notes.push(format!(
                "A state is clamped to its range on {}% of steps.",
                significant(100.0 * share.value, 2)
            )),
            _ => {}
        }
        notes
    }
}

fn ends(Estimate { value, error }: Estimate) -> [f64; 2] {
    [value - error, value + error]
}

fn plain(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

fn describe(Limit { states, class_count, classes, is_exact, .. }: &Limit) -> String {
    const SHOWN: usize = 4;
    let some = |size: u32| if size == 1 { "1 state".into() } else { count(size.into()) + " states" };
    let how =
        if *is_exact { "solved exactly" } else { "solved with its continuous draws integrated numerically" };
    let class = |Class { size, example, average, probability }: &Class| {
        format!(
            "{} with {example}, average {}, probability {}",
            some(*size),
            number(*average),
            significant(*probability, 3)
        )
    };
    let ending = match &classes[..] {
        [only] => format!("Every run ends in one recurrent class, of {}.", some(only.size)),
        _ => format!(
            "A run ends in one of {} recurrent classes: {}{}.",
            count((*class_count).into()),
            classes.iter().take(SHOWN).map(class).collect::<Vec<_>>().join("; "),
            if classes.len() > SHOWN { "; and others" } else { "" }
        ),
    };
    format!("The chain has {}, and is {how}. {ending}", some(*states))
}
