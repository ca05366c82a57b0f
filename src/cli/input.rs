//! From arguments and the files that they name to an experiment.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use clap::ArgMatches;
use longrun::experiment::gallery;
use longrun::experiment::settings::Group;
use longrun::model::MAX_LENGTH;
use longrun::{Error, Experiment, Origin, Result, Verb};

use super::arguments;
use super::output::{reason, tell};

pub fn experiment(verb: Verb, matches: &ArgMatches) -> Result<Experiment> {
    let mut experiment =
        Experiment::new(verb, origin(arguments::text(matches, "model").unwrap_or_default())?);
    let given = arguments::given_settings(verb, matches);
    for (declared, text) in &given {
        experiment.settings.set(declared.key, text)?;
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
        return Err(Error::new("this is a link, not a model").hint("use `longrun run 'LINK'`"));
    } else if !Path::new(name).is_file() && !name.contains(['.', '/', '\\']) {
        let has_file = |_: &Error| Path::new(&format!("{name}.mdp")).is_file();
        return gallery::find(name).map(Origin::Gallery).map_err(|error| {
            if has_file(&error) { error.hint(format!("did you mean the file `{name}.mdp`?")) } else { error }
        });
    }
    // Twice the limit leaves room for Windows line ends, and shows that a file is too long without reading it all.
    let (most, mut bytes) = (2 * MAX_LENGTH + 4, Vec::new());
    let read = File::open(name).and_then(|file| file.take(most as u64).read_to_end(&mut bytes));
    read.map_err(|error| Error::new(format!("cannot read {name}: {}", reason(&error))))?;
    if bytes.len() < most && (bytes.contains(&0) || str::from_utf8(&bytes).is_err()) {
        return Err(
            Error::new(format!("{name} is not UTF-8 text")).hint("save it again with the encoding UTF-8")
        );
    }
    Ok(Origin::typed(&String::from_utf8_lossy(&bytes)))
}
