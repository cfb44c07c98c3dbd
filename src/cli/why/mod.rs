//! `procstate why`: who swallowed a signal, who ended the process, or what keeps it alive.
//!
//! The program runs with a detailed trace. `story` reads that, `findings` adds what was seen from outside,
//! and `report` puts it into words.

mod attend;
mod findings;
mod question;
mod report;
mod run;
mod story;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{Access, access};

use self::question::Question;
use self::report::Report;
use self::story::Story;
use crate::cases::runner::{Invocation, Runner, TimeLimit, seconds};
use crate::cases::{Case, Definition, Kind, Program};
use crate::support::status::Status;
use crate::support::terminal;

const AFTER_HELP: &str = "\
The report goes to stderr. Exits 0 when there is one, and 2 on an error.

Examples:
  procstate why server.js                  Then press Ctrl-C
  procstate why --after 60 test.js -- --all
  procstate why --json ./server";

/// Say who swallowed Ctrl-C, who ended a program, or what keeps it alive
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A JavaScript file, a TypeScript file, a case file or a built binary
    program: PathBuf,
    /// Report and end the program if it is still running after this time
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, allow_negative_numbers = true)]
    after: Duration,
    /// Print one JSON document on stdout; the program's stdout then goes to stderr
    #[arg(long)]
    json: bool,
    /// The program's arguments
    #[arg(last = true)]
    args: Vec<OsString>,
}

pub fn main(args: Args) -> Result<Status> {
    let runner = Runner::without_set_up(TimeLimit { timeout: args.after })?;
    let scratch = runner.scratch()?;
    let (trace, pipe) = (scratch.path().join("trace.jsonl"), scratch.path().join("question"));
    let invocation = prepare(&args.program, &runner, scratch.path())?
        .args(&args.args)
        .env("PROCSTATE_TRACE", &trace)
        .env("PROCSTATE_WHY", &pipe);
    let question = Question::new(pipe, args.after).context("cannot make a named pipe")?;
    let run = match invocation.script {
        Some(_) => run::scripted(&runner, &invocation, question, &trace, args.json)?,
        None => attend::attend(&invocation, question, args.json)?,
    };
    let story = Story::read(&trace).context("cannot read the program's trace")?;
    let report = Report::new(&args.program, args.after, &run, story.as_ref());
    if args.json {
        terminal::print_json(&report)?;
    } else {
        report.print();
    }
    Ok(Status::Success)
}

/// Builds the program in the folder `scratch`, if it needs building.
fn prepare(path: &Path, runner: &Runner, scratch: &Path) -> Result<Invocation> {
    let metadata = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(metadata.is_file(), "{} is not a file", path.display());
    let path = &std::path::absolute(path)?;
    let definition = match (Program::at(path), Case::at(path)) {
        (Some(program), _) => Definition::bare(program),
        (None, Ok(case)) => case.read()?,
        _ if is_node_script(path) => Definition::bare(Program { path: path.clone(), kind: Kind::JavaScript }),
        _ if access(path, Access::EXEC_OK).is_ok() => return Ok(Invocation::new(path)),
        _ => bail!(
            "{} is no executable and no case file, and its name ends in none of {}",
            path.display(),
            Kind::listed()
        ),
    };
    definition.set_up(runner)?;
    match definition.program() {
        Some(Program { path, kind: Kind::TypeScript }) => {
            let binary = crate::cases::binary::binary_with(&["--with-core"], path, runner, scratch)?;
            Ok(definition.driving(Invocation::new(binary)))
        }
        _ => definition.subject(runner, scratch),
    }
}

/// The commands that npm installs often have no ending.
fn is_node_script(path: &Path) -> bool {
    let mut start = [0; 128];
    let read = std::fs::File::open(path).and_then(|mut file| std::io::Read::read(&mut file, &mut start));
    let start = String::from_utf8_lossy(&start[..read.unwrap_or(0)]);
    let interpreter = start.lines().next().and_then(|line| line.strip_prefix("#!"));
    interpreter.is_some_and(|words| words.split([' ', '/']).any(|word| word == "node"))
}
