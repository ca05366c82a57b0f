//! Generated models of every shape and scale, with any settings, through every verb and figure.

use std::collections::BTreeMap;
use std::fmt::Write;

use longrun::ErrorKind::{Fault, Numerical, Setting};
use longrun::experiment::SimulatedLog;
use longrun::figure::{self, ChartOptions, Theme};
use longrun::model::Model;
use longrun::report::{log_pieces, write_transitions};

use super::*;

/// A domain, a formula that takes its value `_` to about [0, 1], and one that takes any number `_` into it.
type Kind = (&'static str, &'static str, &'static str);

const KINDS: &[Kind] = &[
    ("[0, 1]", "_", "clamp(_, 0, 1)"),
    ("[0, 1]", "_", "mod(_, 1)"),
    ("[-3, 2]", "(_ + 3)/5", "clamp(5*_ - 3, -3, 2)"),
    ("[1000, 1000.01]", "(_ - 1000)*100", "1000 + clamp(_, 0, 1)/100"),
    ("[0, 1e-200]", "_*1e200", "1e-200*clamp(_, 0, 1)"),
    ("[-1e80, 1e80]", "_/1e80", "1e80*tanh(_)"),
    ("0..3", "_/3", "clamp(floor(4*_), 0, 3)"),
    ("-9..9", "_/9", "clamp(round(9*_), -9, 9)"),
    ("2..2", "_", "2"),
    ("{0.5, -1, 2}", "_", "[0.5, -1, 2][clamp(floor(3*_), 0, 2)]"),
    ("{off, on}", "_", "_ > 0.5"),
];
const UNBOUNDED: Kind = ("0..", "_/10", "max(0, round(10*_))");

/// Each is tried with some probability, where the verb takes it.
#[rustfmt::skip]
const SETTINGS: &[(&str, f64, &[&str])] = &[
    ("effort", 1.0, &["1"]),
    ("steps", 1.0, &["1", "7", "300", "2000", "2000", "2000"]),
    ("replicas", 0.5, &["1", "2", "17"]),
    ("set", 0.2, &["p=0", "p=1", "p=1e-12"]),
    ("spacing", 0.15, &["cost", "adaptive"]),
    ("weights", 0.2, &["centre", "exploration"]),
    ("density", 0.05, &["1", "1 + a^2", "1e-200*(1 + abs(a))"]),
    ("method", 0.3, &["policy-iteration", "value-iteration"]),
    ("no-grade", 0.3, &["1"]),
    ("certify", 0.1, &["1"]),
    ("learner", 0.6, &["sync", "rvi", "differential", "discounted", "empirical", "smoothed", "sync-empirical", "online"]),
    ("delta", 0.2, &["paper", "1e-300", "1000"]),
    ("step-size", 0.2, &["1", "n^-0.7", "1e-9"]),
    ("averaging", 0.2, &["1"]),
    ("discount", 0.3, &["0", "0.999999"]),
    ("policy", 0.4, &["solve", "learn", "solve,learn"]),
    ("accuracy", 0.2, &["1e-100", "0.3", "1e100"]),
    ("confidence", 0.2, &["1e-300", "0.9999999999999999"]),
];

/// Every generated model is valid, so a refusal needs a cause. These are the kind and the words of each that may
/// come, with the pieces of a model or a link of which one must be there.
#[rustfmt::skip]
const REFUSALS: &[(ErrorKind, &str, &[&str])] = &[
    (Fault, "no action is allowed", &["\nallow "]),
    (Fault, "an action that is not allowed", &["\nallow "]),
    (Fault, "by zero", &["(1/("]),
    (Fault, "is not a number between", &["1e95*", "(1/(", "exp(9*"]),
    (Fault, "has no mean", &["(1/(", "exp(9*"]),
    (Fault, "has passed the limit of 9e15", &["in 0.. "]),
    (Numerical, "no replica returned to a state", &["steps=1&", "steps=7&"]),
    (Numerical, "the learner diverged", &["delta=1000&", "step-size=1&"]),
    (Setting, "has no upper end", &["in 0.. "]),
    (Setting, "one synchronous sweep takes", &["steps=1&", "steps=7&", "steps=300&"]),
    (Setting, "`density` and `weights` cannot both", &["weights=centre", "weights=exploration"]),
    (Setting, "Theorem 19 allows no δ", &["delta=paper"]),
    (Setting, "`online` is measured against the optimum", &["learner=online"]),
];

/// A formula that may also be constant, heavy-tailed or faulty.
fn rough(random: &mut Random, names: &[&str]) -> String {
    #[rustfmt::skip]
    const WRAPS: &[&str] = &[
        "_", "_", "_", "_", "_", "_", "_", "_", "0*_", "p*_", "1/(_)", "log(abs(_) + 1e-300)", "exp(9*_)", "poisson(abs(_))/4",
        "_*lognormal(0, 2)", "_ + geometric(0.4)/5", "if bernoulli(p) then uniform(0, 1) else _",
        "if bernoulli(1e-13) then 1 else _",
    ];
    let depth = random.random_range(0..3);
    let inner = format!("({})", formula(random, names, depth));
    format!("({})", pick(random, WRAPS).replace('_', &inner))
}

fn model(random: &mut Random) -> String {
    let mut text = String::from("param p = 0.3 in [0, 1]\n");
    let mut declare = |random: &mut Random, keyword: &str, [name, unit]: [&'static str; 2], count: &str| {
        let kind =
            if keyword == "state" && random.random_bool(0.04) { UNBOUNDED } else { pick(random, KINDS) };
        let count = if kind.0.starts_with('[') {
            format!("{count} {}", random.random_range(1..6))
        } else {
            String::new()
        };
        writeln!(text, "{keyword} {name} in {} {count}\nlet {unit} = {}", kind.0, kind.1.replace('_', name))
            .unwrap();
        (name, unit, kind.2)
    };
    let (states, actions) = (pick(random, &[1, 1, 1, 2]), pick(random, &[0, 1, 1, 1, 2]));
    let states: Vec<_> = [["x", "a"], ["y", "b"]][..states]
        .iter()
        .map(|names| declare(random, "state", *names, "bins"))
        .collect();
    let actions: Vec<_> = [["u", "c"], ["v", "d"]][..actions]
        .iter()
        .map(|names| declare(random, "action", *names, "levels"))
        .collect();
    let seen: Vec<&str> = states.iter().map(|(_, unit, _)| *unit).chain(["0.4"]).collect();
    let all: Vec<&str> = actions.iter().map(|(_, unit, _)| *unit).chain(seen.clone()).collect();

    let scale = pick(random, &["1", "1", "1", "1", "-1", "1e-12", "1e-310", "1e12", "1e95"]);
    let (objective, shift) =
        (pick(random, &["cost", "reward"]), pick(random, &["0", "0", "0", "-5", "1e15"]));
    writeln!(text, "{objective} = {shift} + {scale}*{}", rough(random, &all)).unwrap();
    let mut set = |random: &mut Random, keyword: &str, variables: &[(&str, &str, &str)], names: &[&str]| {
        for (name, _, into) in variables {
            writeln!(text, "{keyword} {name} = {}", into.replace('_', &rough(random, names))).unwrap();
        }
    };
    set(random, "next", &states, &all);
    let is_hidden = random.random_bool(0.15);
    let read = if is_hidden { &["o", "m", "0.4"][..] } else { &seen };
    for (keyword, variables, names) in [
        ("start", &states, &["0", "1", "0.4"][..]),
        ("explore", &actions, &seen),
        ("policy one:", &actions, read),
        ("policy two:", &actions, read),
    ] {
        if random.random_bool(0.25) {
            set(random, keyword, variables, names);
        }
    }
    if is_hidden {
        text +=
            &format!("observe o in 0..1 = {} > 0.5\nmemory m in 0..1\nnext m = o\n", rough(random, &seen));
    }
    for line in [
        format!("report r = {}\n", rough(random, &all)),
        format!("allow {} <= 0.5 + a\n", all[0]),
        format!("assume minorization = {}\n", pick(random, &["0", "1e-300", "p", "1"])),
        format!(
            "assume cost_lipschitz = {0}\nassume kernel_lipschitz = {0}\n",
            pick(random, &["0", "0.5", "1e300"])
        ),
    ] {
        text += if random.random_bool(0.25) { &line } else { "" };
    }
    text
}

/// Few have more than two draws, since integrating those takes the time of many other cases.
fn affordable_model(random: &mut Random) -> String {
    loop {
        let text = model(random);
        let model = Model::parse(&text).unwrap_or_else(|error| panic!("{text}{error}"));
        if model.transition().unwrap().dynamics.draws().len() <= 2 || random.random_bool(0.01) {
            return text;
        }
    }
}

fn with_settings(random: &mut Random, verb: Verb, text: &str) -> Experiment {
    let mut settings: Vec<_> = SETTINGS.to_vec();
    if verb == Verb::Sweep {
        let has_bins = text.contains("bins") && random.random();
        settings.push(if has_bins {
            ("bins", 1.0, &["1", "1..3", "2,5"])
        } else {
            ("over", 1.0, &["p=0.5", "p=0:1:0.5"])
        });
    }
    settings.into_iter().fold(experiment(verb, text, ""), |experiment, (key, probability, values)| {
        if random.random_bool(probability) {
            experiment.with(key, pick(random, values)).unwrap()
        } else {
            experiment
        }
    })
}

fn run_unless_refused(experiment: &Experiment, slices: usize) -> Option<Report> {
    run_briefly(experiment, slices).inspect_err(|error| assert_is_due(error, experiment)).ok()?
}

#[track_caller]
fn assert_is_due(error: &Error, experiment: &Experiment) {
    let given = format!("{}\n{}&", experiment.origin.text(), experiment.link());
    let explains = |(kind, words, causes): &(ErrorKind, &str, &[&str])| {
        error.kind == *kind
            && error.message.contains(words)
            && causes.iter().any(|cause| given.contains(cause))
    };
    assert!(
        REFUSALS.iter().any(explains),
        "nothing here calls for the {:?} error: {error}\n{given}",
        error.kind
    );
}

/// Draws each figure as the page would, from whatever its runs have to show by then.
fn assert_figures_show_numbers(random: &mut Random, experiment: &Experiment, own: &Report) {
    let mut reports = BTreeMap::from([(experiment.link(), own.clone())]);
    let mut tried = vec![experiment.link()];
    for planned in figure::plan(experiment).unwrap() {
        for need in planned.needs.iter() {
            if !tried.contains(&need.link()) {
                tried.push(need.link());
                reports.extend(run_unless_refused(need, 2).map(|report| (need.link(), report)));
            }
        }
        let options = ChartOptions {
            log_axes: random.random(),
            frame: pick(random, &[None, None, Some(0), Some(3)]),
            slice: pick(random, &[0, 1, 1000]),
            pinned: random.random_bool(0.2).then_some(own),
        };
        if let Some(chart) = figure::chart(planned.id, experiment, &reports, &options) {
            let svg = figure::svg(&chart, pick(random, &[320.0, 760.0]), &Theme::LIGHT, "");
            assert_shows_numbers(&(svg + &chart.table().to_csv()), experiment);
        }
    }
    assert_shows_numbers(&figure::thumbnail(own, &Theme::DARK), experiment);
}

#[test]
fn generated_models_show_only_numbers_under_every_verb_and_figure() {
    for_each_seed(24, |random| {
        let text = affordable_model(random);
        for verb in VERBS {
            let experiment = with_settings(random, verb, &text);
            let slices = pick(random, &[1, 10, 10, 10, 60]);
            if let Some(report) = run_unless_refused(&experiment, slices) {
                assert_reads_well(&report, &experiment);
                assert_figures_show_numbers(random, &experiment, &report);
            }
        }
        let (exporting, mut csv) = (experiment(Verb::Export, &text, "steps=20"), Vec::new());
        match exporting.export() {
            Ok(finite) => {
                assert_rows_sum_to_one(&finite, 1e-10, &text);
                write_transitions(&finite, &mut csv).unwrap();
            }
            Err(error) => assert_is_due(&error, &exporting),
        }
        let log: Result<String> = SimulatedLog::new(&exporting).and_then(|log| log_pieces(log).collect());
        let log = log.inspect_err(|error| assert_is_due(error, &exporting)).unwrap_or_default();
        assert_shows_numbers(&(String::from_utf8(csv).unwrap() + &log), &exporting);
    });
}
