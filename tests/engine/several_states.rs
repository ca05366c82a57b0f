//! The optimum and the regret with several real states, against truths that owe nothing to an interpolant.

use super::*;

/// Both averages of the case study with five bins and five levels.
const CASE_STUDY_OPTIMUM: f64 = 0.304_941_5;
const CASE_STUDY_POLICY: f64 = 0.333_369_5;

#[track_caller]
fn assert_covers(found: &Value, key: &str, truth: f64, largest_share: f64) {
    let error = number(&found[if key == "continuous_average" { "continuous_error" } else { "error" }]);
    assert_near(&found[key], truth, error);
    assert!(error <= largest_share * truth.abs(), "{key} has an error of {error}");
}

/// Each state feeds the one before it, and the action pushes the last.
fn regulator(states: usize, keep: f64, feed: f64, noise: f64) -> String {
    let mut text = String::from("action u in [-4, 4] levels 9 \n cost = u^2");
    text.extend((0..states).map(|at| format!(" + x{at}^2")));
    for at in 0..states {
        let input = if at + 1 < states { format!("{feed}*x{}", at + 1) } else { "u".into() };
        text += &format!("\n state x{at} in [-5, 5] bins 9 clamped");
        text += &format!("\n next x{at} = {keep}*x{at} + {input} + normal(0, {noise})");
    }
    text
}

/// Its optimum with any action, by iterating Riccati's equation.
fn riccati(states: usize, keep: f64, feed: f64, noise: f64) -> f64 {
    // Entry `at` of a row's product with the matrix of the dynamics.
    let moved = |row: &dyn Fn(usize) -> f64, at: usize| {
        keep * row(at) + if at > 0 { feed * row(at - 1) } else { 0.0 }
    };
    let (mut p, last) = (vec![vec![0.0; states]; states], states - 1);
    for _ in 0..1000 {
        let controlled = |i: usize, j: usize| p[i][j] - p[i][last] * p[last][j] / (1.0 + p[last][last]);
        let entry = |i: usize, j: usize| f64::from(i == j) + moved(&|k| moved(&|l| controlled(k, l), j), i);
        p = (0..states).map(|i| (0..states).map(|j| entry(i, j)).collect()).collect();
    }
    noise * noise * (0..states).map(|at| p[at][at]).sum::<f64>()
}

#[test]
fn regulators_reach_riccatis_optimum() {
    for (states, keep, largest_share) in [(2, 0.75, 3e-3), (3, 0.55, 1e-2)] {
        let found = solve(&regulator(states, keep, 0.4, 0.4), "effort=1");
        assert_covers(&found, "continuous_average", riccati(states, keep, 0.4, 0.4), largest_share);
        let [any, best, own] =
            ["continuous", "optimal", "policy"].map(|of| number(&found[format!("{of}_average")]));
        assert!(any < best && best < own, "{any}, {best} and {own} are out of order");
    }
}

fn two_machines() -> String {
    let machine = |x: &str, u: &str| {
        format!(
            "state {x} in [0, 1] bins 5 \n action {u} in {{-1, -0.5, 0, 0.5, 1}} \n let to_{x} = clamp({x} + {u}, 0, 1)
             next {x} = if bernoulli(0.1) then uniform(0, 1) else uniform(min({x}, to_{x}), max({x}, to_{x})) \n"
        )
    };
    machine("x", "u") + &machine("y", "v") + "cost = 0.7*(2 - x - y) + 0.2*(u + v + 2)"
}

#[test]
fn independent_machines_cost_twice_as_much_as_one() {
    let found = solve(&two_machines(), "");
    assert_covers(&found, "optimal_average", 2.0 * CASE_STUDY_OPTIMUM, 5e-2);
    assert_covers(&found, "policy_average", 2.0 * CASE_STUDY_POLICY, 5e-2);
}

#[test]
fn more_effort_narrows_the_error() {
    let model = regulator(2, 0.75, 0.4, 0.4).replace("[-4, 4] levels 9", "{-1, 0, 1}");
    let [rough, fine] = ["effort=1", "effort=3"].map(|effort| solve(&model, effort));
    assert!(number(&fine["error"]) < number(&rough["error"]) / 2.0);
    assert_near(&rough["optimal_average"], number(&fine["optimal_average"]), number(&rough["error"]));
}

#[test]
fn the_pendulum_agrees_with_interpolated_value_iteration() {
    // From an independent program, which is good to 0.003.
    let found = solve(&gallery_text("pendulum").replace("[-motor, motor] levels 5", "{-2, -1, 0, 1, 2}"), "");
    assert_near(&found["optimal_average"], 0.419, 0.003 + number(&found["error"]));
    assert!(number(&found["error"]) < 0.05 * number(&found["regret"]));
}

#[test]
fn the_mountain_car_agrees_with_a_search_over_its_pushes() {
    // From a beam search of the action sequences, for each of 1,000 starts.
    assert_covers(&solve(&gallery_text("mountain-car"), ""), "optimal_average", 0.010_136, 0.01);
}

#[test]
fn a_large_model_shows_its_optimum_before_its_policy() {
    let model = regulator(2, 0.75, 0.4, 0.4);
    let mut run = experiment(Verb::Solve, &model, "bins=36x36").start();
    while run.report().is_none() {
        run.advance().unwrap();
    }
    let first = run.report().unwrap().to_json();
    assert!(first["policy"].is_null());
    assert_covers(&first, "optimal_average", number(&solve(&model, "")["optimal_average"]), 0.05);
}

#[test]
fn a_narrow_prize_that_a_step_leads_to_is_not_ruled_out() {
    // Holding the action at 3 wins on every step, but the knots of x know nothing of the window in y.
    let model = "state x in [-1, 11] \n state y in [-1, 11] \n action u in 0..10
                 reward = if abs(y - 3) < 0.01 then 1 else 0.01*y
                 next x = u + uniform(-0.001, 0.001) \n next y = x";
    let noisy = model.replace("y = x", "y = x*uniform(0.999, 1.001)");
    let steep = model.replace("< 0.01", "< 1.5").replace("y = x", "y = clamp(3 + 200*(x - 3), -1, 11)");
    for model in [model, &noisy, &steep] {
        assert_covers(&solve(model, "effort=1"), "optimal_average", 1.0, 1.0);
    }
}

#[test]
fn a_real_action_without_noise_is_no_surer_than_the_knots() {
    // The best lot lasts seven steps, and is used up exactly.
    let model = "state x in [0, 30] clamped \n state due in [0, 20] \n action q in [0, 20]
                 next x = max(x + due - 1.3, 0) \n next due = q
                 cost = 10*(q > 0) + 0.3*max(x + due - 1.3, 0) + 50*max(1.3 - x - due, 0)";
    let truth = 10.0 / 7.0 + 0.3 * 1.3 * 3.0;
    assert_covers(&solve(model, ""), "continuous_average", truth, 0.15);
    // Noise in larger lots is never met.
    let rushed = model.replace("due = q", "due = q - max(q - 10, 0)*uniform(0, 1)");
    assert_covers(&solve(&rushed, ""), "continuous_average", truth, 0.15);
    // A yield that hardly varies changes the truth by less than 0.001.
    let yields =
        model.replace("due = q", "due = q*uniform(1, 1.0001)").replace("due in [0, 20]", "due in [0, 21]");
    assert_covers(&solve(&yields, ""), "continuous_average", truth, 0.15);
}

#[test]
fn noise_in_another_state_does_not_blur_a_brink() {
    // The best action is the brink itself, and z then has the mean 0.1*7.3/(1 - 0.5).
    let model =
        "state x in [0, 10] \n state y in [0, 10] \n state z in [-2, 5] clamped \n action u in [0, 10]
                 reward = (if y <= 7.3 then y else 0) - 0.1*z
                 next x = u \n next y = x \n next z = 0.5*z + 0.1*y + normal(0, 0.3)";
    assert_covers(&solve(model, ""), "continuous_average", 7.3 - 0.146, 0.35);
}

#[test]
fn noise_that_is_known_beforehand_does_not_blur_a_brink() {
    // Demand is announced a step ahead. The best order is that demand, or with whole orders the next whole number.
    let model =
        "state told in [2, 8] \n state due in [2, 8] \n state x in [0, 10] \n action u in [0, 10] levels 11
                 next told = uniform(2, 8) \n next due = told \n next x = u \n cost = u + ";
    let kinked = solve(&format!("{model} max(x - due, 0) + 9*max(due - x, 0)"), "");
    assert_covers(&kinked, "continuous_average", 5.0, 0.15);
    assert_covers(&solve(&format!("{model} 20*(x < due)"), ""), "optimal_average", 5.5, 0.01);
}

#[test]
fn a_distance_has_a_brink() {
    let model = "state x in [0, 10] \n state y in [0, 10] \n action u in [0, 10]
                 cost = 1 + sqrt((y - 7.3)^2) \n next x = u \n next y = x";
    assert_covers(&solve(model, ""), "continuous_average", 1.0, 0.05);
}

#[test]
fn orders_that_meet_noisy_demand_have_no_brink() {
    // A newsvendor faces three periods' demand, and the normal density at the 0.9 quantile is 0.175498.
    let model =
        "state x in [-10, 15] clamped \n state due in [0, 12] \n state sent in [0, 12] \n action q in [0, 12]
                 let net = x + due - normal(5, 1) \n cost = max(net, 0) + 9*max(-net, 0)
                 next x = net \n next due = sent \n next sent = q";
    assert_covers(&solve(model, ""), "continuous_average", 1.754_98 * 3f64.sqrt(), 0.02);
}

#[test]
fn a_sweep_of_four_states_picks_grids_that_fit() {
    let swept = run(Verb::Sweep, &regulator(4, 0.5, 0.3, 0.5), "no-grade=1");
    assert_eq!(swept["rows"].as_array().unwrap().len(), 4);
}

#[test]
fn a_prize_between_the_nodes_is_found() {
    // The second action lands on the prize, a disc that is far narrower than any grid's spacing.
    let model = "state x in [0, 1] \n state y in [0, 1] \n action aims in {false, true}
                 reward = 10*((x - 0.437)^2 + (y - 0.713)^2 < 0.004^2) - aims
                 next x = if aims then 0.437 + uniform(-0.002, 0.002) else uniform(0, 1)
                 next y = if aims then 0.713 + uniform(-0.002, 0.002) else uniform(0, 1)";
    let found = solve(model, "effort=1");
    assert_near(&found["optimal_average"], 9.0, number(&found["error"]).min(0.01));
}

#[test]
fn an_average_that_depends_on_the_start_is_that_of_the_start() {
    // No step crosses from one half to the other, and on the left the best is to aim low.
    let model = "state x in [0, 2] \n state y in [0, 1] \n action high in {false, true} \n start x = 0.5
                 cost = x + y
                 next x = uniform(0, 1) + (x > 1)
                 next y = uniform(0, 0.5) + 0.5*high";
    assert_covers(&solve(model, "effort=1"), "optimal_average", 0.75, 1e-2);
}

#[test]
fn a_sweep_grades_each_grid_against_one_optimum() {
    let model = regulator(2, 0.75, 0.4, 0.4).replace("[-4, 4] levels 9", "{-1, 0, 1}");
    let swept = run(Verb::Sweep, &model, "bins=5,15,45 effort=1");
    let points = swept["rows"].as_array().unwrap();
    let regrets: Vec<f64> = points.iter().map(|point| number(&point["regret"])).collect();
    assert!(regrets.is_sorted_by(|coarse, fine| coarse > fine), "{regrets:?}");
    assert_eq!(points[0]["optimal_average"], points[1]["optimal_average"]);
    assert!(number(&points[1]["error"]) < 0.2 * regrets[1]);
}

#[test]
fn a_delay_leaves_one_state_to_interpolate() {
    // An action takes two steps to arrive. Until then the noise cannot be answered, which adds its variance twice.
    let model = "state x in [-8, 8] clamped \n state y in [-8, 8] clamped \n state z in [-8, 8] clamped
                 action u in [-4, 4] levels 9 \n cost = x^2 + u^2
                 next x = x + y + normal(0, 0.5) \n next y = z \n next z = u";
    let found = solve(model, "");
    assert_covers(&found, "continuous_average", 0.25 * (2.0 + (1.0 + 5f64.sqrt()) / 2.0), 3e-3);
    assert!(number(&found["optimal_average"]) > number(&found["continuous_average"]));
}

#[test]
fn a_rounded_draw_keeps_its_chances() {
    // The last term is 1 one time in 11, and `y` is a sum of such terms, each half the one after.
    let model = "state x in [0, 1] \n state y in [0, 3] \n action high in {false, true} \n cost = x + y
                 next x = uniform(0, 0.5) + 0.5*high
                 next y = 0.5*y + uniform(0, 0.1) + floor(uniform(0, 1.1))";
    assert_covers(&solve(model, "effort=1"), "optimal_average", 0.25 + 2.0 * (0.05 + 1.0 / 11.0), 1e-2);
}

#[test]
fn values_that_jump_between_the_nodes_get_an_error_to_match() {
    // A battery leaks, so `allow` makes the values jump at ever more charges. The truths are from value iteration by an
    // independent program, with 25,601 charges.
    for (kept, truth) in [(0.98, 0.101_11), (0.95, 0.011_49)] {
        let model = format!(
            "state charge in [0, 4] \n state price in [-4, 4] clamped \n action bought in {{-1, 0, 1}}
             allow 0 <= charge + bought <= 4 \n start charge = 0
             reward = -bought*(5 + price) - 0.1*abs(bought)
             next charge = {kept}*(charge + bought) \n next price = 0.7*price + normal(0, 0.7)"
        );
        let found = solve(&model, "");
        let of_policy = number(&found["interval"][1]) - number(&found["policy_average"]);
        assert_near(&found["optimal_average"], truth, number(&found["error"]) - of_policy);
    }
}

#[test]
fn a_batch_as_large_as_some_range_is_no_angle() {
    // The best order is just short of one batch, and `x` is then 5 on average.
    let model =
        "state x in [0, 50] \n state y in [0, 10] \n action q in [0, 3] \n cost = 0.03*x + (q - 1.4)^2
                 next x = 10*floor(q) + y \n next y = uniform(0, 10)";
    assert_covers(&solve(model, "effort=1"), "continuous_average", 0.15 + 0.16, 1e-2);
}
