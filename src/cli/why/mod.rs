//! `procstate why`: who swallowed a signal, who ended a command, or what keeps it alive.
//!
//! This starts the command and decides when to ask. The layer `observe` watches it, and gives the report.

mod attend;
mod keeper;
mod patience;
mod scripted;
mod target;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use self::patience::Patience;
use self::target::Target;
use crate::cases::runner::{Runner, TimeLimit, seconds};
use crate::compile::Placement;
use crate::observe::{self, Report, gate};
use crate::support::status::Status;
use crate::support::terminal::{self, BOLD, safe};

const AFTER_HELP: &str = "\
Without --after, the report comes when all processes have ended, 5 s after a signal that asks them to stop,
after 10 s with no output and no process starting or ending, or after 5 minutes.
It goes to stderr. Exits 0 when there is one, and 2 on an error.

Examples:
  procstate why npm start                  Then press Ctrl-C
  procstate why npx vitest run
  procstate why --after 60 --json test.js --all
  procstate why --pid 4242 --inspector";

/// Say who swallowed Ctrl-C, who ended a command, or what keeps it alive
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Report and end the command if it is still running after this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    after: Option<Duration>,
    /// Print one JSON document on stdout; the command's stdout then goes to stderr
    #[arg(long)]
    json: bool,
    /// Look at a running process and its descendants, and leave them running
    #[arg(long, conflicts_with_all = ["command", "after", "in_node", "compiled"], value_parser = clap::value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    pid: Option<u32>,
    /// With --pid, also ask each Node process through its inspector, which SIGUSR1 opens on loopback
    #[arg(long, requires = "pid", conflicts_with = "command")]
    inspector: bool,
    #[command(flatten)]
    placement: Placement,
    #[arg(long = gate::FLAG, hide = true)]
    gate: Option<PathBuf>,
    #[arg(long = keeper::FLAG, hide = true)]
    keeper: Vec<PathBuf>,
    /// Any command, or a JavaScript, TypeScript or case file; all that follows is its own
    #[arg(required_unless_present = "pid", trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub fn main(args: Args) -> Result<Status> {
    let report = match (&args.gate, &args.keeper[..], args.pid) {
        (Some(folder), ..) => match gate::pass(folder, &args.command)? {},
        (_, folders @ [_, ..], _) => return keeper::main(folders, &args.command),
        (.., Some(pid)) => {
            // Ctrl-C must not leave an inspector open.
            procstate::internal::interrupt::catch_interrupts()?;
            observe::visit(pid, args.inspector)?
        }
        _ => run(&args)?,
    };
    if args.json {
        terminal::print_json(&report.json())?;
        return Ok(Status::Success);
    }
    for (index, line) in report.lines().into_iter().map(safe).enumerate() {
        match index {
            0 if args.pid.is_some() => anstream::eprintln!("{BOLD}{line}{BOLD:#}"),
            0 => anstream::eprintln!("\n{BOLD}{line}{BOLD:#}"),
            _ => anstream::eprintln!("{line}"),
        }
    }
    Ok(Status::Success)
}

fn run(args: &Args) -> Result<Report> {
    let runner =
        Runner::without_set_up(TimeLimit { timeout: args.after.unwrap_or(patience::AT_THE_LATEST) })?;
    let scratch = runner.scratch()?;
    let Target { name, invocation } =
        Target::prepare(&args.command, args.placement, &runner, scratch.path())?;
    match invocation.script {
        Some(_) => scripted::play(&runner, &name, &invocation, Patience::new(args.after, &[]), args.json),
        None => {
            let streams = [libc::STDOUT_FILENO, libc::STDERR_FILENO];
            attend::attend(
                &runner,
                scratch.path(),
                &name,
                &invocation,
                Patience::new(args.after, &streams),
                args.json,
            )
        }
    }
}
