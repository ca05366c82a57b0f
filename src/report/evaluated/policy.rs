//! What `evaluate` found of one policy.

use serde_json::{Value, json};

use super::guarantee;
use super::verdict::{describe_chain, describe_comparability, describe_runs};
use crate::Report;
use crate::evaluate::{Class, Verdict};
use crate::experiment::results::{Evaluation, Guarantee};
use crate::format::{count, significant};
use crate::model::{LANES, show_values};
use crate::report::findings::{Headline, clamping_note, show};
use crate::report::json::{Object, basis_name, plain, put, put_reports};
use crate::report::outcome;
use crate::statistics::{Basis, Estimate};

pub fn json(policy: &Evaluation, report: &Report) -> Object {
    let mut object = Object::new();
    put!(object,
        "policy": &*policy.name,
        "verdict": policy.verdict().map(Verdict::name),
        "basis": basis_name(policy.basis()),
        "average": policy.average(),
        "interval": policy.interval().map(Vec::from),
    );
    put_reports(&mut object, &report.reports, report_averages(policy));
    let simulated = policy.simulated.as_ref().map(|averages| averages.payoff);
    let class = |Class { size, example, average, probability }: &Class| {
        let example = show_values(&policy.variables, example);
        json!({ "size": size, "example": example, "average": average, "probability": probability })
    };
    put!(object,
        "clamped": policy.averages.as_ref().map(|averages| averages.clamped.value),
        "simulated_average": simulated.map(|average| average.value),
        "simulated_interval": simulated.map(|average| Vec::from(average.interval())),
        "runs": policy.runs,
        "final_averages": &policy.trace.finals[..],
        "evidence": plain(&policy.diagnosis),
        "classes": policy.long_run().map(|long_run| long_run.classes.iter().map(class).collect::<Value>()),
        "class_count": policy.long_run().map(|long_run| long_run.class_count),
        "comparable": policy.comparability.map(|comparability| comparability.classes == 1),
        "guarantee": plain(&guaranteed(policy)),
        "ranks": policy.matrix.as_ref().map(|matrix| &matrix.ranks[..]),
    );
    if let Some(graded) = &policy.outcome {
        outcome::put_grade(graded, report, &mut object);
    }
    object
}

/// Empty until there are averages.
pub fn report_averages(policy: &Evaluation) -> &[Estimate] {
    policy.averages.as_ref().map_or(&[], |averages| &averages.reports)
}

fn guaranteed(policy: &Evaluation) -> Option<&Guarantee> {
    policy.guarantee.as_ref()?.as_ref().ok()
}

fn show_estimate(average: Estimate) -> String {
    if average.error.is_infinite() { significant(average.value, 3) + " so far" } else { show(average) }
}

fn show_average(policy: &Evaluation) -> String {
    match (policy.estimate(), policy.average()) {
        (Some(estimate), _) => show_estimate(estimate),
        (None, Some(so_far)) => significant(so_far, 3) + " so far",
        (None, None) => String::new(),
    }
}

fn show_verdict(policy: &Evaluation) -> String {
    let kind = if policy.long_run().is_some() { "from the chain" } else { "diagnostic" };
    policy.verdict().map_or("running".into(), |verdict| format!("{} ({kind})", verdict.name()))
}

/// One headline, to set beside other policies'.
pub fn brief(policy: &Evaluation) -> Headline {
    let help = "The policy’s long-run average and its verdict.";
    Headline::new(&policy.name, format!("{}, {}", show_average(policy), show_verdict(policy)), help)
}

pub fn headlines(policy: &Evaluation, report: &Report) -> Vec<Headline> {
    let has_chain = policy.long_run().is_some();
    let help = "Whether the running average has a limit. A finite chain decides this; runs only suggest it.";
    let mut headlines = vec![Headline::new("Verdict", show_verdict(policy), help)];
    let (word, help) = match policy.verdict() {
        _ if policy.estimate().is_none() => ("Running", "The mean of the runs’ averages at the last step."),
        Some(Verdict::DependsOnRun) => {
            ("Expected", "The mean of the different averages that runs settle on.")
        }
        _ if has_chain => ("Average", "The long-run average, from the chain of states and memories."),
        _ if policy.basis() != Basis::Simulation => {
            ("Average", "The long-run average, computed on ever finer grids and checked by the runs.")
        }
        _ => ("Average", "The mean over runs. ± is a 95% interval, widened for what they may have missed."),
    };
    headlines.push(Headline::new(format!("{word} {}", report.objective.name()), show_average(policy), help));
    if let Some(graded) = &policy.outcome {
        headlines.extend(outcome::regret_headlines(graded, report));
    }
    if let Some(guarantee) = guaranteed(policy) {
        headlines.extend(guarantee::headlines(guarantee));
    }
    for (name, average) in report.reports.iter().zip(report_averages(policy)) {
        headlines.push(Headline::new(
            name,
            show_estimate(*average),
            "The average of this `report` under the policy.",
        ));
    }
    headlines
}

pub fn notes(policy: &Evaluation, report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(Err(error)) = &policy.chain {
        notes.push(format!("The model is finite, but has no exact verdict: {}.", error.message));
    }
    match policy.long_run() {
        Some(long_run) => notes.push(describe_chain(long_run, &policy.variables)),
        None => notes.extend(policy.diagnosis.as_ref().map(describe_runs)),
    }
    if let Some(diagnosis) = &policy.diagnosis
        && (policy.runs as usize) < LANES
    {
        notes.push(format!(
            "{LANES} runs were compared over the first {} steps, and only {} went on. Later disagreement between runs would not show.",
            count(diagnosis.steps),
            policy.runs
        ));
    }
    if policy.estimate().is_none() && policy.averages.is_some() && policy.verdict() != Some(Verdict::Drifts) {
        notes.push(
            "There is no interval, since the formulas put no bound on what the runs may have missed.".into(),
        );
    } else if policy.verdict() == Some(Verdict::Undecided) && policy.basis() == Basis::Simulation {
        notes.push(
            "The interval is for the average over these steps, which may be far from the long run’s.".into(),
        );
    }
    notes.extend(policy.comparability.map(describe_comparability));
    if let Some(guarantee) = guaranteed(policy) {
        notes.extend(guarantee::notes(guarantee));
    }
    match &policy.outcome {
        Some(graded) => notes.extend(outcome::notes(graded, report)),
        None => notes.extend(policy.averages.as_ref().and_then(|averages| clamping_note(averages.clamped))),
    }
    notes
}
