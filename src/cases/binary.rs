//! TypeScript programs as cases, for `check` and `explain`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::place::Place;
use crate::cases::runner::{End, Invocation, Runner};

const NAME: &str = "program";
const BUILD_TIME_LIMIT: Duration = Duration::from_secs(600);

/// Builds `file` in the folder `scratch`, with these flags of `procstate build`.
/// The program's own folder is not written to.
pub fn build(flags: &[&str], file: &Path, runner: &Runner, scratch: &Path) -> Result<Invocation> {
    let binary = scratch.join(NAME);
    // As a process of the runner's, the compiler and its temporary files do not outlive Ctrl-C.
    let build =
        runner.procstate().arg("build").args(flags).arg(file).arg("-o").arg(&binary).env("TMPDIR", scratch);
    let built = runner.run_within(&build, BUILD_TIME_LIMIT)?;
    let report = String::from_utf8_lossy(&built.stderr);
    ensure!(built.end == End::Exited(0), "the build {}:\n{}", built.end, report.trim_end());
    let place = Place::reported(NAME, &anstream::adapter::strip_str(&report).to_string());
    Ok(Invocation { place, ..Invocation::new(binary) })
}
