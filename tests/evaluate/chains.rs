//! Finite systems, which get exact verdicts.

use super::*;

#[test]
fn a_memory_policy_on_hidden_states_has_its_closed_form() {
    // Hints come in pairs until two agree.
    let (right, wrong) = (0.85 * 0.85, 0.15 * 0.15);
    let steps = 2.0 / (right + wrong);
    let exact = ((10.0 * right - 100.0 * wrong) / (right + wrong) - (steps - 1.0)) / steps;
    let found = evaluate("tiger", "steps=1e5");
    assert_near(&found["average"], exact, 1e-12);
    assert_near(&found["simulated_average"], exact, 0.05);
    assert_near(&found["policies"][1]["average"], 10.0 * 0.85 - 100.0 * 0.15, 1e-12);
    assert_eq!((&found["basis"], &found["comparable"]), (&"exact".into(), &true.into()));
}

#[test]
fn classes_come_with_their_averages_and_probabilities() {
    let ruin = "state x in 0..3\nstart x = 1\nnext x = if x == 0 or x == 3 then x else x + choice(-1, 1)\nreward = x";
    let found = evaluate(ruin, "steps=1");
    assert_eq!(found["verdict"], "depends-on-run");
    assert_near(&found["average"], 1.0, 1e-12);
    assert_near(&found["classes"][1]["average"], 3.0, 1e-12);
    assert_near(&found["classes"][1]["probability"], 1.0 / 3.0, 1e-12);
}

#[test]
fn comparability_looks_at_every_state_that_actions_can_reach() {
    let found = evaluate("stay-or-switch", "start=1 steps=100");
    let told =
        |at: usize| (found["policies"][at]["verdict"].clone(), found["policies"][at]["comparable"].clone());
    assert_eq!([told(0), told(1)], [("settles".into(), false.into()), ("settles".into(), true.into())]);
    let islands = "state x in 0..1\naction u in 0..1\npolicy u = 0\nnext x = x\ncost = x + u";
    assert_eq!(evaluate(islands, "steps=100")["comparable"], true);
}

#[test]
fn a_slow_chain_is_not_judged_by_its_runs() {
    let sticky = "state x in 0..1\nnext x = if bernoulli(1e-12) then 1 - x else x\ncost = x";
    let found = evaluate(sticky, "steps=1e4");
    assert_eq!(found["verdict"], "settles");
    assert_near(&found["average"], 0.5, 1e-9);
    assert_near(&found["simulated_average"], 0.0, 0.0);
}

#[test]
fn continuous_draws_are_not_called_exact() {
    let found =
        evaluate("state x in 0..1\nnext x = uniform(0, 1) + uniform(0, 1) < 0.6\ncost = x", "steps=100");
    assert_eq!(found["basis"], "integration");
    assert!(covers(&found["interval"], 0.18), "{}", found["interval"]);
}

#[test]
fn the_error_covers_the_integration_of_a_start() {
    let found = evaluate(
        "state x in 0..1\nstart x = uniform(0, 1)*uniform(0, 1) < 0.3\nnext x = x\ncost = x",
        "steps=1",
    );
    assert!(covers(&found["interval"], 0.3 - 0.3 * libm::log(0.3)), "{}", found["interval"]);
}

#[test]
fn clamping_and_reports_are_averaged() {
    let walk = "state x in 0..1 clamped\nnext x = x + choice(-1, 1)\ncost = x\nreport twice = 2*x";
    let unbounded = format!("{walk}\nstate t in 0..\nnext t = t + 1");
    for (model, tolerance) in [(walk, 1e-12), (&unbounded, 0.01)] {
        let found = evaluate(model, "steps=2e4");
        assert_near(&found["clamped"], 0.5, tolerance);
        assert_near(&found["reports"]["twice"], 1.0, 2.0 * tolerance);
    }
}
