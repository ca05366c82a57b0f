//! Bins and weights that are not uniform.

use super::support;

use longrun::figure::plot;
use longrun::{Experiment, Origin, Result, Verb};
use serde_json::Value;
use support::number;

const CASE_STUDY: &str = include_str!("../../models/case-study.mdp");
/// Forgets its state at once, so the finite model's average is the mean over the bins of their weighted costs.
const FRESH: &str = "param k = 1\nstate x in [0, 1]\ncost = x^2\nnext x = uniform(0, 1)";

fn experiment(text: &str, settings: &[(&str, &str)]) -> Result<Experiment> {
    let ungraded = Experiment::new(Verb::Solve, Origin::typed(text)).with("no-grade", "1");
    settings.iter().fold(ungraded, |experiment, (key, text)| experiment?.with(key, text))
}

fn run(text: &str, settings: &[(&str, &str)]) -> Value {
    experiment(text, settings).unwrap().run().unwrap().to_json()
}

fn edges(json: &Value, state: usize) -> Vec<f64> {
    json["states"][state]["edges"].as_array().unwrap().iter().map(number).collect()
}

#[test]
fn given_edges_make_the_grid() {
    let json = run(CASE_STUDY, &[("edges", "0.25,0.5,0.75"), ("levels", "3"), ("no-grade", "0")]);
    assert!((number(&json["model_average"]) - 0.3537902).abs() < 3e-7);
    assert!((number(&json["policy_average"]) - 0.3518498).abs() < 2e-6);
    let json = run(CASE_STUDY, &[("edges", "0, 0.1, 1"), ("bins", "9")]);
    assert_eq!((edges(&json, 0), number(&json["l_x"])), (vec![0.0, 0.1, 1.0], 0.45));

    let two = "state x in [0, 1] bins 2\nstate y in [0, 4]\ncost = x*y\nnext x = uniform(0, 1)\nnext y = uniform(0, 4)";
    let json = run(two, &[("edges", "y=1")]);
    assert_eq!([edges(&json, 0), edges(&json, 1)], [[0.0, 0.5, 1.0], [0.0, 1.0, 4.0]]);
    assert!((number(&json["model_average"]) - 1.0).abs() < 1e-9);
}

#[test]
fn a_density_weights_the_cost_and_l_x() {
    // Under the density 2x the mean of x² is 1/2, and the mean of x is 2/3 away from 0.
    let json = run(FRESH, &[("bins", "1"), ("density", "x^k")]);
    assert!(
        (number(&json["model_average"]) - 0.5).abs() < 1e-5
            && (number(&json["l_x"]) - 2.0 / 3.0).abs() < 1e-5
    );
    // On (a, b] it is (a² + b²)/2.
    let json = run(FRESH, &[("edges", "0.2"), ("density", "x")]);
    assert!((number(&json["model_average"]) - (0.2 * 0.02 + 0.8 * 0.52)).abs() < 1e-5);
    let learned = run(
        FRESH,
        &[("verb", "learn"), ("learner", "sync"), ("steps", "20000"), ("bins", "1"), ("density", "x")],
    );
    assert!((number(&learned["average"]) - 0.5).abs() < 0.01);
}

#[test]
fn edges_can_follow_the_cost() {
    let found = edges(&run(FRESH, &[("bins", "4"), ("spacing", "cost")]), 0);
    assert!(
        found.iter().enumerate().all(|(at, edge)| (edge * edge - at as f64 / 4.0).abs() < 1e-4),
        "{found:?}"
    );
    let flat = edges(&run(&FRESH.replace("x^2", "3"), &[("bins", "2"), ("spacing", "cost")]), 0);
    assert!((flat[1] - 0.5).abs() < 1e-9);
}

#[test]
fn adaptive_bins_find_the_switching_point_and_beat_equal_ones() {
    let settings =
        [("levels", "3"), ("bins", "8"), ("spacing", "adaptive"), ("no-grade", "0"), ("effort", "1")];
    let json = run(CASE_STUDY, &settings);
    assert!(edges(&json, 0).iter().any(|edge| (edge - 59.0 / 63.0).abs() < 0.004), "{:?}", edges(&json, 0));
    // Eight equal bins lose 0.0046.
    assert!(number(&json["policy_average"]) - 0.3256268 < 1e-4);
    let swept = run(CASE_STUDY, &[&[("verb", "sweep")], &settings[..], &[("bins", "4,8")]].concat());
    assert_eq!(swept["rows"][1]["states"], json["states"]);
}

#[test]
fn the_regret_figure_has_the_bound_and_equal_bins_to_compare_with() {
    let settings = [
        ("verb", "sweep"),
        ("levels", "3"),
        ("bins", "2..5"),
        ("no-grade", "0"),
        ("effort", "1"),
        ("spacing", "adaptive"),
    ];
    let experiment = experiment(CASE_STUDY, &settings).unwrap();
    let svg = plot(&experiment, &experiment.run().unwrap(), &["regret"]).unwrap();
    assert!(svg.contains("equal bins") && svg.contains("Theorem 16"));
}

#[test]
fn the_settings_travel_in_links_only_when_used() {
    assert!(
        !["spacing", "edges", "density", "certify"]
            .iter()
            .any(|key| experiment(CASE_STUDY, &[]).unwrap().link().contains(key))
    );
    let sent =
        experiment(CASE_STUDY, &[("edges", "x=0.3,0.9"), ("density", "1 + x")]).unwrap().run().unwrap();
    assert_eq!(
        Experiment::from_link(&sent.shared_link().unwrap()).unwrap().run().unwrap().fingerprint,
        sent.fingerprint
    );
}

#[test]
fn bad_edges_and_densities_are_refused_with_their_cause() {
    for (settings, cause) in [
        (&[("edges", "0.5,0.2")][..], "must rise"),
        (&[("edges", "0.5,0.5")], "must rise"),
        (&[("edges", "2")], "cannot be an edge"),
        (&[("edges", "half")], "not a number"),
        (&[("edges", "z=0.5")], "no real state `z`"),
        (&[("edges", "0.2;0.5")], "given twice"),
        (&[("verb", "sweep"), ("edges", "0.5")], "none to sweep"),
        (&[("density", "x - 0.5")], "cannot be negative"),
        (&[("density", "x > 0.5")], "0 all over the bin"),
        (&[("density", "q")], "in `density`"),
        (&[("density", "x"), ("weights", "centre")], "cannot both"),
        (&[("spacing", "adaptive"), ("bins", "600")], "at most 512"),
    ] {
        let error = experiment(FRESH, settings).unwrap().run().unwrap_err();
        assert!(error.message.contains(cause), "{settings:?}: {error}");
    }
}
