//! The command line.

mod arguments;
mod commands;
mod input;
mod output;

use std::process::ExitCode;

/// The exit status for bad input, which is also clap's.
const BAD_INPUT: u8 = 2;

/// Runs the `longrun` command on the arguments of the process.
pub fn main() -> ExitCode {
    match commands::execute(&arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::tell(format_args!("error: {error}"));
            ExitCode::from(BAD_INPUT)
        }
    }
}
