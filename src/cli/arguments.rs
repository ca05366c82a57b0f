//! The commands and their flags, with their help.

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::Verb;
use crate::experiment::settings::{Declared, Group, Settings, Widget};

/// More than any machine that this is likely to meet has cores.
const MAX_THREADS: i64 = 1024;

const EXAMPLES: &str = "\
Examples:
  longrun models                          List the gallery
  longrun models forest > mine.mdp        Start a model of your own from one
  longrun solve mine.mdp
  longrun learn case-study --bins 10 --plot figures.svg";

/// Exits with help or a message if the arguments ask for no work.
pub fn parse() -> ArgMatches {
    command().try_get_matches().unwrap_or_else(|mut error| {
        if let (ErrorKind::UnknownArgument, Some(ContextValue::String(flag))) =
            (error.kind(), error.get(ContextKind::InvalidArg))
            && let Some(key) = flag.strip_prefix("--")
        {
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip(key).into()]));
        }
        error.exit()
    })
}

/// An unknown flag is most likely a setting of another verb, or a param.
fn tip(key: &str) -> String {
    let takes = |verb: &&Verb| settings_of(**verb).any(|(declared, _)| declared.key == key);
    match &Verb::ALL.iter().filter(takes).map(|verb| verb.name()).collect::<Vec<_>>()[..] {
        [] => format!("if it is a param of the model, write '--set {key}=VALUE'"),
        verbs => format!("it is a setting of {}", verbs.join(", ")),
    }
}

fn svg_file(name: &str) -> Result<String, &'static str> {
    let is_other = [".png", ".pdf", ".jpg", ".jpeg", ".eps", ".mdp", ".csv"]
        .iter()
        .any(|end| name.to_lowercase().ends_with(end));
    if is_other {
        Err("figures are drawn as SVG, so name a file such as figures.svg")
    } else {
        Ok(name.into())
    }
}

fn command() -> Command {
    let flag =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help).help_heading("Output");
    let json = flag("json", "Print the result as JSON").action(ArgAction::SetTrue);
    let csv = flag("csv", "Print the result's table as CSV").action(ArgAction::SetTrue);
    let outputs = [
        json.clone().conflicts_with("csv"),
        csv.clone(),
        flag("plot", "Draw the figures into an SVG file").value_name("FILE.svg").value_parser(svg_file),
        flag("figures", "The figures to draw, by id: policy,regret").value_name("IDS").requires("plot"),
    ];
    let threads = Arg::new("threads")
        .long("threads")
        .value_name("N")
        .help("How many threads to use. No result depends on it");
    let model = Arg::new("model")
        .value_name("MODEL")
        .required(true)
        .help("A .mdp file, or the id of a gallery model");
    let verb = |verb: &Verb| {
        let command = Command::new(verb.name()).about(verb.help()).arg(&model).args(setting_flags(*verb));
        // What `export` writes is CSV anyway.
        if *verb == Verb::Export { command.arg(csv.clone().hide(true)) } else { command.args(&outputs) }
    };
    let link = Arg::new("link")
        .value_name("LINK")
        .required(true)
        .help("A shared link or the part of it from #, in quotes; or a page saved by Download as HTML");
    let id = Arg::new("id").value_name("ID").help("Print this model's text");
    Command::new("longrun")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Long-run average-cost control: solve a model, learn it, and see what quantizing costs")
        .after_help(EXAMPLES)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(threads.global(true).value_parser(value_parser!(u16).range(1..=MAX_THREADS)))
        .subcommands(Verb::ALL.iter().map(verb))
        .subcommand(Command::new("run").about("Run a shared link again").arg(link).args(&outputs))
        .subcommand(
            Command::new("models")
                .about("List the gallery, each model with the verb that suits it")
                .arg(id)
                .arg(json),
        )
}

pub fn text<'a>(matches: &'a ArgMatches, id: &str) -> Option<&'a str> {
    matches.get_one::<String>(id).map(String::as_str)
}

/// The settings that were given, each with its text. A repeated `--set` gives a list.
pub fn given_settings(verb: Verb, matches: &ArgMatches) -> Vec<(&'static Declared, String)> {
    let given = |(declared, _): (&'static Declared, Widget)| {
        Some((declared, matches.get_many::<String>(declared.key)?.cloned().collect::<Vec<_>>().join(",")))
    };
    settings_of(verb).filter_map(given).collect()
}

fn settings_of(verb: Verb) -> impl Iterator<Item = (&'static Declared, Widget)> {
    let all = Settings::default().list().into_iter().map(|(declared, _, widget)| (declared, widget));
    all.filter(move |(declared, _)| declared.is_taken_by(verb))
}

fn setting_flags(verb: Verb) -> impl Iterator<Item = Arg> {
    settings_of(verb).map(move |(declared, widget)| {
        let heading =
            if declared.verbs.contains(&verb) { "Settings" } else { "With --policy solve or learn" };
        let flag = Arg::new(declared.key).long(declared.key).help_heading(heading);
        let mut help = declared.help.trim_end_matches('.').to_owned();
        let value_name = match widget {
            Widget::Flag => {
                return flag.help(help).action(ArgAction::Set).num_args(0).default_missing_value("1");
            }
            Widget::Choice { choices } => {
                help += &format!(" [one of: {}]", choices.join(", "));
                "NAME"
            }
            Widget::Number { .. } => "N",
            _ => "VALUE",
        };
        if !declared.default.is_empty() {
            help += &format!(" [default: {}]", declared.default);
        }
        let action = if declared.key == "set" { ArgAction::Append } else { ArgAction::Set };
        flag.help(help).value_name(value_name).action(action).allow_hyphen_values(true)
    })
}
