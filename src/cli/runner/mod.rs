//! Runs programs for `check`, `explain` and `fuzz`: each in its own process group, with a time
//! limit and bounded output, and with nothing left running afterwards.

mod capture;
mod invocation;
mod outcome;
mod parallel;
pub mod supervisor;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use procstate::internal::{Installation, interrupt};
use tempfile::TempDir;

pub use invocation::Invocation;
pub use outcome::{End, Outcome};
pub use parallel::{Jobs, parallel_map};

/// The `--timeout` flag, for `#[command(flatten)]`.
#[derive(clap::Args, Clone, Copy)]
pub struct TimeLimit {
    /// The time limit for one run of one side
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds, allow_negative_numbers = true)]
    pub timeout: Duration,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    const DAY: f64 = 86_400.0;
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= DAY);
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds above 0 and at most 86400")
}

/// The two programs under comparison, ready to start.
pub struct Runner {
    pub node: Installation,
    pub time_limit: Duration,
    procstate: PathBuf,
}

impl Runner {
    /// Installs Node and builds the bridge if need be, so that no timed run pays for it.
    pub fn new(limit: TimeLimit) -> anyhow::Result<Self> {
        let node = Installation::find()?;
        node.bridge()?;
        let procstate = std::env::current_exe().context("cannot find the procstate program itself")?;
        Ok(Self { node, time_limit: limit.timeout, procstate })
    }

    /// This program, with no arguments yet.
    pub fn procstate(&self) -> Invocation {
        Invocation::new(&self.procstate)
    }

    /// Stock Node, with no arguments yet.
    pub fn stock_node(&self) -> Invocation {
        Invocation::new(&self.node.node)
    }

    /// Runs a program to its end or to the time limit. After Ctrl-C this returns an error: pass it
    /// up, so that scratch folders are dropped before `main` dies by the signal.
    pub fn run(&self, invocation: &Invocation) -> anyhow::Result<Outcome> {
        self.run_within(invocation, self.time_limit)
    }

    /// As [`Self::run`] with another limit, for work such as compiling.
    pub fn run_within(&self, invocation: &Invocation, limit: Duration) -> anyhow::Result<Outcome> {
        let mut command = std::process::Command::new(&self.procstate);
        command.env("PROCSTATE_NODE", &self.node.prefix).env_remove("PROCSTATE_TRACE");
        invocation.append_to(command.arg(supervisor::ARGUMENT));
        capture::capture(command, limit)
    }

    /// A private folder that goes when it is dropped, also after Ctrl-C.
    pub fn scratch(&self) -> anyhow::Result<TempDir> {
        interrupt::catch_interrupts()?;
        TempDir::with_prefix("procstate-").context("cannot make a scratch folder")
    }
}
