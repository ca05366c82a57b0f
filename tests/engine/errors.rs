//! Errors name the place, the cause and the likely fix.

use longrun::{Error, ErrorKind};

use super::*;

const HEAD: &str = "state x in [0, 1] bins 4\naction u in {0, 1}\n";

#[track_caller]
fn failure(verb: Verb, model: &str, settings: &str) -> Error {
    experiment(verb, model, settings).run().err().unwrap_or_else(|| panic!("this ran:\n{model}"))
}

#[track_caller]
fn assert_explains(error: &Error, marked: &str, words: &[&str]) {
    let place = error.place.as_ref().unwrap_or_else(|| panic!("no place in: {error}"));
    let found: String = place.text.chars().skip(place.column - 1).take(place.length).collect();
    assert_eq!(found, marked, "{error}");
    let said = format!("{} {}", error.message, error.hint.as_deref().unwrap_or(""));
    words.iter().for_each(|word| assert!(said.contains(word), "`{word}` is not in: {error}"));
}

#[test]
fn an_error_shows_its_line_column_and_fix() {
    let error = failure(Verb::Solve, "param reset = 0.1\nstate x in [0, 1]\ncost = x − rest\nnext x = x", "");
    let expected = "line 3, column 12: `rest` is not declared\n    cost = x − rest\n               ^^^^\nhint: did you mean `reset`?";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn mistakes_in_the_text_are_explained() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("cost = 2x\nnext x = x", "x", &["`2*x`"]),
        ("cost = 2(x + 1)\nnext x = x", "(", &["`2*(`"]),
        ("cost = xu\nnext x = x", "xu", &["`x*u`"]),
        ("cost = x**2\nnext x = x", "**", &["`^`"]),
        ("cost = x", "x", &["no next value", "`next x = …`"]),
        ("cost = x\nnext y = x", "y", &["not a state"]),
        ("cost = x\nx = x", "x", &["`next x = …`"]),
        ("cost = x\nx' = x", "x", &["`next x = …`"]),
        ("cots = x\nnext x = x", "cots", &["`cost`"]),
        ("cost = x +\nnext x = x", "+", &["the statement ends"]),
        ("cost = (x + 1\nnext x = x", "(", &["never closed"]),
        ("cost = x + 1)\nnext x = x", ")", &["end of the statement"]),
        ("cost = if x = 1 then 1 else 0\nnext x = x", "=", &["`==`"]),
        ("cost = if x > 0 then 1\nnext x = x", "1", &["`else`"]),
        ("cost = 0,5*x\nnext x = x", ",", &["`0.5`"]),
        ("cost = x && u\nnext x = x", "&&", &["`and`"]),
        ("cost = sqr(x)\nnext x = x", "sqr", &["`sqrt`"]),
        ("cost = ln(x)\nnext x = x", "ln", &["`log`"]),
        ("cost = normal(x)\nnext x = x", "normal(x)", &["normal(mean, sd)"]),
        ("cost = exponential(2)\nnext x = x", "exponential(2)", &["mean", "rate"]),
        ("cost = normal(sd = 1, mean = 0)\nnext x = x", "normal(sd = 1, mean = 0)", &["no argument `sd`"]),
        ("cost = gamma(2, 3)\nnext x = x", "gamma(2, 3)", &["`gamma(shape, scale = s)`, or `rate = r`"]),
        ("cost = min(x, u, 1, cap = 2)\nnext x = x", "min(x, u, 1, cap = 2)", &["no argument `cap`"]),
        ("cost = max()\nnext x = x", "max()", &["0 arguments", "`max(a, b, …)`"]),
        ("let unused = typo\nparam k = 1/0\ncost = x\nnext x = x", "1/0", &["by zero"]),
        ("cost = t\nnext x = x", "t", &["no clock"]),
        ("cost = x\nreward = x\nnext x = x", "reward", &["already defined on line 3"]),
        ("let a = b\nlet b = a\ncost = a\nnext x = x", "a", &["a → b → a"]),
        ("param k = x\ncost = k\nnext x = x", "x", &["cannot read the state `x`", "`let`"]),
        ("param k = 3 in [0, 1]\ncost = k\nnext x = x", "k", &["not in [0, 1]"]),
        ("param k = 1/0\ncost = k\nnext x = x", "1/0", &["divides 1 by zero"]),
        ("param c = [1, 2]\ncost = c\nnext x = x", "c", &["table"]),
        ("state y in [1, 0]", "[1, 0]", &["lower end"]),
        ("state y in 0..2.5", "2.5", &["whole number"]),
        ("state y in 0..3 bins 2", "2", &["kept exactly"]),
        ("state y in [0, 1] bin 2", "bin", &["`bins`"]),
        ("state y in (0, 1)", "(0, 1)", &["`[0, 1]`"]),
        ("state a in {on, off}\nstate b in {off, on}", "off", &["number 1 elsewhere and 0 here"]),
        ("assume minorisation = 0.1", "minorisation", &["`minorization`"]),
        (
            "let w = uniform(0, 1)\nallow u < w\ncost = w\nnext x = x",
            "w",
            &["cannot be random", "make it a state"],
        ),
        (
            "let w = uniform(0, 1)\npolicy u = w > 0.5\ncost = w\nnext x = x",
            "uniform(0, 1)",
            &["make it a state"],
        ),
        ("observe y in 0..1 = x > 0.5\npolicy u = x > 0.5\ncost = x\nnext x = x", "x", &["hidden"]),
    ];
    for (rest, marked, words) in cases {
        let error = failure(Verb::Solve, &format!("{HEAD}{rest}"), "");
        assert_explains(&error, marked, words);
        assert_eq!(error.kind, ErrorKind::Model, "{error}");
    }
}

#[test]
fn faults_while_running_name_the_state_and_action() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("cost = x\nnext x = x + u", "x + u", &["not in [0, 1]", "u = 1", "`clamped`"]),
        ("cost = x\nnext x = normal(0.5, 0.3)", "normal(0.5, 0.3)", &["not in [0, 1]", "at x = "]),
        ("cost = sqrt(x - u)\nnext x = x", "sqrt(x - u)", &["square root of -", "u = 1"]),
        ("cost = min(1, log(x - u) > 0)\nnext x = x", "log(x - u)", &["logarithm of -", "u = 1"]),
        ("cost = x/u\nnext x = x", "x/u", &["by zero", "u = 0"]),
        ("cost = normal(0, x - u)\nnext x = x", "normal(0, x - u)", &["cannot be negative", "u = 1"]),
        ("cost = [1, 2][2*u]\nnext x = x", "[1, 2][2*u]", &["from 0 to 1, but is 2", "u = 1"]),
        ("cost = bernoulli(x + u)\nnext x = x", "bernoulli(x + u)", &["from 0 to 1", "u = 1"]),
        ("cost = categorical(0.5, 0.4)\nnext x = x", "categorical(0.5, 0.4)", &["must be 1, but is 0.9"]),
        (
            "allow u > x + 0.2\ncost = x\nnext x = uniform(0, 1)",
            "u > x + 0.2",
            &["no action is allowed at x = 0.8"],
        ),
        (
            "state n in 0..3\nstart n = 2\ncost = x\nnext x = x\nnext n = n/2",
            "n/2",
            &["0.5, which is not in 0..3", "n = 1"],
        ),
        ("start x = 2\ncost = x\nnext x = x", "2", &["`start x` is 2"]),
    ];
    for (rest, marked, words) in cases {
        for verb in [Verb::Solve, Verb::Learn] {
            let error = failure(verb, &format!("{HEAD}{rest}"), "");
            assert_explains(&error, marked, words);
            assert_eq!(error.kind, ErrorKind::Fault, "{error}");
        }
    }
}

#[test]
fn settings_that_do_not_fit_the_model_are_named() {
    for (model, settings, words) in [
        ("case-study", "set=rest=0.2", "did you mean `reset`"),
        ("case-study", "set=reset=2", "not in [0, 1]"),
        ("case-study", "start=2", "`start`: `x` is in [0, 1]"),
        ("case-study", "start=0,3", "decimals with a point"),
        ("case-study", "actions=0,3", "`actions`: `u` is in [-1, 1]"),
        ("case-study", "bins=4x4", "`bins` gives 2 counts"),
        ("case-study", "bins=1..4", "`sweep`"),
        ("forest", "start=age=olde", "did you mean `old`"),
        ("state n in 0.. \n cost = n \n next n = n", "", "`evaluate`"),
    ] {
        let error = failure(Verb::Solve, model, settings).to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let with_cost = |cost: String| format!("{HEAD}next x = x\ncost = {cost}");
    let each = |count: usize, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let chain = each(1000, |at| format!("let a{at} = a{} + 1\n", at + 1));
    let bracketed_chains = (0..140).fold("x".to_owned(), |inner, _| format!("({inner}{})", "+x".repeat(140)));
    let doubling = each(60, |at| format!("let l{} = [l{at}, l{at}]\n", at + 1));
    for (verb, model, settings, words) in [
        (Verb::Solve, with_cost("(".repeat(100_000) + "x"), "", "limit of 300"),
        (Verb::Solve, with_cost("x + ".repeat(100_000) + "x"), "", "limit of 300"),
        (Verb::Solve, format!("{HEAD}report unread = {bracketed_chains}"), "", "limit of 300"),
        (Verb::Solve, with_cost(format!("a0\n{chain}let a1000 = x")), "", "limit of 300"),
        (
            Verb::Solve,
            with_cost(format!("0\nlet l0 = [x, u]\n{doubling}let l = l60[u]")),
            "",
            "limit of 1,000,000",
        ),
        (Verb::Solve, with_cost("x".to_owned() + &"\nallow 1".repeat(3000)), "", "limit of 2,000"),
        (Verb::Solve, with_cost("#".repeat(2_000_000)), "", "longer than the limit"),
        (Verb::Solve, with_cost("normal(0, 1) + ".repeat(70) + "x"), "", "limit of 64"),
        (Verb::Solve, with_cost("a".repeat(201)), "", "limit of 200 characters"),
        (
            Verb::Solve,
            with_cost(format!("x\nlet l = [{}]\nlet m = [{}]", "x,".repeat(2000), "min(l),".repeat(600))),
            "",
            "limit of 1,000,000",
        ),
        (
            Verb::Solve,
            format!("state s in {{{}}}", each(20_001, |at| format!("{at},"))),
            "",
            "limit of 20,000",
        ),
        (Verb::Solve, "state s in 0..1e16".into(), "", "limit of ±9e15"),
        (Verb::Solve, each(11, |at| format!("state s{at} in [0, 1] bins 1\n")), "", "limit of 10"),
        (Verb::Sweep, "case-study".into(), "bins=5000..6999", "cells in all"),
        (Verb::Solve, "reservoir".into(), "bins=9000", "lower `bins`"),
        (Verb::Solve, "case-study".into(), "bins=1000000 levels=1000", "states × actions"),
        (Verb::Learn, "case-study".into(), "bins=100000 replicas=4096", "lower `replicas`"),
        (Verb::Sweep, "case-study".into(), "bins=1..100 levels=1..100", "rows"),
    ] {
        let error = failure(verb, &model, settings);
        assert!(format!("{} {:?}", error.message, error.hint).contains(words), "{}", error.message);
        assert_eq!(error.kind, ErrorKind::TooLarge, "{}", error.message);
    }
}

#[test]
fn an_error_quotes_only_a_little_and_nothing_that_commands_a_terminal() {
    let long = format!("{HEAD}next x = x\ncost = min({}typo{})", "x, ".repeat(5000), ", x".repeat(5000));
    let shown = failure(Verb::Solve, &long, "").to_string();
    let [_, line, marker, _] = shown.lines().collect::<Vec<_>>()[..] else { panic!("{shown}") };
    let marked: String =
        line.chars().zip(marker.chars()).filter(|(_, mark)| *mark == '^').map(|(c, _)| c).collect();
    assert!(marked == "typo" && shown.len() < 400, "{shown}");
    assert!(!failure(Verb::Solve, "case-study", "start=\u{1b}[2J").to_string().contains('\u{1b}'));
}
