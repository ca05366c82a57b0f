//! Models, links, logs and policy tables with a few characters changed.

use std::sync::Arc;

use longrun::ErrorKind::{Data, Fault, Model as Invalid, Numerical, Setting, TooLarge};
use longrun::experiment::{Link, SimulatedLog, gallery};
use longrun::model::Model;
use longrun::report::log_pieces;

use super::*;

/// Deletes, repeats or inserts a few short stretches.
fn mangle(random: &mut Random, text: &str, insertions: &[&str]) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..random.random_range(1..4) {
        let start = random.random_range(0..=characters.len());
        let stretch = start..characters.len().min(start + random.random_range(0..6));
        let replacement = match random.random_range(0..3) {
            0 => String::new(),
            1 => characters[stretch.clone()].iter().collect::<String>().repeat(2),
            _ => pick(random, insertions).into(),
        };
        characters.splice(stretch, replacement.chars());
    }
    characters.into_iter().collect()
}

/// A refusal must be of one of these kinds, since the others blame what was not mangled.
#[track_caller]
fn assert_runs_cleanly(experiment: &Experiment, kinds: &[ErrorKind]) {
    match run_briefly(experiment, 6) {
        Ok(report) => report.iter().for_each(|report| assert_reads_well(report, experiment)),
        Err(error) => assert_is_among(&error, kinds),
    }
}

#[track_caller]
fn assert_is_among(error: &Error, kinds: &[ErrorKind]) {
    assert!(kinds.contains(&error.kind) && !error.message.is_empty(), "{:?}: {error}", error.kind);
}

#[test]
fn mangled_models_give_an_answer_or_an_error() {
    #[rustfmt::skip]
    const INSERTIONS: &[&str] = &[
        "(", ")", "[", "]", "{", ",", "..", "-", "0", "1e300", "1e-300", "/0", "*0", "^", "\n", " if ", "²",
        "𝑥", "\"", "'", "−", "\u{feff}", " clamped", "\nallow 0", "\npolicy ", "\nmemory m in 0..1",
        "\nobserve y in 0..1 = 0", "[0]", "9999999",
    ];
    for_each_seed(600, |random| {
        let entry = gallery::entries().choose(random).unwrap();
        let uncommented: String =
            entry.text.lines().map(|line| format!("{}\n", line.split('#').next().unwrap())).collect();
        let text = mangle(random, &uncommented, INSERTIONS);
        match Model::parse(&text) {
            Ok(_) => assert_runs_cleanly(
                &Experiment::new(entry.verb, Origin::typed(&text)),
                &[Invalid, Fault, Setting, TooLarge, Numerical],
            ),
            Err(error) => assert_is_among(&error, &[Invalid, TooLarge]),
        }
    });
}

#[test]
fn mangled_links_are_refused_or_round_trip() {
    #[rustfmt::skip]
    const INSERTIONS: &[&str] = &[
        "&", "=", "%", "%FF", "#", "x", "..", ",", ":", "-", "0", "9999999999", "e99", "é",
        "&over=reset=0:1:0.5", "&start=x=", "&actions=0",
    ];
    for_each_seed(600, |random| {
        let entry = gallery::entries().choose(random).unwrap();
        let origin = if random.random_bool(0.2) {
            Origin::typed(&format!("{}#", entry.text))
        } else {
            Origin::of_entry(entry)
        };
        let verb = pick(random, &VERBS);
        match Link::parse(&mangle(random, &Experiment::new(verb, origin).link(), INSERTIONS)) {
            Ok(link) => {
                assert_eq!(Link::parse(&link.write()).unwrap().write(), link.write());
                assert_runs_cleanly(&link.experiment, &[Setting, TooLarge]);
            }
            Err(error) => assert_is_among(&error, &[ErrorKind::Link, Setting]),
        }
    });
}

#[test]
fn mangled_logs_and_policy_tables_give_an_answer_or_an_error() {
    #[rustfmt::skip]
    const INSERTIONS: &[&str] = &[
        ",", ";", "\t", "\n", "\r", "\"", ".", "-", "−", " ", "0", "e308", "e-320", "e99", "1e308", "NaN", "inf", "é",
        "\u{feff}", "\0", ",episode", "\n\n",
    ];
    let mut files = Vec::new();
    for (model, grid) in [("case-study", "bins=3 levels=2"), ("forest", ""), ("reservoir", "bins=2 levels=2")]
    {
        let log = log_pieces(
            SimulatedLog::new(&experiment(Verb::Export, model, &format!("{grid} steps=40"))).unwrap(),
        );
        let grid = format!("{grid} no-grade=1 effort=1 steps=100");
        files.push((
            experiment(Verb::Learn, model, &format!("{grid} log=a.csv")),
            log.map(Result::unwrap).collect(),
        ));
        let table = experiment(Verb::Solve, model, &grid).run().unwrap().table().to_csv();
        files.push((experiment(Verb::Evaluate, model, &format!("{grid} policy=a.csv")), table));
    }
    for_each_seed(100, |random| {
        let (experiment, file) = files.choose(random).unwrap();
        let file = mangle(random, file, INSERTIONS);
        let open = move || Ok(Box::new(std::io::Cursor::new(file.clone())) as _);
        assert_runs_cleanly(&experiment.clone().attach(Arc::new(open)), &[Data]);
    });
}
