//! Hard families of models, against closed forms, published values and their dense expansions.

use std::ops::Range;

use longrun::grid::Policy;
use longrun::solve::{FiniteModel, Method, Solution, discounted};
use longrun::work::finish;
use rand::RngExt;

use crate::models::{
    banded, blocks, condition, expanded, linear_quadratic, lost_sales, queue, random, sparse,
};
use crate::{METHODS, assert_close, paid_from_first_state, shares_from_first_state, solve_by};

fn solve(model: &FiniteModel) -> Solution {
    solve_by(model, Method::Automatic)
}

/// The same average from every start, within a tight bracket.
#[track_caller]
pub fn assert_average(solution: &Solution, expected: f64) {
    assert!(!solution.depends_on_start());
    for [low, high] in &solution.brackets {
        let slack = 1e-13 * expected.abs();
        assert!(low - slack <= expected && expected <= high + slack, "{expected} is not in [{low}, {high}]");
        assert!(high - low <= 1e-9 * expected.abs().max(1.0), "[{low}, {high}] is wide");
    }
}

#[test]
fn two_islands_depend_on_the_start() {
    let model = sparse(3, |state| match state {
        2 => vec![(0.0, vec![(0, 1.0)]), (5.0, vec![(0, 1.0), (1, 3.0)])],
        _ => vec![(1.0 - state as f64, vec![(state, 1.0)])],
    });
    for method in METHODS {
        let solution = solve_by(&model, method);
        assert_eq!(solution.averages, [1.0, 0.0, 0.25]);
        assert_eq!(solution.policy, Policy::from_iter([0, 0, 1]));
        assert!(solution.depends_on_start());
    }
}

#[test]
fn a_long_cycle_averages_its_costs() {
    let model = sparse(70_000, |state| vec![((state % 7) as f64, vec![((state + 1) % 70_000, 1.0)])]);
    let solution = solve(&model);
    assert_average(&solution, 3.0);
    assert_close(&shares_from_first_state(&model, &solution.policy), &vec![1.0 / 7e4; 70_000], 1e-16);
}

#[test]
fn a_corridor_is_crossed_in_few_rounds() {
    let model = sparse(3_000, |state| {
        let rent = if state == 2_999 { 0.5 } else { 1.0 + state as f64 / 1e4 };
        let step = |next: usize| (5.0, vec![(next.min(2_999), 1.0)]);
        vec![(rent, vec![(state, 1.0)]), step(state.saturating_sub(1)), step(state + 1)]
    });
    let solution = solve(&model);
    assert_average(&solution, 0.5);
    assert_close(&solution.relative_values[..1], &[4.5 * 2_999.0], 1e-8);
    assert!(solution.iterations < 20);
}

#[test]
fn a_slowly_mixing_queue_has_a_geometric_law() {
    // With the second, the first state is visited once in 1e900 steps.
    for service in [0.301, 0.2] {
        let model = queue(5_000, 0.3, &[(service, 0.0)]);
        let top = if service < 0.3 { 4_999.0 } else { 0.0 };
        let weights: Vec<f64> =
            (0..5_000).map(|length| libm::pow(0.3 / service, f64::from(length) - top)).collect();
        let total: f64 = weights.iter().sum();
        let expected: Vec<f64> = weights.iter().map(|weight| weight / total).collect();
        let solution = solve(&model);
        assert_average(
            &solution,
            (0..).zip(&expected).map(|(length, share)| f64::from(length) * share).sum(),
        );
        assert_close(&shares_from_first_state(&model, &solution.policy), &expected, 1e-13);
    }
}

/// The average cost of a queue with arrivals at 0.3, and service at 0.2 or, at a price of 60, at 0.35.
pub fn cost_of_serving_fast(fast: Range<usize>, lengths: usize) -> f64 {
    let (mut weight, mut total, mut cost) = (1.0, 0.0, 0.0);
    for length in 0..lengths {
        total += weight;
        cost += weight * (length as f64 + if fast.contains(&length) { 60.0 } else { 0.0 });
        weight *= 0.3 / if fast.contains(&(length + 1)) { 0.35 } else { 0.2 };
    }
    cost / total
}

#[test]
fn a_controlled_queue_takes_the_best_threshold() {
    let best =
        (0..100).map(|threshold| cost_of_serving_fast(threshold..3_000, 3_000)).fold(f64::INFINITY, f64::min);
    for method in [Method::Automatic, Method::PolicyIteration] {
        assert_average(&solve_by(&queue(3_000, 0.3, &[(0.2, 0.0), (0.35, 60.0)]), method), best);
    }
}

#[test]
fn banded_models_agree_with_policy_iteration() {
    for seed in 0..150 {
        println!("seed {seed}");
        let model = banded(seed);
        let (solution, expected) = (solve(&model), solve_by(&model, Method::PolicyIteration));
        assert_close(&solution.averages, &expected.averages, 1e-9);
        assert_close(&[paid_from_first_state(&model, &solution.policy)], &expected.averages[..1], 1e-9);
        for ([low, high], [other_low, other_high]) in solution.brackets.iter().zip(&expected.brackets) {
            assert!(
                low <= other_high && other_low <= high,
                "[{low}, {high}] misses [{other_low}, {other_high}]"
            );
        }
    }
}

#[test]
fn two_deep_wells_share_the_time_evenly() {
    // Crossing the middle takes 1e60 steps.
    let model = sparse(400, |state| {
        let outward = if state < 200 { [2.0, 1.0] } else { [1.0, 2.0] };
        vec![(
            f64::from(state < 200),
            vec![(state.saturating_sub(1), outward[0]), ((state + 1).min(399), outward[1])],
        )]
    });
    let solution = solve(&model);
    assert_average(&solution, 0.5);
    assert_close(&shares_from_first_state(&model, &solution.policy)[399..], &[0.25], 1e-13);
}

#[test]
fn weakly_coupled_blocks_are_weighed_by_their_leaks() {
    for (count, size, coupling) in [(2, 3, 1e-7), (2, 3_000, 1e-7), (2, 3_000, 1e-12), (40, 30, 1e-7)] {
        let model = blocks(count, size, 2, coupling);
        let solution = solve(&model);
        let shares = shares_from_first_state(&model, &solution.policy);
        let harmonic: f64 = (1..=count).map(|block| 1.0 / block as f64).sum();
        let expected: Vec<f64> = (1..=count).map(|block| 1.0 / block as f64 / harmonic).collect();
        assert_close(
            &shares.chunks(size).map(|block| block.iter().sum()).collect::<Vec<_>>(),
            &expected,
            1e-11,
        );
        assert_close(&solution.averages[..1], &[paid_from_first_state(&model, &solution.policy)], 1e-10);
    }
}

#[test]
fn lost_sales_match_zipkin() {
    for (lead_time, expected) in [(1, 4.0407), (2, 4.3953), (3, 4.5987)] {
        let model = lost_sales(lead_time);
        for method in METHODS {
            assert_close(&solve_by(&model, method).averages[..1], &[expected], 5e-5);
        }
    }
}

#[test]
fn linear_quadratic_control_matches_riccati() {
    // The spacing of the actions costs about 0.002.
    let solution = solve(&linear_quadratic(201, 61, 1.0, 0.5));
    assert_close(&solution.averages[..1], &[1.618_034 * 0.25 + 0.002], 5e-4);
}

#[test]
fn an_unstable_system_with_traps_at_both_ends_is_solved() {
    for (points, levels, growth, deviation) in
        [(200, 11, 2.0, 0.1), (200, 11, 1.7, 0.05), (300, 21, 1.8, 0.1)]
    {
        let model = linear_quadratic(points, levels, growth, deviation);
        let (solution, other) = (solve(&model), solve_by(&model, Method::PolicyIteration));
        assert_close(&solution.averages, &other.averages, 1e-8);
        assert_close(&solution.averages[..1], &[paid_from_first_state(&model, &solution.policy)], 1e-8);
    }
}

#[test]
fn runs_agree_with_their_dense_expansion() {
    let mut random = random(3);
    for (bins, reset) in [(7, 0.1), (50, 0.1), (67, 0.0), (130, 1e-7), (201, 0.1)] {
        let widths = (0..bins).map(|_| libm::exp(random.random_range(-4.0..0.0))).collect();
        let model = condition(widths, &[-1.0, -0.3, 0.0, 0.3, 1.0], reset);
        let dense = expanded(&model);
        let expected = solve_by(&dense, Method::PolicyIteration);
        for method in METHODS {
            let solution = solve_by(&model, method);
            assert_close(&solution.averages, &expected.averages, 1e-9);
            assert_close(&solution.q_values(&model), &expected.q_values(&dense), 1e-7);
        }
        let shares = |model| shares_from_first_state(model, &expected.policy);
        assert_close(&shares(&model), &shares(&dense), 1e-10);
        let q_values = |model| finish(discounted(model, 0.999)).unwrap();
        assert_close(&q_values(&model), &q_values(&dense), 1e-7);
    }
}

#[test]
fn a_fine_grid_of_runs_stays_sparse() {
    // Always pushing down costs 7/11 on the continuum.
    let model = condition(vec![1e-5; 100_000], &[-1.0], 0.1);
    let solution = solve(&model);
    assert_close(&solution.averages[..1], &[7.0 / 11.0], 1e-5);
    assert!(solution.brackets[0][1] - solution.brackets[0][0] < 1e-10);
}

#[test]
fn large_islands_are_discounted_close_to_1() {
    let (model, discount) = (blocks(3, 1_000, 2, 0.0), 0.999_999);
    let q_values = finish(discounted(&model, discount)).unwrap();
    let values: Vec<f64> = q_values.chunks(2).map(|pair| pair[0].min(pair[1])).collect();
    let backups: Vec<f64> =
        model.expect(&values).iter().zip(model.costs()).map(|(next, cost)| cost + discount * next).collect();
    assert_close(&q_values, &backups, 1e-8);
}
