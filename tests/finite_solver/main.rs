//! The finite solver against enumeration, closed forms and its own optimality equations.

mod checks;
mod enumeration;
mod families;
mod inflated;
mod interface;
mod lattices;
mod models;

use longrun::grid::Policy;
use longrun::solve::{FiniteModel, Method, Options, Row, Solution, StateRun, occupancy, optimise};
use longrun::work::finish;

const METHODS: [Method; 3] = [Method::Automatic, Method::PolicyIteration, Method::ValueIteration];

fn solve_by(model: &FiniteModel, method: Method) -> Solution {
    finish(optimise(model, Options { method, ..Options::default() })).unwrap()
}

fn shares_from_first_state(model: &FiniteModel, policy: &Policy) -> Vec<f64> {
    let start: Vec<f64> = (0..model.state_count()).map(|state| f64::from(state == 0)).collect();
    finish(occupancy(model, policy, &start)).unwrap()
}

fn paid_from_first_state(model: &FiniteModel, policy: &Policy) -> f64 {
    let shares = shares_from_first_state(model, policy);
    shares.iter().zip(chosen_pairs(model, policy)).map(|(share, pair)| share * model.costs()[pair]).sum()
}

fn chosen_pairs(model: &FiniteModel, policy: &Policy) -> Vec<usize> {
    policy.actions().enumerate().map(|(state, action)| model.find_pair(state, action).unwrap()).collect()
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!((actual - expected).abs() <= tolerance, "entry {index} is {actual}, not {expected}");
    }
}
