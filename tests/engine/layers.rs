//! Each folder of the crate uses only those above it in docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

/// Names that the crate's root passes on, by the folder that they come from.
const FROM_THE_ROOT: [(&str, &[&str]); 2] = [
    ("statistics", &["Basis", "Estimate"]),
    (
        "experiment",
        &["ENGINE_VERSION", "Experiment", "Origin", "Outcome", "Progress", "Report", "Run", "Verb"],
    ),
];

fn layers() -> Vec<&'static str> {
    let rows = include_str!("../../docs/architecture.md").lines();
    rows.filter_map(|row| Some(row.strip_prefix("| `src/")?.split_once("/` |")?.0)).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        entries(path).iter().flat_map(|entry| files(entry)).collect()
    } else {
        vec![path.into()]
    }
}

/// The names that follow `crate::` in a file's code, alone or in braces.
fn names_from_the_crate(text: &str) -> Vec<String> {
    let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let first_word =
        |path: &str| path.trim().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let names = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(rest) => {
            let list = rest.split('}').next().unwrap();
            assert!(!list.contains('{'), "give each folder its own `use`: {list}");
            list.split(',').collect()
        }
        None => vec![rest],
    });
    names.map(first_word).collect()
}

#[test]
fn each_folder_uses_only_those_above_it() {
    let layers = layers();
    for path in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let later = match layers.iter().position(|layer| *layer == name) {
            Some(own) => &layers[own + 1..],
            None if path.is_dir() => panic!("docs/architecture.md has no row for src/{name}/"),
            None if name == "lib.rs" || name == "main.rs" => continue,
            None => &layers[..],
        };
        for file in files(&path) {
            for used in names_from_the_crate(&fs::read_to_string(&file).unwrap()) {
                let passed_on = FROM_THE_ROOT.iter().find(|(_, names)| names.contains(&&*used));
                let folder = passed_on.map_or(&*used, |(folder, _)| folder);
                assert!(!later.contains(&folder), "{} uses {used}", file.display());
            }
        }
    }
}
