//! Section 6 of Kara and Yüksel, against values that were computed independently.

use super::*;

/// Bins; the finite model's optimum; its policy's true cost; the optimum with exploration weights.
type Row = (usize, f64, f64, f64);

const THREE_ACTIONS: [Row; 10] = [
    (1, 0.3500000, 7.0 / 11.0, 0.350000),
    (2, 0.4129922, 0.4106231, 0.382329),
    (3, 0.3721766, 0.3699680, 0.349233),
    (4, 0.3537902, 0.3518498, 0.335881),
    (5, 0.3438460, 0.3421269, 0.329253),
    (8, 0.3315633, 0.3302608, 0.322280),
    (15, 0.3265541, 0.3256452, 0.321592),
    (20, 0.3268059, 0.3260212, 0.323088),
    (24, 0.3265194, 0.3262540, 0.324393),
    (40, 0.3259643, 0.3258521, 0.325134),
];

const FIVE_ACTIONS: [Row; 10] = [
    (1, 0.3500000, 7.0 / 11.0, 0.350000),
    (2, 0.4129922, 0.4106231, 0.388896),
    (3, 0.3666328, 0.3673887, 0.346244),
    (4, 0.3464227, 0.3468618, 0.329980),
    (5, 0.3342446, 0.3333695, 0.320429),
    (8, 0.3181003, 0.3173135, 0.309086),
    (15, 0.3082852, 0.3076502, 0.303411),
    (20, 0.3063963, 0.3058565, 0.302748),
    (24, 0.3057193, 0.3052336, 0.302692),
    (40, 0.3054935, 0.3051249, 0.303693),
];

const TABLES: [(usize, f64, [Row; 10]); 2] = [(3, 0.3256268, THREE_ACTIONS), (5, 0.3049415, FIVE_ACTIONS)];
const BINS: &str = "bins=1,2,3,4,5,8,15,20,24,40";
/// How far the independent values may be from the truth.
const THEIR_ERROR: f64 = 2e-7;

#[test]
fn every_row_holds_within_its_reported_error() {
    for (levels, optimum, rows) in TABLES {
        let swept = run(Verb::Sweep, "case-study", &format!("{BINS} levels={levels}"));
        for (found, (bins, model_average, policy_average, _)) in
            swept["rows"].as_array().unwrap().iter().zip(rows)
        {
            let error = number(&found["error"]) + THEIR_ERROR;
            assert_eq!(found["bins"], bins);
            assert_near(&found["l_x"], 0.5 / bins as f64, 1e-15);
            assert_near(&found["model_average"], model_average, 3e-7);
            assert_near(
                &found["policy_average"],
                policy_average,
                if bins == 1 { error } else { error.min(5e-7) },
            );
            assert_near(&found["optimal_average"], optimum, error.min(1e-6));
            assert_near(&found["regret"], policy_average - optimum, error + THEIR_ERROR);
            assert!(error < if bins == 1 { 5e-5 } else { 3e-6 }, "{bins} bins have an error of {error}");
        }
    }
}

#[test]
fn exploration_weights_give_the_limits_of_algorithm_2() {
    for (levels, _, rows) in TABLES {
        let swept =
            run(Verb::Sweep, "case-study", &format!("{BINS} levels={levels} weights=exploration no-grade=1"));
        for (found, (.., limit)) in swept["rows"].as_array().unwrap().iter().zip(rows) {
            assert_near(&found["model_average"], limit, 1e-5);
        }
    }
}

#[test]
fn five_bins_give_the_known_policies_and_relative_values() {
    for (actions, policy, values) in [
        ("actions=-1,0,1", [1.0, 1.0, 1.0, 1.0, 0.0], [1.359894, 1.077696, 0.784986, 0.469722, 0.0]),
        ("levels=5", [1.0, 1.0, 0.5, 0.5, 0.0], [1.272576, 0.988154, 0.61993, 0.331568, 0.0]),
    ] {
        let found = solve("case-study", &format!("bins=5 no-grade=1 {actions}"));
        assert_eq!(numbers(&found["policy"]), policy);
        (0..5).for_each(|bin| assert_near(&found["relative_values"][bin], values[bin], 2e-6));
        assert!(found["policy_average"].is_null());
    }
}

#[test]
fn threshold_policies_cost_what_the_closed_form_says() {
    let cost = |s: f64| {
        0.7 * (0.1 * (1.0 - libm::pow(s, 1.1)) / 1.1 + libm::pow(s, 1.1) / 2.0) + 0.4
            - 0.2 * libm::pow(s, 0.1)
    };
    for row in run(Verb::Sweep, "case-study", "bins=2..33 levels=3")["rows"].as_array().unwrap() {
        let policy = numbers(&row["policy"]);
        let resting = policy.iter().filter(|action| **action == 0.0).count() as f64 / policy.len() as f64;
        assert_near(&row["policy_average"], cost(resting), 1e-7);
        assert_near(&row["optimal_average"], cost(4.0 / 63.0), number(&row["error"]));
    }
}

#[test]
fn centre_weights_match_a_hand_computation() {
    // From 1/4 a push reaches the upper bin with probability 0.9·2/3 + 0.05; from 3/4 resting stays with 0.95.
    let lower_share = 0.05 / (0.05 + 0.65);
    let expected = lower_share * (0.7 * 0.75 + 0.4) + (1.0 - lower_share) * (0.7 * 0.25 + 0.2);
    assert_near(
        &solve("case-study", "bins=2 levels=3 weights=centre no-grade=1")["model_average"],
        expected,
        1e-11,
    );
}

#[test]
fn continuous_actions_approach_their_optimum() {
    let found = solve("case-study", "");
    assert_near(&found["continuous_average"], 0.282, 5e-4);
    assert!(number(&found["continuous_error"]) < 5e-3);
}

#[test]
fn each_learner_ends_near_its_own_limit() {
    for (learner, levels, limit) in
        [("sync", 3, 0.3537902), ("sync", 5, 0.3464227), ("async", 3, 0.335881), ("async", 5, 0.329980)]
    {
        let found = run(Verb::Learn, "case-study", &format!("bins=4 levels={levels} learner={learner}"));
        assert_near(&found["limit_average"], limit, 1e-5);
        assert_near(&found["average"], limit, 1e-3);
        assert!(number(&found["span_error"]) < 0.03);
        assert_near(&found["policy_average"], if levels == 3 { 0.3518498 } else { 0.3468618 }, 1e-6);
    }
}

#[test]
fn the_papers_shift_crawls_and_says_so() {
    let found = run(Verb::Learn, "case-study", "bins=4 levels=3 delta=paper steps=1e5 no-grade=1");
    assert!(found["method"].as_str().unwrap().contains("δ = 0.0225"));
    assert!(number(&found["average"]) < 0.1 && number(&found["span_error"]) < 0.1);
    assert!(found["notes"][0].as_str().unwrap().contains("not converged"));
}
