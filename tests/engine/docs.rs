//! The manual's examples run, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use longrun::model::Model;

use super::*;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths
        .chain([root().join("README.md")])
        .filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The code blocks of one language, over all pages.
fn blocks(language: &str) -> Vec<String> {
    let of_page = |(_, text): (_, String)| -> Vec<String> {
        let blocks = text
            .split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
        blocks.map(String::from).collect()
    };
    pages().into_iter().flat_map(of_page).collect()
}

#[test]
fn every_model_in_the_manual_runs() {
    assert!(blocks("mdp").len() >= 3);
    for text in blocks("mdp") {
        Model::parse(&text).unwrap_or_else(|error| panic!("{error}"));
        let has = |keyword: &str| text.lines().any(|line| line.split_whitespace().next() == Some(keyword));
        if has("next") || has("cost") || has("reward") {
            let verb = if has("policy") { Verb::Evaluate } else { Verb::Solve };
            assert!(run(verb, &text, "effort=1 steps=1e4")["fingerprint"].is_string());
        }
    }
}

#[test]
fn every_command_in_the_manual_runs() {
    // Commands share a folder and run in order, so one may read what an earlier one wrote.
    let folder = tempfile::tempdir().unwrap();
    let program = Path::new(env!("CARGO_BIN_EXE_longrun"));
    let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    for line in
        blocks("sh").iter().flat_map(|block| block.lines()).filter(|line| line.starts_with("longrun "))
    {
        let output = Command::new("sh")
            .args(["-c", line])
            .env("PATH", &path)
            .current_dir(folder.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn links_between_pages_lead_somewhere() {
    for (path, text) in pages() {
        let prose: String = text.split("```").step_by(2).collect();
        for target in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let exists = target.contains("://") || path.parent().unwrap().join(target).exists();
            assert!(exists, "{} links to {target}", path.display());
        }
    }
}
