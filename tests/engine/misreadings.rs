//! Text that could be misread gets the meaning that it has to a reader, or is refused.

use longrun::grid::{Grid, Problem};
use longrun::model::Model;
use longrun::work::finish;

use super::*;

const MACHINE: &str = "state m in {good, bad} \n action a in {wait, repair} \n";
const COIN: &str = "state s in 0..1 \n next s = bernoulli(0.5) \n";

#[track_caller]
fn assert_refused(model: &str, words: &str) {
    let error = Model::parse(model).err().unwrap_or_else(|| panic!("this compiled:\n{model}"));
    assert!(error.place.is_some() && error.to_string().contains(words), "{model}\n{error}");
}

#[track_caller]
fn assert_average(model: &str, expected: f64) {
    assert_near(&solve(model, "no-grade=1")["model_average"], expected, 1e-9);
}

fn notes(model: &str, settings: &str) -> String {
    solve(model, settings)["notes"].to_string()
}

#[test]
fn a_label_does_not_go_with_those_of_another_set() {
    for line in [
        "report r = m == repair",
        "report r = wait < m",
        "report r = 0 <= m != repair",
        "let fix = repair \n report r = m == fix",
        "param fix = repair \n report r = m == fix",
        "report r = m == (if bernoulli(0.5) then good else repair)",
        "report r = choice(good, bad) == repair",
        "report r = [good, bad][a] == repair",
        "report r = min(m + 1, bad) == repair",
        "allow a != bad",
        "start m = wait",
        "policy a = if m == bad then repair else good",
        "explore a = choice(wait, bad)",
        "observe y in {quiet, loud} = bad",
        "param grade = good in {cheap, dear}",
        "state n in {low, high} \n next n = [[low, high], [high, wait]][m][a]",
        "state n in {low, high} \n next n = repair*bernoulli(0.5)",
        "state n in {low, middle, high} \n next n = a",
        "state n in {good, lost} \n next n = m",
        "state n in 0..1 \n next n = n \n report r = n == repair",
    ] {
        assert_refused(&format!("{MACHINE} cost = 1 \n next m = m \n {line}"), "does not go with");
    }
}

#[test]
fn labels_remain_numbers_where_that_is_what_they_mean() {
    for line in [
        "report r = 3*m + a + [1, 2][m] + [1, 2][repair] + (m == 1) + (m == repair + 0)",
        "policy a = bernoulli(0.5)",
        "state n in {good, bad} \n next n = if n == m then bad*bernoulli(0.5) else min(m + 1, bad)",
        "observe y in {good, bad, unknown} = if bernoulli(0.5) then m else unknown \n policy a = y == bad",
        "memory last in 0..1 \n next last = a \n policy a = last == wait",
    ] {
        let model = format!("{MACHINE} cost = 1 \n next m = m \n {line}");
        assert_eq!(notes(&model, "").matches("position").count(), 0, "{line}");
    }
    let guess = "state side in {left, right} \n action door in {open_left, open_right}
        cost = door == side \n next side = choice(left, right)";
    assert_average(guess, 0.0);
    assert!(notes(guess, "").contains("`left` counts as `open_left`"));
}

#[test]
fn a_label_as_a_condition_or_an_amount_is_right_or_refused() {
    for [yes, no] in [["true", "false"], ["yes", "no"], ["On", "Off"], ["some", "none"]] {
        let drawn = format!("if bernoulli(0.9) then {yes} else {no}");
        // The state says true nine times in ten, and then costs 10.
        for (cost, next) in [
            ("if up then 10 else 0", &*drawn),
            ("10 - 10*(not up)", &drawn),
            ("10*(up and 1)", &drawn),
            ("10*up", &drawn),
            ("10*(up == 1)", &drawn),
            ("if copy then 10 else 0 \n let copy = up", &drawn),
            (&format!("10*(up > {no})"), &drawn),
            (&format!("10*(up == {yes})"), "bernoulli(0.9)"),
            (&format!("10*(up == {yes})"), "uniform(0, 1) < 0.9"),
        ] {
            let rest = format!("\n cost = {cost} \n next up = {next}");
            assert_average(&format!("state up in {{{no}, {yes}}} {rest}"), 9.0);
            assert_refused(&format!("state up in {{{yes}, {no}}} {rest}"), &format!("`{{{no}, {yes}}}`"));
        }
        let reversed = format!("state up in {{{yes}, {no}}} \n");
        assert_average(&format!("{reversed} cost = 10*(up == {yes}) \n next up = {drawn}"), 9.0);
        assert_average(&format!("{reversed} cost = [10, 0][up] \n next up = categorical(0.9, 0.1)"), 9.0);
        assert_average(&format!("{reversed} cost = [10, 0][up] \n next up = 1 - up"), 5.0);
    }
    for (cost, words) in [
        ("if m then 1 else 0", "`m == bad`"),
        ("if repair then 1 else 0", "`a == repair`"),
        ("1 + 5*repair", "`a == repair`"),
        ("bad", "`m == bad`"),
        ("if on then 1 else 0 \n param light = on in {off, on}", "`light == on`"),
    ] {
        assert_refused(&format!("{MACHINE} next m = m \n cost = {cost}"), words);
    }
}

#[test]
fn a_number_is_not_read_as_a_label_that_says_the_opposite() {
    let folder = tempfile::tempdir().unwrap();
    let (model, log) = (folder.path().join("model.mdp"), folder.path().join("log.csv"));
    std::fs::write(&model, "state up in {true, false} \n action a in 0..0").unwrap();
    std::fs::write(&log, "up,a,cost\n1,0,1\n0,0,2\n1,0,1\n").unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_longrun"));
    let said = command.arg("learn").arg(model).arg("--log").arg(log).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&said).contains("row 2: `up` is in {true, false}, so `1` could mean"));

    let stuck = "state up in {true, false} \n cost = up == true \n next up = up";
    assert!(experiment(Verb::Solve, stuck, "start=1").run().unwrap_err().message.contains("could mean"));
    assert_eq!(solve(stuck, "start=false")["model_average"], 0.0);
}

#[test]
fn what_looks_like_a_thousands_separator_is_refused() {
    for cost in [
        "min(2000*s, 1,500)",
        "min(2000*s,1,500)",
        "max(-1,500,s)",
        "min(9, s - 1,500.25*s)",
        "choice(1,000, 3,000)",
        "choice(1,000,3,000)",
        "choice(1,500, 2,500)",
        "normal(1,000)",
        "uniform(0,1,500)",
        "exponential(mean=1,500)",
        "[1,250,000, 3][s]",
        "[[1, 2], [900, 1,200]][s][s]",
        "c[s] \n param c = [12,500, 900]",
        "k \n action k in {500, 1,500}",
    ] {
        assert_refused(&format!("{COIN} cost = {cost}"), "thousands separator");
    }
    assert_refused(&format!("{COIN} cost = min(s, 1,500)"), "`1500` for one number, or `1, 500` for two");
    assert_refused(&format!("{COIN} cost = gamma(2,100)"), "by name");
}

#[test]
fn numbers_typed_without_spaces_are_read_apart() {
    for (cost, expected) in [
        ("uniform(0,100)", 50.0),
        ("uniform(100,200)", 150.0),
        ("normal(5,100)", 5.0),
        ("clamp(s,0,100) + clamp(s, 1,500)", 1.5),
        ("choice(100,200) + choice(1,200,300)", 317.0),
        ("min(1,500*s) + max(s,0,100) + min(s, 1, 500)", 101.0),
        ("[1,200,300][s] + [[1,200], [3,400]][s][s]", 301.0),
        ("[100,200, \n 300,400][s]", 150.0),
        ("[1,2,300, 4][s]", 1.5),
        ("choice(0.5,100, 1.5) + choice(1e-1,100, 1.9)", 68.0),
        ("choice(k1,100, 1) \n let k1 = 1", 34.0),
    ] {
        assert_average(&format!("{COIN} cost = {cost}"), expected);
    }
}

#[test]
fn a_param_that_nothing_uses_is_noted() {
    let model = "param top = 2*half \n param half = 1 \n param idle = 3 \n param tilt = 1 \n let spare = idle
        state x in [0, top] \n cost = x \n next x = uniform(0, 1)";
    assert!(notes(model, "no-grade=1").contains("Nothing uses the params `idle`, `tilt`,"));
    assert!(notes(model, "no-grade=1 density=1+tilt*x").contains("Nothing uses the param `idle`,"));
    assert!(!notes("case-study", "no-grade=1").contains("Nothing uses"));
}

#[test]
fn a_setting_changes_a_param_and_not_an_assumption_of_its_name() {
    let model = "param minorization = 0.1 \n assume minorization = 0.25 \n state x in [0, 1]
        assume cost_lipschitz = 1 \n assume kernel_lipschitz = 0 \n cost = x \n next x = uniform(0, 1)";
    let bound = |settings: &str| number(&solve(model, settings)["regret_bound"]);
    assert_eq!(bound("set=minorization=0.5"), bound(""));
}

#[test]
fn a_bin_offers_an_action_that_is_allowed_in_a_narrow_window() {
    // For each of four cells, 1 if it offers the second action.
    let offering = |states: &str, condition: &str| {
        let model =
            Model::parse(&format!("{states} \n action a in 0..1 \n allow a == 0 or ({condition})")).unwrap();
        let (states, actions) = (Grid::of_states(&model.states, &[]), Grid::of_actions(&model.actions, &[]));
        let problem = finish(Problem::new(model, states.unwrap(), actions.unwrap())).unwrap();
        let mut actions = [0; 4];
        (0..problem.pair_count())
            .map(|pair| problem.pair(pair))
            .for_each(|(cell, action)| actions[cell] += action);
        actions
    };
    let line = "state x in [0, 1] bins 4";
    for (condition, expected) in [
        ("abs(x - 0.3001) < 1e-6", [0, 1, 0, 0]),
        ("x*(1.2002 - x) > 0.6001^2 - 1e-4", [0, 0, 1, 0]),
        ("x == 0.8001", [0, 0, 0, 1]),
        // These come up to an edge or a jump, and do not pass it.
        ("x + 0.1 > 0.6", [0, 0, 1, 1]),
        ("x <= 0.25", [1, 0, 0, 0]),
        ("2*(x > 0.3001) == 1", [0, 0, 0, 0]),
    ] {
        assert_eq!(offering(line, condition), expected, "{condition}");
    }
    let plane = "state x in [0, 1] bins 2 \n state y in [0, 1] bins 2";
    for (condition, expected) in [
        ("(x - 0.7001)^2 + (y - 0.7001)^2 < 1e-8", [0, 0, 0, 1]),
        ("x >= 1 and abs(y - 0.7001) < 1e-5", [0, 0, 0, 1]),
        ("x + 0.1 > 0.6 and y + 0.1 > 0.6", [0, 0, 0, 1]),
    ] {
        assert_eq!(offering(plane, condition), expected, "{condition}");
    }
}

#[test]
fn a_large_average_is_printed_down_to_its_error() {
    let real = "state x in [0, 1] \n cost = 1e9 + x \n next x = uniform(0, 1)";
    let finite = format!("{COIN} cost = 1e9 + s");
    for (verb, model, settings, label) in [
        (Verb::Solve, real, "", "Policy’s cost"),
        (Verb::Solve, &finite, "", "Optimal cost"),
        (Verb::Solve, real, "", "Finite model claims"),
        (Verb::Evaluate, real, "steps=1e4", "Average cost"),
        (Verb::Evaluate, real, "steps=1e4", "settles "),
        (Verb::Sweep, real, "bins=7,9", " 7 "),
    ] {
        let summary = experiment(verb, model, settings).run().unwrap().summary();
        let is_near = |word: &str| word.parse().is_ok_and(|value: f64| (value - 1e9 - 0.5).abs() < 0.02);
        let mut lines = summary.lines().filter(|line| line.contains(label));
        assert!(lines.next_back().is_some_and(|line| line.split(' ').any(is_near)), "{label}\n{summary}");
    }
}
