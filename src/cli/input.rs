//! From arguments and the files that they name to an experiment.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use clap::ArgMatches;

use super::arguments;
use super::output::{reason, tell};
use crate::experiment::Link;
use crate::experiment::settings::Group;
use crate::model::MAX_LENGTH;
use crate::{Error, Experiment, Origin, Result, Verb};

pub fn experiment(verb: Verb, matches: &ArgMatches) -> Result<Experiment> {
    let mut experiment =
        Experiment::new(verb, origin(arguments::text(matches, "model").unwrap_or_default())?);
    let given = arguments::given_settings(verb, matches);
    for (declared, text) in &given {
        match declared.key {
            // One at a time, since a param may be given one of its labels.
            "set" => experiment = text.split(',').try_fold(experiment, with_param)?,
            key => _ = experiment.settings.set(key, text)?,
        }
    }
    experiment.model()?;
    for (declared, _) in given.iter().filter(|(declared, _)| !experiment.is_affected_by(declared)) {
        let lacking = match verb {
            Verb::Evaluate if declared.verbs.contains(&Verb::Solve) => "--policy solve or learn",
            Verb::Evaluate => "--policy learn",
            _ => "--learner",
        };
        tell(format_args!("warning: --{} has no effect without {lacking}", declared.key));
    }
    Ok(experiment)
}

fn with_param(experiment: Experiment, assignment: &str) -> Result<Experiment> {
    let Some((name, value)) = assignment.split_once('=').filter(|(_, value)| !value.trim().is_empty()) else {
        return Err(Error::setting(format!("`{assignment}` in --set has no value"))
            .hint("write `--set reset=0.2,K=10`"));
    };
    experiment.with(&format!("set.{}", name.trim()), value.trim())
}

/// A link, or the one that a page saved by "Download as HTML" opens at.
pub fn link(text: &str) -> Result<Link> {
    if !Path::new(text).is_file() {
        return Link::parse(text);
    }
    let opening = read_start(text, 2 * MAX_LENGTH)?;
    let opening = String::from_utf8_lossy(&opening);
    let tag = opening.split_once("<html ").and_then(|(_, rest)| rest.split('>').next());
    let link = tag.and_then(|tag| tag.split_once("data-link=\"")?.1.split('"').next());
    let Some(link) = link else {
        let error = Error::link(format!("{text} is not a page that Longrun saved"));
        return Err(error.hint(format!("for a model, use `longrun solve {text}`")));
    };
    Link::parse(link)
}

/// Lets an experiment read the file that its `log` or `policy` names.
pub fn with_named_file(experiment: Experiment) -> Experiment {
    let Some(path) = experiment.named_file() else { return experiment };
    let open = move || {
        if !fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("it is read more than once, so it must be an ordinary file"));
        }
        File::open(&path)
    };
    experiment
        .attach(Arc::new(move || Ok(Box::new(open().map_err(|error| io::Error::other(reason(&error)))?))))
}

/// A file if there is one of this name or the name looks like a path, and otherwise a gallery model.
fn origin(name: &str) -> Result<Origin> {
    if name.contains("model=") || name.contains("source=") {
        return Err(Error::setting("this is a link, not a model").hint("use `longrun run 'LINK'`"));
    } else if !Path::new(name).is_file() && !name.contains(['.', '/', '\\']) {
        let file = format!("{name}.mdp");
        return Origin::gallery(name).map_err(|error| {
            if Path::new(&file).is_file() {
                error.hint(format!("did you mean the file `{file}`?"))
            } else {
                error
            }
        });
    }
    // Twice the limit leaves room for Windows line ends, and shows that a file is too long without reading it all.
    let most = 2 * MAX_LENGTH + 4;
    let bytes = read_start(name, most)?;
    if bytes.len() < most && (bytes.contains(&0) || str::from_utf8(&bytes).is_err()) {
        return Err(
            Error::model(format!("{name} is not UTF-8 text")).hint("save it again with the encoding UTF-8")
        );
    }
    Ok(Origin::typed(&String::from_utf8_lossy(&bytes)))
}

/// Reads no more than `most` bytes of a file.
fn read_start(name: &str, most: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(name).and_then(|file| file.take(most as u64).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| Error::io(format!("cannot read {name}: {}", reason(&error))))
}
