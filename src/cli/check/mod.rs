//! `procstate check`: compares cases with stock Node.

mod json;
mod junit;
mod report;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use procstate::internal::interrupt;

use crate::case::{self, Case, Marks};
use crate::runner::{Jobs, Runner, TimeLimit, parallel_map};
use crate::{Status, terminal};
use report::{Report, Standing};

const AFTER_HELP: &str = "\
A case is a .js, .cjs, .mjs, .ts or .scenario.json file. Exits 0 when all agree, 1 on a divergence or a
time-out, and 2 on a usage or set-up error or when nothing could be compared.

Examples:
  procstate check shutdown.cjs
  procstate check corpus-process --repeat 20
  procstate check cases --junit report.xml --timeout 5";

/// Run each case on procstate and on stock Node, and compare stdout and the wait status
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Cases, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How many times each side runs
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Also write the results to FILE as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub fn main(args: Args) -> anyhow::Result<Status> {
    let cases = case::discover(&args.paths)?;
    ensure!(
        !cases.is_empty(),
        "found no case: a case is a .js, .cjs, .mjs, .ts or .scenario.json file, but not an island module"
    );
    let junit_file = args.junit.as_deref().map(junit::create).transpose()?;
    let runner = Runner::new(args.limit)?;
    for kind in cases.iter().map(|case| case.kind).collect::<BTreeSet<_>>() {
        kind.set_up()?;
    }

    let progress = terminal::progress("checking", cases.len());
    let reports = parallel_map(&cases, args.jobs, &progress, |case| {
        progress.set_message(terminal::safe_path(&case.name));
        let report = check(case, &runner, args.repeat);
        if !args.json && !interrupt::interrupted() {
            progress.suspend(|| anstream::println!("{report}"));
        }
        Ok(report)
    })?;
    drop(progress);

    if args.json {
        terminal::print_json(&json::document(&reports, &runner, args.repeat))?;
    } else {
        anstream::println!("\n{}, against Node {}", report::summary(&reports), runner.node.version);
    }
    if let Some(mut file) = junit_file {
        file.write_all(&junit::document(&reports)?).context("cannot write the JUnit report")?;
    }
    let any = |standing| reports.iter().any(|report| report.standing() == standing);
    if any(Standing::Error) {
        Ok(Status::Failed)
    } else if any(Standing::Failed) {
        Ok(Status::Diverged)
    } else {
        ensure!(any(Standing::Passed), "nothing could be compared, as Node itself varies on every case");
        Ok(Status::Success)
    }
}

/// A case that cannot be prepared or run is reported, and the others go on.
fn check<'a>(case: &'a Case, runner: &Runner, repeat: u32) -> Report<'a> {
    let started = Instant::now();
    let mut marks = Marks::default();
    let judgement = case.plan(runner).and_then(|plan| {
        marks = plan.marks.clone();
        case::judge(&plan, runner, repeat)
    });
    Report { case, marks, judgement, time: started.elapsed() }
}
