//! The verb `evaluate`, against closed forms and the systems of Grinberg and Precup.

mod chains;
mod figures;
mod guarantees;
mod policies;
mod verdicts;

use longrun::{Experiment, Origin, Result, Verb};
use serde_json::Value;

/// `model` is a gallery id or a model's text. `settings` is like `steps=1e4 set.p=0.6`.
fn experiment(model: &str, settings: &str) -> Experiment {
    let base = match model.contains(' ') {
        true => Experiment::new(Verb::Evaluate, Origin::typed(model)),
        false => Experiment::from_link(&format!("#verb=evaluate&model={model}")).unwrap(),
    };
    let pairs = settings.split_whitespace().map(|setting| setting.split_once('=').unwrap());
    pairs.fold(base, |experiment, (key, value)| experiment.with(key, value).unwrap())
}

fn attempt(model: &str, settings: &str) -> Result<Value> {
    experiment(model, settings).run().map(|report| report.to_json())
}

fn evaluate(model: &str, settings: &str) -> Value {
    attempt(model, settings).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!((number(value) - expected).abs() <= tolerance, "{value} is not {expected}");
}

#[track_caller]
fn assert_refused(result: Result<Value>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

fn covers(interval: &Value, value: f64) -> bool {
    (number(&interval[0])..=number(&interval[1])).contains(&value)
}

/// Seeded trials of each statistical claim. `TRIALS=1000` runs the full number.
fn trials(usual: u32) -> u32 {
    std::env::var("TRIALS").map_or(usual, |trials| trials.parse().unwrap())
}
