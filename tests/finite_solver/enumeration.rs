//! Small random models against every one of their policies, each evaluated by squaring its matrix.

use longrun::grid::Policy;
use longrun::solve::{FiniteModel, Ranking, break_ties, discounted, occupancy, recurrent_classes};
use longrun::work::finish;

use crate::models::{Dense, small, sparse, tied};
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

/// The total by which a policy's costs exceed its averages. The chain (I + P)/2 has no period, and twice the total.
fn bias(model: &FiniteModel, policy: &Policy) -> Vec<f64> {
    let (pairs, limit) = (chosen_pairs(model, policy), limit(model, policy));
    let states = pairs.len();
    // With D = (I + P)/2 − P*, the total is (I + D)(I + D²)(I + D⁴)… times the excess.
    let deviation = |from: usize| -> Vec<f64> {
        let row = model.dense_row(pairs[from]);
        (0..states).map(|to| (f64::from(from == to) + row[to]) / 2.0 - limit[from][to]).collect()
    };
    let mut power: Vec<Vec<f64>> = (0..states).map(deviation).collect();
    let excess = pairs.iter().zip(averages(model, policy));
    let mut total: Vec<f64> = excess.map(|(pair, average)| (model.costs()[*pair] - average) / 2.0).collect();
    while power.iter().flatten().any(|entry| entry.abs() > 1e-20) {
        total = power.iter().zip(&total).map(|(row, so_far)| so_far + dot(row, &total)).collect();
        let square = |row: &Vec<f64>| {
            (0..states).map(|to| (0..states).map(|via| row[via] * power[via][to]).sum()).collect()
        };
        power = power.iter().map(square).collect();
    }
    total
}

fn policies(model: &FiniteModel) -> impl Iterator<Item = Policy> {
    let mut policies = vec![Vec::new()];
    for state in 0..model.state_count() {
        let extended = |pair: usize| {
            policies.iter().map(move |policy: &Vec<usize>| [policy, &[model.action(pair)][..]].concat())
        };
        policies = model.pairs(state).flat_map(extended).collect();
    }
    policies.into_iter().map(Policy::from_iter)
}

fn least(values: impl Iterator<Item = Vec<f64>>) -> Vec<f64> {
    values.reduce(|a, b| a.iter().zip(b).map(|(a, b)| a.min(b)).collect()).unwrap()
}

pub fn optimum(model: &FiniteModel) -> Vec<f64> {
    least(policies(model).map(|policy| averages(model, &policy)))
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
        let ranking = finish(break_ties(&model, solution));
        assert_close(&averages(&model, &ranking.solution.policy), &optimum, 1e-8 * unit);
        assert_agrees_with_policy(&model, &ranking);
    }
}

#[track_caller]
fn assert_agrees_with_policy(model: &FiniteModel, Ranking { solution, q_values, .. }: &Ranking) {
    for (state, chosen) in chosen_pairs(model, &solution.policy).into_iter().enumerate() {
        assert_eq!(q_values[chosen], solution.relative_values[state]);
        assert!(model.pairs(state).all(|pair| q_values[pair] >= q_values[chosen]));
    }
}

/// Returns whether the solver's own policy had a worse bias, and whether ties remain.
fn check_bias(dense: &Dense, unit: f64, seed: u64) -> [bool; 2] {
    let model = FiniteModel::from_dense(dense).unwrap();
    let (optimum, slack) = (optimum(&model), 1e-7 * unit);
    let is_at_most = |values: Vec<f64>, most: &[f64]| values.iter().zip(most).all(|(a, b)| *a <= b + slack);
    let optimal = policies(&model).filter(|policy| is_at_most(averages(&model, policy), &optimum));
    let least_bias = least(optimal.map(|policy| bias(&model, &policy)));
    let floor = least_bias.iter().fold(f64::INFINITY, |a, b| a.min(*b));
    let mut found = Vec::new();
    let mut was_worse = false;
    for method in METHODS {
        println!("seed {seed}, {method:?}");
        let solution = solve_by(&model, method);
        was_worse |= !is_at_most(bias(&model, &solution.policy), &least_bias);
        let ranking = finish(break_ties(&model, solution));
        assert_agrees_with_policy(&model, &ranking);
        let (Ranking { solution, q_values, .. }, ties) = (&ranking, ranking.ties.clone().unwrap());
        assert_close(
            &solution.relative_values,
            &least_bias.iter().map(|b| b - floor).collect::<Vec<_>>(),
            slack,
        );
        let chosen = chosen_pairs(&model, &solution.policy);
        let is_marked = |pair: &usize| chosen.contains(pair) || ties.contains(pair);
        for policy in policies(&model).filter(|policy| chosen_pairs(&model, policy).iter().all(is_marked)) {
            assert_close(&averages(&model, &policy), &optimum, slack);
            assert_close(&bias(&model, &policy), &least_bias, slack);
        }
        for (state, average) in optimum.iter().enumerate() {
            for pair in model.pairs(state) {
                let is_losing = dot(&model.dense_row(pair), &optimum) > average + slack;
                assert_eq!(q_values[pair].is_infinite(), is_losing);
            }
        }
        found.push((0..model.pair_count()).filter(is_marked).collect::<Vec<_>>());
    }
    assert!(found.iter().all(|other| *other == found[0]), "{found:?}");
    [was_worse, found[0].len() > model.state_count()]
}

#[test]
fn ties_are_broken_by_the_least_bias() {
    let mut counts = [0; 2];
    for (seed, unit) in (0..3 * COUNT).zip([1.0, 0.1, 1e-9, 1e9].into_iter().cycle()) {
        let mut dense = if seed < COUNT { small(seed, 1.0) } else { tied(seed) };
        dense.iter_mut().flatten().for_each(|(cost, _)| *cost *= unit);
        for (count, is_so) in counts.iter_mut().zip(check_bias(&dense, unit, seed)) {
            *count += u32::from(is_so);
        }
    }
    assert!(counts.iter().all(|count| *count > 100), "too few models test anything: {counts:?}");
}

#[test]
fn a_distant_prize_is_fetched_only_if_it_is_worth_the_way() {
    // Waiting is free. A step on costs the toll and succeeds with this chance, and the last one earns 1.
    for (states, toll, chance) in [(300, 0.0, 1.0), (300, 0.0, 0.7), (300, 0.007, 1.0), (300, 0.007, 0.6)] {
        let end = states - 1;
        let model = sparse(states, |state| {
            let wait = (0.0, vec![(state, 1.0)]);
            let cost = if state + 1 == end { toll - chance } else { toll };
            let step = (cost, vec![(state + 1, chance), (state, 1.0 - chance)]);
            if state == end { vec![wait] } else { vec![wait, step] }
        });
        let is_worth_it = |state: usize| state < end && (end - state) as f64 * toll / chance < 1.0;
        let expected: Policy = (0..states).map(|state| usize::from(is_worth_it(state))).collect();
        for method in METHODS {
            let ranking = finish(break_ties(&model, solve_by(&model, method)));
            assert_eq!((&ranking.solution.policy, ranking.ties), (&expected, Some(Vec::new())), "{method:?}");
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
