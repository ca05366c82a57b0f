//! The manual's examples run, and its reference pages match the code.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use longrun::experiment::settings::{Group, Settings, View, Widget};
use longrun::model::{Model, Role, vocabulary};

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
        let model = Model::parse(&text).unwrap_or_else(|error| panic!("{error}"));
        if model.transition().is_ok() {
            let verb = if model.policies.is_empty() { Verb::Solve } else { Verb::Evaluate };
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

#[test]
fn the_language_page_has_every_word() {
    let page = include_str!("../../docs/language.md");
    for word in vocabulary() {
        let shown =
            if matches!(word.role, Role::Function | Role::Distribution) { &word.form } else { word.name };
        assert!(page.contains(shown), "{shown}");
    }
}

fn settings_page() -> String {
    let mut page = String::from(
        "# Settings\n\n<!-- Written from src/experiment/settings by `UPDATE_DOCS=1 cargo test settings_page`. -->\n\n\
         A setting has one name everywhere: `--bins 20` on the command line, `bins=20` in a link, and `bins=\"20\"` on\n\
         the [element](embedding.md). With `policy` solve or learn, `evaluate` also takes the settings that shape\n\
         that verb's policy.\n",
    );
    for (title, settings) in
        [("What is computed", Settings::default().list()), ("What is shown", View::default().list())]
    {
        write!(page, "\n## {title}\n\n| Setting | Default | Verbs | Meaning |\n|---|---|---|---|\n").unwrap();
        for (declared, _, widget) in settings {
            let values = match &widget {
                Widget::Choice { choices } => format!(" One of `{}`.", choices.join("`, `")),
                Widget::Number { min, max } => {
                    format!(" From {min} to {}.", longrun::format::count(*max as u64))
                }
                _ => String::new(),
            };
            let default = match declared.default {
                _ if widget == Widget::Flag => "off".into(),
                "" => String::new(),
                default => format!("`{default}`"),
            };
            let verbs = match declared.verbs {
                verbs if verbs.is_empty() || verbs == Verb::ALL => "all".into(),
                verbs => verbs.iter().map(|verb| verb.name()).collect::<Vec<_>>().join(", "),
            };
            writeln!(
                page,
                "| `{}` | {default} | {verbs} | {}{values} |",
                declared.key,
                declared.help.replace('|', "\\|")
            )
            .unwrap();
        }
    }
    page
}

#[test]
fn the_settings_page_is_current() {
    let path = root().join("docs/settings.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, settings_page()).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), settings_page());
}
