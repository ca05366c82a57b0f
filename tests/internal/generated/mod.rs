//! Seeded property tests on generated models and on mangled text.
//!
//! `CASES=100000` makes them a fuzzer, and `FIRST` is the first seed. With `--nocapture` they name slow seeds too.

mod mangled;
mod mixing;
mod wild;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use longrun::{Error, ErrorKind, Report, Result};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;

const VERBS: [Verb; 4] = [Verb::Solve, Verb::Learn, Verb::Sweep, Verb::Evaluate];

/// Runs a check for each seed, and names the seeds that fail.
fn for_each_seed(usual_cases: u64, check: impl Fn(&mut Random)) {
    let setting = |name: &str| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let first = setting("FIRST").unwrap_or(0);
    let fails = |seed: &u64| {
        let began = Instant::now();
        let fails = catch_unwind(AssertUnwindSafe(|| check(&mut Random::seed_from_u64(*seed)))).is_err();
        if fails || began.elapsed().as_secs() >= 5 {
            eprintln!(
                "FIRST={seed} CASES=1 {} after {:.0?}",
                if fails { "fails" } else { "ends" },
                began.elapsed()
            );
        }
        fails
    };
    let failed: Vec<u64> = (first..first + setting("CASES").unwrap_or(usual_cases)).filter(fails).collect();
    assert!(failed.is_empty(), "the seeds {failed:?} fail");
}

fn pick<T: Copy>(random: &mut Random, items: &[T]) -> T {
    *items.choose(random).unwrap()
}

/// Picks a template and fills each `_` in it with a smaller formula.
fn formula(random: &mut Random, names: &[&str], depth: u32) -> String {
    const FORMS: &[&str] = &[
        "(_ + _)",
        "(_ - _)",
        "(_ * _)",
        "(_ / 2)",
        "min(_, _)",
        "max(_, _)",
        "abs(_)",
        "sin(3*_)",
        "tanh(_)",
        "_^2",
        "(if _ > 0.37 then _ else _)",
        "(if bernoulli(0.3) then _ else _)",
        "floor(2.1*_ + 0.13)",
        "sqrt(abs(_))",
        "choice(_, _)",
        "normal(_, 0.2)",
        "uniform(0, 1)",
        "(_ + uniform(-0.3, 0.3))",
        "exponential(mean = 0.3)",
        "binomial(2, clamp(_, 0, 1))",
        "beta(2, 3)",
    ];
    if depth == 0 || random.random_bool(0.15) {
        return pick(random, names).into();
    }
    let mut parts = pick(random, FORMS).split('_');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| format!("{text}({}){part}", formula(random, names, depth - 1)))
}

/// The result, or the preview after so many slices of work, if there is one by then.
fn run_briefly(experiment: &Experiment, slices: usize) -> Result<Option<Report>> {
    let mut run = experiment.start();
    for _ in 0..slices {
        if run.advance()? {
            break;
        }
    }
    Ok(run.report())
}

/// Nothing that is shown may be what a computer prints for a non-number.
#[track_caller]
fn assert_shows_numbers(shown: &str, experiment: &Experiment) {
    // Links are full of arbitrary letters.
    for line in shown.lines().filter(|line| !line.contains("#v=1")) {
        let is_wild = |word: &str| ["NaN", "inf", "undefined", "2147483647", "2147483648"].contains(&word);
        assert!(
            !line.split(|c: char| !c.is_alphanumeric()).any(is_wild),
            "{line}\n{}\n{}",
            experiment.origin.text(),
            experiment.link()
        );
    }
}

#[track_caller]
fn assert_reads_well(report: &Report, experiment: &Experiment) {
    assert_shows_numbers(&(report.summary() + &report.table().to_csv()), experiment);
    assert!(report.to_json().is_object());
}
