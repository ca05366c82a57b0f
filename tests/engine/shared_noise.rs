//! Many actions over the same draws, and draws with many outcomes.

use longrun::ErrorKind;

use super::*;

/// Two perishable products, after Hendrix and others. Half of the second's unmet demand turns to the first.
const PRODUCTS: &str = "param most = 10 \n param waste = 0
    state a_new in 0..most \n state a_old in 0..most \n state b_new in 0..most \n state b_old in 0..most
    action qa in 0..most \n action qb in 0..most
    let db = poisson(5)
    let sold_b = min(db, b_new + b_old)
    let sold_a = min(poisson(5) + binomial(db - sold_b, 0.5), a_new + a_old)
    reward = sold_a + sold_b - 0.5*(qa + qb) - waste*max(a_old - sold_a, 0)
    next a_new = qa \n next a_old = a_new - max(sold_a - a_old, 0)
    next b_new = qb \n next b_old = b_new - max(sold_b - b_old, 0)";

#[test]
fn two_products_have_the_optimum_that_mdpax_finds() {
    assert_near(&solve(PRODUCTS, "")["optimal_average"], 4.5032, 5e-5);
}

#[test]
fn shared_rows_and_costs_are_those_of_plain_enumeration() {
    let finite = experiment(Verb::Export, PRODUCTS, "set.most=3 set.waste=0.3").export().unwrap();
    let factorial = |n: usize| (1..=n).map(|k| k as f64).product::<f64>();
    let poisson = |k: usize| libm::exp(k as f64 * libm::log(5.0) - 5.0) / factorial(k);
    let binomial = |n: usize, k: usize| factorial(n) / factorial(k) / factorial(n - k) / libm::exp2(n as f64);
    for pair in (0..finite.pair_count()).step_by(97) {
        let [a_new, a_old, b_new, b_old, qa, qb] = [10, 8, 6, 4, 2, 0].map(|shift| pair >> shift & 3);
        let (mut row, mut reward) = (vec![0.0; 256], -0.5 * (qa + qb) as f64);
        for (da, db) in (0..36).flat_map(|da| (0..36).map(move |db| (da, db))) {
            let sold_b = db.min(b_new + b_old);
            for turned in 0..=db - sold_b {
                let chance = poisson(da) * poisson(db) * binomial(db - sold_b, turned);
                let sold_a = (da + turned).min(a_new + a_old);
                let [left_a, left_b] =
                    [a_new - sold_a.saturating_sub(a_old), b_new - sold_b.saturating_sub(b_old)];
                row[64 * qa + 16 * left_a + 4 * qb + left_b] += chance;
                reward += chance * ((sold_a + sold_b) as f64 - 0.3 * a_old.saturating_sub(sold_a) as f64);
            }
        }
        assert!((finite.costs()[pair] + reward).abs() < 1e-12, "pair {pair}");
        assert!(finite.dense_row(pair).iter().zip(row).all(|(found, plain)| (found - plain).abs() < 1e-13));
    }
}

#[test]
fn merged_draws_keep_their_faults_and_their_tails() {
    let with =
        |lines: &str| format!("state x in 0..299 \n let d = geometric(0.5) + binomial(9, 0.5) \n {lines}");
    for lines in ["cost = 0 \n next x = max(x, d) + (d == 3)", "cost = max(x, 2^d) \n next x = x"] {
        assert_eq!(
            experiment(Verb::Solve, &with(lines), "").run().unwrap_err().kind,
            ErrorKind::Fault,
            "{lines}"
        );
    }
    // E 1.9^d = 0.5/(1 − 0.95) × 1.45⁹, a twelfth of which lies beyond the usual listing.
    let expected = 10.0 * libm::pow(1.45, 9.0);
    let solved = solve(&with("cost = max(x, 1.9^d) \n next x = 0"), "");
    assert_near(&solved["optimal_average"], expected, 1e-6 * expected);
}

#[test]
fn a_certain_step_past_its_range_counts_as_clamped() {
    let model = "state x in 0..299 clamped \n state y in 0..1 \n cost = y \n next x = x + 1 \n next y = bernoulli(0.25)";
    let solved = solve(model, "");
    assert_near(&solved["clamped"], 1.0, 1e-12);
    assert_near(&solved["optimal_average"], 0.25, 1e-12);
}

#[test]
fn a_refusal_names_what_the_model_has() {
    let hint = |model: &str, settings: &str| {
        let error = experiment(Verb::Solve, model, settings).run().unwrap_err();
        assert_eq!(error.kind, ErrorKind::TooLarge);
        error.hint.unwrap()
    };
    for most in [15, 20, 60] {
        let hint = hint(PRODUCTS, &format!("set.most={most}"));
        assert!(hint.starts_with("narrow") && !hint.contains("bins") && !hint.contains("levels"), "{hint}");
    }
    let noisy = "state x in [0, 1] clamped \n cost = x \n next x = x + normal(0, 0.1)";
    assert_eq!(hint(noisy, "bins=100000"), "lower `bins`");
}

#[test]
fn a_long_choice_has_its_mean() {
    let squares: Vec<String> = (0..1000).map(|at| (at * at % 37).to_string()).collect();
    let mean = (0..1000).map(|at| f64::from(at * at % 37)).sum::<f64>() / 1000.0;
    let model = format!("state x in 0..36 \n cost = x \n next x = choice({})", squares.join(", "));
    assert_near(&solve(&model, "")["optimal_average"], mean, 1e-9);
}

#[test]
fn a_very_skewed_beta_law_serves_as_noise() {
    let solved =
        solve("state x in [0, 10] clamped \n cost = x \n next x = x/2 + 100*beta(0.5, 1000)", "effort=1");
    assert!(number(&solved["error"]) < 1e-3);
    assert_near(&solved["optimal_average"], 200.0 * 0.5 / 1000.5, number(&solved["error"]));
}
