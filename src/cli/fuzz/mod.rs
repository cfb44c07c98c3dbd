//! `procstate fuzz`: compares generated programs with stock Node.

mod compiled;
mod dice;
mod report;
mod sample;
pub mod scenarios;
mod trial;
mod values;

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;

use crate::cases::runner::{Jobs, Runner, TimeLimit, parallel_map};
use crate::support::status::Status;
use crate::support::terminal;
use compiled::CompiledBench;
use report::{Report, Saved};
use scenarios::ScenarioBench;
use trial::{Bench, Finding, Trial};
use values::ValuesBench;

const AFTER_HELP: &str = "\
Exits 0 when all agree, 1 on a divergence, and 2 on a usage or set-up error or when nothing could be compared.

Examples:
  procstate fuzz --seed 1 --cases 500
  procstate fuzz --compiled --cases 200
  procstate fuzz --values --cases 50
  procstate fuzz --seed 7 --cases 5000 --stop-after 10 --out found --json
  procstate fuzz --seed 7 --from 417 --cases 1 --keep";

/// Generate programs, compare each with stock Node, and shrink and save a mismatch
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Generate TypeScript about signals, jobs and stdio, and build it with --compiled, in place of scenarios
    #[arg(long)]
    compiled: bool,
    /// Generate TypeScript about values, and let the build decide where it runs
    #[arg(long, conflicts_with = "compiled")]
    values: bool,
    /// The same seed gives the same cases
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many cases to run
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    cases: u32,
    /// The number of the first case
    #[arg(long, value_name = "N", default_value_t = 0)]
    from: u32,
    /// Where to save divergences
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// Also save the cases that did not diverge
    #[arg(long)]
    keep: bool,
    /// Start no more cases after this many divergences
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    stop_after: u32,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn main(args: Args) -> Result<Status> {
    // Found out now, an unusable folder costs no finding.
    fs::create_dir_all(&args.out)
        .and_then(|()| tempfile::tempfile_in(&args.out))
        .with_context(|| format!("cannot save scenarios in {}", args.out.display()))?;
    let runner = Runner::new(args.limit)?;
    let report = if args.compiled {
        run(&CompiledBench::new(&runner)?, &args, &runner)?
    } else if args.values {
        run(&ValuesBench::new(&runner)?, &args, &runner)?
    } else {
        run(&ScenarioBench::new(&runner)?, &args, &runner)?
    };
    if args.json {
        terminal::print_json(&report.document())?;
    } else {
        anstream::println!("{report}");
    }
    if !report.divergences.is_empty() {
        return Ok(Status::Diverged);
    }
    ensure!(report.matched > 0, "nothing could be compared, as Node varied or timed out on every case");
    Ok(Status::Success)
}

fn run(bench: &impl Bench, args: &Args, runner: &Runner) -> Result<Report> {
    let started = Instant::now();
    let report = Mutex::new(Report::new(args.seed, &runner.node()?.version, &bench.kinds()));
    let wants_more = || report.lock().unwrap().divergences.len() < args.stop_after as usize;
    let progress = terminal::progress("fuzzing", args.cases as usize);
    let end = u64::from(args.from) + u64::from(args.cases);
    let size = bench.batch_size(args.cases);
    let firsts = (u64::from(args.from)..end).step_by(size as usize).take_while(|_| wants_more());
    parallel_map(firsts, args.jobs, &ProgressBar::hidden(), |first| {
        let mut trials = bench.try_cases(args.seed, first..end.min(first + u64::from(size)))?;
        while wants_more()
            && let Some(trial) = trials.next().transpose()?
        {
            record(trial, args, &mut report.lock().unwrap(), &progress)?;
            progress.inc(1);
        }
        Ok(())
    })?;
    let mut report = report.into_inner().unwrap();
    report.finish(started.elapsed());
    Ok(report)
}

fn record(trial: Trial, args: &Args, report: &mut Report, progress: &ProgressBar) -> Result<()> {
    let Trial { case, generated, finding, is_compiled } = trial;
    let stem = format!("fuzz-{}-{case}", args.seed);
    if args.keep && !matches!(finding, Finding::Diverged(_)) {
        generated.save(&args.out, &stem)?;
    }
    report.count(&generated.kinds);
    report.compiled += u64::from(is_compiled);
    match finding {
        Finding::Matched => report.matched += 1,
        Finding::NodeVaries => report.node_varies.push(case),
        Finding::Diverged(divergence) => {
            let path = divergence.sample.save(&args.out, &stem)?;
            let saved = Saved { case, path, generated_steps: generated.kinds.len(), divergence: *divergence };
            if !args.json {
                progress.suspend(|| anstream::println!("{saved}\n"));
            }
            report.divergences.push(saved);
            progress.set_message(format!("{} diverged", report.divergences.len()));
        }
    }
    Ok(())
}
