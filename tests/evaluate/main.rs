//! The verb `evaluate`, against closed forms and the systems of Grinberg and Precup.

mod chains;

mod policies;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;

use longrun::{Experiment, Result, Verb};
use serde_json::Value;
use support::{assert_near, number};

/// `model` is a gallery id or a model's text. `settings` is like `steps=1e4 set.p=0.6`.
fn experiment(model: &str, settings: &str) -> Experiment {
    support::experiment(Verb::Evaluate, model, settings)
}

fn attempt(model: &str, settings: &str) -> Result<Value> {
    experiment(model, settings).run().map(|report| report.to_json())
}

fn evaluate(model: &str, settings: &str) -> Value {
    attempt(model, settings).unwrap()
}

#[track_caller]
fn assert_refused(result: Result<Value>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

fn covers(interval: &Value, value: f64) -> bool {
    (number(&interval[0])..=number(&interval[1])).contains(&value)
}
