//! TypeScript programs as cases, for `check` and `explain`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::adapter::Adapter;
use super::library;
use super::scriptc::Scriptc;
use super::stage::{Reader, Source};
use crate::case::{Marks, Plan};
use crate::runner::{End, Invocation, Runner};

const BUILD_TIME_LIMIT: Duration = Duration::from_secs(600);

/// What a binary is linked with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// The adapter and the core, if the program has any use for them.
    Procstate,
    /// scriptc's runtime as it is.
    Stock,
}

/// Fills the cache, where the user can see the progress.
pub fn set_up() -> Result<()> {
    Adapter::build(&Scriptc::find(None)?)?;
    library::static_library().map(drop)
}

/// Builds `file`, and says how to run the binary and the same program on Node. The program's
/// folder is not written to.
pub fn plan(file: &Path, runtime: Runtime, runner: &Runner) -> Result<Plan> {
    let marks = Marks::from_header(file)?;
    let scratch = runner.scratch()?;
    let binary = scratch.path().join("program");
    // As a process of the runner's, the compiler and its temporary files do not outlive Ctrl-C.
    let mut build =
        runner.procstate().arg("build").arg(file).arg("-o").arg(&binary).env("TMPDIR", scratch.path());
    if runtime == Runtime::Stock {
        build = build.arg("--stock");
    }
    let built = runner.run_within(&build, BUILD_TIME_LIMIT)?;
    let report = String::from_utf8_lossy(&built.stderr);
    ensure!(built.end == End::Exited(0), "the build {}:\n{}", built.end, report.trim_end());
    let entry = Source::prepare(file, Reader::Node, scratch.path())?.entry;
    Ok(Plan {
        procstate: Invocation::new(binary),
        oracle: runner.stock_node().arg(entry),
        marks,
        _scratch: Some(scratch),
    })
}
