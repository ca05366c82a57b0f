//! The command line.

mod arguments;
mod input;
mod output;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use crate::experiment::{Link, SimulatedLog, gallery, workload};
use crate::report::{describe_workload, log_pieces, reproduction, write_transitions};
use crate::{Error, Experiment, Report, Result, Verb, figure};
use clap::ArgMatches;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use output::{OutputFile, print, tell};

/// The exit status for bad input, which is also clap's.
const BAD_INPUT: u8 = 2;
/// A run shows its progress once it has taken this long.
const NOTICEABLE: Duration = Duration::from_millis(400);

/// Runs the `longrun` command on the arguments of the process.
pub fn main() -> ExitCode {
    match execute(&arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell(format_args!("error: {error}"));
            ExitCode::from(BAD_INPUT)
        }
    }
}

fn execute(matches: &ArgMatches) -> Result<()> {
    let Some((name, matches)) = matches.subcommand() else { return Ok(()) };
    if let Some(threads) = matches.get_one::<u16>("threads") {
        let pool = rayon::ThreadPoolBuilder::new().num_threads((*threads).into()).build_global();
        pool.map_err(|error| Error::io(format!("cannot start {threads} threads: {error}")))?;
    }
    match Verb::ALL.iter().find(|verb| verb.name() == name) {
        Some(Verb::Export) => export(&input::experiment(Verb::Export, matches)?),
        Some(verb) => answer(&input::experiment(*verb, matches)?.into(), matches),
        None if name == "run" => {
            answer(&input::link(arguments::text(matches, "link").unwrap_or_default())?, matches)
        }
        None => list_models(arguments::text(matches, "id"), matches.get_flag("json")),
    }
}

/// Runs an experiment, and gives its result in the forms asked for. What could fail afterwards is tried first.
fn answer(link: &Link, matches: &ArgMatches) -> Result<()> {
    let experiment = input::with_named_file(link.experiment.clone());
    let plot = arguments::text(matches, "plot")
        .map(|path| Ok::<_, Error>((OutputFile::new(path)?, figure_ids(link, matches)?)));
    let plot = plot.transpose()?;

    let report = run(&experiment)?;
    report.fingerprint.as_ref().and_then(|fingerprint| reproduction(link, fingerprint)).iter().for_each(tell);
    if let Some((file, ids)) = plot {
        file.write(&figure::plot(&experiment, &report, &ids)?)?;
    }
    print(|out| match (matches.get_flag("json"), matches.get_flag("csv")) {
        (true, _) => writeln!(out, "{}", report.to_json()),
        (_, true) => write!(out, "{}", report.to_csv()),
        _ => write!(out, "{}", report.summary()),
    })
}

/// Those of `--figures`, or else of the link, which may also list parts of the page that are no figures.
fn figure_ids<'a>(link: &'a Link, matches: &'a ArgMatches) -> Result<Vec<&'a str>> {
    let listed = |ids: &'a str| ids.split(',').map(str::trim).filter(|id| !id.is_empty());
    let is_figure = |id: &&str| figure::chosen(&link.experiment, &[id]).is_ok();
    let ids: Vec<&str> = match arguments::text(matches, "figures") {
        Some(ids) => listed(ids).collect(),
        None => listed(&link.view.figures).filter(is_figure).collect(),
    };
    figure::chosen(&link.experiment, &ids).map(|_| ids)
}

/// On a terminal, long work is announced and has a progress bar.
fn run(experiment: &Experiment) -> Result<Report> {
    if let Some(workload) = io::stderr()
        .is_terminal()
        .then(|| workload::estimate(experiment))
        .filter(|workload| workload.is_long())
    {
        tell(format_args!("On one core this takes {}. Ctrl-C stops it.", describe_workload(workload)));
    }
    let (mut run, began) = (experiment.start(), Instant::now());
    let style = ProgressStyle::with_template("{msg:28} {bar:32} {percent:>3}%").expect("a valid template");
    let bar = ProgressBar::new(1000).with_style(style).with_finish(ProgressFinish::AndClear);
    while !run.advance()? {
        if began.elapsed() > NOTICEABLE {
            bar.set_message(run.progress().stage);
            bar.set_position((run.progress().fraction * 1000.0) as u64);
        }
    }
    run.finish()
}

fn export(experiment: &Experiment) -> Result<()> {
    if !experiment.settings.learning.simulate {
        let finite = experiment.export()?;
        return print(|out| write_transitions(&finite, out));
    }
    let (log, mut fault) = (log_pieces(SimulatedLog::new(experiment)?), Ok(()));
    let mut pieces = log.map_while(|piece| piece.map_err(|error| fault = Err(error)).ok());
    print(|out| pieces.try_for_each(|piece| out.write_all(piece.as_bytes())))?;
    fault
}

fn list_models(id: Option<&str>, as_json: bool) -> Result<()> {
    let describe = |entry: &gallery::Entry| {
        let (title, description) = (entry.title(), entry.description());
        serde_json::json!({ "id": entry.id, "title": title, "description": description })
    };
    let (chosen, entries) = (id.map(gallery::find).transpose()?, gallery::entries());
    print(|out| match chosen {
        Some(entry) => write!(out, "{}", entry.text),
        None if as_json => writeln!(out, "{}", entries.iter().map(describe).collect::<serde_json::Value>()),
        None => entries
            .iter()
            .try_for_each(|entry| writeln!(out, "{:24}{:10}{}", entry.id, entry.verb.name(), entry.title())),
    })
}
