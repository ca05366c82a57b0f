//! Finite models against probabilities worked out by hand.

use longrun::experiment::gallery;
use longrun::solve::FiniteModel;

use super::*;

#[track_caller]
fn finite(model: &str, settings: &str) -> FiniteModel {
    experiment(Verb::Export, model, settings).export().unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_row(finite: &FiniteModel, pair: usize, expected: &[f64], tolerance: f64) {
    let row = finite.dense_row(pair);
    assert!(
        row.len() == expected.len() && row.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
        "{row:?}"
    );
}

fn normal_cdf(z: f64) -> f64 {
    libm::erfc(-z / 2f64.sqrt()) / 2.0
}

fn next_states(model: &FiniteModel, pair: usize) -> Vec<usize> {
    model.row(pair).singles().map(|(next, _)| next).collect()
}

#[test]
fn affine_noise_uses_the_exact_distribution() {
    let model = finite("state x in [-1, 1] bins 4 clamped \n cost = 0 \n next x = normal(0.1, 0.5)", "");
    let below = [0.0, normal_cdf(-1.2), normal_cdf(-0.2), normal_cdf(0.8), 1.0];
    assert_row(&model, 0, &[0, 1, 2, 3].map(|bin| below[bin + 1] - below[bin]), 1e-10);
}

#[test]
fn bent_noise_is_followed() {
    let model = finite("state x in [0, 1] bins 4 \n cost = 0 \n next x = uniform(0, 1)^2", "");
    assert_row(
        &model,
        0,
        &[0, 1, 2, 3].map(|bin| (f64::from(bin + 1) / 4.0).sqrt() - (f64::from(bin) / 4.0).sqrt()),
        1e-4,
    );
}

#[test]
fn a_deterministic_move_spreads_a_bin() {
    let model = finite("state x in [0, 1] bins 10 clamped \n cost = 0 \n next x = x + 0.137", "");
    assert_row(&model, 2, &[0.0, 0.0, 0.0, 0.63, 0.37, 0.0, 0.0, 0.0, 0.0, 0.0], 1e-8);
    // A move of exactly one bin leaks into no other.
    let model = finite("state x in [0, 1] bins 10 clamped \n cost = 0 \n next x = x + 0.1", "");
    (0..9).for_each(|bin| assert_eq!(next_states(&model, bin), [bin + 1]));
}

#[test]
fn an_atom_on_an_edge_belongs_to_the_bin_below() {
    for (value, bin) in [("0", 0), ("0.2", 0), ("0.6", 2), ("0.1*6", 2), ("0.6000001", 3), ("1", 4)] {
        assert_eq!(
            next_states(&finite(&format!("state x in [0, 1] bins 5 \n cost = 0 \n next x = {value}"), ""), 0),
            [bin]
        );
    }
}

#[test]
fn independent_draws_multiply_and_a_shared_one_does_not() {
    let two = "state x in [0, 1] bins 2 \n state y in [0, 1] bins 2 \n cost = 0";
    let independent = finite(&format!("{two} \n next x = uniform(0, 0.8) \n next y = uniform(0.4, 0.9)"), "");
    assert_row(&independent, 0, &[0.625 * 0.2, 0.625 * 0.8, 0.375 * 0.2, 0.375 * 0.8], 1e-10);
    let shared = finite(&format!("{two} \n let w = uniform(0, 1) \n next x = w \n next y = 0.8*(1 - w)"), "");
    assert_row(&shared, 0, &[0.125, 0.375, 0.5, 0.0], 1e-10);
}

#[test]
fn continuous_draws_into_integer_states_are_exact() {
    let state = "state n in 0..2 \n cost = 0";
    let thresholds = format!(
        "{state} \n let r = uniform(0, 1) \n next n = if r < 0.3 then 0 else if r < 0.3001 then 1 else 2"
    );
    assert_row(&finite(&thresholds, ""), 0, &[0.3, 0.0001, 0.6999], 1e-11);
    assert_row(&finite(&format!("{state} \n next n = floor(uniform(0, 3))"), ""), 0, &[1.0 / 3.0; 3], 1e-11);
    assert_row(
        &finite(&format!("{state} \n next n = 1 + sign(normal(0, 1))"), ""),
        0,
        &[0.5, 0.0, 0.5],
        1e-11,
    );
    let coins = format!("{state} \n next n = (uniform(0, 1) < 0.3) + (0.9 < uniform(0, 1))");
    assert_row(&finite(&coins, ""), 0, &[0.63, 0.34, 0.03], 1e-14);
}

#[test]
fn a_draw_may_set_the_law_of_another() {
    // Thinning a binomial, and a beta-binomial that is uniform.
    let thinned = finite("state n in 0..2 \n cost = 0 \n next n = binomial(binomial(2, 0.5), 0.5)", "");
    assert_row(&thinned, 0, &[0.5625, 0.375, 0.0625], 1e-14);
    assert_row(
        &finite("state n in 0..3 \n cost = 0 \n next n = binomial(3, uniform(0, 1))", ""),
        0,
        &[0.25; 4],
        1e-10,
    );
}

#[test]
fn a_bin_offers_what_any_of_its_points_allows_and_falls_back_to_the_nearest() {
    let model = finite(
        "state x in [0, 1] bins 2 \n action u in {0, 0.3, 0.6} \n allow u <= x \n cost = u \n next x = x - u",
        "",
    );
    assert_eq!((model.pairs(0).len(), model.pairs(1).len()), (2, 3));
    // Below 0.3 the action 0.3 becomes 0; between 0.5 and 0.6 the action 0.6 becomes 0.3.
    let expected = [0.0, 0.4 * 0.3, 0.0, 0.3, 0.2 * 0.3 + 0.8 * 0.6];
    model
        .costs()
        .iter()
        .zip(expected)
        .for_each(|(cost, expected)| assert!((cost - expected).abs() < 1e-6, "{cost}"));
}

#[test]
fn a_uniform_reset_takes_a_few_entries_however_many_bins_there_are() {
    let model = finite("case-study", "bins=5000");
    assert!(model.entry_count() < 8 * model.pair_count());
}

#[test]
fn every_gallery_row_sums_to_one() {
    for entry in gallery::entries().iter().filter(|entry| entry.verb != Verb::Evaluate) {
        assert_rows_sum_to_one(&finite(entry.id, ""), 1e-11, entry.id);
    }
}

#[test]
fn exploration_weights_follow_an_explore_line() {
    // Exploration tries 1 only in the top quarter, so that action's cost is the mean of x there.
    let model = "state x in [0, 1] bins 1 \n action u in 0..1 \n explore u = x > 0.75 \n cost = x \n next x = uniform(0, 1)";
    let costs = finite(model, "weights=exploration").costs().to_vec();
    assert!((costs[0] - 0.375).abs() < 1e-9 && (costs[1] - 0.875).abs() < 1e-9, "{costs:?}");
    let learned = run(Verb::Learn, model, "steps=20000 no-grade=1");
    assert_near(&learned["average"], 0.375, 5e-3);
}

#[test]
fn rows_that_share_their_noise_are_the_same_as_if_each_were_integrated() {
    let model = |unused: &str| {
        format!(
            "state a in 0..4 clamped \n state b in {{5, 1, 3}} \n state c in 0..6 \n action u in 0..3 \n action v in 0..1
            allow u <= c \n let d = binomial(2, 0.3 + 0.2*v{unused})
            cost = b + u \n report met = min(a, d) \n next a = a - d + 1 \n next b = [5, 1, 3, 1][u] \n next c = mod(c + b, 7)"
        )
    };
    // The second makes the noise seem to depend on everything.
    let [shared, each] = ["", " + (b + c + u < 0)"].map(|unused| finite(&model(unused), ""));
    assert_eq!(shared.pair_count(), each.pair_count());
    for pair in 0..each.pair_count() {
        assert_row(&shared, pair, &each.dense_row(pair), 1e-15);
        assert!((shared.costs()[pair] - each.costs()[pair]).abs() < 1e-14);
    }
    let [shared, each] = ["", " + (b + c + u < 0)"].map(|unused| solve(&model(unused), ""));
    assert_near(&shared["reports"]["met"], number(&each["reports"]["met"]), 1e-12);
    assert_near(&shared["clamped"], number(&each["clamped"]), 1e-12);
}

#[test]
fn rows_that_meet_their_noise_alike_are_each_right() {
    // All levels below the stock are the same to the demand, and so are all stocks below a level.
    let model = finite(
        "state x in [0, 4] bins 8 clamped \n action level in [0, 4] levels 9
        let left = max(x, level) - exponential(mean = 1) \n cost = max(-left, 0) \n next x = left",
        "",
    );
    for (bin, level) in (0..8).flat_map(|bin| (0..9).map(move |level| (bin, level))) {
        let beyond = |stock: usize| libm::exp(-0.5 * stock as f64);
        let shortage = if level > bin { beyond(level) } else { 2.0 * (beyond(bin) - beyond(bin + 1)) };
        assert!((model.costs()[9 * bin + level] - shortage).abs() < 1e-5 * shortage, "{bin}, {level}");
        let lowest = if bin + level == 0 { 1.0 } else { shortage * libm::exp(0.5) };
        assert!((model.dense_row(9 * bin + level)[0] - lowest).abs() < 1e-8, "{bin}, {level}");
    }
}
