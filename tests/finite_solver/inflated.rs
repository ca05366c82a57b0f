//! Large models that behave exactly like small ones, so that enumeration checks the methods for large models.

use longrun::grid::Policy;
use longrun::solve::{FiniteModel, Method, Row, StateRun, recurrent_classes};

use rand::RngExt;

use crate::enumeration::{limit, optimum};
use crate::models::{Dense, random, small};
use crate::{assert_close, paid_from_first_state, shares_from_first_state, solve_by};

const COUNT: u64 = 400;

/// Makes each state a block of `size`. A move to a block lands on a few of its states, or on a run of them.
fn inflate(dense: &Dense, size: usize, with_runs: bool) -> FiniteModel {
    let mut random = random(7);
    let widths: Vec<f64> = (0..dense.len() * size).map(|_| random.random_range(0.01..1.0)).collect();
    let mut model = FiniteModel::new(widths.clone());
    for state in 0..widths.len() {
        for (action, (cost, row)) in dense[state / size].iter().enumerate() {
            let (mut states, mut probabilities, mut runs) = (Vec::new(), Vec::new(), Vec::new());
            for (block, probability) in row.iter().enumerate().filter(|(_, p)| **p > 0.0) {
                let mut place = || block * size + random.random_range(0..size);
                let (a, b) = (place(), place());
                states.extend([a as u32, b as u32]);
                probabilities.extend([probability / 4.0; 2]);
                let (start, end) = (a.min(b), a.max(b) + 1);
                if with_runs {
                    let density = probability / 2.0 / widths[start..end].iter().sum::<f64>();
                    runs.push(StateRun { start: start as u32, end: end as u32, density });
                } else {
                    states.push(place() as u32);
                    probabilities.push(probability / 2.0);
                }
            }
            model.push(
                state,
                action,
                *cost,
                Row { states: &states, probabilities: &probabilities, runs: &runs },
            );
        }
    }
    model
}

fn cases() -> impl Iterator<Item = (u64, FiniteModel, FiniteModel, usize)> {
    (0..COUNT).map(|seed| {
        let dense = small(seed, [1.0, 1e-7, 1.0, 1e-14, 1e-3][seed as usize % 5]);
        let size = [13, 40, 150][seed as usize % 3];
        (seed, FiniteModel::from_dense(&dense).unwrap(), inflate(&dense, size, seed % 2 == 0), size)
    })
}

#[test]
fn optima_match_enumeration() {
    for (seed, small, large, size) in cases() {
        let optimum: Vec<f64> = optimum(&small).iter().flat_map(|&average| vec![average; size]).collect();
        for method in [Method::Automatic, Method::PolicyIteration] {
            println!("seed {seed}, {method:?}");
            let solution = solve_by(&large, method);
            assert_close(&solution.averages, &optimum, 1e-8);
            assert_close(&[paid_from_first_state(&large, &solution.policy)], &optimum[..1], 1e-8);
            for ([low, high], optimum) in solution.brackets.iter().zip(&optimum) {
                assert!(low - 1e-13 <= *optimum && *optimum <= high + 1e-13, "{low} {optimum} {high}");
            }
        }
    }
}

#[test]
fn occupancy_matches_the_limit_of_powers() {
    for (seed, small, large, size) in cases() {
        println!("seed {seed}");
        let first = |model: &FiniteModel| Policy::from_iter(vec![0; model.state_count()]);
        let shares = shares_from_first_state(&large, &first(&large));
        let totals: Vec<f64> = shares.chunks(size).map(|block| block.iter().sum()).collect();
        assert_close(&totals, &limit(&small, &first(&small))[0], 1e-9);
        let recurrent = recurrent_classes(&large, &first(&large)).concat();
        assert!(
            (0..)
                .zip(&shares)
                .all(|(state, &share)| share == 0.0 || share > 0.0 && recurrent.contains(&state))
        );
    }
}
