//! Verdicts and intervals from runs alone.

use super::support::trials;
use super::*;

#[test]
fn the_papers_systems_get_their_verdicts() {
    let cases = [
        ("infinite-queue", "set.p=0.4", "settles"),
        ("infinite-queue", "set.p=0.6", "drifts"),
        ("connected-queue", "set.p=0.4", "settles"),
        ("connected-queue", "set.p=0.6", "drifts"),
        ("binary-graph", "set.p=0.2 policy=mixed", "settles"),
        ("binary-graph", "set.p=0.5 policy=mixed", "drifts"),
        ("binary-graph", "set.p=0.8 policy=mixed", "settles"),
        ("two-rooms", "", "drifts"),
        ("fading-signal", "", "settles"),
        ("slow-seasons", "", "drifts"),
        ("rare-signal", "", "settles"),
        ("stay-or-switch", "policy=stay", "depends-on-run"),
    ];
    for (model, settings, verdict) in cases {
        let found = evaluate(model, settings);
        assert_eq!(found["verdict"], verdict, "{model} {settings}");
        assert_eq!(found["interval"].is_null(), verdict == "drifts");
    }
}

#[test]
fn the_rule_serves_other_systems() {
    let clocked = |cost: &str| format!("state t in 0..\n next t = t + 1\n cost = {cost}");
    let urn = "state red in 1..\n state all in 2..\n let drawn = bernoulli(red/all)
               \nnext red = red + drawn\nnext all = all + 1\ncost = drawn";
    let cases = [
        (clocked("0.1"), "settles"),
        (clocked("1e6 + normal(0, 1)"), "settles"),
        (clocked("mod(t, 500) < 250"), "settles"),
        (clocked("t > 100 and t < 300"), "settles"),
        (clocked("t"), "drifts"),
        (clocked("-log(t + 1)"), "drifts"),
        (clocked("t > 9e4"), "undecided"),
        (clocked("max(3e4 - t, 0)"), "undecided"),
        (urn.into(), "depends-on-run"),
    ];
    for (model, verdict) in cases {
        assert_eq!(evaluate(&model.replace("\n ", "\n"), "steps=1e5")["verdict"], verdict, "{model}");
    }
    assert_eq!(evaluate("infinite-queue", "set.p=0.499")["verdict"], "undecided");
    assert_eq!(evaluate("two-rooms", "steps=1")["verdict"], "undecided");
}

#[test]
fn running_averages_are_exact_at_any_horizon() {
    let found = evaluate("state t in 0..\nnext t = t + 1\nreward = t", "steps=12345 replicas=3");
    assert_eq!(found["final_averages"], serde_json::json!([6172.0, 6172.0, 6172.0]));
}

#[test]
fn the_interval_allows_for_autocorrelation() {
    // The queue's length is geometric, and the odd band k holds the lengths from 2^k - 1 to 2^(k+1) - 2.
    let at_least = |length: f64| libm::pow(0.49 / 0.51, length);
    let band = |k: f64| at_least(libm::exp2(k) - 1.0) - at_least(libm::exp2(k + 1.0) - 1.0);
    let exact: f64 = (0..10).map(|at| band(f64::from(2 * at + 1))).sum();
    let (trials, steps) = (trials(100), if trials(0) > 0 { "1e6" } else { "5e4" });
    let run = |seed| evaluate("infinite-queue", &format!("set.p=0.49 steps={steps} seed={seed}"));
    let covered = (1..=trials).filter(|seed| covers(&run(*seed)["interval"], exact)).count() as f64;
    println!("{covered} of {trials} intervals cover {exact}");
    // With 1,000 trials this asks for 93%.
    assert!(covered / f64::from(trials) >= 0.95 - 0.632 / f64::from(trials).sqrt());
}

#[test]
fn a_link_reproduces_the_result() {
    let report = experiment("case-study", "policy=learn,solve learner=sync steps=2e4 replicas=20 seed=7")
        .run()
        .unwrap();
    let link = report.shared_link().unwrap();
    assert!(link.contains("learner=sync"));
    assert_eq!(Experiment::from_link(&link).unwrap().run().unwrap().fingerprint, report.fingerprint);
}

#[test]
fn one_long_run_goes_on_alone_only_while_it_stays_with_the_sixteen() {
    let alone =
        evaluate("state x in [0, 1]\ncost = x\nnext x = 0.9*x + uniform(0, 0.1)", "replicas=1 steps=1e7");
    assert_eq!((&alone["verdict"], &alone["runs"]), (&"settles".into(), &1.into()));
    // A step's noise counts ten times over, and nine tenths of the steps count.
    let reach = 2.02 * 10.0 * 0.1 / (12.0 * 9e6f64).sqrt();
    assert_near(&alone["simulated_average"], 0.5, 2.0 * reach);
    assert_near(&alone["simulated_interval"][1], number(&alone["simulated_average"]) + reach, 0.35 * reach);

    let late = evaluate("state t in 0..\ncost = (t > 1.1e6)*t\nnext t = t + 1", "replicas=1 steps=1e7");
    assert_eq!(late["runs"], 16);
    assert_ne!(late["verdict"], "settles");
}
