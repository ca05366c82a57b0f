//! What formulas mean.

use longrun::model::{LANES, Model};

use super::*;

/// The value of a formula where `x` is 3, worked out both while compiling and over vector lanes.
#[track_caller]
fn value(formula: &str) -> f64 {
    let [folded, computed] =
        ["param x = 3 \n state s in 3..3 \n next s = s", "state x in 3..3 \n next x = x"].map(|x| {
            let tables = "param c = [10, 20, 30, 40] \n param P = [[1, 2], [3, 4], [5, 6], [7, 8]]";
            let model = Model::parse(&format!("{x} \n {tables} \n cost = {formula}"))
                .unwrap_or_else(|error| panic!("{error}"));
            let kernel = model.transition().unwrap();
            let mut batch = kernel.batch(1);
            batch.column_mut(0).fill(3.0);
            kernel.dynamics.step(&mut batch);
            batch.output(1)[LANES - 1]
        });
    assert_eq!(folded, computed, "{formula}");
    folded
}

#[test]
fn operators_bind_as_in_mathematics() {
    for (formula, expected) in [
        ("-x^2", -9.0),
        ("2^x^2", 512.0),
        ("2^-x", 0.125),
        ("2^-x*8", 1.0),
        ("1 + 2*x - 4/8", 6.5),
        ("10 - x - 2", 5.0),
        ("12/x/2", 2.0),
        ("-c[x]^2", -1600.0),
        ("1 < x <= 3", 1.0),
        ("5 > x > 3", 0.0),
        ("x == 3 != 1", 1.0),
        ("not x < 2", 1.0),
        ("not x and 0 or 5", 1.0),
        ("x or 0 and 0", 1.0),
        ("if x > 5 then 1 else 2 + 10", 12.0),
        ("1 + if x then 2 else 3 + 10", 3.0),
        ("if x < 1 then 1 else if x < 4 then 2 else 3", 2.0),
        ("1e-3*x + .5 + 2.", 2.503),
    ] {
        assert_eq!(value(formula), expected, "{formula}");
    }
}

#[test]
fn functions_and_tables_have_their_usual_values() {
    for (formula, expected) in [
        ("min(x, 5, 2) + max(x, 1)", 5.0),
        ("clamp(x, 0, 1) + clamp(-x, 0, 1)", 1.0),
        ("abs(-x) + sqrt(x + 1) + cbrt(9*x)", 8.0),
        ("log(exp(x)) + log2(x + 5)", 6.0),
        ("sin(x*pi/2) + cos(x*pi) + tanh(x - 3)", -2.0),
        ("floor(-x/2) + 10*ceil(x/2)", 18.0),
        ("round(x - 0.5) + 10*round(0.5 - x)", -27.0),
        ("mod(-x, 5) + 10*mod(x, -5)", -18.0),
        ("sign(-x) + 10*sign(x - 3)", -1.0),
        ("x^0.5*x^1.5", 9.0),
        ("P[x][1] + P[x - 3][x - 2] + c[0]", 20.0),
        ("[x, 2*x, 3*x][x - 2]", 6.0),
        ("max(P[x])", 8.0),
        ("(if x > 1 then c else [0, 0, 0, 0])[1]", 20.0),
    ] {
        assert!((value(formula) - expected).abs() < 1e-14, "{formula}");
    }
}

#[test]
fn the_untaken_side_never_matters() {
    for fault in [
        "sqrt(-x)",
        "log(x - 3)",
        "1/(x - 3)",
        "[1, 2][x + 7]",
        "normal(0, -x)",
        "poisson(-x)",
        "bernoulli(7)",
        "uniform(x, 0)",
    ] {
        for cost in [
            format!("if x > 5 then {fault} else 2"),
            "if x <= 5 then 2 else bad".into(),
            "2 + (x > 5 and bad)".into(),
        ] {
            let model = format!("state x in 3..3 \n next x = x \n let bad = {fault} \n cost = {cost}");
            assert_near(&solve(&model, "")["policy_average"], 2.0, 1e-12);
            assert_near(&run(Verb::Learn, &model, "steps=5000 no-grade=1")["average"], 2.0, 1e-2);
        }
    }
    let impossible =
        "state s in 0..1 \n cost = 1 \n next s = if bernoulli(0) then 7 else categorical(0, 1, 0)";
    assert_eq!(solve(impossible, "")["policy_average"], 1.0);
}

#[test]
fn a_named_draw_is_one_draw_and_each_call_is_a_fresh_one() {
    let average = |cost: &str| {
        number(
            &solve(&format!("state s in 0..0 \n next s = s \n let b = bernoulli(0.5) \n cost = {cost}"), "")
                ["model_average"],
        )
    };
    assert_eq!((average("b*b"), average("bernoulli(0.5)*bernoulli(0.5)")), (0.5, 0.25));
}

#[test]
fn declared_names_may_shadow_built_in_ones_and_keywords() {
    let model = "param beta = 2 \n param pi = 3 \n let cost = beta*pi \n state policy in 0..0 \n next policy = policy \n cost = cost + beta(beta, beta)";
    assert_near(&solve(model, "")["model_average"], 6.5, 1e-12);
}

#[test]
fn params_shape_domains_counts_and_each_other() {
    let model = "state x in [0, top] bins 2*n \n param top = 2*n \n param n = 2 in 1..9 \n cost = x \n next x = uniform(0, top)";
    let found = solve(model, "set=n=3 no-grade=1");
    assert_eq!(found["bins"], 6);
    assert_near(&found["model_average"], 3.0, 1e-10);
}

#[test]
fn text_as_people_paste_and_save_it_gives_the_same_numbers() {
    let clean = "title \"It's a test\"\nparam σ = 0.5\nstate x in [-1, 1] clamped\naction u in -1..1\nallow u <= 1\n\
        cost = 2*x^2 + 1e-2*floor(u)\nnext x = x/2 - u/4 +\n  normal(0, σ)\n";
    let expected = solve(clean, "no-grade=1");
    for pasted in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean
            .replace('-', "−")
            .replace('*', " × ")
            .replace("<=", "≤")
            .replace("^2", "²")
            .replace(" in ", " ∈ "),
        clean
            .replace("\"It's a test\"", "“It's a test”")
            .replace("fl", "ﬂ")
            .replace("..", "…")
            .replace(" = ", "\u{a0}=\u{200b} "),
        clean.replace('σ', "𝜎").replace("(u)", "(𝑢)"),
        clean.replace('\n', "  # why\n\n\t    "),
        clean.replace("\n  ", "\n"),
    ] {
        let found = solve(&pasted, "no-grade=1");
        assert_eq!(
            (&found["fingerprint"], &found["title"]),
            (&expected["fingerprint"], &expected["title"]),
            "{pasted}"
        );
    }
}

#[test]
fn rounding_is_forgiven() {
    let thirds = "state s in 0..2 \n cost = s \n next s = categorical(0.333333, 0.333333, 0.333333)";
    assert_near(&solve(thirds, "")["model_average"], 1.0, 1e-12);
    assert_near(
        &solve("state x in [0, 0.3] \n cost = 1 \n next x = 0.1 + 0.2", "")["policy_average"],
        1.0,
        1e-12,
    );
    assert_eq!(solve("state s in 0..3 \n cost = s \n next s = (0.1 + 0.2)*10", "")["model_average"], 3.0);
}

#[test]
fn the_first_of_tied_actions_is_preferred() {
    let found =
        solve("state s in 0..1 \n action a in {2, 0, -2} \n cost = -abs(a) \n next s = bernoulli(0.5)", "");
    assert_eq!(numbers(&found["policy"]), [2.0, 2.0]);
}

#[test]
fn observations_leave_solve_fully_observed() {
    let model =
        "state s in 0..1 \n action a in 0..1 \n observe y in 0..1 = if bernoulli(0.8) then s else 1 - s
        cost = (a != s) + y \n next s = bernoulli(0.25)";
    let found = solve(model, "");
    assert_near(&found["model_average"], 0.25 * 0.8 + 0.75 * 0.2, 1e-12);
    assert!(found["notes"][0].as_str().unwrap().contains("fully observed"));
}

#[test]
fn a_table_is_the_same_however_its_rows_are_written() {
    for table in [
        "[[1, -2.5], [3e1, .5]]",
        "[[1, −2.5], # a comment \n [30, 1/2,]]",
        "[[[9, 9], [1, -2.5]][1], [[30, 0.5], [9, 9]][0]]",
    ] {
        let entries = ["[0][0]", "[0][1]", "[1][0]", "[1][1]"].map(|index| value(&format!("{table}{index}")));
        assert_eq!(entries, [1.0, -2.5, 30.0, 0.5], "{table}");
    }
}

#[test]
fn a_nested_table_counts_each_entry_once() {
    let rows = format!("[{}2],", "1,".repeat(999)).repeat(400);
    let text = format!("param t = [[{rows}]] \n state s in 0..999 \n cost = t[0][399][s] \n next s = 999");
    assert_near(&solve(&text, "")["model_average"], 2.0, 1e-12);
}
