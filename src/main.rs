//! The `longrun` command.

fn main() -> std::process::ExitCode {
    longrun::cli::main()
}
