//! Runs the program as a shell runs a job, on our own streams, and leaves nothing of it behind.
//!
//! It has a process group of its own, so Ctrl-C reaches it once: from the terminal if stdin is one, and
//! otherwise through us.

use std::collections::HashMap;
use std::io::{self, stdin};
use std::os::fd::AsFd;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::sys::signal::{SigSet, Signal, kill, killpg, raise};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use procstate::internal::job;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::process::{self, Pid, WaitOptions, WaitStatus};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr, tcsetpgrp};

use super::question::{Question, TICK};
use super::run::{Run, Sender};
use crate::cases::runner::{End, Invocation, descendants};

const RELAYED: [Signal; 7] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
    Signal::SIGUSR1,
    Signal::SIGUSR2,
    Signal::SIGWINCH,
];
/// How long the program's descendants may take to follow it once it has ended.
const GRACE: Duration = Duration::from_secs(2);

/// However we leave, its processes are gone and the terminal is ours again, as it was.
struct Job {
    leader: Pid,
    signals: SignalFd,
    terminal: Option<Termios>,
    end: Option<End>,
    relayed: HashMap<i32, Sender>,
}

/// With `keep_stdout`, the program prints on our stderr.
pub fn attend(program: &Invocation, mut question: Question, keep_stdout: bool) -> Result<Run> {
    let mut job = Job::start(program, keep_stdout)
        .with_context(|| format!("cannot start {}", program.program.display()))?;
    let mut activity = None;
    while job.end.is_none() && activity.is_none() {
        job.wait(question.time_left().max(TICK))?;
        activity =
            job.end.is_none().then(|| question.advance(job.leader.as_raw_pid().cast_unsigned())).flatten();
    }
    // Once it has ended, its children are ours.
    let parent =
        if activity.is_some() { job.leader.as_raw_pid().cast_unsigned() } else { std::process::id() };
    let remains = || descendants::names(parent);
    let ended = Instant::now();
    while activity.is_none() && !remains().is_empty() && ended.elapsed() < GRACE {
        job.wait(TICK)?;
    }
    let left_running = remains();
    job.kill_all();
    let end = job.end.context("the program's status was lost")?;
    Ok(Run { end, activity, relayed: std::mem::take(&mut job.relayed), left_running })
}

fn is_in_foreground() -> bool {
    tcgetpgrp(stdin()) == Ok(process::getpgrp())
}

impl Job {
    fn start(program: &Invocation, keep_stdout: bool) -> io::Result<Self> {
        // SIGTTOU would stop us when we take the terminal back.
        let awaited: SigSet = RELAYED.into_iter().chain([Signal::SIGCHLD, Signal::SIGTTOU]).collect();
        awaited.thread_block()?;
        let signals = SignalFd::with_flags(&awaited, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;
        process::set_child_subreaper(Some(process::getpid()))?;
        let terminal = tcgetattr(stdin()).ok().filter(|_| is_in_foreground());

        let mut command = Command::new(&program.program);
        command.args(&program.args).envs(program.env.iter().cloned());
        if keep_stdout {
            command.stdout(io::stderr());
        }
        let child = job::as_job(&mut command, terminal.is_some())
            .spawn()
            .inspect_err(|_| take_terminal(&terminal))?;
        Ok(Self { leader: Pid::from_child(&child), signals, terminal, end: None, relayed: HashMap::new() })
    }

    /// Waits for a signal, for at most `limit`, and deals with all that has happened.
    fn wait(&mut self, limit: Duration) -> Result<()> {
        let limit = limit.try_into()?;
        retry_on_intr(|| poll(&mut [PollFd::new(&self.signals.as_fd(), PollFlags::IN)], Some(&limit)))?;
        while let Some(info) = self.signals.read_signal()? {
            let signal = Signal::try_from(info.ssi_signo.cast_signed())?;
            if RELAYED.contains(&signal) && self.end.is_none() {
                self.relay(signal, (info.ssi_code != libc::SI_KERNEL).then_some(info.ssi_pid));
            }
        }
        while let Ok(Some((pid, status))) = process::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED) {
            self.note(pid, status);
        }
        Ok(())
    }

    fn leader(&self) -> nix::unistd::Pid {
        nix::unistd::Pid::from_raw(self.leader.as_raw_pid())
    }

    fn relay(&mut self, signal: Signal, from: Option<u32>) {
        let name = |pid: u32| Some(procfs::process::Process::new(pid.cast_signed()).ok()?.stat().ok()?.comm);
        let sender = from.map_or(Sender::Kernel, |pid| Sender::Process { pid, program: name(pid) });
        self.relayed.insert(signal as i32, sender);
        // A terminal signals the whole job.
        _ = if from.is_none() { killpg(self.leader(), signal) } else { kill(self.leader(), signal) };
    }

    fn note(&mut self, pid: Pid, status: WaitStatus) {
        if pid != self.leader {
            return;
        }
        self.end = status.exit_status().map(End::Exited).or(status.terminating_signal().map(End::Signaled));
        if self.terminal.is_some() && status.stopping_signal() == Some(libc::SIGTSTP) {
            self.stop_too();
        }
    }

    /// After Ctrl-Z the shell must see us stop, and `fg` must reach the program.
    fn stop_too(&self) {
        _ = tcsetpgrp(stdin(), process::getpgrp());
        _ = raise(Signal::SIGTSTP);
        if is_in_foreground() {
            _ = tcsetpgrp(stdin(), self.leader);
        }
        _ = killpg(self.leader(), Signal::SIGCONT);
    }

    /// Each death hands us the next generation.
    fn kill_all(&mut self) {
        loop {
            let children = descendants::children(std::process::id());
            let children = children.into_iter().filter_map(|pid| Pid::from_raw(pid.cast_signed()));
            let killed = children.filter(|&pid| process::kill_process(pid, process::Signal::KILL).is_ok());
            if killed.count() == 0 {
                return;
            }
            let Ok(Some((pid, status))) = retry_on_intr(|| process::wait(WaitOptions::empty())) else {
                return;
            };
            self.note(pid, status);
        }
    }
}

fn take_terminal(settings: &Option<Termios>) {
    if let Some(settings) = settings {
        _ = tcsetpgrp(stdin(), process::getpgrp());
        _ = tcsetattr(stdin(), OptionalActions::Now, settings);
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.kill_all();
        take_terminal(&self.terminal);
    }
}
