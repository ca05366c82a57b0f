//! Classic problems with known optima.

use super::*;

#[test]
fn inventory_with_backlog_has_the_known_reorder_levels() {
    let found = solve("inventory", "");
    assert_near(&found["optimal_average"], 35.0216, 5e-5);
    for (stock, order) in numbers(&found["states"][0]["values"]).into_iter().zip(numbers(&found["policy"])) {
        assert_eq!(order, if stock <= 6.0 { 40.0 - stock } else { 0.0 }, "at stock {stock}");
    }
    assert_eq!((number(&found["regret"]), number(&found["l_x"])), (0.0, 0.0));
}

#[test]
fn continuous_inventory_matches_its_closed_form() {
    // With exponential demand the order quantity is 2, s = ln(10/3), and the optimum is h·S.
    let optimum = libm::log(10.0 / 3.0) + 2.0;
    let found = solve("inventory-continuous", "");
    assert_near(
        &found["continuous_average"],
        optimum,
        number(&found["continuous_error"]).min(0.002 * optimum),
    );
    // The levels miss S by 0.004, which costs 1e-5.
    assert_near(&found["optimal_average"], optimum, number(&found["error"]) + 1e-5);
    assert_near(&found["reports"]["orders"], 1.0 / 3.0, 1e-9);
}

#[test]
fn lost_sales_match_for_each_lead_time() {
    let found = run(Verb::Sweep, "lost-sales", "over=lead_time=1:4:1");
    for (at, optimum) in [4.0407, 4.3953, 4.5987, 4.7285].into_iter().enumerate() {
        assert_near(&found["rows"][at]["optimal_average"], optimum, 5e-5);
    }
    assert_eq!(found["rows"][3]["policy"].as_array().unwrap().len(), 57_122);
}

#[test]
fn linear_quadratic_control_matches_riccati() {
    let golden = (1.0 + 5f64.sqrt()) / 2.0;
    let found = solve("linear-quadratic", "");
    assert_near(&found["continuous_average"], golden, number(&found["continuous_error"]).min(0.002 * golden));
    // Rounding the best action to levels Δ apart costs (1 + golden)·Δ²/12.
    assert_near(
        &found["optimal_average"],
        golden + (1.0 + golden) * 0.25 * 0.25 / 12.0,
        number(&found["error"]).min(5e-4),
    );
}

#[test]
fn the_fishery_is_the_same_with_allow() {
    let with_allow = "
        state x in [0.005, 7]
        action a in [0.005, 7]
        allow a <= x
        reward = 3*(cbrt(x - a + 0.5) - cbrt(0.5))
        next x = 1.1*a*exp(-0.1*a + uniform(0, 0.5))";
    for model in ["fishery", with_allow] {
        let found = solve(model, "bins=50 levels=120");
        assert_near(&found["optimal_average"], 0.442, 0.002 * 0.442);
    }
}

#[test]
fn finite_problems_come_out_to_their_digits() {
    assert_near(&solve("access-control", "")["optimal_average"], 2.747642, 5e-7);
    assert_near(&solve("forest", "")["optimal_average"], 3.24, 1e-10);
    assert_near(
        &solve("state s in 0..1 \n cost = s == 0 \n next s = 1 - s", "")["optimal_average"],
        0.5,
        1e-12,
    );
}

#[test]
fn two_islands_depend_on_the_start_and_say_so() {
    let islands = "state s in {left, right} \n cost = s == left \n next s = s";
    let found = solve(islands, "");
    assert_eq!((number(&found["model_average"]), numbers(&found["model_averages"])), (1.0, vec![1.0, 0.0]));
    assert!(found["notes"][0].as_str().unwrap().contains("depends on the start"));
    assert_eq!(solve(islands, "start=right")["optimal_average"], 0.0);
    assert_near(&solve(&format!("{islands} \n start s = bernoulli(0.3)"), "")["policy_average"], 0.7, 1e-12);
}

#[test]
fn a_queue_has_its_geometric_stationary_law() {
    let queue = "state n in 0..30 clamped \n cost = n \n next n = n + (if bernoulli(0.25) then 1 else -1) \n report empty = n == 0";
    let found = solve(queue, "");
    (0..10).for_each(|n| {
        assert_near(&found["stationary"][n], 2.0 / 3.0 * libm::pow(1.0 / 3.0, n as f64), 1e-12)
    });
    assert_near(&found["reports"]["empty"], 2.0 / 3.0, 1e-12);
    assert_near(&found["clamped"], 0.5, 1e-12);
}
