//! Ties, guesses, traces and refusals.

use longrun::ErrorKind;
use longrun::grid::Policy;
use longrun::solve::{FiniteModel, Method, Options, Row, discounted, occupancy, optimise};
use longrun::work::finish;

use crate::models::{blocks, condition, sparse};
use crate::{METHODS, assert_close, shares_from_first_state, solve_by};

#[test]
fn the_first_tied_action_is_chosen() {
    // The last two actions lead to states that are alike, and their costs differ by rounding.
    for (states, unit) in [(4, 1.0), (4, 1e-9), (300, 1.0), (300, 1e9)] {
        let model = sparse(states, |state| {
            let toward = |side: usize| {
                (0..5).map(|k| ((state / 2 * 7 + k * k) % (states / 2) * 2 + side, 1.0)).collect()
            };
            let cost = |extra: f64| unit * ((state / 2 % 3) as f64 + extra);
            vec![(cost(1.0), toward(0)), (cost(0.1 + 0.2), toward(0)), (cost(0.3), toward(1))]
        });
        for method in METHODS {
            assert!(solve_by(&model, method).policy.actions().all(|action| action == 1));
        }
    }
}

#[test]
fn a_model_that_costs_nothing_is_solved_exactly_from_any_guess() {
    for states in [1, 200] {
        let model = sparse(states, |state| vec![(0.0, vec![(state * 31 % states, 1.0), (0, 1.0)]); 2]);
        let guess: Vec<f64> = (0..states).map(|state| state as f64).collect();
        for method in METHODS {
            let solution =
                finish(optimise(&model, Options { method, guess: Some(&guess), ..Options::default() }))
                    .unwrap();
            assert_eq!(solution.brackets, vec![[0.0; 2]; states]);
            assert_eq!(solution.relative_values, vec![0.0; states]);
        }
    }
}

#[test]
fn a_good_guess_saves_the_work() {
    let model = condition(vec![1.0; 1_000], &[-1.0, -0.5, 0.0, 0.5, 1.0], 0.1);
    let cold = solve_by(&model, Method::Automatic);
    let warm = finish(optimise(&model, Options { guess: Some(&cold.relative_values), ..Options::default() }))
        .unwrap();
    assert!(cold.iterations <= 10);
    assert_eq!((warm.iterations, warm.policy), (1, cold.policy));
}

#[test]
fn a_tolerance_stops_sooner_around_the_same_optimum() {
    let model = blocks(1, 500, 3, 0.0);
    let optimum = solve_by(&model, Method::PolicyIteration).averages[0];
    for method in [Method::Automatic, Method::ValueIteration] {
        let solution =
            finish(optimise(&model, Options { method, tolerance: 1e-4, ..Options::default() })).unwrap();
        let [low, high] = solution.brackets[0];
        assert!((low..=high).contains(&optimum) && (1e-7..=1e-4).contains(&(high - low)), "[{low}, {high}]");
    }
}

#[test]
fn shifted_rows_act_as_if_written_out() {
    let (mut shared, mut written) = (FiniteModel::new(vec![1.0; 90]), FiniteModel::new(vec![1.0; 90]));
    let row = Row { states: &[0, 7, 30], probabilities: &[0.5, 0.3, 0.2], runs: &[] };
    let stored = shared.store(row);
    for (state, action) in (0..90).flat_map(|state| [(state, 0), (state, 1)]) {
        let (cost, shift) = ((state * (3 + action) % 11) as f64, ((state * 7 + 13 * action) % 60) as u32);
        shared.push_stored(state, action, cost, stored.shifted(shift));
        written.push(state, action, cost, Row { states: &[shift, shift + 7, shift + 30], ..row });
    }
    for method in METHODS {
        let solution = solve_by(&shared, method);
        assert_eq!(solution, solve_by(&written, method));
        assert_eq!(solution.q_values(&shared), solution.q_values(&written));
        let shares = |model| shares_from_first_state(model, &solution.policy);
        assert_eq!(shares(&shared), shares(&written));
    }
    assert_eq!(finish(discounted(&shared, 0.9)), finish(discounted(&written, 0.9)));
}

#[test]
fn a_trace_is_bounded_and_closes_on_the_solution() {
    for model in [blocks(2, 4, 2, 1e-3), condition(vec![1.0; 6_000], &[-1.0, 0.0, 1.0], 0.1)] {
        for method in METHODS {
            let solution =
                finish(optimise(&model, Options { method, trace: true, ..Options::default() })).unwrap();
            let trace = &solution.trace;
            assert!(trace.len() <= 200 && 2 * trace.len() * model.state_count() <= 1_000_000);
            assert!(trace[0].iteration == 1 && trace.is_sorted_by(|a, b| a.iteration < b.iteration));
            assert!(
                trace.iter().all(|step| (step.bracket[0]..=step.bracket[1]).contains(&solution.averages[0]))
            );
            let last = trace.last().unwrap();
            assert_eq!((last.iteration, &last.policy), (solution.iterations, &solution.policy));
            assert_close(&last.bracket, &[solution.averages[0]; 2], 1e-9);
            assert_eq!(solution.averages, solve_by(&model, method).averages);
        }
    }
}

#[test]
fn reaching_a_limit_is_an_error() {
    let slow = sparse(2, |state| vec![(state as f64, vec![(state, 1.0), (1 - state, 2e-5)])]);
    let error = finish(optimise(&slow, Options { method: Method::ValueIteration, ..Options::default() }))
        .unwrap_err();
    assert!(error.kind == ErrorKind::Numerical && error.message.contains("reached its limit"), "{error}");

    let wells = sparse(2_000, |state| {
        let down = if state < 1_000 { 2.0 } else { 0.5 };
        vec![(state as f64, vec![(state.saturating_sub(1), down), ((state + 1).min(1_999), 1.0)])]
    });
    let error = finish(optimise(&wells, Options::default())).unwrap_err();
    assert!(error.kind == ErrorKind::Numerical && error.message.contains("so rarely"), "{error}");
}

#[test]
fn bad_input_is_named() {
    let refusal = |actions: &[Vec<(f64, Vec<f64>)>]| {
        let error = FiniteModel::from_dense(actions).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Model);
        error.message
    };
    assert_eq!(refusal(&[]), "the model has no states");
    assert_eq!(refusal(&[vec![], vec![(0.0, vec![1.0, 0.0])]]), "state 0 has no action");
    assert_eq!(refusal(&[vec![(0.0, vec![1.0, 0.0])], vec![]]), "state 1 has no action");
    assert_eq!(refusal(&[vec![(f64::NAN, vec![1.0])]]), "state 0, action 0: the cost is NaN");
    assert!(refusal(&[vec![(0.0, vec![0.9])]]).contains("sum to 0.9"));
    assert!(refusal(&[vec![(0.0, vec![-1.0])]]).contains("-1 is not a probability"));
    assert!(refusal(&[vec![(0.0, vec![0.5, 0.5])]]).contains("2 probabilities"));

    let model = blocks(1, 2, 2, 0.0);
    let shares = |actions: &[usize], start: &[f64]| {
        finish(occupancy(&model, &actions.iter().copied().collect::<Policy>(), start))
    };
    let guessing = Options { guess: Some(&[0.0]), ..Options::default() };
    for (error, cause) in [
        (finish(optimise(&model, guessing)).unwrap_err(), "the guess must"),
        (shares(&[0, 9], &[1.0, 0.0]).unwrap_err(), "takes action 9 in state 1"),
        (shares(&[0, 0, 0], &[1.0, 0.0]).unwrap_err(), "3 actions for 2 states"),
        (shares(&[0, 0], &[1.0, 1.0]).unwrap_err(), "the start must"),
        (finish(discounted(&model, 1.0)).unwrap_err(), "the discount must"),
    ] {
        assert!(error.kind == ErrorKind::Setting && error.message.contains(cause), "{error}");
    }
}

#[test]
fn costs_at_the_ends_of_floating_point_are_solved_or_refused() {
    for (unit, states) in
        [(1e-300, 3), (1e-300, 100), (1e300, 3), (1e300, 100), (f64::MAX, 3), (f64::MAX, 100)]
    {
        let model = sparse(states, |state| {
            let moves = |shift: usize| vec![((state * 13 + shift) % states, 1.0), (0, 1.0)];
            vec![(unit, moves(1)), (if state == 0 { -unit } else { unit }, moves(2))]
        });
        for method in METHODS {
            match finish(optimise(&model, Options { method, ..Options::default() })) {
                Ok(solution) => {
                    assert!(solution.averages.iter().all(|average| (-unit..=1e-9 * unit).contains(average)))
                }
                Err(error) => assert!(unit == f64::MAX && error.message.contains("too large"), "{error}"),
            }
        }
    }
}

#[test]
fn the_computations_can_move_between_threads() {
    let model = blocks(1, 100, 2, 0.0);
    let solving = optimise(&model, Options::default());
    let solution = std::thread::scope(|scope| scope.spawn(|| finish(solving)).join().unwrap()).unwrap();
    let (start, policy) = ([0.01; 100], &solution.policy);
    let (settling, discounting) = (occupancy(&model, policy, &start), discounted(&model, 0.5));
    let moved =
        std::thread::scope(|scope| scope.spawn(|| (finish(settling), finish(discounting))).join().unwrap());
    assert_eq!(moved, (finish(occupancy(&model, policy, &start)), finish(discounted(&model, 0.5))));
}
