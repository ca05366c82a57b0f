//! The engine from the outside: models in, numbers and errors out.

mod case_study;
mod classics;
mod command_line;
mod docs;
mod errors;
mod generated;
mod grading;
mod integration;
mod language;
mod links;
mod printed_algorithms;
mod rust_dynamics;
mod sampling;

use longrun::{Experiment, Origin, Verb};
use serde_json::Value;

/// An experiment on a gallery model or a model's text, with settings written like `bins=4 levels=3`.
fn experiment(verb: Verb, model: &str, settings: &str) -> Experiment {
    let origin =
        longrun::experiment::gallery::find(model).map_or_else(|_| Origin::typed(model), Origin::Gallery);
    settings.split_whitespace().fold(Experiment::new(verb, origin), |experiment, setting| {
        let (key, value) = setting.split_once('=').unwrap();
        experiment.with(key, value).unwrap()
    })
}

#[track_caller]
fn run(verb: Verb, model: &str, settings: &str) -> Value {
    match experiment(verb, model, settings).run() {
        Ok(report) => report.to_json(),
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn solve(model: &str, settings: &str) -> Value {
    run(Verb::Solve, model, settings)
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(number).collect()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!(
        (number(found) - expected).abs() <= tolerance,
        "{found} is not within {tolerance:e} of {expected}"
    );
}
