//! A model that a user builds is refused with its cause, or else solved as what it means.

use longrun::ErrorKind;
use longrun::grid::Policy;
use longrun::solve::{
    FiniteModel, Options, Row, StateRun, StoredRow, discounted, occupancy, optimise, recurrent_classes,
};
use longrun::work::finish;
use rand::RngExt;

use crate::models::{banded, blocks, condition, expanded, random};
use crate::{METHODS, assert_close, shares_from_first_state, solve_by};

const TO_FIRST: Row<'_> = singles(&[0], &[1.0]);

const fn singles<'a>(states: &'a [u32], probabilities: &'a [f64]) -> Row<'a> {
    Row { states, probabilities, runs: &[] }
}

fn only_runs(runs: &[StateRun]) -> Row<'_> {
    Row { states: &[], probabilities: &[], runs }
}

fn run(start: u32, end: u32, density: f64) -> StateRun {
    StateRun { start, end, density }
}

fn first_actions(model: &FiniteModel) -> Policy {
    Policy::from_iter(vec![0; model.state_count()])
}

/// Three states that lead to the first, with what `add` does between the pairs of states 1 and 2.
fn model_with(add: impl FnOnce(&mut FiniteModel)) -> FiniteModel {
    let mut model = FiniteModel::new(vec![1.0; 3]);
    model.push(0, 0, 1.0, TO_FIRST);
    model.push(1, 0, 1.0, TO_FIRST);
    add(&mut model);
    model.push(2, 0, 1.0, TO_FIRST);
    model
}

/// Every way of solving the model gives this error, and it can still be read.
#[track_caller]
fn assert_refused(model: &FiniteModel, message: &str) {
    let states = model.state_count();
    let mut errors = vec![
        model.check().unwrap_err(),
        finish(occupancy(model, &first_actions(model), &vec![1.0 / states as f64; states])).unwrap_err(),
        finish(discounted(model, 0.0)).unwrap_err(),
        finish(discounted(model, 0.9)).unwrap_err(),
    ];
    for method in METHODS {
        errors.push(finish(optimise(model, Options { method, ..Options::default() })).unwrap_err());
    }
    for error in errors {
        assert_eq!((error.kind, error.message.as_str()), (ErrorKind::Model, message));
    }
    assert_eq!(model.expect(&vec![1.0; states]).len(), model.pair_count());
    for pair in (0..states).flat_map(|state| model.pairs(state)) {
        assert_close(&[model.dense_row(pair).iter().sum()], &[1.0], 1e-15);
    }
}

/// The row is refused alike when it is pushed and when it is stored.
#[track_caller]
fn assert_row_refused(row: Row<'_>, cause: &str) {
    let message = format!("state 1, action 7: {cause}");
    assert_refused(&model_with(|model| model.push(1, 7, 0.0, row)), &message);
    let stored = model_with(|model| {
        let row = model.store(row);
        model.push_stored(1, 7, 0.0, row);
    });
    assert_refused(&stored, &message);
}

#[test]
fn a_row_must_sum_to_1() {
    for total in [0.0, 0.5, 0.999_98, 1.000_02, 2.0, f64::INFINITY] {
        let cause = format!("the probabilities sum to {total}, not 1");
        assert_row_refused(singles(&[0, 2], &[total / 2.0; 2]), &cause);
        assert_row_refused(only_runs(&[run(1, 3, total / 2.0)]), &cause);
    }
    assert_row_refused(Row { runs: &[run(0, 2, 0.25)], ..TO_FIRST }, "the probabilities sum to 1.5, not 1");
}

#[test]
fn single_states_are_checked() {
    assert_row_refused(singles(&[0, 1], &[1.5, -0.5]), "-0.5 is not a probability");
    assert_row_refused(singles(&[0, 1], &[1.0, f64::NAN]), "NaN is not a probability");
    assert_row_refused(singles(&[0], &[0.5, 0.5]), "2 probabilities are given for 1 states");
    assert_row_refused(singles(&[0, 1, 2], &[0.5, 0.5]), "2 probabilities are given for 3 states");
    assert_row_refused(singles(&[], &[]), "the row is empty");
    assert_row_refused(singles(&[3], &[1.0]), "next state 3 is out of range for 3 states");
    assert_row_refused(singles(&[0, 9], &[1.0, 0.0]), "next state 9 is out of range for 3 states");
}

#[test]
fn runs_are_checked() {
    for (run, cause) in [
        (run(1, 1, 0.5), "the run 1..1 is empty"),
        (run(2, 1, 0.5), "the run 2..1 goes backward"),
        (run(2, 4, 0.0), "the run 2..4 is out of range for 3 states"),
        (run(0, 2, -1e-9), "the run 0..2 has a density of -0.000000001"),
        (run(0, 2, f64::NAN), "the run 0..2 has a density of NaN"),
    ] {
        assert_row_refused(Row { runs: &[run], ..TO_FIRST }, cause);
    }
}

#[test]
fn a_long_row_that_sums_to_one_is_stored_as_it_is() {
    let (states, probabilities): (Vec<u32>, _) = ((0..10_000).collect(), vec![1e-4; 10_000]);
    let mut model = FiniteModel::new(vec![1.0; 10_000]);
    model.push(0, 0, 0.0, Row { states: &states, probabilities: &probabilities, runs: &[] });
    assert!(model.dense_row(0) == probabilities);
}

#[test]
fn widths_are_checked() {
    let with_width = |width: f64, row: Row<'_>| {
        let mut model = FiniteModel::new(vec![1.0, width]);
        model.push(0, 0, 0.0, TO_FIRST);
        model.push(1, 0, 0.0, row);
        model
    };
    for width in [0.0, -1.0, f64::NAN, f64::INFINITY, 1e300, 1e-300] {
        let message = format!("state 1: the width is {width:?}, and must be between 1e-100 and 1e100");
        assert_refused(&with_width(width, TO_FIRST), &message);
        assert_eq!(with_width(width, only_runs(&[run(0, 2, 1.0)])).check().unwrap_err().message, message);
    }
    assert_refused(
        &with_width(1e-20, only_runs(&[run(1, 2, 1e20)])),
        "state 1, action 0: the run 1..2 has under 1e-15 of the states' width",
    );
}

#[test]
fn shifts_are_checked() {
    let shifted = |row: Row<'_>, shifts: &[u32]| {
        model_with(|model| {
            let row = shifts.iter().fold(model.store(row), |row, by| row.shifted(*by));
            model.push_stored(1, 7, 0.0, row);
        })
    };
    let row = singles(&[1, 0], &[0.75, 0.25]);
    assert_eq!(shifted(row, &[1]).dense_row(2), [0.0, 0.25, 0.75]);
    for (shifts, cause) in [
        (&[1, 1][..], "next state 1, shifted by 2, is out of range for 3 states"),
        (&[u32::MAX], "next state 1, shifted by 4294967295, is out of range for 3 states"),
        (&[u32::MAX, 1], "a shift of 4294967296 overflows"),
    ] {
        assert_refused(&shifted(row, shifts), &format!("state 1, action 7: {cause}"));
    }
    // Runs stay where they are.
    assert_eq!(shifted(only_runs(&[run(0, 2, 0.5)]), &[99]).expect(&[2.0, 4.0, 8.0])[2], 3.0);
}

#[test]
fn pairs_must_come_in_their_place() {
    let far = u32::MAX as usize;
    for (state, action, cause) in [
        (0, 1, "states must come in order, and this follows state 1"),
        (3, 0, "the state is out of range for 3 states"),
        (usize::MAX, 0, "the state is out of range for 3 states"),
        (1, 0, "the action is given twice"),
        (1, far + 1, "actions are numbered up to 4294967295"),
    ] {
        let model = model_with(|model| model.push(state, action, 0.0, TO_FIRST));
        assert_refused(&model, &format!("state {state}, action {action}: {cause}"));
    }
    for cost in [f64::NAN, f64::NEG_INFINITY] {
        let model = model_with(|model| model.push(1, 7, cost, TO_FIRST));
        assert_refused(&model, &format!("state 1, action 7: the cost is {cost}"));
        assert_eq!(recurrent_classes(&model, &first_actions(&model)), [[0]]);
    }

    let with_states = |states: &[usize]| {
        let mut model = FiniteModel::new(vec![1.0; 3]);
        for &state in states {
            model.push(state, 0, 0.0, TO_FIRST);
        }
        model
    };
    assert_refused(&with_states(&[]), "state 0 has no action");
    assert_refused(&with_states(&[0, 2]), "state 1 has no action");
    assert_refused(&with_states(&[0, 1]), "state 2 has no action");
    assert_refused(
        &with_states(&[0, 2, 1]),
        "state 1, action 0: states must come in order, and this follows state 2",
    );
    assert_refused(&FiniteModel::new(Vec::new()), "the model has no states");
}

#[test]
fn actions_may_come_in_any_order_but_only_once() {
    let with_actions = |actions: &[usize]| {
        model_with(|model| {
            for &action in actions {
                model.push(1, action, -(action as f64), TO_FIRST);
            }
        })
    };
    assert_eq!(solve_by(&with_actions(&[5, 9, 2, 7]), METHODS[0]).policy, Policy::from_iter([0, 9, 0]));
    for repeated in [0, 5, 9, 2, 7] {
        let message = format!("state 1, action {repeated}: the action is given twice");
        assert_refused(&with_actions(&[5, 9, 2, 7, repeated]), &message);
    }
}

#[test]
fn a_stored_row_belongs_to_its_model_and_its_clones() {
    let mut other = FiniteModel::new(vec![1.0; 3]);
    let foreign = [other.store(singles(&[2], &[1.0])), other.store(TO_FIRST), StoredRow::default()];
    for row in foreign {
        let model = model_with(|model| {
            model.store(singles(&[1], &[1.0]));
            model.push_stored(1, 7, 0.0, row);
        });
        assert_refused(&model, "state 1, action 7: the row was not stored by this model");
    }
    let mut clone = other.clone();
    for state in 0..3 {
        clone.push_stored(state, 0, state as f64, foreign[0]);
    }
    assert_eq!(solve_by(&clone, METHODS[0]).averages, [2.0; 3]);
}

#[test]
fn the_first_fault_is_kept_and_an_unused_row_is_none() {
    let model = model_with(|model| {
        model.push(1, 7, 0.0, singles(&[], &[]));
        model.push(1, 8, 0.0, singles(&[3], &[1.0]));
    });
    assert_refused(&model, "state 1, action 7: the row is empty");
    assert_eq!(model_with(|model| _ = model.store(singles(&[], &[]))).check(), Ok(()));
}

#[test]
fn a_half_built_model_can_be_read_and_then_finished() {
    let mut model = FiniteModel::new(vec![1.0; 2]);
    model.push(0, 4, 1.0, TO_FIRST);
    assert_refused(&model, "state 1 has no action");
    assert_eq!((model.pair_count(), model.pairs(0), model.find_pair(0, 4)), (1, 0..1, Some(0)));
    for state in [1, 2, usize::MAX] {
        assert!(model.pairs(state).is_empty() && model.find_pair(state, usize::MAX).is_none());
    }
    model.push(1, 0, 5.0, TO_FIRST);
    assert_eq!(solve_by(&model, METHODS[0]).averages, [1.0; 2]);
    model.push(1, 1, 5.0, singles(&[], &[]));
    assert_refused(&model, "state 1, action 1: the row is empty");
}

#[test]
fn zeros_link_no_classes() {
    for states in [2, 200] {
        let all: Vec<u32> = (0..states).collect();
        let mut model = FiniteModel::new(vec![1.0; all.len()]);
        for &state in &all {
            let probabilities: Vec<f64> = all.iter().map(|&next| f64::from(next == state)).collect();
            let row = Row { states: &all, probabilities: &probabilities, runs: &[run(0, states, -0.0)] };
            model.push(state as usize, 0, state.into(), row);
        }
        let policy = first_actions(&model);
        assert_eq!(recurrent_classes(&model, &policy).len(), all.len());
        assert_eq!(shares_from_first_state(&model, &policy)[0], 1.0);
        for method in METHODS {
            assert_eq!(solve_by(&model, method).averages, model.costs());
        }
    }
}

#[test]
fn rows_that_nearly_sum_to_1_are_rescaled() {
    for exact in [
        blocks(2, 3, 2, 1e-7),
        blocks(2, 100, 2, 1e-3),
        banded(3),
        condition(vec![1.0; 90], &[-1.0, 1.0], 0.1),
    ] {
        let states: Vec<u32> = (0..exact.state_count() as u32).collect();
        let mut rough = FiniteModel::new(vec![1.0; states.len()]);
        for state in 0..states.len() {
            for pair in exact.pairs(state) {
                // Half of each probability goes in as a single state, and half as a run.
                let half = 0.5 * (1.0 + [9e-6, -9e-6, 1e-9][pair % 3]);
                let halves: Vec<f64> = exact.dense_row(pair).iter().map(|p| p * half).collect();
                let runs: Vec<StateRun> =
                    (0..).zip(&halves).map(|(next, &p)| run(next, next + 1, p)).collect();
                let row = Row { states: &states, probabilities: &halves, runs: &runs };
                rough.push(state, exact.action(pair), exact.costs()[pair], row);
                assert_close(&rough.dense_row(pair), &exact.dense_row(pair), 1e-14);
            }
        }
        let expected = solve_by(&exact, METHODS[0]);
        assert_close(&solve_by(&rough, METHODS[0]).averages, &expected.averages, 1e-9);
        let shares = |model| shares_from_first_state(model, &expected.policy);
        assert_close(&shares(&rough), &shares(&exact), 1e-10);
        let q_values = |model| finish(discounted(model, 0.9)).unwrap();
        assert_close(&q_values(&rough), &q_values(&exact), 1e-8);
    }
}

#[test]
fn narrow_runs_agree_with_their_dense_expansion() {
    for narrow in [1e-3, 1e-6, 1e-9, 1e-13] {
        let mut random = random(5);
        let width =
            |state: usize| random.random_range(0.5..1.0) * if state / 10 % 4 == 1 { narrow } else { 1.0 };
        let widths: Vec<f64> = (0..200).map(width).collect();
        let spread = |start: usize, end: usize, mass: f64| {
            run(start as u32, end as u32, mass / widths[start..end].iter().sum::<f64>())
        };
        let mut model = FiniteModel::new(widths.clone());
        for state in 0..200 {
            let start = 10 * random.random_range(0..20);
            let runs = [spread(start, start + 10, 0.5), spread(0, 200, 0.1)];
            let next = [random.random_range(0..200)];
            model.push(state, 0, random.random(), Row { states: &next, probabilities: &[0.4], runs: &runs });
        }
        let dense = expanded(&model);
        let average = |model| solve_by(model, METHODS[0]).averages;
        assert_close(&average(&model), &average(&dense), 1e-10);
        let shares = |model| shares_from_first_state(model, &first_actions(model));
        assert_close(&shares(&model), &shares(&dense), 1e-12);
    }
}

#[test]
#[should_panic(expected = "the recurrent classes cannot be found: state 1, action 7: the row is empty")]
fn classes_need_a_valid_model() {
    let model = model_with(|model| model.push(1, 7, 0.0, singles(&[], &[])));
    recurrent_classes(&model, &first_actions(&model));
}

#[test]
#[should_panic(expected = "the policy takes action 4 in state 1, which does not have it")]
fn classes_need_a_policy_of_the_model() {
    recurrent_classes(&model_with(|_| ()), &Policy::from_iter([0, 4, 0]));
}
