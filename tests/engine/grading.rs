//! The reported error must cover the truth, on smooth models and on those with atoms and jumps.

use super::*;

/// An error above this share of the truth says too little for a test to accept it as an answer.
const USEFUL: f64 = 0.05;

#[test]
fn the_error_covers_closed_forms() {
    let unit = "state x in [0, 1]";
    let cases = [
        // Autoregression: the variance is 1/(1 − 0.25).
        ("state x in [-9, 9] clamped \n cost = x^2 \n next x = x/2 + normal(0, 1)".to_owned(), 4.0 / 3.0, 5e-3),
        // Lindley's recursion for an M/M/1 queue has an atom at 0, and a mean wait of ρ/(μ − λ).
        ("state x in [0, 30] clamped \n cost = x \n next x = x + exponential(rate = 2) - exponential(rate = 1)".into(), 0.5, 0.025),
        // Formulas that jump exactly at an atom: the same queue is busy half the time, and a reset hits 0.3.
        ("state x in [0, 30] clamped \n cost = x > 0 \n next x = max(x + exponential(rate = 2) - exponential(rate = 1), 0)".into(), 0.5, 0.02),
        (format!("{unit} \n cost = x >= 0.3 \n next x = if bernoulli(0.4) then 0.3 else uniform(0, 1)"), 0.4 + 0.6 * 0.7, 1e-6),
        (format!("{unit} \n cost = x == 1 \n next x = min(uniform(0, 1.25), 1)"), 0.2, 1e-4),
        // A cost that jumps, and dynamics that do, away from every edge.
        (format!("{unit} \n cost = x > 1/pi \n next x = uniform(0, 1)"), 1.0 - 1.0 / std::f64::consts::PI, 1e-5),
        (format!("{unit} \n cost = x \n next x = if x < 0.3 then uniform(0.5, 1) else uniform(0, 0.4)"), (3.0 * 0.75 + 4.0 * 0.2) / 7.0, 1e-3),
        // Only atoms: the mean of x' = x/3 + 2/3·B is 1/2, and its square's is 3/8, on the Cantor set.
        (format!("{unit} \n cost = x^2 \n next x = x/3 + 2/3*bernoulli(0.5)"), 3.0 / 8.0, 1e-3),
        // A reset to an atom, then a drift.
        (format!("{unit} \n cost = x \n next x = if bernoulli(0.5) then 0 else (x + 1)/2"), 1.0 / 3.0, 1e-3),
        // A deterministic contraction to a point.
        (format!("{unit} \n cost = x \n next x = 0.3*x + 0.1"), 1.0 / 7.0, 1e-2),
        // A density that is infinite at 0.
        (format!("{unit} \n cost = sqrt(x) \n next x = uniform(0, 1)^2"), 0.5, 1e-3),
        // Two states, one with no noise of its own.
        (format!("{unit} \n state y in [0, 1] \n cost = x*y \n next x = (x + uniform(0, 1))/2 \n next y = x"), 0.25 + 1.0 / 72.0, 1e-3),
    ];
    for (model, truth, largest_error) in cases {
        for bins in [3, 7] {
            let found = solve(&model, &format!("bins={bins} effort=1"));
            let error = number(&found["error"]);
            assert!(error < largest_error && error <= USEFUL * truth, "{model}\nhas an error of {error}");
            for key in ["policy_average", "optimal_average"] {
                assert!(
                    (number(&found[key]) - truth).abs() <= error,
                    "{model}\nhas {key} {} ± {error}, not {truth}",
                    found[key]
                );
            }
        }
    }
}

#[test]
fn a_threshold_that_no_edge_meets_is_covered() {
    // The state is fresh each step, so the optimum is the mean of min(x, t).
    for threshold in [0.2501, 0.3, 0.5007, 0.77] {
        let model = format!(
            "state x in [0, 1] \n action a in 0..1 \n cost = if a then {threshold} else x \n next x = uniform(0, 1)"
        );
        let found = solve(&model, "bins=4 effort=1");
        assert!(number(&found["error"]) < 1e-5, "{}", found["error"]);
        assert_near(
            &found["optimal_average"],
            threshold - threshold * threshold / 2.0,
            number(&found["error"]),
        );
    }
}

#[test]
fn an_orbit_that_bins_would_lose_is_followed() {
    // From 0.001 the rotation visits 101 points that all cost the same; in bins it would spread evenly.
    let found = solve(
        "state x in [0, 1] \n start x = 0.001 \n cost = mod(101*x, 1) \n next x = mod(x + 1/101, 1)",
        "bins=4 effort=1",
    );
    assert_near(&found["policy_average"], 0.101, 1e-8);
    assert_near(&found["optimal_average"], 0.101, 1e-8);
}

#[test]
fn six_states_are_graded_by_simulation_with_an_interval() {
    let model = "
        state x in [0, 1] bins 3 \n state y in [0, 1] bins 3 \n state z in [0, 1] bins 3 \n state w in [0, 1] bins 3
        state m in {low, high} \n state n in 0..2
        action u in {0, 1} \n action v in [0, 1] levels 2
        cost = x + y + z + w + m + n + u + v
        next x = uniform(0, 1) \n next y = (x + uniform(0, 1))/2 \n next z = (y + uniform(0, 1))/2
        next w = (z + uniform(0, 1))/2 \n next m = bernoulli(0.25) \n next n = choice(0, 1, 2)";
    let found = solve(model, "effort=1");
    assert_eq!(found["graded_by"], "simulation");
    let interval = numbers(&found["interval"]);
    // One 95% interval in twenty misses, so allow twice its reach.
    assert_near(&found["policy_average"], 3.25, interval[1] - interval[0]);
    assert!(interval[1] - interval[0] < 0.01, "{interval:?}");
    assert!(found["optimal_average"].is_null() && found["notes"][0].as_str().unwrap().contains("simulated"));
    assert_eq!(numbers(&found["policy"][0]), [0.0, 0.0]);
}

#[test]
fn scaling_and_shifting_the_cost_moves_every_figure_accordingly() {
    let text = &gallery_text("case-study");
    let plain = solve(text, "bins=7");
    for (scale, shift) in [(1e-9, 0.0), (1e9, 0.0), (1.0, 1000.0), (-2.0, 1.0)] {
        let objective = if scale > 0.0 { "cost" } else { "reward" };
        let changed = format!("{objective} = {shift} + {scale:e}*(0.7*(1 - x) + 0.2*(u + 1))");
        let found = solve(&text.replace("cost = 0.7*(1 - x) + 0.2*(u + 1)", &changed), "bins=7");
        assert_eq!(found["policy"], plain["policy"]);
        for key in ["model_average", "policy_average", "optimal_average"] {
            assert_near(&found[key], shift + scale * number(&plain[key]), 2e-6 * scale.abs());
        }
        assert_near(&found["regret"], scale.abs() * number(&plain["regret"]), 2e-6 * scale.abs());
    }
}

#[test]
fn what_blurring_changes_is_caught_by_simulation() {
    let two = "state x in [0, 1] \n state y in [0, 1] \n let w = uniform(0, 1)";
    // A martingale that ends at 0 or 1, which every grid lets wander between them. The error reaches to both answers.
    let found = solve(
        "state x in [0, 1] clamped \n start x = 0.3 \n cost = x \n next x = x + x*(1 - x)*uniform(-1, 1)",
        "effort=1",
    );
    assert_eq!(found["graded_by"], "simulation");
    assert_near(&found["policy_average"], 0.3, number(&found["error"]).min(0.1));
    // Two closed regions, whose border is inside a bin.
    let regions = "state x in [0, 1] \n start x = 0.2 \n cost = x \n next x = x/2 + (if x < 0.37 then uniform(0, 0.185) else uniform(0.185, 0.5))";
    assert_covered(regions, "effort=1", 0.185, 1e-3);
    // Ties between two real states: the grids are wrong, but they show that the runs are long enough.
    assert_covered(&format!("{two} \n cost = x == y \n next x = w \n next y = w"), "effort=1", 1.0, 1e-4);
    // No way of betting on a fair game beats the share of the goal that one starts with.
    let game = "state w in [0, 10] clamped \n action f in [0, 1] \n start w = 3 \n reward = w >= 10
        next w = if w >= 10 then 10 else w + f*w*choice(-1, 1)";
    // Grids do beat it, so the error of their optimum must reach down to what the runs earn.
    let found = solve(game, "effort=1");
    assert!(number(&found["policy_average"]) <= 0.3 + 0.01, "{}", found["policy_average"]);
    assert_near(&found["optimal_average"], 0.3, number(&found["error"]));
}

#[test]
fn runs_that_are_too_short_do_not_overrule_the_grids() {
    for model in [
        // Two wells, and two regimes, between which no simulation would cross.
        "state x in [-3, 3] clamped \n start x = 1 \n cost = x > 0 \n next x = x + 0.1*(x - x^3) + normal(0, 0.05)",
        "state m in 0..1 \n state x in [0, 1] \n cost = 2*m*x \n next x = (x + uniform(0, 1))/2
         next m = if bernoulli(1e-7) then 1 - m else m",
    ] {
        assert_covered(model, "effort=1", 0.5, 1e-3);
    }
}

#[test]
fn a_best_action_between_all_levels_is_covered() {
    let fresh = "state x in [0, 1] \n next x = uniform(0, 1)";
    for (rest, truth) in [
        ("action u in [0, 1] \n cost = abs(u - 0.253)", 0.0),
        ("action u in [0, 100] \n cost = u + 9*max(0, uniform(0, 0.2) - u)", 17.0 / 90.0),
    ] {
        let found = solve(&format!("{fresh} \n {rest}"), "effort=1");
        assert_near(&found["continuous_average"], truth, number(&found["continuous_error"]));
        assert!(number(&found["continuous_error"]) < 1e-4, "{}", found["continuous_error"]);
    }
    let whole_only = "state x in 0..9 clamped \n action q in [0, 9] levels 10 \n cost = x + 3*(x == 0) \n next x = x + q - poisson(2)";
    assert!(solve(whole_only, "")["continuous_average"].is_null());
}

#[test]
fn a_swept_param_may_set_the_grid() {
    let model = "param n = 2 \n state x in [0, 1] bins n \n action u in [0, 1] levels n \n cost = (x - u)^2 \n next x = uniform(0, 1)";
    let rows = &run(Verb::Sweep, model, "over=n=2,4 no-grade=1")["rows"];
    assert_eq!((number(&rows[1]["bins"]), number(&rows[1]["levels"])), (4.0, 4.0));
    assert_eq!(rows[1]["model_average"], solve(model, "set=n=4 no-grade=1")["model_average"]);
}

#[track_caller]
fn assert_covered(model: &str, settings: &str, truth: f64, largest_error: f64) {
    assert!(largest_error <= USEFUL * truth, "an error of {largest_error} is of no use for {truth}");
    let found = solve(model, settings);
    let error = number(&found["error"]);
    assert!(error <= largest_error, "{model}\nhas an error of {error}");
    let average = &found["policy_average"];
    assert!((number(average) - truth).abs() <= error, "{model}\ngives {average} ± {error}, not {truth}");
}

fn one_step(cost: &str) -> String {
    format!("state n in 0..0 \n next n = n \n cost = {cost}")
}

#[test]
fn tails_are_followed_while_they_matter() {
    use libm::{erfc, exp, pow, tgamma};
    let beyond = |z: f64| erfc(z / 2f64.sqrt()) / 2.0;
    for (cost, truth, relative_error) in [
        ("2^geometric(0.6)", 3.0, 1e-9),
        ("2^geometric(0.51)", 25.5, 1e-9),
        ("min(2^geometric(0.5), 2^100)", 51.0, 1e-9),
        ("2^geometric(0.6) * 3^poisson(5)", 3.0 * exp(10.0), 1e-9),
        ("2^binomial(100, 0.5)", pow(1.5, 100.0), 1e-9),
        ("exp(0.9*exponential(mean = 1))", 10.0, 1e-5),
        ("exp(0.99*exponential(mean = 1))", 100.0, 1e-3),
        ("exp(gamma(2.5, scale = 0.8))", pow(5.0, 2.5), 1e-5),
        ("lognormal(0, 3)", exp(4.5), 1e-5),
        ("lognormal(0, 8)", exp(32.0), 1e-5),
        ("lognormal(0, 3) + lognormal(0, 2)", exp(4.5) + exp(2.0), 1e-2),
        ("1/uniform(0, 1)^0.9", 10.0, 1e-4),
        ("(5 - uniform(3, 5))^-0.9", 5.0 * pow(2.0, 0.1), 1e-4),
        ("-log(uniform(0, 1))", 1.0, 1e-5),
        ("abs(normal(0, 1))^-0.8", pow(2.0, -0.4) * tgamma(0.1) / tgamma(0.5), 1e-3),
        ("1/gamma(1.2, scale = 1)", 5.0, 1e-4),
        ("1e6*(normal(0, 1) > 5)", 1e6 * beyond(5.0), 1e-5),
        ("1e9*(normal(0, 1) < -6)", 1e9 * beyond(6.0), 1e-5),
        ("1e11*(normal(0, 1) > 6.8)", 1e11 * beyond(6.8), 1e-5),
        ("1e9*(exponential(mean = 1) > 20)", 1e9 * exp(-20.0), 1e-5),
    ] {
        assert_covered(&one_step(cost), "", truth, relative_error * truth);
    }
    assert_covered(&one_step("log(gamma(0.1, scale = 1)) + 20"), "", 9.576_245_059_589, 1e-3);
    let beside_another = one_step("1e6*(normal(0, 1) > 5) + normal(0, 1)^2");
    assert_covered(&beside_another, "", 1e6 * beyond(5.0) + 1.0, 1e-6);
    let report = solve(&(one_step("uniform(0, 1)^2") + "\n report r = lognormal(0, 3)"), "");
    assert_near(&report["reports"]["r"], exp(4.5), number(&report["report_errors"]["r"]).min(1e-3));
    let alarm = "state n in 0..1 \n next n = normal(0, 1) > 5 \n cost = 1e6*n";
    assert_covered(alarm, "", 1e6 * beyond(5.0), 1e-6);
}

#[test]
fn tails_are_followed_to_states_that_cost_enough() {
    let doubling =
        |most: u32| format!("state n in 0..{most} clamped \n next n = geometric(0.6) \n cost = 2^n");
    assert_near(&solve(&doubling(60), "")["policy_average"], 3.0 - 2.0 * libm::pow(0.8, 60.0), 1e-9);
    assert_near(&solve(&doubling(200), "")["policy_average"], 3.0, 1e-9);
    let model = "state x in [0, 40] clamped \n next x = exponential(mean = 1) \n cost = exp(0.9*x)";
    assert_near(&solve(model, "effort=1")["policy_average"], 10.0 - 9.0 * libm::exp(-4.0), 1e-3);
    // Bins a quarter wide, whose costs run up to 1e39, make a geometric series.
    let (first, ratio) = (-libm::expm1(-0.25) * libm::expm1(0.225) / 0.225, libm::exp(-0.025));
    let found = solve(&model.replace("40", "100"), "bins=400 no-grade=1");
    assert_near(&found["model_average"], first * (1.0 - libm::pow(ratio, 400.0)) / (1.0 - ratio), 1e-4);
}

#[test]
fn staircases_and_windows_in_a_draw_are_seen() {
    let window = (libm::erf(1.1 / 2f64.sqrt()) - libm::erf(0.9 / 2f64.sqrt())) / 2.0;
    for (cost, truth, within) in [
        ("floor(uniform(0, 16))", 7.5, 1e-4),
        ("floor(uniform(0, 1000))", 499.5, 0.3),
        ("sin(16*pi*uniform(0, 1))^2", 0.5, 1e-5),
        ("1 + cos(2*pi*uniform(0, 16))", 1.0, 1e-5),
        ("ceil(exponential(mean = 10))", -1.0 / libm::expm1(-0.1), 1e-2),
        ("mod(uniform(0, 16), 1)", 0.5, 1e-4),
        ("round(normal(10.3, 3))", 10.3, 1e-3),
        ("abs(normal(0, 1) - 1) < 0.1", window, 1e-5),
        ("(normal(0, 1) - 1)^2 < 0.01", window, 1e-5),
        ("100*(0.7 < uniform(0, 1) < 0.74)", 4.0, 1e-3),
        ("uniform(0, 1) > 0.999 and uniform(0, 1) > 0.5", 5e-4, 1e-9),
    ] {
        assert_covered(&one_step(cost), "", truth, within);
    }
    assert_covered("state s in 0..1 \n next s = 51 < uniform(0, 100) < 54 \n cost = s", "", 0.03, 1e-5);
    let newsvendor = "max(14 - d, 0) + 3*max(d - 14, 0) \nlet d = floor(uniform(0, 20))";
    assert_covered(&one_step(newsvendor), "", 7.5, 1e-4);
    let stairs = "state x in [-0.5, 15.5] bins 16 \n next x = floor(uniform(0, 16)) \n cost = x";
    assert_near(&solve(stairs, "no-grade=1")["model_average"], 7.5, 1e-3);
}

#[test]
fn a_kink_in_one_of_two_states_leaves_four_digits_of_the_finite_model() {
    // From value iteration in NumPy, with 2,000 points along each bin.
    for (bins, expected) in [("12x12", 0.5596757), ("5x4", 0.573636)] {
        assert_near(
            &run(Verb::Solve, "reservoir", &format!("bins={bins} no-grade=1"))["model_average"],
            expected,
            1e-4,
        );
    }
}

#[test]
fn a_formula_may_fail_at_an_end_that_is_never_taken() {
    let model = |cost: &str| format!("state x in [0, 1] \n next x = uniform(0, 1) \n cost = {cost}");
    assert_covered(&model("-log(x)"), "effort=1", 1.0, 1e-4);
    assert_covered(&model("1/sqrt(x)"), "effort=1", 2.0, 1e-3);
    for without_mean in ["1/x", "1/(1 - x)^2"] {
        let error = experiment(Verb::Solve, &model(without_mean), "effort=1").run().err().unwrap();
        assert!(error.message.starts_with("`cost` has no mean"), "{error}");
    }
}

#[test]
fn a_pole_in_a_state_counts_where_the_state_goes() {
    let model = |next: &str, cost: &str| {
        format!("state x in [0, 1] \n start x = 0.9 \n next x = {next} \n cost = {cost}")
    };
    for cost in ["1/abs(x - 1/pi)", "1/(x - 0.5)"] {
        let error = experiment(Verb::Solve, &model("uniform(0, 1)", cost), "effort=1").run().err().unwrap();
        assert!(error.message.starts_with("`cost` has no mean: it has no bound near x = 0."), "{error}");
    }
    let side = |length: f64| 10.0 * libm::pow(length, 0.1);
    let at = std::f64::consts::FRAC_1_PI;
    assert_covered(&model("uniform(0, 1)", "abs(x - 1/pi)^-0.9"), "effort=1", side(at) + side(1.0 - at), 0.1);
    let away = 2.0 * libm::log((1.0 - at) / (0.5 - at));
    assert_covered(&model("uniform(0.5, 1)", "1/abs(x - 1/pi)"), "effort=1", away, 1e-4);
}

#[test]
fn a_cost_without_a_mean_is_refused() {
    for cost in [
        "2^geometric(0.5)",
        "10^geometric(0.5)",
        "choice(-1, 1)*2^geometric(0.5)",
        "normal(0, 1)*2^geometric(0.5)",
        "exp(exponential(mean = 1))",
        "exp(normal(0, 1)^2/2)",
        "normal(0, 1)/normal(0, 1)",
        "1/normal(1, 1)",
        "1/uniform(0, 1)",
        "1/uniform(0, 1)^2",
        "1/exponential(mean = 1)",
        "1/uniform(0, 1) + exp(normal(0, 1))",
        "exp(normal(0, 1)) + 1/(uniform(0, 1) - 0.3)",
    ] {
        for settings in ["", "no-grade=1"] {
            let outcome = experiment(Verb::Solve, &one_step(cost), settings).run();
            let message = outcome.map_or_else(|error| error.message, |_| String::new());
            assert!(message.starts_with("`cost` has no mean at n = 0"), "{cost}: {message}");
        }
    }
}

#[test]
fn runs_without_a_mean_do_not_settle() {
    let through_the_state = "state x in [0, 1] \n next x = uniform(0, 1) \n cost = 1/x".to_owned();
    for model in
        ["2^geometric(0.5)", "normal(0, 1)/normal(0, 1)"].map(one_step).into_iter().chain([through_the_state])
    {
        for seed in 0..12 {
            let found = run(Verb::Evaluate, &model, &format!("steps=20000 seed={seed}"));
            assert_ne!(found["verdict"], "settles", "{model}");
            assert!(number(&found["evidence"]["heaviness"]) > 0.55, "{model}\n{}", found["evidence"]);
        }
    }
}

#[test]
fn rare_steps_count() {
    let next = |rare: &str| format!("state x in [0, 10] \n next x = {rare} else uniform(0, 10)");
    for (model, truth) in [
        (next("if bernoulli(1e-5) then 3.3") + "\n cost = 1e5*(x == 3.3)", 1.0),
        (next("if categorical(0.5, 1e-9, 0.5) == 1 then 3.3") + "\n cost = 1e9*(x == 3.3)", 1.0),
        // The atom that costs is reached only through another.
        (
            next("if x == 3.3 then 7.7 else if bernoulli(1e-6) then 3.3") + "\n cost = 1e6*(x == 7.7)",
            1.0 / (1.0 + 1e-6),
        ),
    ] {
        assert_covered(&model, "effort=1", truth, USEFUL * truth);
    }
    let far_out = next("if normal(0, 1) > 5 then 3.3") + "\n cost = 1e6*(x == 3.3)";
    assert_covered(&far_out, "bins=2", 0.286_651_571_879, 1e-4);
    // No simulation sees these steps, which does not make the grids wrong.
    let wandering = "state x in [-9, 9] clamped \n next x = x/2 + normal(0, 1) \n cost = 1e9*bernoulli(1e-9)";
    assert_covered(wandering, "effort=1", 1.0, 1e-6);
}
