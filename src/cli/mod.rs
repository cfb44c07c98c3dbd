//! The `procstate` command.
//!
//! Each subcommand is a module with an `Args` and a `fn main(Args) -> anyhow::Result<Status>`.
//! An error is printed as one message and ends the command with [`Status::Failed`].

mod build;
mod check;
mod completions;
mod doctor;
mod drill;
mod explain;
pub mod fuzz;
mod init;
mod inspect;
mod install_lib;
mod junit;
mod run;
mod runtime;
mod standing;
mod trace;
mod why;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::cases::runner;
use crate::support::status::Status;
use crate::support::terminal;

const EXAMPLES: &str = "\
Examples:
  procstate run server.js --port 8080   Run a Node program on the core
  procstate drill npm start             Test that a service stops as it should
  procstate why npm start               Say what ends it, or keeps it alive
  procstate check cases/                Compare each case with stock Node
  procstate doctor                      See what is in use and what is missing

Variables:
  PROCSTATE_NODE    A Node 22, 24 or 26 prefix to use in place of the pinned Node
  PROCSTATE_RUNTIME A folder from `procstate runtime` to load Node from
  XDG_CACHE_HOME    Holds the cache, in the folder procstate [default: ~/.cache]
  PROCSTATE_TRACE   A file to write a trace to";

/// One owner for a process's signals, exit code, children and event loop, shared with an in-process Node
#[derive(Parser)]
#[command(name = "procstate", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Each variant takes its help text from the doc comment of its `Args`.
#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Check(check::Args),
    Drill(drill::Args),
    Why(why::Args),
    Explain(explain::Args),
    Trace(trace::Args),
    Inspect(inspect::Args),
    Init(init::Args),
    Build(build::Args),
    InstallLib(install_lib::Args),
    Runtime(runtime::Args),
    Fuzz(fuzz::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
}

fn dispatch(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::Run(args) => run::main(args),
        Command::Check(args) => check::main(args),
        Command::Drill(args) => drill::main(args),
        Command::Why(args) => why::main(args),
        Command::Explain(args) => explain::main(args),
        Command::Trace(args) => trace::main(args),
        Command::Inspect(args) => inspect::main(args),
        Command::Init(args) => init::main(args),
        Command::Build(args) => build::main(args),
        Command::InstallLib(args) => install_lib::main(args),
        Command::Runtime(args) => runtime::main(args),
        Command::Fuzz(args) => fuzz::main(args),
        Command::Doctor(args) => doctor::main(args),
        Command::Completions(args) => completions::main(args, Cli::command()),
    }
}

pub fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let result = match words.split_first() {
        Some((first, rest)) if first == runner::supervisor::ARGUMENT => runner::supervisor::main(rest),
        Some((first, rest))
            if first == "run"
                && let Some(args) = run::Args::untouched(rest) =>
        {
            run::main(args)
        }
        _ => dispatch(Cli::parse().command),
    };
    procstate::internal::interrupt::die_if_interrupted();
    let status = result.unwrap_or_else(|error| {
        terminal::error(format_args!("{error:#}"));
        Status::Failed
    });
    ExitCode::from(status as u8)
}
