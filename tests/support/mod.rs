//! What several suites of tests share.
#![allow(dead_code, reason = "each suite uses only some of it")]

use longrun::{Experiment, Origin, Verb};
use serde_json::Value;

/// An experiment on a gallery model or a model's text, with settings written like `bins=4 levels=3`.
pub fn experiment(verb: Verb, model: &str, settings: &str) -> Experiment {
    let origin = Origin::gallery(model).unwrap_or_else(|_| Origin::typed(model));
    settings.split_whitespace().fold(Experiment::new(verb, origin), |experiment, setting| {
        let (key, value) = setting.split_once('=').unwrap();
        experiment.with(key, value).unwrap()
    })
}

#[track_caller]
pub fn run(verb: Verb, model: &str, settings: &str) -> Value {
    match experiment(verb, model, settings).run() {
        Ok(report) => report.to_json(),
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
pub fn solve(model: &str, settings: &str) -> Value {
    run(Verb::Solve, model, settings)
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(number).collect()
}

#[track_caller]
pub fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!(
        (number(found) - expected).abs() <= tolerance,
        "{found} is not within {tolerance:e} of {expected}"
    );
}

/// The text of a gallery model.
pub fn gallery_text(id: &str) -> String {
    Origin::gallery(id).unwrap().text().to_owned()
}

/// Seeded trials of each statistical claim. `TRIALS=1000` runs the full number.
pub fn trials(usual: u32) -> u32 {
    std::env::var("TRIALS").map_or(usual, |trials| trials.parse().unwrap())
}
