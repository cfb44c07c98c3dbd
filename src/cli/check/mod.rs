//! `procstate check`: compares cases with stock Node, or with the results that they state.

mod json;
mod report;
mod shard;
mod table;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use procstate::internal::interrupt;

use crate::cases::runner::{Jobs, Runner, TimeLimit, parallel_map};
use crate::cases::{self, Case, Diagnosis, Judgement, Marks, OtherRuntime};
use crate::cli::junit::{self, Suite};
use crate::cli::standing::Standing;
use crate::compile::Placement;
use crate::support::status::Status;
use crate::support::terminal;
use report::Report;
use shard::Shard;

const NAME: &str = "procstate check";
const AFTER_HELP: &str = "\
A case is a JavaScript, TypeScript or .scenario.json program, or a NAME.case.toml that drives one:

  version = 2
  program = \"server.js\"            # or any executable: command = [\"./serve\", \"--quiet\"]
  steps = [{ wait = \"listening\" }, { signal = \"SIGTERM\" }]
  [expect]                         # without it, stock Node is the judge
  status = 0

Exits 0 when all agree, 1 on a divergence, a time-out or a step that fails, and 2 on a usage or set-up
error or when nothing could be compared.

Examples:
  procstate check shutdown.cjs
  procstate check corpus-process --repeat 20
  procstate check cases --junit report.xml --timeout 5 --shard 1/3
  procstate check server.case.toml --bless
  procstate check corpus-process/js --runtime bun --runtime 'deno run -A'";

/// Run each case, and compare its output and its end with stock Node's, or with what the case states
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Cases, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How many times each side runs
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Write each case file's result into its [expect]
    #[arg(long, conflicts_with = "repeat")]
    bless: bool,
    /// Test this runtime in procstate's place; give several for a table
    #[arg(long = "runtime", value_name = "COMMAND")]
    runtimes: Vec<OtherRuntime>,
    /// Run only part K of N
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    placement: Placement,
    /// Build with neither flag, whatever a case's mark or its package.json asks for
    #[arg(long, conflicts_with_all = ["in_node", "compiled"])]
    let_build_decide: bool,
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
    let mut cases = cases::discover(&args.paths)?;
    ensure!(
        !cases.is_empty(),
        "found no case: a case is a .case.toml, JavaScript, TypeScript or .scenario.json file, but not an island module"
    );
    cases.retain(|case| args.shard.is_none_or(|shard| shard.holds(case)));
    ensure!(!args.bless || args.runtimes.len() < 2, "--bless can write the result of only one --runtime");
    let junit_file = args.junit.as_deref().map(junit::create).transpose()?;
    let runner = Runner::without_set_up(args.limit)?;
    set_up(&cases, &args, &runner)?;

    let columns = check_all(&cases, &args, &runner)?;
    if args.json {
        terminal::print_json(&json::document(&columns, &runner, args.repeat))?;
    } else {
        print_totals(&columns, &runner);
    }
    if let Some(file) = junit_file {
        junit::write(file, NAME, &Vec::from_iter(columns.iter().map(|reports| suite(reports))))?;
    }
    let any = |standing| columns.iter().flatten().any(|report| report.standing() == standing);
    if any(Standing::Error) {
        Ok(Status::Failed)
    } else if any(Standing::Failed) {
        Ok(Status::Diverged)
    } else {
        ensure!(
            any(Standing::Passed) || args.shard.is_some(),
            "nothing could be compared, as Node itself varies on every case that was not skipped"
        );
        Ok(Status::Success)
    }
}

/// Installs only what these cases need. One that cannot be read is reported in its turn.
fn set_up(cases: &[Case], args: &Args, runner: &Runner) -> anyhow::Result<()> {
    let mut kinds = BTreeSet::new();
    for definition in cases.iter().filter_map(|case| case.read().ok()) {
        definition.install_packages(runner)?;
        kinds.extend(definition.program().map(|program| program.kind));
    }
    kinds.into_iter().try_for_each(|kind| match args.runtimes[..] {
        [] => kind.set_up(runner),
        _ => runner.node().map(drop),
    })
}

/// The reports of procstate, or of each runtime in its place.
fn check_all<'a>(cases: &'a [Case], args: &'a Args, runner: &Runner) -> anyhow::Result<Vec<Vec<Report<'a>>>> {
    let subjects = match &args.runtimes[..] {
        [] => vec![None],
        others => others.iter().map(Some).collect(),
    };
    let prints_each = !args.json && subjects.len() == 1;
    let progress = terminal::progress("checking", cases.len() * subjects.len());
    let column = |runtime| {
        parallel_map(cases, args.jobs, &progress, |case| {
            progress.set_message(terminal::safe_path(&case.name));
            let report = check(case, runtime, args, runner);
            if prints_each && !interrupt::interrupted() {
                progress.suspend(|| anstream::println!("{report}"));
            }
            Ok(report)
        })
    };
    subjects.into_iter().map(column).collect()
}

/// A case that cannot be prepared or run is reported, and the others go on.
fn check<'a>(case: &'a Case, runtime: Option<&'a OtherRuntime>, args: &Args, runner: &Runner) -> Report<'a> {
    let started = Instant::now();
    let (mut marks, mut is_command, mut diagnosis) = (Marks::default(), false, None);
    let overrules = args.let_build_decide || args.placement != Placement::default();
    let judgement = case.read().and_then(|mut definition| {
        definition.overruling_placement = overrules.then_some(args.placement);
        (marks, is_command) = (definition.marks()?, definition.program().is_none());
        if is_command && runtime.is_some() {
            Ok(None)
        } else if args.bless && case.is_case_file() && marks.known_divergence.is_none() {
            cases::bless(case, &definition, runner, runtime).map(Some)
        } else {
            let plan = definition.plan(runner, runtime)?;
            let judgement = cases::judge(&plan, runner, args.repeat)?;
            diagnosis = Diagnosis::of_time_out(&judgement, &plan, &definition.name(), runner)?;
            Ok(Some(judgement))
        }
    });
    Report { case, runtime, is_command, marks, judgement, diagnosis, time: started.elapsed() }
}

fn suite(reports: &[Report<'_>]) -> Suite {
    let runtime =
        reports.first().and_then(|report| report.runtime).map(|runtime| terminal::safe(&runtime.name));
    Suite {
        name: runtime.clone().unwrap_or(NAME.to_owned()),
        class: runtime.unwrap_or("procstate".to_owned()),
        cases: reports.iter().map(Report::test_case).collect(),
    }
}

fn print_totals(columns: &[Vec<Report<'_>>], runner: &Runner) {
    let node_judged =
        columns.iter().flatten().any(|report| report.judged().and_then(Judgement::on_node).is_some());
    let version = runner.node_version().filter(|_| node_judged);
    let against = version.map(|version| format!(", against Node {version}")).unwrap_or_default();
    if columns.len() == 1 || columns[0].is_empty() {
        let places = match report::places(&columns[0]) {
            (0, 0) => String::new(),
            (compiled, in_node) => format!("; {compiled} compiled, {in_node} in Node"),
        };
        return anstream::println!("\n{}{against}{places}", report::summary(&columns[0]));
    }
    // The table has no room for the reason, and a case that cannot be read fails in every column.
    for report in columns[0].iter().filter(|report| report.standing() == Standing::Error) {
        anstream::println!("{report}\n");
    }
    anstream::println!("{}\n", table::lines(columns).join("\n"));
    for column in columns {
        anstream::println!("{}: {}{against}", column[0].subject(), report::summary(column));
    }
}
