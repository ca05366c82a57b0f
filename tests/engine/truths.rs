//! One model of each kind that can fool a numerical method, with its true average from a closed form.
//!
//! In a model, `;` stands for a new line, and `S` for a state that plays no part.

use libm::{erf, erfc, exp, expm1, log, pow};

use super::*;

/// An answer is useful if its error is below this share of the truth.
const USEFUL: f64 = 0.05;

fn text(model: &str) -> String {
    model.replace("S;", "state s in 0..1; next s = bernoulli(0.5);").replace(';', "\n")
}

fn normal_above(z: f64) -> f64 {
    erfc(z / 2f64.sqrt()) / 2.0
}

/// The value under a key with its error, if there are both.
fn answer(model: &str, key: &str) -> Option<(f64, f64)> {
    if key == "average" {
        let found = run(Verb::Evaluate, &text(model), "steps=1e5");
        return Some((found[key].as_f64()?, found["interval"][1].as_f64()? - found[key].as_f64()?));
    }
    let found = solve(&text(model), "");
    let error = if key == "continuous_average" { "continuous_error" } else { "error" };
    found[key].as_f64().zip(found[error].as_f64())
}

#[track_caller]
fn assert_found(key: &str, cases: &[(&str, f64)]) {
    for &(model, truth) in cases {
        let (value, error) = answer(model, key).unwrap_or_else(|| panic!("{model} has no {key}"));
        assert!((value - truth).abs() <= error, "{model} gives {value} ± {error}, not {truth}");
        assert!(error <= USEFUL * truth.abs(), "{model} gives {value} ± {error}");
    }
}

/// For models that are beyond both methods: there may be no answer, but there must be no wrong one.
#[track_caller]
fn assert_not_wrong(key: &str, cases: &[(&str, f64)]) {
    for &(model, truth) in cases {
        if let Some((value, error)) = answer(model, key) {
            assert!((value - truth).abs() <= 1.01 * error, "{model} gives {value} ± {error}, not {truth}");
        }
    }
}

#[test]
fn a_peak_or_window_between_samples_is_found() {
    // The mean of a tent is a second difference of the normal law's expected excess.
    let excess = |z: f64| 10.0 * (exp(-z * z / 2.0) / std::f64::consts::TAU.sqrt() - z * normal_above(z));
    assert_found(
        "policy_average",
        &[
            (
                "S; cost = max(0, 1 - abs(normal(0, 10) - 1.4))",
                excess(0.04) - 2.0 * excess(0.14) + excess(0.24),
            ),
            ("S; let w = uniform(0, 1); cost = w*(0.68 - w) > 0.1155", 0.02),
            ("S; cost = exp(-((uniform(0, 1) - 0.37)/1e-5)^2)", 1e-5 * std::f64::consts::PI.sqrt()),
            (
                "S; cost = (uniform(0, 1) - 0.3)^2 + (uniform(0, 1) - 0.7)^2 < 1e-6",
                1e-6 * std::f64::consts::PI,
            ),
            ("S; let d = normal(5, 1); cost = min(d, 6) < d", normal_above(1.0)),
        ],
    );
    let narrow = "state x in [0, 1]; action a in 0..1; allow a == 0 or abs(x - 0.3001) < 1e-6; reward = a; next x = uniform(0, 1)";
    assert_found("optimal_average", &[(narrow, 2e-6)]);
}

#[test]
fn a_rare_threshold_beside_another_draw_counts() {
    let fails = -expm1(-1e-3 - 5e-4);
    let cases = [
        (
            "S; cost = if exponential(mean = 1000) < 1 then lognormal(10, 0.5) else 0",
            -expm1(-1e-3) * exp(10.125),
        ),
        ("S; cost = uniform(0, 1)*uniform(0, 1) < 1e-10", 1e-10 * (1.0 - log(1e-10))),
        (
            "state up in 0..1; cost = 1 - up; next up = if up then min(exponential(mean = 1000), exponential(mean = 2000)) > 1 else bernoulli(0.1)",
            fails / (fails + 0.1),
        ),
    ];
    assert_found("policy_average", &cases);
    assert_found("average", &cases);
    let insure = "S; action a in {bare, insure}; cost = if a == insure then 2.5 else 1e4*(min(exponential(mean = 1e4), exponential(mean = 5e3)) < 1)";
    assert_found("policy_average", &[(insure, 2.5)]);
}

#[test]
fn strong_poles_keep_their_digits() {
    assert_found(
        "policy_average",
        &[
            ("S; cost = uniform(0, 1)^-0.98", 50.0),
            ("S; cost = 1/gamma(1.05, scale = 1)", 20.0),
            ("S; cost = exp(0.99*gamma(3, scale = 1))", 1e6),
            ("S; cost = 1/sqrt(uniform(0, uniform(0, 1)))", 4.0),
        ],
    );
    // Half of this law is below the least positive number. The mean is minus the digamma function.
    assert_not_wrong("policy_average", &[("S; cost = -log(gamma(0.001, scale = 1))", 1_000.575_57)]);
}

#[test]
fn a_real_state_keeps_to_its_point_masses() {
    assert_found(
        "policy_average",
        &[
            ("state t in [0, 52]; start t = 0; cost = t; next t = mod(t + 1, 52)", 25.5),
            (
                "state x in [0, 64]; cost = x == floor(x); next x = if bernoulli(0.5) then uniform(0, 64) else floor(uniform(0, 64))",
                0.5,
            ),
            ("state x in [0, 1] clamped; start x = 0; cost = x; next x = x + choice(-0.1, 0.1)", 0.5),
            (
                "state t in [0, 12]; state x in [-9, 9] clamped; start t = 0; cost = x^2 + (t <= 2); next t = mod(t + 1, 12); next x = x/2 + normal(0, 1)",
                4.0 / 3.0 + 0.25,
            ),
        ],
    );
    let replace = "state w in [0, 100] clamped; start w = 0; action a in {keep, new}; cost = if a == new then 3 else 100*(w > 60); next w = if a == new then 0 else w + 1";
    assert_found("optimal_average", &[(replace, 3.0 / 62.0)]);
    // Any bin at its end would step out of the range.
    let clock = "state t in [0, 365]; start t = 0; cost = t; next t = if t >= 365 then 0 else t + 1";
    assert_found("policy_average", &[(clock, 182.5)]);
    // Only the last steps reach the upper end, where it stays. Lundberg's exponent r solves e^(-1.3 r) = 1 - r.
    let ruin = "state u in [-1, 100] clamped; start u = 5; cost = u < 0; next u = if u < 0 or u >= 100 then u else u + 1.3 - exponential(mean = 1)";
    let exponent = (0..200).fold(0.5, |r: f64, _| 1.0 - exp(-1.3 * r));
    assert_found("policy_average", &[(ruin, (1.0 - exponent) * exp(-5.0 * exponent))]);
}

#[test]
fn the_best_real_action_is_found_between_the_levels() {
    assert_found(
        "continuous_average",
        &[
            ("S; action x in [0, 100]; allow x <= 33; reward = x", 33.0),
            ("S; action a in [0, 1]; reward = 1 + (a == 1/3)", 2.0),
            ("S; action u in [0, 365]; reward = cos(2*pi*u) - 0.0001*(u - 141)^2", 1.0),
            // The best price is a whole number, and each is a tooth of a saw.
            ("S; action p in [0, 100]; reward = p*(p <= geometric(0.03))", 33.0 * pow(0.97, 33.0)),
            (
                "state s in 0..1; action h in [0, 50]; cost = h + 1e13*s; next s = exponential(mean = 1) > h",
                log(1e13) + 1.0,
            ),
            (
                "state s in 0..1; action u in [0, 10]; cost = 5*(1 - s) + 0.1*u; next s = if s then bernoulli(1 - 1e-7) else 3.31 < u < 3.32 and bernoulli(1e-6)",
                5.331 / 11.0,
            ),
            ("S; action d in [0, 1000]; reward = max(0, 1 - abs(d - 7)/0.5)", 1.0),
            (
                "S; action x in [0, 10]; action y in [0, 10]; allow 3*x + 7*y == 35; reward = x*y",
                35.0 * 35.0 / 84.0,
            ),
            (
                "S; action u in [0, 100]; action v in [0, 100]; reward = normal(1, 0.1) + 5*exp(-((u - 61.7)^2 + (v - 33.3)^2)/0.01)",
                6.0,
            ),
            (
                "state x in [0, 100]; action u in [0, 100]; next x = u; cost = 0.01*u + 10*(not 42 <= x <= 44)",
                0.42,
            ),
            (
                "state x in [-15, 15] clamped; action u in [-200, 200]; cost = x^2 + u^2; next x = x + u + normal(0, 1)",
                0.5 + 1.25f64.sqrt(),
            ),
            // The best lot lasts five days. A grid must order a little more, by the same amount on many rungs.
            (
                "state x in [0, 100]; start x = 0; action q in [0, 100]; allow 7 <= x + q <= 100; next x = x + q - 7; cost = 40*(q > 0) + 0.5*(x + q - 7)",
                40.0 / 5.0 + 0.5 * 14.0,
            ),
            // Brock and Mirman's economy saves the share 0.36. Its rungs are too costly for a ladder.
            (
                "state y in [0.02, 5] clamped; action s in [0.05, 0.95]; next y = (s*y)^0.36*lognormal(0, 0.1); reward = log((1 - s)*y)",
                log(0.64) + 0.36 / 0.64 * log(0.36),
            ),
        ],
    );
}

#[test]
fn a_tail_that_changes_the_chain_is_not_cut() {
    let cases = [
        ("state n in 0..1; cost = n; next n = max(n, poisson(1) > 18)", 1.0),
        ("state n in 0..1; cost = n; next n = max(n, geometric(0.001) > 30000)", 1.0),
    ];
    assert_found("policy_average", &cases);
    assert_found("average", &cases);
}

#[test]
fn wide_ranges_and_slow_chains_get_useful_errors() {
    assert_found(
        "policy_average",
        &[
            (
                "state w in [0, 300] clamped; start w = 0; cost = w; next w = max(0, w + exponential(mean = 1) - exponential(rate = 0.9))",
                9.0,
            ),
            (
                "state x in [-1e6, 1e6] clamped; cost = abs(x) > 2; next x = 0.6*x + normal(0, 1)",
                1.0 - erf(1.6 / 2f64.sqrt()),
            ),
            (
                "state x in [-9, 9] clamped; state y in [-9, 9] clamped; cost = y^2; next x = x/2 + normal(0, 1); next y = x + normal(0, 1)",
                7.0 / 3.0,
            ),
            // Renewal theory: 2,000 steps, two thirds of one to overshoot, and one to go back.
            (
                "state x in [0, 1001]; start x = 0; cost = 2000*(x > 1000); next x = if x > 1000 then 0 else x + uniform(0, 1)",
                2000.0 / (2000.0 + 5.0 / 3.0),
            ),
        ],
    );
}

#[test]
fn evaluate_gives_the_computed_average_where_runs_mislead() {
    assert_found(
        "average",
        &[
            ("state x in [0, 1]; cost = x + 1e9*bernoulli(1e-9); next x = uniform(0, 1)", 1.5),
            ("state x in [0, 100]; start x = 100; cost = x; next x = 0.99999*x + 0.0001", 10.0),
            (
                "state n in 0..; cost = n + 1e9*(n > 20); next n = max(0, n + 2*bernoulli(0.3) - 1)",
                0.75 + 1e9 * pow(3.0 / 7.0, 21.0),
            ),
            ("state m in [0, 1]; start m = uniform(0, 1); cost = m > 0.99; next m = m", 0.01),
        ],
    );
}

#[test]
fn runs_alone_claim_no_more_than_they_can_support() {
    assert_not_wrong(
        "average",
        &[
            ("state t in 0..; next t = t + 1; cost = if t < 1e7 then 1 else 2", 2.0),
            ("state q in 0..; next q = binomial(q, 0.9) + poisson(1) + 1e9*bernoulli(1e-9); cost = q", 20.0),
            (
                "state n in 0..; start n = 3; cost = n == 0; next n = if n == 0 then 0 else n + 2*bernoulli(0.52) - 1",
                pow(48.0 / 52.0, 3.0),
            ),
            ("state n in 0..; next n = max(0, n + choice(-1, 1)); cost = n > 0", 1.0),
        ],
    );
}

#[test]
fn rounding_is_not_taken_for_the_system() {
    assert_not_wrong(
        "policy_average",
        &[
            ("state n in [0, 1e12]; start n = 1; next n = n + 0.1*n*(1 - n/1e12); cost = n", 1e12),
            ("state w in [0, 1e12] clamped; start w = 0; next w = w + 0.1; cost = w", 1e12),
            ("state x in [0, 1]; start x = uniform(0, 1); next x = 1 - abs(1 - 2*x); cost = x", 0.5),
            ("state x in [0, 1]; start x = 0.3; next x = 4*x*(1 - x); cost = x", 0.5),
            (
                "state x in [0, 1]; start x = 1; next x = min(1, x*(if bernoulli(0.52) then 2 else 0.5)); cost = x",
                1.0 / 7.0,
            ),
            ("S; let t = 1.7e9 + normal(0, 0.001); cost = (t - 1.7e9)^2", 1e-6),
        ],
    );
}

#[test]
fn blurring_does_not_refill_a_stock() {
    let mine = "state x in [0, 1e6]; start x = 1e6; action u in {0, 0.001}; allow u <= x; next x = x - u; reward = 1 + 1000*u";
    assert_not_wrong("optimal_average", &[(mine, 1.0)]);
}

#[test]
fn many_states_or_draws_are_simulated() {
    let line = |at: usize| format!("state x{at} in [-9, 9] clamped; next x{at} = x{at}/2 + normal(0, 1);");
    assert_found("average", &[(&((0..16).map(line).collect::<String>() + "cost = x0^2"), 4.0 / 3.0)]);
}

#[test]
fn small_steps_cross_the_edges_of_wide_bins() {
    // From anywhere in a bin of width 10, a step of mean 0.5 leaves it one time in twenty.
    let model = text("state x in [0, 100] bins 10 clamped; cost = x; next x = x + uniform(0, 1)");
    let row = experiment(Verb::Export, &model, "").export().unwrap().dense_row(3);
    assert!((row[4] - 0.05).abs() < 1e-3 && (row[3] + row[4] - 1.0).abs() < 1e-12, "{row:?}");
}

#[test]
fn many_integer_states_with_continuous_draws_keep_their_grade() {
    // Both states are reset together, too rarely for runs to tell. In between, `a` counts up and `b` keeps its value.
    let (top, reset) = (119, 1e-4_f64);
    let mean_of_a: f64 = (0..top)
        .scan(1.0, |kept, _| {
            *kept *= 1.0 - reset;
            Some(*kept)
        })
        .sum();
    // The second cost is not affine in its draw, and so takes several rungs.
    for (noise, mean_of_noise) in [("0", 0.0), ("uniform(0, 1)^2", 1.0 / 3.0)] {
        let model = format!(
            "state a in 0..{top} clamped \n state b in 0..39 \n action pay in {{0, 1}} \n let g = bernoulli({reset})
            cost = a + b + pay + {noise} \n next a = if g then 0 else a + 1 + pay
            next b = if g then floor(uniform(0, 40)) else b"
        );
        let solved = solve(&model, "effort=1");
        assert!(number(&solved["error"]) < 1e-4, "{noise}: {}", solved["error"]);
        for key in ["policy_average", "optimal_average"] {
            assert_near(&solved[key], mean_of_a + 19.5 + mean_of_noise, number(&solved["error"]));
        }
    }
}

#[test]
fn the_shares_of_a_lattice_are_those_of_its_two_queues() {
    // The queues are independent, each geometric with the ratio 0.8. Paying changes nothing but the cost.
    let model =
        "state a in 0..59 clamped \n state b in 0..59 clamped \n action pay in {0, 1} \n cost = a + b + pay
        let e = categorical(0.2, 0.25, 0.2, 0.25, 0.1)
        next a = a + (e == 0) - (e == 1) \n next b = b + (e == 2) - (e == 3)";
    let weights: Vec<f64> = std::iter::successors(Some(1.0), |weight| Some(0.8 * weight)).take(60).collect();
    let total: f64 = weights.iter().sum();
    let solved = solve(model, "method=policy-iteration");
    for (cell, share) in solved["stationary"].as_array().unwrap().iter().enumerate() {
        let expected = weights[cell / 60] * weights[cell % 60] / (total * total);
        assert_near(share, expected, 1e-10 * expected);
    }
}

#[test]
fn a_report_is_no_surer_than_the_cost_allows() {
    // A queue at a load of 0.995, in a range that is far too wide.
    let model = "state w in [0, 1e5] clamped; start w = 0; cost = w; report idle = w == 0
                 next w = max(0, w + exponential(mean = 0.995) - exponential(mean = 1))";
    let found = solve(&text(model), "");
    assert_near(&found["reports"]["idle"], 0.005, number(&found["report_errors"]["idle"]));
}

#[test]
fn the_far_tails_of_a_start_count() {
    assert_found(
        "policy_average",
        &[
            ("state x in 0..400; start x = geometric(0.5); cost = 1.7^x; next x = x", 0.5 / 0.15),
            ("state x in 0..60; start x = poisson(1); cost = 10^x; next x = x", exp(9.0)),
        ],
    );
}

#[test]
fn many_unlikely_draws_together_still_change_the_chain() {
    let all_fail = ["bernoulli(1e-5)"; 5].join(" and ");
    let model = format!("state dead in 0..1; cost = dead; next dead = dead or ({all_fail})");
    assert_found("policy_average", &[(&model, 1.0)]);
    assert_found("average", &[(&model, 1.0)]);
}
