//! The command line.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use longrun::experiment::settings::{Group, Settings, View, Widget};
use longrun::experiment::{Link, gallery};
use longrun::{Error, Experiment, Origin, Report, Result, Verb, figure};

/// The exit status for bad input, which is also clap's.
const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    match execute(&command().get_matches()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(BAD_INPUT)
        }
    }
}

fn command() -> Command {
    let flag =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help).help_heading("Output");
    let outputs = [
        flag("json", "Print the result as JSON").action(ArgAction::SetTrue).conflicts_with("csv"),
        flag("csv", "Print the result's table as CSV").action(ArgAction::SetTrue),
        flag("plot", "Draw the figures into an SVG file").value_name("FILE.svg"),
        flag("figures", "The figures to draw, by id: policy,regret").value_name("IDS").requires("plot"),
    ];
    let threads = flag("threads", "How many threads to use. No result depends on it").value_name("N");
    let verb = |verb: &Verb| {
        let model = Arg::new("model")
            .value_name("MODEL")
            .required(true)
            .help("A .mdp file, or the id of a gallery model");
        let command = Command::new(verb.name()).about(verb.help()).arg(model).args(setting_flags(*verb));
        if *verb == Verb::Export {
            command.arg(outputs[1].clone().hide(true))
        } else {
            command.args(&outputs)
        }
    };
    let link =
        Arg::new("link").value_name("LINK").required(true).help("A shared link, or the part of it from #");
    let id = Arg::new("id").value_name("ID").help("Print this model's text");
    Command::new("longrun")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Long-run average-cost control: solve a model, learn it, and see what quantizing costs")
        .after_help("Example:\n  longrun solve case-study --bins 20")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(threads.global(true).value_parser(value_parser!(u16).range(1..=1024)))
        .subcommands(Verb::ALL.iter().map(verb))
        .subcommand(Command::new("run").about("Run a shared link again").arg(link).args(&outputs))
        .subcommand(
            Command::new("models")
                .about("List the gallery")
                .arg(id)
                .arg(outputs[0].clone().conflicts_with(clap::builder::Resettable::Reset)),
        )
}

fn setting_flags(verb: Verb) -> impl Iterator<Item = Arg> {
    let settings =
        Settings::default().list().into_iter().filter(move |(declared, ..)| declared.verbs.contains(&verb));
    settings.map(|(declared, _, widget)| {
        let help = declared.help.trim_end_matches('.');
        let flag = Arg::new(declared.key).long(declared.key).help_heading("Settings");
        if widget == Widget::Flag {
            return flag.help(help).action(ArgAction::Set).num_args(0).default_missing_value("1");
        }
        let default = if declared.default.is_empty() {
            String::new()
        } else {
            format!(" [default: {}]", declared.default)
        };
        let action = if declared.key == "set" { ArgAction::Append } else { ArgAction::Set };
        let value_name =
            if let Widget::Choice { choices } = widget { choices.join("|") } else { "VALUE".into() };
        flag.help(format!("{help}{default}")).value_name(value_name).action(action).allow_hyphen_values(true)
    })
}

fn execute(matches: &ArgMatches) -> Result<()> {
    let Some((name, matches)) = matches.subcommand() else { return Ok(()) };
    if let Some(threads) = matches.get_one::<u16>("threads") {
        let pool = rayon::ThreadPoolBuilder::new().num_threads((*threads).into()).build_global();
        pool.map_err(|error| Error::new(format!("cannot start {threads} threads: {error}")))?;
    }
    let text = |key: &str| matches.get_one::<String>(key).map(String::as_str);
    let link = match Verb::ALL.iter().find(|verb| verb.name() == name) {
        Some(verb) => Link {
            experiment: experiment(*verb, matches)?,
            view: View::default(),
            engine: None,
            fingerprint: None,
        },
        None if name == "run" => Link::parse(text("link").unwrap_or_default())?,
        None => return list_models(text("id"), matches.get_flag("json")),
    };
    if link.experiment.verb == Verb::Export {
        return export(&link.experiment);
    }

    let experiment = with_named_file(link.experiment.clone());
    let report = run(&experiment)?;
    if let Some(verdict) = report.fingerprint.as_ref().and_then(|fingerprint| link.verdict(fingerprint)) {
        eprintln!("{verdict}");
    }
    if let Some(path) = text("plot") {
        let ids = text("figures").unwrap_or(&link.view.figures).split(',').map(str::trim);
        let ids: Vec<&str> = ids.filter(|id| !id.is_empty()).collect();
        save(Path::new(path), &figure::plot(&experiment, &report, &ids)?)?;
    }
    print(|out| match (matches.get_flag("json"), matches.get_flag("csv")) {
        (true, _) => writeln!(out, "{}", report.to_json()),
        (_, true) => write!(out, "{}", report.table().to_csv()),
        _ => write!(out, "{}", report.summary()),
    })
}

fn experiment(verb: Verb, matches: &ArgMatches) -> Result<Experiment> {
    let mut experiment =
        Experiment::new(verb, origin(matches.get_one::<String>("model").map_or("", String::as_str))?);
    for flag in setting_flags(verb) {
        if let Some(values) = matches.get_many::<String>(flag.get_id().as_str()) {
            experiment
                .settings
                .set(flag.get_id().as_str(), &values.cloned().collect::<Vec<_>>().join(","))?;
        }
    }
    Ok(experiment)
}

fn export(experiment: &Experiment) -> Result<()> {
    if !experiment.settings.learning.simulate {
        let finite = experiment.export()?;
        return print(|out| finite.write_csv(out));
    }
    let (log, mut fault) = (experiment.simulated_log()?, Ok(()));
    let mut pieces = log.map_while(|piece| piece.map_err(|error| fault = Err(error)).ok());
    print(|out| pieces.try_for_each(|piece| out.write_all(piece.as_bytes())))?;
    fault
}

/// Lets an experiment read the file that its `log` or `policy` names.
fn with_named_file(experiment: Experiment) -> Experiment {
    let Some(path) = experiment.named_file() else { return experiment };
    experiment.attach(Arc::new(move || {
        if !std::fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("it is read more than once, so it must be an ordinary file"));
        }
        Ok(Box::new(File::open(&path)?))
    }))
}

/// A file if there is one of this name or the name looks like a path, and otherwise a gallery model.
fn origin(name: &str) -> Result<Origin> {
    if !Path::new(name).is_file() && !name.contains(['.', '/', '\\']) {
        return gallery::find(name).map(Origin::Gallery);
    }
    match std::fs::read_to_string(name) {
        Ok(text) => Ok(Origin::typed(&text)),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(Error::new(format!("{name} is not UTF-8 text")).hint("save it again with the encoding UTF-8"))
        }
        Err(error) => Err(Error::new(format!("cannot read {name}: {error}"))),
    }
}

/// Runs an experiment, with a progress bar on a terminal once it has taken a noticeable time.
fn run(experiment: &Experiment) -> Result<Report> {
    let (mut run, began) = (experiment.start(), Instant::now());
    let style = ProgressStyle::with_template("{msg:28} {bar:32} {percent:>3}%").expect("a valid template");
    let bar = ProgressBar::new(1000).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
    while !run.advance()? {
        if began.elapsed() > Duration::from_millis(400) {
            bar.set_message(run.progress().stage);
            bar.set_position((run.progress().fraction * 1000.0) as u64);
        }
    }
    run.finish()
}

fn list_models(id: Option<&str>, as_json: bool) -> Result<()> {
    let describe = |entry: &gallery::Entry| serde_json::json!({ "id": entry.id, "title": entry.title(), "description": entry.description() });
    let chosen = id.map(gallery::find).transpose()?;
    print(|out| match chosen {
        Some(entry) => write!(out, "{}", entry.text),
        None if as_json => {
            writeln!(out, "{}", gallery::entries().iter().map(describe).collect::<serde_json::Value>())
        }
        None => {
            gallery::entries().iter().try_for_each(|entry| writeln!(out, "{:24}{}", entry.id, entry.title()))
        }
    })
}

/// Writes to standard output. A reader that has had enough, such as `head`, is no error.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a file whole or not at all, so that a failure or Ctrl-C leaves no half of one.
fn save(path: &Path, text: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        draft.write_all(text.as_bytes())?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| Error::new(format!("cannot write {}: {}", path.display(), error.kind())))
}
