//! Asks a program that is still running what holds its loop.
//!
//! The core watches a named pipe. When that is written to, it answers in the trace and closes it.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use procfs::process::{Process, Stat};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{CWD, Mode, OFlags};
use serde::Serialize;

/// How often to call [`Question::advance`] once the time is up.
pub const TICK: Duration = Duration::from_millis(20);
/// How long the main thread may compute, and sleep, without answering. Time that it spends waiting for a
/// processor counts as neither, so a loaded machine does not pass for a stuck program.
const COMPUTING_SECONDS: u64 = 3;
const SLEEPING: Duration = Duration::from_secs(2);

/// What the main thread was doing when the waiting ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activity {
    Answering,
    Computing,
    Blocked,
    Stopped,
}

pub struct Question {
    path: PathBuf,
    due: Instant,
    pipe: Option<OwnedFd>,
    /// The main thread's processor time when the question was due.
    ticks_at_first: Option<u64>,
    slept: Duration,
}

impl Question {
    /// The time counts from now.
    pub fn new(path: PathBuf, after: Duration) -> io::Result<Self> {
        rustix::fs::mkfifoat(CWD, &path, Mode::RUSR | Mode::WUSR)?;
        Ok(Self {
            path,
            due: Instant::now() + after,
            pipe: None,
            ticks_at_first: None,
            slept: Duration::ZERO,
        })
    }

    pub fn time_left(&self) -> Duration {
        self.due.saturating_duration_since(Instant::now())
    }

    /// Gives a result once there is nothing more to wait for.
    pub fn advance(&mut self, pid: u32) -> Option<Activity> {
        if !self.time_left().is_zero() {
            return None;
        }
        let Stat { state, utime, stime, .. } = main_thread(pid).filter(|thread| thread.state != 'Z')?;
        if self.is_answered() {
            return Some(Activity::Answering);
        }
        let computed = (utime + stime).saturating_sub(*self.ticks_at_first.get_or_insert(utime + stime));
        if !matches!(state, 'R' | 'D') {
            self.slept += TICK;
        }
        match state {
            _ if computed >= COMPUTING_SECONDS * procfs::ticks_per_second() => Some(Activity::Computing),
            _ if self.slept < SLEEPING => None,
            'T' => Some(Activity::Stopped),
            _ => Some(Activity::Blocked),
        }
    }

    fn is_answered(&mut self) -> bool {
        if self.pipe.is_none() {
            // This fails until the program has opened its end.
            let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
            let pipe = rustix::fs::open(&self.path, flags, Mode::empty()).ok();
            self.pipe = pipe.filter(|pipe| rustix::io::write(pipe, b"?").is_ok());
        }
        let is_closed =
            |pipe| poll(&mut [PollFd::new(pipe, PollFlags::ERR)], Some(&Timespec::default())) == Ok(1);
        self.pipe.as_ref().is_some_and(is_closed)
    }
}

fn main_thread(pid: u32) -> Option<Stat> {
    Process::new(pid.cast_signed()).ok()?.task_main_thread().ok()?.stat().ok()
}
