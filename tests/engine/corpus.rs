//! What people have shared keeps opening: with the same bits in one engine version, and the same answer in any.
//!
//! `tests/corpus/links.txt` has links. `commands.txt` has commands that read the model files, logs, tables and saved
//! pages beside it. To add a case, append a line with `?` for its average.
//!
//! `UPDATE_CORPUS=1 cargo test --test engine corpus` fills in those averages. With `UPDATE_CORPUS=sign` it also appends a
//! line with this engine's fingerprint for each case that has none. Do that once an engine version is final.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use longrun::ENGINE_VERSION;

use super::*;

fn folder() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "corpus"].iter().collect()
}

/// A line of either file: `AVERAGE CASE`, where the case may have `&engine=…&fingerprint=…` in it.
struct Line {
    /// `None` for `?`.
    average: Option<f64>,
    /// Without the engine and the fingerprint.
    case: String,
    signature: Option<(u32, String)>,
}

fn lines(file: &str) -> Vec<Line> {
    let read = |line: &str| {
        let (average, case) = line.split_once(' ').unwrap();
        let average = (average != "?").then(|| average.parse().unwrap());
        let Some((start, rest)) = case.split_once("&engine=") else {
            return Line { average, case: case.into(), signature: None };
        };
        let (engine, rest) = rest.split_once("&fingerprint=").unwrap();
        let (fingerprint, end) = rest.split_at(16);
        let signature = Some((engine.parse().unwrap(), fingerprint.into()));
        Line { average, case: format!("{start}{end}").trim_end().into(), signature }
    };
    fs::read_to_string(folder().join(file)).unwrap().lines().skip(1).map(read).collect()
}

/// What a case gives today.
struct Answer {
    average: f64,
    /// Another engine may draw other random numbers.
    is_sampled: bool,
    fingerprint: Option<String>,
}

impl Answer {
    fn of_report(json: &Value) -> Self {
        let rows = json["rows"].as_array().filter(|_| json["verb"] == "sweep");
        let last = rows.map_or(json, |rows| &rows[rows.len() - 1]);
        let exact = last.get("model_average");
        let fingerprint = json["fingerprint"].as_str().map(String::from);
        Self { average: number(exact.unwrap_or(&last["average"])), is_sampled: exact.is_none(), fingerprint }
    }

    fn of_link(link: &str) -> Self {
        let report = Experiment::from_link(link).and_then(|experiment| experiment.run());
        Self::of_report(&report.unwrap_or_else(|error| panic!("{link}\n{error}")).to_json())
    }

    /// The average of an export is that of its costs, over pairs or over steps.
    fn of_command(arguments: &str) -> Self {
        let (mut command, exports) =
            (Command::new(env!("CARGO_BIN_EXE_longrun")), arguments.starts_with("export"));
        command.args(arguments.split(' ')).arg(if exports { "--csv" } else { "--json" });
        let output = command.current_dir(folder()).output().unwrap();
        assert!(output.status.success(), "{arguments}\n{}", String::from_utf8_lossy(&output.stderr));
        if !exports {
            return Self::of_report(&serde_json::from_slice(&output.stdout).unwrap());
        }
        let (is_sampled, mut total, mut weights) = (arguments.contains("--simulate"), 0.0, 0.0);
        for row in String::from_utf8(output.stdout).unwrap().lines().skip(1) {
            let from_end = |column: usize| row.rsplit(',').nth(column).unwrap().parse::<f64>().unwrap();
            let weight = if is_sampled { 1.0 } else { from_end(1) };
            (total, weights) = (total + weight * from_end(0), weights + weight);
        }
        Self { average: total / weights, is_sampled, fingerprint: None }
    }
}

/// Runs each case once, however many engines have signed it.
fn assert_holds(file: &str, answer: fn(&str) -> Answer) {
    let (lines, mut answers) = (lines(file), BTreeMap::new());
    let update = std::env::var("UPDATE_CORPUS").ok();
    let mut text = fs::read_to_string(folder().join(file)).unwrap();
    for Line { average, case, signature } in &lines {
        let is_first = !answers.contains_key(case);
        let found = answers.entry(case).or_insert_with(|| answer(case));
        match average {
            Some(average) => {
                let tolerance = if found.is_sampled { 0.1 } else { 1e-4 } * average.abs().max(0.5);
                assert!(
                    (found.average - average).abs() <= tolerance,
                    "{case} gives {}, not {average}",
                    found.average
                );
            }
            None => {
                assert!(update.is_some(), "set UPDATE_CORPUS=1 to fill in the average of {case}");
                text = text.replacen(&format!("\n? {case}\n"), &format!("\n{:?} {case}\n", found.average), 1);
            }
        }
        if let Some((ENGINE_VERSION, fingerprint)) = signature {
            assert_eq!(found.fingerprint.as_ref(), Some(fingerprint), "raise ENGINE_VERSION, or mend {case}");
        }
        let is_current =
            |line: &Line| line.case == *case && matches!(line.signature, Some((ENGINE_VERSION, _)));
        let wants_signing = is_first && update.as_deref() == Some("sign") && !lines.iter().any(is_current);
        if let Some(fingerprint) = found.fingerprint.as_ref().filter(|_| wants_signing) {
            let gap = if case.starts_with('#') { "" } else { " " };
            text += &format!(
                "{:?} {case}{gap}&engine={ENGINE_VERSION}&fingerprint={fingerprint}\n",
                found.average
            );
        }
    }
    if update.is_some() {
        fs::write(folder().join(file), text).unwrap();
    }
}

#[test]
fn every_shared_link_gives_its_result() {
    assert_holds("links.txt", Answer::of_link);
}

#[test]
fn every_saved_file_gives_its_result() {
    assert_holds("commands.txt", Answer::of_command);
}
