//! The command line, run as a program.

use std::process::{Command, Output, Stdio};

use super::*;

fn longrun(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_longrun"));
    command.args(arguments.split(' ')).current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

#[track_caller]
fn output(arguments: &str) -> String {
    let Output { status, stdout, stderr } = longrun(arguments).output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
fn json(arguments: &str) -> Value {
    serde_json::from_str(&output(&format!("{arguments} --json"))).unwrap()
}

#[test]
fn threads_change_no_result_and_run_repeats_it() {
    for arguments in [
        "solve reservoir --bins 30x20 --effort 1",
        "learn case-study --replicas 40 --steps 5e4 --actions=-1,0,1 --set reset=0.2",
        "sweep models/case-study.mdp --bins 1..12 --levels 3,5",
    ] {
        let one = json(&format!("{arguments} --threads 1"));
        assert_eq!(json(&format!("{arguments} --threads 3")), one);
        assert_eq!(json(&format!("run {}", one["link"].as_str().unwrap())), one);
    }
}

#[test]
fn the_table_names_states_and_gives_each_q_value() {
    let csv = output("solve forest --csv");
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0], ["age", "plan", "relative_value", "stationary", "Q(plan=wait)", "Q(plan=cut)"]);
    assert_eq!(rows[3][..2], ["old", "wait"]);
    // Cutting an old forest pays 2 and leads to the young one, whose value is 0, less the average of 3.24.
    for (cell, expected) in rows[3][2..].iter().zip([7.6, 0.81, 7.6, 2.0 - 3.24]) {
        assert!((cell.parse::<f64>().unwrap() - expected).abs() < 1e-9, "{csv}");
    }
}

#[test]
fn export_writes_each_transition() {
    let csv = output("export forest --set fire=0.25");
    assert!(
        csv.starts_with("state,action,next_state,probability,cost\n0,0,0,0.25,0.0\n0,0,1,0.75,0.0\n"),
        "{csv}"
    );
    assert!(csv.ends_with("2,0,2,0.75,-4.0\n2,1,0,1.0,-2.0\n"), "{csv}");
}

#[test]
fn models_lists_the_gallery_and_prints_a_model() {
    assert!(output("models").starts_with("case-study "));
    assert_eq!(output("models forest"), include_str!("../../models/forest.mdp"));
}

#[test]
fn bad_input_exits_with_2_and_a_message() {
    for (arguments, words) in [
        ("solve missing.mdp", "cannot read missing.mdp"),
        ("solve rustfmt.toml", "line 1, column 1"),
        ("solve case-study --bins 0", "`bins` cannot be `0`"),
        ("solve case-study --learner sync", "--learner"),
        ("solve case-study --plot missing/figure.svg", "cannot write missing/figure.svg"),
        ("run #model=forest&colour=red", "`colour` is not a setting"),
    ] {
        let Output { status, stdout, stderr } = longrun(arguments).output().unwrap();
        assert_eq!((status.code(), stdout.len()), (Some(2), 0), "{arguments}");
        assert!(String::from_utf8_lossy(&stderr).contains(words), "{}", String::from_utf8_lossy(&stderr));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = longrun("export case-study --bins 300")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let Output { status, stderr, .. } = child.wait_with_output().unwrap();
    assert!(status.success() && stderr.is_empty());
}

#[test]
fn plot_draws_into_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("figure.svg");
    assert!(longrun("solve forest --plot").arg(&file).output().unwrap().status.success());
    let svg = std::fs::read_to_string(file).unwrap();
    assert!(svg.contains("<svg") && svg.contains("model=forest") && svg.contains("young"));
}
