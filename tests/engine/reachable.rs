//! Models whose other states are too many, or have faults.

use std::io::Cursor;
use std::sync::Arc;

use longrun::ErrorKind;
use serde_json::json;

use super::*;

/// Two tokens walk between `a` and `b`, and are as often in each of their three arrangements.
const TOKENS: &str = "state a in 0..2 \n state b in 0..2 \n start a = 2
    let m = if bernoulli(0.5) then -(a > 0) else (b > 0) \n reward = a \n next a = a + m \n next b = b - m";

/// Doses of 6 every eighth step, of which a tenth decays on each, keep a mean of 6/8/0.1.
const DOSES: &str = "state c in [0, 30] \n state h in 0..7 \n cost = c \n next c = 0.9*c + 6*(h == 0) \n next h = mod(h + 1, 8)";

/// Sixteen machines in a ring, of which a random one passes on a part. The first works only when told to.
fn ring(parts: usize, room: usize) -> String {
    let machines: Vec<String> = (0..16).map(|machine| machine.to_string()).collect();
    let mut text = format!(
        "action on in {{0, 1}} \n start q0 = {parts} \n reward = d0 \n let m = choice({})\n",
        machines.join(",")
    );
    for at in 0..16 {
        let (before, works) = ((at + 15) % 16, if at == 0 { "on" } else { "1" });
        text += &format!("state q{at} in 0..{room} \n let d{at} = m == {at} and q{at} > 0 and {works} \n");
        text += &format!("next q{at} = q{at} - d{at} + d{before} \n");
    }
    text
}

/// All arrangements of the parts are equally likely, so the first machine has one with the chance k/(k + 15).
fn throughput(parts: f64) -> f64 {
    parts / (parts + 15.0) / 16.0
}

#[test]
fn a_fault_that_is_never_reached_stops_no_verb() {
    let solved = solve(TOKENS, "");
    assert_near(&solved["optimal_average"], 1.0, 1e-12);
    assert_eq!(solved["cells"], json!([[0, 2], [1, 1], [2, 0]]));
    assert_near(&solved["stationary"][1], 1.0 / 3.0, 1e-12);
    assert_near(&run(Verb::Learn, TOKENS, "steps=1e3")["limit_average"], 1.0, 1e-9);
    assert_near(&run(Verb::Evaluate, TOKENS, "steps=1e3")["average"], 1.0, 1e-12);
    let exported = experiment(Verb::Export, TOKENS, "").export().unwrap();
    assert_eq!((exported.state_count(), exported.dense_row(1)), (3, vec![0.5, 0.0, 0.5]));
}

#[test]
fn a_fault_that_is_reached_is_still_refused() {
    for (model, settings) in [(TOKENS, "start=a=2,b=1"), (&DOSES.replace("6*", "20*"), "")] {
        assert_eq!(experiment(Verb::Solve, model, settings).run().unwrap_err().kind, ErrorKind::Fault);
    }
}

#[test]
fn a_state_that_is_never_reached_needs_no_action() {
    let model = "state x in 0..9 \n action u in {0, 2} \n allow x + u <= 5 \n reward = x \n next x = x + u";
    let solved = solve(model, "");
    assert_near(&solved["optimal_average"], 4.0, 1e-12);
    assert_eq!(solved["cells"], json!([[0], [2], [4]]));
}

#[test]
fn a_model_without_faults_keeps_every_state() {
    let solved = solve(&TOKENS.replace("0..2", "0..2 clamped"), "");
    assert_eq!((solved["relative_values"].as_array().unwrap().len(), solved.get("cells")), (9, None));
}

#[test]
fn few_states_of_a_vast_product_are_solved_and_learned() {
    // The second product does not fit in 64 bits.
    for (parts, room, states) in [(3, 3, 816), (2, 20, 136)] {
        let solved = solve(&ring(parts, room), "");
        assert_near(&solved["optimal_average"], throughput(parts as f64), 1e-10);
        assert_eq!(
            (solved["policy"].as_array().unwrap().len(), &solved["graded_by"]),
            (states, &json!("exact"))
        );
    }
    let learned = run(Verb::Learn, &ring(2, 20), "learner=empirical steps=1e5 replicas=2");
    assert_near(&learned["optimal_average"], throughput(2.0), 1e-10);
    assert_near(&learned["average"], throughput(2.0), 0.2 * throughput(2.0));
}

#[test]
fn the_draws_of_idle_machines_do_not_multiply() {
    // Every draw of all thirty would be a billion combinations. The one part moves on every other step.
    let mut model = String::from("start q0 = 1 \n reward = d0 \n");
    for at in 0..30 {
        model += &format!("state q{at} in 0..1 \n let d{at} = min(q{at}, bernoulli(0.5)) \n");
        model += &format!("next q{at} = q{at} - d{at} + d{} \n", (at + 29) % 30);
    }
    assert_near(&solve(&model, "")["optimal_average"], 0.5 / 30.0, 1e-12);
}

#[test]
fn their_policies_are_evaluated() {
    let model = ring(2, 20);
    assert_near(&run(Verb::Evaluate, &model, "policy=solve steps=1e3")["average"], throughput(2.0), 1e-10);
    let with_formula = model.clone() + "policy always: on = 1";
    assert_near(&run(Verb::Evaluate, &with_formula, "steps=1e3")["average"], throughput(2.0), 1e-10);

    let header: String = (0..16).map(|at| format!("q{at},")).collect();
    let mut table = header + "on\n";
    for cell in solve(&model, "")["cells"].as_array().unwrap() {
        table += &format!("{},1\n", cell.to_string().trim_matches(['[', ']']));
    }
    let from_table = experiment(Verb::Evaluate, &model, "policy=table.csv steps=1e3")
        .attach(Arc::new(move || Ok(Box::new(Cursor::new(table.clone())))));
    assert_near(&from_table.run().unwrap().to_json()["average"], throughput(2.0), 1e-10);
}

#[test]
fn a_clock_does_not_excuse_another_state_for_leaving_its_range() {
    let model = "state t in [0, 3] \n state x in [0, 100] \n start t = 0 \n start x = 50 \n cost = x
        next t = if t >= 3 then 0 else t + 1 \n next x = x + uniform(0, 0.1)";
    let error = experiment(Verb::Solve, model, "").run().unwrap_err();
    assert_eq!(error.kind, ErrorKind::Fault);
    assert!(error.message.starts_with("`next x` is 100."), "{}", error.message);
}

#[test]
fn a_state_that_a_clock_resets_stays_in_its_range() {
    // It has had 0, 1, 2 or 3 steps of mean 0.05.
    let model = "state t in [0, 3] \n state x in [0, 100] \n start t = 0 \n start x = 0 \n cost = x
        next t = if t >= 3 then 0 else t + 1 \n next x = if t >= 3 then 0 else x + uniform(0, 0.1)";
    assert_near(&solve(model, "")["policy_average"], 0.075, 1e-6);
}

#[test]
fn a_real_state_is_graded_however_far_its_bins_blur() {
    for settings in ["", "bins=1", "bins=10", "spacing=adaptive", "spacing=cost", "weights=exploration"] {
        let solved = solve(DOSES, settings);
        assert!(number(&solved["error"]) < 0.01, "{settings}: {}", solved["error"]);
        assert_near(&solved["policy_average"], 7.5, number(&solved["error"]) + 1e-9);
    }
}

#[test]
fn bins_beside_reachable_states_give_the_model_that_lists_only_those() {
    let real = "state x in [0, 1] \n action u in {0, 1} \n cost = (x - a/2)^2 + 0.1*u
        next x = if u then uniform(0, 1) else x*uniform(0.5, 1)";
    let tokens = TOKENS.replace("reward = a", "");
    let alone = "state a in 0..2 \n start a = 2 \n next a = clamp(a + choice(-1, 1), 0, 2)";
    let listed = solve(&format!("{alone} \n {real}"), "effort=1");
    for model in [format!("{tokens} \n {real}"), format!("{real} \n {tokens}")] {
        let solved = solve(&model, "effort=1");
        assert_near(&solved["model_average"], number(&listed["model_average"]), 1e-7);
        let error = number(&solved["error"]) + number(&listed["error"]);
        assert_near(&solved["optimal_average"], number(&listed["optimal_average"]), error);
    }
}

#[test]
fn a_state_that_only_a_far_tail_reaches_decides_the_average() {
    // Sooner or later the step comes, and from then on the cost is 1.
    let tokens = TOKENS.replace("reward = a", "state dead in 0..1 \n cost = dead");
    for rare in ["poisson(1) > 17", "normal(0, 1) > 7.5"] {
        let model = format!("{tokens} \n next dead = dead or {rare}");
        let solved = solve(&model, "");
        assert_near(&solved["optimal_average"], 1.0, 1e-9);
        assert_eq!(solved["cells"].as_array().unwrap().len(), 6);
        assert_near(&run(Verb::Learn, &model, "steps=1e3")["policy_average"], 1.0, 1e-9);
        assert_near(&run(Verb::Evaluate, &model, "steps=1e3")["average"], 1.0, 1e-9);
    }
}

#[test]
fn nothing_is_exact_if_a_far_tail_leads_to_a_fault() {
    let dying = "state dead in 0..1 \n next dead = dead or poisson(1) > 17";
    for faulty in [TOKENS.replace("a + m", "a + m + dead"), TOKENS.replace("= a \n", "= a/(1 - dead) \n")] {
        let model = format!("{faulty} \n {dying}");
        assert_eq!(run(Verb::Evaluate, &model, "steps=1e3")["basis"], "simulation");
        let solved = solve(&model, "");
        assert!(solved["graded_by"] == "simulation" || solved["policy_average"].is_null());
        assert_near(&solved["model_average"], 1.0, 1e-12);
        assert!(solved["notes"].to_string().contains("could not be built"));
    }
}

#[test]
fn far_tails_that_come_back_leave_an_average_exact() {
    let counted = TOKENS.replace("reward = a", "state n in 0..999 \n reward = a + n \n next n = poisson(2)");
    let solved = solve(&counted, "");
    assert_eq!(solved["graded_by"], "exact");
    assert_near(&solved["optimal_average"], 3.0, 1e-10);
}

#[test]
fn a_search_with_no_end_in_sight_is_given_up() {
    let walks = "state a in 0..2999 clamped \n state b in 0..2999 clamped \n cost = a + b";
    let costly = "next a = a + poisson(3) - poisson(3) \n next b = b + poisson(3) - poisson(4)";
    let cheap = "next a = a + choice(-1, 1) \n next b = b + choice(-1, 0, 1)";
    for (steps, outcome) in [(costly, "would take too long"), (cheap, "found more states than the limit")] {
        let error = experiment(Verb::Solve, &format!("{walks} \n {steps}"), "").run().unwrap_err();
        assert_eq!(error.kind, ErrorKind::TooLarge);
        assert!(error.message.contains(&format!("a search from the start {outcome}")), "{error}");
        assert!(error.hint.unwrap().contains("narrow `b`"));
    }
}

#[test]
fn the_best_real_action_is_found_among_reachable_states() {
    // The best action is between the levels, and leads to a state that they never reach.
    let real = "state x in 0..9 \n action u in [0, 1] \n next x = floor(9*u)";
    let model = TOKENS.replace("reward = a", &format!("{real} \n cost = a + (u - 0.4)^2 + (x != 3)"));
    let solved = solve(&model, "levels=2");
    assert_near(&solved["optimal_average"], 2.16, 1e-9);
    assert!(number(&solved["continuous_error"]) < 1e-3);
    assert_near(&solved["continuous_average"], 1.0, number(&solved["continuous_error"]));

    // This window is too narrow for the search from the start, so the best action leads to a state that is not built.
    let solved = solve(&model.replace("floor(9*u)", "3*(0.4 < u < 0.401)"), "levels=2");
    assert!(solved["continuous_average"].is_null());
    assert!(solved["notes"].to_string().contains("any action is unknown"));
}

#[test]
fn a_sweep_tells_of_reachable_states_once() {
    let model = format!("{TOKENS} \n state x in [0, 1] \n next x = uniform(0, 1)");
    let notes = run(Verb::Sweep, &model, "bins=1,2,4 effort=1")["notes"].to_string();
    assert_eq!(notes.matches("can be reached").count(), 1, "{notes}");
    assert!(notes.contains("In 3 of the rows"), "{notes}");
}
