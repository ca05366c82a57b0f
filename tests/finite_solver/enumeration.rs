//! Small random models against every one of their policies, each evaluated by squaring its matrix.

use longrun::grid::Policy;
use longrun::solve::{FiniteModel, discounted, occupancy, recurrent_classes};
use longrun::work::finish;

use crate::models::{Dense, small};
use crate::{METHODS, assert_close, chosen_pairs, solve_by};

const COUNT: u64 = 600;

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// The limit of the powers of (I + P)/2, which is the Cesàro limit of P.
pub fn limit(model: &FiniteModel, policy: &Policy) -> Vec<Vec<f64>> {
    let states = policy.cell_count();
    let mut power: Vec<Vec<f64>> =
        chosen_pairs(model, policy).into_iter().map(|pair| model.dense_row(pair)).collect();
    (0..states).for_each(|state| power[state][state] += 1.0);
    for _ in 0..300 {
        let square = |row: &Vec<f64>| {
            let row: Vec<f64> =
                (0..states).map(|to| (0..states).map(|via| row[via] * power[via][to]).sum()).collect();
            let total: f64 = row.iter().sum();
            row.iter().map(|entry| if *entry < 1e-150 { 0.0 } else { entry / total }).collect()
        };
        let squared = power.iter().map(square).collect();
        if std::mem::replace(&mut power, squared) == power {
            break;
        }
    }
    power
}

fn averages(model: &FiniteModel, policy: &Policy) -> Vec<f64> {
    let costs: Vec<f64> = chosen_pairs(model, policy).into_iter().map(|pair| model.costs()[pair]).collect();
    limit(model, policy).iter().map(|shares| dot(shares, &costs)).collect()
}

pub fn optimum(model: &FiniteModel) -> Vec<f64> {
    let mut policies = vec![Vec::new()];
    for state in 0..model.state_count() {
        let extended = |pair: usize| {
            policies.iter().map(move |policy: &Vec<usize>| [policy, &[model.action(pair)][..]].concat())
        };
        policies = model.pairs(state).flat_map(extended).collect();
    }
    let least = |a: Vec<f64>, b: Vec<f64>| a.iter().zip(b).map(|(a, b)| a.min(b)).collect();
    policies.into_iter().map(|actions| averages(model, &Policy::from_iter(actions))).reduce(least).unwrap()
}

/// `unit` is the size of the costs that matter.
fn check(dense: &Dense, unit: f64, seed: u64) {
    let model = FiniteModel::from_dense(dense).unwrap();
    let optimum = optimum(&model);
    for method in METHODS {
        println!("seed {seed}, {method:?}");
        let solution = solve_by(&model, method);
        assert_close(&solution.averages, &optimum, 1e-8 * unit);
        assert_close(&averages(&model, &solution.policy), &optimum, 1e-8 * unit);
        for ([low, high], optimum) in solution.brackets.iter().zip(&optimum) {
            assert!(
                low - 1e-13 * unit <= *optimum && *optimum <= high + 1e-13 * unit,
                "{low} {optimum} {high}"
            );
        }
        let (q_values, values) = (solution.q_values(&model), &solution.relative_values);
        let next_averages = model.expect(&optimum);
        let slack = 1e-8 * unit + 1e-12 * values.iter().fold(0.0, |a: f64, b| a.max(*b));
        for (state, chosen) in chosen_pairs(&model, &solution.policy).into_iter().enumerate() {
            assert_close(&[q_values[chosen]], &[values[state]], slack);
            for pair in model.pairs(state).filter(|_| optimum.iter().all(|average| *average == optimum[0])) {
                assert!(q_values[pair] >= values[state] - slack || next_averages[pair] > optimum[state]);
            }
        }
    }
}

#[test]
fn periodic_multichain_and_tied_models() {
    (0..COUNT).for_each(|seed| check(&small(seed, 1.0), 1.0, seed));
}

#[test]
fn nearly_decomposable_models() {
    (1000..1000 + COUNT).for_each(|seed| check(&small(seed, 1e-7), 1.0, seed));
}

#[test]
fn badly_scaled_models() {
    for (seed, unit) in (2000..2000 + COUNT).zip([1e-9, 1e9, 0.0].into_iter().cycle()) {
        let mut dense = small(seed, 1.0);
        dense.iter_mut().flatten().for_each(|(cost, _)| *cost *= unit);
        check(&dense, unit, seed);
    }
}

#[test]
fn a_huge_penalty_on_a_bad_action_blurs_nothing() {
    for seed in 3000..3000 + COUNT {
        let mut dense = small(seed, 1.0);
        dense.iter_mut().for_each(|actions| actions.insert(0, (1e9, actions[0].1.clone())));
        dense.iter_mut().for_each(|actions| actions.truncate(3));
        check(&dense, 1.0, seed);
    }
}

#[test]
fn occupancy_and_classes_match_the_limit_of_powers() {
    for (seed, faint) in (0..COUNT).zip([1.0, 1e-7, 1e-14].into_iter().cycle()) {
        let model = FiniteModel::from_dense(&small(seed, faint)).unwrap();
        let states = model.state_count();
        let policy = Policy::from_iter(vec![0; states]);
        let classes = recurrent_classes(&model, &policy);
        for (state, expected) in limit(&model, &policy).iter().enumerate() {
            let start: Vec<f64> = (0..states).map(|other| f64::from(other == state)).collect();
            let shares = finish(occupancy(&model, &policy, &start)).unwrap();
            assert_close(&shares, expected, 1e-12);
            let visited: Vec<u32> =
                (0..states as u32).filter(|&other| shares[other as usize] > 0.0).collect();
            assert_eq!(
                classes.contains(&visited) && visited.contains(&(state as u32)),
                expected[state] > 0.0
            );
        }
    }
}

#[test]
fn discounted_values_solve_their_equation() {
    for (seed, discount) in (0..COUNT).zip([0.0, 0.5, 0.99, 0.999_999].into_iter().cycle()) {
        let model = FiniteModel::from_dense(&small(seed, 1.0)).unwrap();
        let q_values = finish(discounted(&model, discount)).unwrap();
        let least = |state| q_values[model.pairs(state)].iter().fold(f64::INFINITY, |a, b| a.min(*b));
        let values: Vec<f64> = (0..model.state_count()).map(least).collect();
        let backup = |pair| model.costs()[pair] + discount * dot(&model.dense_row(pair), &values);
        assert_close(&q_values, &(0..model.pair_count()).map(backup).collect::<Vec<_>>(), 5e-9);
    }
}
