//! The small process between the runner and a program under test.
//!
//! It adopts the program's orphans, so it can end even those that left the process group. Its stdin
//! is a socket to the runner: it writes each [`Report`] there, and kills all that is left when the
//! runner closes it. That happens however the runner ends, SIGKILL included.
//!
//! Its arguments are [`AS_PID1`] or nothing, the path of the program's stdin or [`ON_TERMINAL`], and then
//! the program and its own.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::process::Command;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use anyhow::{Context, bail};
use procstate::internal::{interrupt, job};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitOptions};
use serde::{Deserialize, Serialize};

use super::namespace::{self, NoNamespace};
use super::outcome::End;
use crate::support::status::Status;

/// The first argument that makes `procstate` a supervisor. It is no part of the interface.
pub const ARGUMENT: &str = "--internal-supervise";

/// Says that stdout is a terminal, on which the supervisor runs the program as a shell would.
pub const ON_TERMINAL: &str = "terminal";

pub const AS_PID1: &str = "pid1";

/// Sent as one line of JSON.
#[derive(Serialize, Deserialize)]
pub enum Report {
    Started(i32),
    Ended(End),
    Failed(String),
    NoNamespace(NoNamespace),
}

/// The program's process group, until its leader is reaped and the number may be reused.
static GROUP: Mutex<Option<Pid>> = Mutex::new(None);

pub fn main(words: &[OsString]) -> anyhow::Result<Status> {
    let program = match start(words) {
        Ok(program) => program,
        Err(error) => {
            report(
                &error
                    .downcast()
                    .map_or_else(|error| Report::Failed(format!("{error:#}")), Report::NoNamespace),
            )?;
            return Ok(Status::Failed);
        }
    };
    *GROUP.lock().unwrap() = Some(program);
    thread::spawn(kill_all_on_request);
    // The runner may have gone, and the program and its orphans must still be reaped.
    let _ = report(&Report::Started(program.as_raw_pid()));
    // The runner reads both streams to their end, which our own copies would put off.
    let null = File::open("/dev/null")?;
    rustix::stdio::dup2_stdout(&null)?;
    rustix::stdio::dup2_stderr(&null)?;
    loop {
        match retry_on_intr(|| process::wait(WaitOptions::empty())) {
            Ok(Some((pid, status))) if pid == program => {
                *GROUP.lock().unwrap() = None;
                let end =
                    status.exit_status().map(End::Exited).or(status.terminating_signal().map(End::Signaled));
                let unexpected = || Report::Failed(format!("unexpected wait status {status:?}"));
                let _ = report(&end.map_or_else(unexpected, Report::Ended));
            }
            Ok(_) => {}
            Err(Errno::CHILD) => return Ok(Status::Success),
            Err(error) => return Err(error.into()),
        }
    }
}

fn start(words: &[OsString]) -> anyhow::Result<Pid> {
    let as_pid1 = words.first().is_some_and(|word| word == AS_PID1);
    let [stdin, program, args @ ..] = &words[as_pid1.into()..] else { bail!("no program was named") };
    // Only the runner ends us, or the program would be left behind.
    interrupt::catch_interrupts()?;
    process::set_child_subreaper(Some(process::getpid()))?;
    // Cases die by SIGABRT and SIGSEGV on purpose, and must not leave core files in the user's folder.
    process::setrlimit(Resource::Core, Rlimit { current: Some(0), ..process::getrlimit(Resource::Core) })?;
    let on_terminal = stdin == ON_TERMINAL;
    let stdin = if on_terminal { take_terminal() } else { File::open(stdin).map(OwnedFd::from) };
    let stdin = stdin.context("cannot open the program's stdin")?;
    let mut command = Command::new(program);
    job::as_job(command.args(args).stdin(stdin), on_terminal);
    let child = if as_pid1 { namespace::spawn_as_pid1(&mut command)? } else { command.spawn() };
    Ok(Pid::from_child(&child.with_context(|| format!("cannot start {}", program.display()))?))
}

fn take_terminal() -> io::Result<OwnedFd> {
    process::setsid()?;
    process::ioctl_tiocsctty(io::stdout())?;
    io::stdout().as_fd().try_clone_to_owned()
}

fn report(report: &Report) -> anyhow::Result<()> {
    let line = serde_json::to_string(report)? + "\n";
    retry_on_intr(|| rustix::io::write(io::stdin(), line.as_bytes()))?;
    Ok(())
}

/// Each death hands us the next generation, so this goes on until `main` finds no child and returns.
fn kill_all_on_request() {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    if let Some(group) = *GROUP.lock().unwrap() {
        let _ = process::kill_process_group(group, Signal::KILL);
    }
    let children = format!("/proc/self/task/{}/children", std::process::id());
    loop {
        // Without that file the orphans cannot be found, and waiting for them might never end.
        let Ok(list) = fs::read_to_string(&children) else { std::process::exit(0) };
        for pid in list.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)) {
            let _ = process::kill_process(pid, Signal::KILL);
        }
        thread::sleep(Duration::from_millis(2));
    }
}
