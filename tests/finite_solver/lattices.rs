//! Lattices of many shapes, against product forms and other closed forms.

use longrun::solve::{FiniteModel, Method, Solution, occupancy};
use longrun::work::finish;
use rand::RngExt;

use crate::families::{assert_average, cost_of_serving_fast};
use crate::models::{Lattice, cyclic_network, random, sparse};
use crate::{assert_close, chosen_pairs, shares_from_first_state, solve_by};

fn plane(side: usize) -> Lattice {
    Lattice { sides: vec![side; 2], is_torus: false }
}

fn normalised(weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let weights: Vec<f64> = weights.collect();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

fn gibbs(energies: &[f64]) -> Vec<f64> {
    normalised(energies.iter().map(|energy| libm::exp(-energy)))
}

/// Solves a chain with these shares, checks its average, and returns the shares that were found.
#[track_caller]
fn solve_chain(model: &FiniteModel, expected: &[f64]) -> (Solution, Vec<f64>) {
    let solution = solve_by(model, Method::Automatic);
    assert_average(&solution, expected.iter().zip(model.costs()).map(|(share, cost)| share * cost).sum());
    let shares = shares_from_first_state(model, &solution.policy);
    (solution, shares)
}

/// Elimination finds even the least share to nearly all its digits.
#[track_caller]
fn assert_same_digits(actual: &[f64], expected: &[f64]) {
    let ratios: Vec<f64> = actual.iter().zip(expected).map(|(actual, expected)| actual / expected).collect();
    assert_close(&ratios, &vec![1.0; expected.len()], 1e-11);
}

/// g + h = c + P·h in every state, to the rounding of the values.
#[track_caller]
fn assert_equations_hold(model: &FiniteModel, solution: &Solution) {
    let expected = model.expect(&solution.relative_values);
    let largest = solution.relative_values.iter().copied().fold(1.0, f64::max);
    for (state, pair) in chosen_pairs(model, &solution.policy).into_iter().enumerate() {
        let residual =
            model.costs()[pair] + expected[pair] - solution.relative_values[state] - solution.averages[state];
        assert!(residual.abs() <= 1e-9 + 1e-14 * largest, "state {state} misses by {residual}");
    }
}

#[test]
fn a_closed_network_has_its_product_form() {
    // Each queue is the bottleneck in turn, so the busiest state comes anywhere in the order of elimination.
    // With the last two, the rarest state is visited once in 1e600 steps.
    let mild = [[1.0, 1.0, 1.0], [1.0, 2.0, 3.0], [3.0, 1.0, 2.0], [1.02, 1.01, 1.0], [9.0, 4.0, 1.0]];
    for rates in mild.into_iter().chain([[1.0, 500.0, 1e3], [500.0, 1.0, 1e3]]) {
        let (model, lengths) = cyclic_network(200, rates);
        let slowest = rates.into_iter().fold(f64::INFINITY, f64::min);
        let weight = |&[first, second]: &[usize; 2]| -> f64 {
            let queues = [first, second, 200 - first - second].into_iter().zip(rates);
            queues.map(|(length, rate)| libm::pow(slowest / rate, length as f64)).product()
        };
        let expected = normalised(lengths.iter().map(weight));
        let (solution, shares) = solve_chain(&model, &expected);
        assert_close(&shares, &expected, 1e-13);
        assert_equations_hold(&model, &solution);
    }
}

#[test]
fn walks_on_boxes_and_tori_with_jumps_have_the_gibbs_law() {
    let shapes: [(&[usize], &[isize]); 7] = [
        (&[120, 90], &[1]),
        (&[3, 4_000], &[1]),
        (&[20_000], &[1, 37]),
        (&[90, 90], &[1, 5]),
        (&[24, 22, 20], &[1]),
        (&[2, 100, 100], &[1]),
        (&[9, 9, 9, 9], &[1]),
    ];
    let mut random = random(5);
    for ((sides, steps), is_torus) in shapes.into_iter().flat_map(|shape| [(shape, false), (shape, true)]) {
        println!("{sides:?}, steps of {steps:?}, torus {is_torus}");
        let lattice = Lattice { sides: sides.to_vec(), is_torus };
        let energies: Vec<f64> = (0..lattice.count()).map(|_| random.random_range(0.0..2.0)).collect();
        let (model, expected) = (lattice.metropolis(steps, &energies), gibbs(&energies));
        assert_close(&solve_chain(&model, &expected).1, &expected, 1e-12);
    }
}

#[test]
fn deep_wells_are_weighed_to_full_accuracy() {
    // Crossing from one well to the next takes up to 1e60 steps.
    for (wells, depth) in [(1.0, 70.0), (2.0, 70.0), (5.0, 20.0), (25.0, 8.0)] {
        let lattice = plane(100);
        let energy = |state: usize| {
            let wave = |axis| libm::cos(0.0628 * wells * lattice.coordinate(state, axis) as f64);
            depth * (2.0 + wave(0) + wave(1)) + 1e-4 * state as f64
        };
        let energies: Vec<f64> = (0..lattice.count()).map(energy).collect();
        let (model, expected) = (lattice.metropolis(&[1], &energies), gibbs(&energies));
        let (solution, shares) = solve_chain(&model, &expected);
        assert_same_digits(&shares, &expected);
        assert_equations_hold(&model, &solution);
    }
}

#[test]
fn a_rugged_landscape_is_weighed_to_full_accuracy() {
    // Nearly every fifth state is a well of its own, more than can wait for the last front.
    let (lattice, mut random) = (plane(90), random(6));
    let energies: Vec<f64> = (0..lattice.count()).map(|_| random.random_range(0.0..40.0)).collect();
    let (model, expected) = (lattice.metropolis(&[1], &energies), gibbs(&energies));
    assert_same_digits(&solve_chain(&model, &expected).1, &expected);
}

#[test]
fn a_reset_to_one_state_gives_a_geometric_mean() {
    // Both coordinates only grow, so the first passes each value with one chance.
    let lattice = plane(130);
    for reset in [1e-9, 1e-3, 0.1] {
        let model = sparse(lattice.count(), |state| {
            let moves = vec![(lattice.step(state, 0, 1), 0.5), (lattice.step(state, 1, 1), 0.5), (0, reset)];
            vec![(lattice.coordinate(state, 0) as f64, moves)]
        });
        let mean = (1..130).map(|value| libm::pow(0.5 / (0.5 + reset), f64::from(value))).sum();
        assert_average(&solve_by(&model, Method::Automatic), mean);
    }
}

#[test]
fn a_walk_with_resets_has_the_mean_of_its_first_coordinate() {
    // From 0, the first coordinate's shares follow cosh(rate × the distance from the far edge).
    let lattice = plane(130);
    for reset in [1e-5, 1e-3] {
        let model = sparse(lattice.count(), |state| {
            let steps = lattice.neighbours(state, &[1]).into_iter().map(|next| (next, 1.0));
            vec![(lattice.coordinate(state, 0) as f64, steps.chain([(0, reset)]).collect())]
        });
        let rate = 2.0 * libm::asinh(reset.sqrt() / 2.0);
        let shares = normalised((0..130).map(|value| libm::cosh(rate * (129.5 - f64::from(value)))));
        let solution = solve_by(&model, Method::Automatic);
        assert_average(&solution, (0..).zip(shares).map(|(value, share)| f64::from(value) * share).sum());
        assert_equations_hold(&model, &solution);
    }
}

#[test]
fn a_walk_that_stops_keeps_its_mean_position() {
    // The first coordinate is a martingale. Every stop is a class of its own: on two edges, and some in between.
    let (lattice, mut random) = (plane(101), random(7));
    for share_of_stops in [0.0, 0.003, 0.2] {
        let position = |state: usize| lattice.coordinate(state, 0) as f64;
        let model = sparse(lattice.count(), |state| {
            let stops = position(state) % 100.0 == 0.0 || random.random_bool(share_of_stops);
            let next = if stops { vec![state] } else { lattice.neighbours(state, &[1]) };
            vec![(position(state), next.into_iter().map(|next| (next, 1.0)).collect())]
        });
        let solution = solve_by(&model, Method::Automatic);
        assert_close(&solution.averages, model.costs(), 1e-10);
        let start = vec![1.0 / lattice.count() as f64; lattice.count()];
        let shares = finish(occupancy(&model, &solution.policy, &start)).unwrap();
        let mean: f64 = shares.iter().zip(model.costs()).map(|(share, cost)| share * cost).sum();
        assert_close(&[mean], &[50.0], 1e-10);
    }
}

#[test]
fn two_controlled_queues_each_take_their_best_thresholds() {
    // The queues share no server, so the optimum is the sum of two.
    let (lattice, services) = (plane(110), [(0.2, 0.0), (0.35, 60.0)]);
    let model = sparse(lattice.count(), |state| {
        let action = |choice: usize| {
            let (mut cost, mut moves) = (0.0, Vec::new());
            for (axis, (service, price)) in
                [services[choice % 2], services[choice / 2]].into_iter().enumerate()
            {
                cost += lattice.coordinate(state, axis) as f64 + price;
                let (up, down) = (lattice.step(state, axis, 1), lattice.step(state, axis, -1));
                moves.extend([(up, 0.3), (down, service), (state, 0.7 - service)]);
            }
            (cost, moves)
        };
        (0..4).map(action).collect()
    });
    // Near a full buffer, it pays to slow down and turn customers away.
    let stretches = (0..=110).flat_map(|end| (0..end).map(move |start| start..end));
    let best = stretches.map(|fast| cost_of_serving_fast(fast, 110)).fold(f64::INFINITY, f64::min);
    for method in [Method::Automatic, Method::PolicyIteration] {
        let solution = solve_by(&model, method);
        assert_average(&solution, 2.0 * best);
        assert_equations_hold(&model, &solution);
    }
}

#[test]
fn a_stiff_lattice_in_three_dimensions_has_its_product_form() {
    // Too wide to eliminate at once, and each coordinate moves a hundred times as often as the next.
    let (lattice, loads) = (Lattice { sides: vec![30; 3], is_torus: false }, [0.8, 0.5, 0.25]);
    let model = sparse(lattice.count(), |state| {
        let along = |(axis, pace): (usize, f64)| {
            [(lattice.step(state, axis, 1), pace * loads[axis]), (lattice.step(state, axis, -1), pace)]
        };
        let moves = [1.0, 1e-2, 1e-4].into_iter().enumerate().flat_map(along);
        vec![((0..3).map(|axis| lattice.coordinate(state, axis) as f64).sum(), moves.collect())]
    });
    let weight =
        |state| (0..3).map(|axis| libm::pow(loads[axis], lattice.coordinate(state, axis) as f64)).product();
    let expected = normalised((0..lattice.count()).map(weight));
    assert_close(&solve_chain(&model, &expected).1, &expected, 1e-11);
}
