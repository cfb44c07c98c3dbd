//! `procstate fuzz`: compares generated scenarios with stock Node.

mod dice;
mod generate;
mod plan;
mod report;
mod shrink;
#[cfg(test)]
mod tests;
mod trial;

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::runner::{Jobs, Runner, TimeLimit, parallel_map};
use crate::scenario::{EXTENSION, Scenario};
use crate::{Status, terminal};
pub use generate::generate;
use report::{Report, Saved};
use trial::{Bench, Finding};

const AFTER_HELP: &str = "\
Exits 0 when all agree, 1 on a divergence, and 2 on a usage or set-up error or when nothing could be compared.

Examples:
  procstate fuzz --seed 1 --cases 500
  procstate fuzz --seed 7 --cases 5000 --stop-after 10 --out found --json
  procstate fuzz --seed 7 --from 417 --cases 1 --keep";

/// Generate scenarios, compare each with stock Node, and shrink and save a mismatch
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The same seed gives the same scenarios
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many scenarios to run
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    cases: u32,
    /// The number of the first case
    #[arg(long, value_name = "N", default_value_t = 0)]
    from: u32,
    /// Where to save divergences
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// Also save the scenarios that did not diverge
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
    let started = Instant::now();
    let bench = Bench::new(&runner)?;
    let report = Mutex::new(Report::new(args.seed, &runner.node()?.version));

    let progress = terminal::progress("fuzzing", args.cases as usize);
    let cases = (0..args.cases).map(|offset| u64::from(args.from) + u64::from(offset));
    let cases = cases.take_while(|_| report.lock().unwrap().divergences.len() < args.stop_after as usize);
    parallel_map(cases, args.jobs, &progress, |case| {
        let scenario = generate(args.seed, case);
        let kinds = scenario.kinds();
        let stem = format!("fuzz-{}-{case}", args.seed);
        let finding = bench.try_case(case, scenario.clone())?;
        if args.keep && !matches!(finding, Finding::Diverged(_)) {
            save(&args.out, &stem, &scenario)?;
        }
        let mut report = report.lock().unwrap();
        report.count(&kinds);
        match finding {
            Finding::Matched => report.matched += 1,
            Finding::NodeVaries => report.node_varies.push(case),
            Finding::Diverged(divergence) => {
                let path = save(&args.out, &stem, &divergence.scenario)?;
                let saved = Saved { case, path, generated_steps: kinds.len(), divergence: *divergence };
                if !args.json {
                    progress.suspend(|| anstream::println!("{saved}\n"));
                }
                report.divergences.push(saved);
                progress.set_message(format!("{} diverged", report.divergences.len()));
            }
        }
        Ok(())
    })?;
    drop(progress);

    let mut report = report.into_inner().unwrap();
    report.finish(started.elapsed());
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

/// Saves under the first free name, as the user may have edited an earlier finding.
fn save(folder: &Path, stem: &str, scenario: &Scenario) -> Result<PathBuf> {
    let mut path = folder.join(format!("{stem}{EXTENSION}"));
    for copy in 2.. {
        match File::create_new(&path).and_then(|mut file| file.write_all(scenario.to_string().as_bytes())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                path = folder.join(format!("{stem}.{copy}{EXTENSION}"));
            }
            Err(error) => return Err(error).with_context(|| format!("cannot save {}", path.display())),
            Ok(()) => break,
        }
    }
    Ok(path)
}
