//! Runs programs for `check`, `drill`, `explain` and `fuzz`: each in its own process group, with a time
//! limit and bounded output, and with nothing left running afterwards.

mod capture;
mod client;
mod connection;
mod descendants;
mod invocation;
mod namespace;
mod outcome;
mod parallel;
mod player;
mod pty;
mod response;
mod rest;
mod script;
mod stream;
pub mod supervisor;

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Context;
use procstate::internal::{Installation, interrupt};
use tempfile::TempDir;

use crate::observe::{self, Occasion, Report, Watch};
pub use client::{PLACEHOLDER, Port, Request, Reservation, header};
pub use invocation::{Invocation, executable_in};
pub use namespace::NoNamespace;
pub use outcome::{End, Outcome, Stuck, TerminalState};
pub use parallel::{Jobs, parallel_map};
pub use script::{Moment, Recipient, Response, Script, Step, quoted, quoted_list};

/// The `--timeout` flag, for `#[command(flatten)]`.
#[derive(clap::Args, Clone, Copy)]
pub struct TimeLimit {
    /// The time limit for one run of one side
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds, allow_negative_numbers = true)]
    pub timeout: Duration,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    const DAY: f64 = 86_400.0;
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= DAY);
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds above 0 and at most 86400")
}

/// The two programs under comparison, ready to start.
pub struct Runner {
    node: OnceLock<Installation>,
    pub time_limit: Duration,
    procstate: PathBuf,
}

impl Runner {
    /// Installs Node and builds the bridge if need be, so that no timed run pays for it.
    pub fn new(limit: TimeLimit) -> anyhow::Result<Self> {
        let runner = Self::without_set_up(limit)?;
        runner.node()?.bridge()?;
        Ok(runner)
    }

    /// For programs that may have no use for Node.
    pub fn without_set_up(limit: TimeLimit) -> anyhow::Result<Self> {
        let procstate = std::env::current_exe().context("cannot find the procstate program itself")?;
        Ok(Self { node: OnceLock::new(), time_limit: limit.timeout, procstate })
    }

    /// The Node that both sides use, installed if need be.
    pub fn node(&self) -> anyhow::Result<&Installation> {
        if let Some(node) = self.node.get() {
            return Ok(node);
        }
        let node = Installation::find()?;
        Ok(self.node.get_or_init(|| node))
    }

    /// `None` if nothing has needed Node.
    pub fn node_version(&self) -> Option<&str> {
        self.node.get().map(|node| node.version.as_str())
    }

    /// This program, with no arguments yet.
    pub fn procstate(&self) -> Invocation {
        Invocation::new(&self.procstate)
    }

    /// Stock Node, with no arguments yet.
    pub fn stock_node(&self) -> anyhow::Result<Invocation> {
        Ok(Invocation::new(&self.node()?.node))
    }

    /// Runs a program to its end or to the time limit. After Ctrl-C this returns an error: pass it
    /// up, so that scratch folders are dropped before `main` dies by the signal.
    pub fn run(&self, invocation: &Invocation) -> anyhow::Result<Outcome> {
        self.run_within(invocation, self.limit_of(invocation))
    }

    pub fn limit_of(&self, invocation: &Invocation) -> Duration {
        invocation.timeout.unwrap_or(self.time_limit)
    }

    /// As [`Self::run`] with another limit, for work such as compiling.
    pub fn run_within(&self, invocation: &Invocation, limit: Duration) -> anyhow::Result<Outcome> {
        Ok(capture::capture(&|| self.supervisor(), invocation, limit, None, |_| Ok(()))?.0)
    }

    /// As [`Self::run_within`], with what watching the run's processes tells. The report calls it `name`.
    /// `gives_up` is asked often, and ends the run early by saying how long it has waited.
    pub fn run_watched(
        &self,
        invocation: &Invocation,
        limit: Duration,
        name: &str,
        mut gives_up: impl FnMut(&Watch) -> Option<Duration>,
    ) -> anyhow::Result<(Outcome, Report)> {
        let watch = Watch::start()?;
        let given_up_after = Cell::new(None);
        let mut is_over = || {
            given_up_after.set(gives_up(&watch));
            given_up_after.get().is_some()
        };
        let examine = |outcome: &Outcome| {
            let end = match outcome.end {
                End::Exited(status) => Some(observe::End::Exited(status)),
                End::Signaled(signal) => Some(observe::End::Signaled(signal)),
                _ => None,
            };
            let limit = (outcome.end == End::TimedOut).then(|| outcome.record.overdue.unwrap_or(limit));
            let waited = given_up_after.get().or(limit);
            let sent: Vec<_> = outcome.record.signals.iter().map(|&(signal, _)| signal as i32).collect();
            watch.examine(&Occasion { name, end, waited, sent: &sent })
        };
        capture::capture(
            &|| self.supervisor(),
            &invocation.behind(watch.gate()),
            limit,
            Some(&mut is_over),
            examine,
        )
    }

    fn supervisor(&self) -> std::process::Command {
        let mut command = std::process::Command::new(&self.procstate);
        command.arg(supervisor::ARGUMENT).env_remove("PROCSTATE_TRACE");
        command.envs(self.node.get().map(|node| ("PROCSTATE_NODE", &node.prefix)));
        command
    }

    /// A private folder that goes when it is dropped, also after Ctrl-C.
    pub fn scratch(&self) -> anyhow::Result<TempDir> {
        interrupt::catch_interrupts()?;
        TempDir::with_prefix("procstate-").context("cannot make a scratch folder")
    }
}
