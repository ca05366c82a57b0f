//! Tests that reach below the public API. They are compiled into the library's own test program.

mod certificate;
mod corpus;
mod figures;

mod generated;
mod guarantees;
mod integration;
mod language;
mod learners;
mod links;
mod manual;
mod printed_algorithms;
mod sampling;
#[path = "../support/mod.rs"]
mod support;
mod workload;

use longrun::solve::FiniteModel;
use longrun::{Experiment, Origin, Verb};
use support::*;

/// Adds up the stored entries. `FiniteModel::expect` cannot tell, since it works with differences of values.
#[track_caller]
fn assert_rows_sum_to_one(model: &FiniteModel, tolerance: f64, name: &str) {
    for pair in 0..model.pair_count() {
        let row = model.row(pair);
        let width = |run: &longrun::solve::StateRun| {
            model.widths()[run.start as usize..run.end as usize].iter().sum::<f64>()
        };
        let singles = row.singles().map(|(_, probability)| probability);
        let masses: Vec<f64> = singles.chain(row.runs().iter().map(|run| run.density * width(run))).collect();
        let sum: f64 = masses.iter().sum();
        assert!(masses.iter().all(|mass| *mass >= 0.0), "{name}\npair {pair} has the entries {masses:?}");
        assert!((sum - 1.0).abs() < tolerance, "{name}\npair {pair} sums to {sum}");
    }
}
