//! The manual's reference pages match the code.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use longrun::experiment::settings::{Group, Settings, View, Widget};
use longrun::model::{Role, vocabulary};

use super::*;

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
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/settings.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, settings_page()).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), settings_page());
}
