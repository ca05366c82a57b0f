//! Seeded property tests on generated models and on mangled text. `CASES=100000` makes them a fuzzer.

use longrun::experiment::{Link, gallery};
use longrun::model::{LANES, Model};
use longrun::simulate::{BLOCK, Paths, Streams};
use longrun::work::finish;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;

/// Runs a check for each seed, and names the seed if it fails.
fn for_each_seed(usual_cases: u64, check: impl Fn(&mut Random)) {
    let setting = |name: &str| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let first = setting("FIRST").unwrap_or(0);
    for seed in first..first + setting("CASES").unwrap_or(usual_cases) {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            check(&mut Random::seed_from_u64(seed))
        }));
        assert!(outcome.is_ok(), "rerun with FIRST={seed} CASES=1");
    }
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
        return (*names.choose(random).unwrap()).into();
    }
    let mut parts = FORMS.choose(random).unwrap().split('_');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| format!("{text}({}){part}", formula(random, names, depth - 1)))
}

/// A model that resets now and then, so that it mixes quickly and has one average.
fn model(random: &mut Random) -> String {
    let is_mixed = random.random_bool(0.3);
    let mut names = vec!["x", "x", "u", "0.4", "0.15"];
    names.extend(is_mixed.then_some("n"));
    let shared = formula(random, &names, 1);
    names.push("w");
    let mut text = format!(
        "state x in [-1, 2] bins {} clamped\naction u in [0, 1] levels 3\n",
        random.random_range(1..9)
    );
    text += &format!("let w = {shared}\ncost = {}\n", formula(random, &names, 2));
    text += &format!("next x = if bernoulli(0.25) then uniform(-1, 2) else {}\n", formula(random, &names, 2));
    if is_mixed {
        text += &format!(
            "state n in 0..2 clamped\nnext n = if bernoulli(0.2) then 0 else floor(0.31 + {})\n",
            formula(random, &names, 1)
        );
    }
    if random.random_bool(0.3) {
        text += "allow u <= max(x, 0)\n";
    }
    text
}

#[test]
fn integration_agrees_with_simulation_on_generated_models() {
    for_each_seed(16, |random| {
        let text = model(random);
        let experiment = experiment(Verb::Solve, &text, "effort=1");
        let problem = finish(experiment.problem()).unwrap();
        let finite = experiment.export().unwrap_or_else(|error| panic!("{text}{error}"));
        assert!(
            finite.expect(&vec![1.0; finite.state_count()]).iter().all(|sum| (sum - 1.0).abs() < 1e-10),
            "{text}"
        );

        let policy: Vec<u32> = (0..finite.state_count())
            .map(|cell| problem.random_offered(cell, random.random()) as u32)
            .collect();
        let graded =
            finish(longrun::grade::Performance::of(&problem, &policy, longrun::grade::Effort(1), 1, &|_| ()));
        let graded = graded.unwrap_or_else(|error| panic!("{text}{error}")).average;

        let (mut paths, mut means, blocks) =
            (Paths::new(&problem, Streams::new(99, 0)).unwrap(), [0.0; LANES], 3000);
        for block in 0..blocks + 10 {
            for step in
                paths.steer(&mut |_, cell, _| policy[cell] as usize).unwrap().iter().filter(|_| block >= 10)
            {
                means
                    .iter_mut()
                    .zip(step.cost)
                    .for_each(|(mean, cost)| *mean += cost / (blocks * BLOCK) as f64);
            }
        }
        let mean = means.iter().sum::<f64>() / 16.0;
        let standard_error =
            (means.iter().map(|each| (each - mean) * (each - mean)).sum::<f64>() / 240.0).sqrt();
        let allowed = 2.5 * graded.error + 6.0 * standard_error + 1e-5;
        assert!(
            (mean - graded.value).abs() <= allowed,
            "{text}{policy:?} is graded {graded:?}, but simulates to {mean} ± {standard_error}"
        );
    });
}

/// Deletes, repeats or inserts a few short stretches.
fn mangle(random: &mut Random, text: &str, insertions: &[&str]) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..random.random_range(1..4) {
        let start = random.random_range(0..=characters.len());
        let stretch = start..characters.len().min(start + random.random_range(0..6));
        let replacement = match random.random_range(0..3) {
            0 => String::new(),
            1 => characters[stretch.clone()].iter().collect::<String>().repeat(2),
            _ => (*insertions.choose(random).unwrap()).into(),
        };
        characters.splice(stretch, replacement.chars());
    }
    characters.into_iter().collect()
}

/// Whatever a run has shown after a little work must be numbers, or the run must have ended in an error.
fn assert_runs_cleanly(experiment: &Experiment) {
    let mut run = experiment.start();
    let _ = (0..6).try_for_each(|_| run.advance().ok().filter(|is_over| !is_over).map(drop));
    if let Some(report) = run.report() {
        let shown = report.headlines().into_iter().map(|headline| headline.value).collect::<String>();
        assert!(!shown.contains("NaN") && !shown.contains("inf"), "{}\n{shown}", experiment.origin.text());
        assert!(report.to_json().is_object() && !report.summary().is_empty());
    }
}

#[test]
fn mangled_models_give_an_answer_or_an_error() {
    const INSERTIONS: &[&str] = &[
        "(",
        ")",
        "[",
        "]",
        "{",
        ",",
        "..",
        "-",
        "0",
        "1e300",
        "1e-300",
        "/0",
        "*0",
        "^",
        "\n",
        " if ",
        "²",
        "𝑥",
        "\"",
        "'",
        "−",
        "\u{feff}",
        " clamped",
        "\nallow 0",
        "\npolicy ",
        "\nmemory m in 0..1",
        "\nobserve y in 0..1 = 0",
        "[0]",
        "9999999",
    ];
    for_each_seed(600, |random| {
        let entry = gallery::entries().choose(random).unwrap();
        let uncommented: String =
            entry.text.lines().map(|line| format!("{}\n", line.split('#').next().unwrap())).collect();
        let text = mangle(random, &uncommented, INSERTIONS);
        match Model::parse(&text) {
            Ok(_) => assert_runs_cleanly(&Experiment::new(entry.verb, Origin::typed(&text))),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    });
}

#[test]
fn mangled_links_are_refused_or_round_trip() {
    const INSERTIONS: &[&str] = &[
        "&",
        "=",
        "%",
        "%FF",
        "#",
        "x",
        "..",
        ",",
        ":",
        "-",
        "0",
        "9999999999",
        "e99",
        "é",
        "&over=reset=0:1:0.5",
        "&start=x=",
        "&actions=0",
    ];
    for_each_seed(600, |random| {
        let entry = gallery::entries().choose(random).unwrap();
        let origin = if random.random_bool(0.2) {
            Origin::typed(&format!("{}#", entry.text))
        } else {
            Origin::Gallery(entry)
        };
        let verb = *[Verb::Solve, Verb::Learn, Verb::Sweep, Verb::Evaluate].choose(random).unwrap();
        if let Ok(link) = Link::parse(&mangle(random, &Experiment::new(verb, origin).link(), INSERTIONS)) {
            assert_eq!(Link::parse(&link.write()).unwrap().write(), link.write());
            assert_runs_cleanly(&link.experiment);
        }
    });
}
