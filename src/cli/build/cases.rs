//! TypeScript programs as cases, for `check` and `explain`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::adapter::Adapter;
use super::library;
use super::scriptc::Scriptc;
use super::stage::{Reader, Source};
use crate::runner::{End, Runner};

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

/// Builds `file` in the folder `scratch`. The program's own folder is not written to.
pub fn binary(file: &Path, runner: &Runner, scratch: &Path) -> Result<PathBuf> {
    binary_with(&[], file, runner, scratch)
}

/// As [`binary`], with further flags of `procstate build`.
pub fn binary_with(flags: &[&str], file: &Path, runner: &Runner, scratch: &Path) -> Result<PathBuf> {
    let binary = scratch.join("program");
    // As a process of the runner's, the compiler and its temporary files do not outlive Ctrl-C.
    let build =
        runner.procstate().arg("build").args(flags).arg(file).arg("-o").arg(&binary).env("TMPDIR", scratch);
    let built = runner.run_within(&build, BUILD_TIME_LIMIT)?;
    let report = String::from_utf8_lossy(&built.stderr);
    ensure!(built.end == End::Exited(0), "the build {}:\n{}", built.end, report.trim_end());
    Ok(binary)
}

/// The file to give Node: `file`, or a copy in the folder `scratch`.
pub fn entry_for_node(file: &Path, scratch: &Path) -> Result<PathBuf> {
    Ok(Source::prepare(file, Reader::Node, scratch)?.entry)
}
