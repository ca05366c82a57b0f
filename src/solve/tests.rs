//! The solver's counted work, which the public API does not show.

#[allow(dead_code, reason = "the other families serve the tests in that folder")]
#[path = "../../tests/finite_solver/models.rs"]
mod models;

use self::models::{blocks, cyclic_network, linear_quadratic, lost_sales, queue};
use super::{FiniteModel, Options, Row, StateRun, break_ties, optimise};
use crate::work::{finish, within};

#[test]
fn common_models_take_the_work_of_few_sweeps() {
    for (model, sweeps) in [
        (lost_sales(3), 8),
        (blocks(1, 5_000, 5, 0.0), 8),
        (linear_quadratic(201, 61, 1.0, 0.5), 6),
        (queue(3_000, 0.3, &[(0.2, 0.0), (0.35, 60.0)]), 50),
    ] {
        let budget = sweeps * model.sweep_work() as u64;
        assert!(finish(within(budget, optimise(&model, Options::default()))).is_some(), "{sweeps} sweeps");
        let solution = finish(optimise(&model, Options::default())).unwrap();
        assert!(finish(within(4 * model.sweep_work() as u64, break_ties(&model, solution))).is_some());
    }
}

#[test]
fn the_work_on_a_lattice_grows_more_slowly_than_in_a_band() {
    // With nine times the states, elimination within a band would take 81 times the work, and iteration at least 27.
    let [small, large] = [100, 300].map(|customers| {
        let (model, _) = cyclic_network(customers, [1.0, 1.1, 1.2]);
        finish(within(u64::MAX, optimise(&model, Options::default()))).unwrap().1
    });
    assert!(large < 20 * small, "{small} grew to {large}");
}
