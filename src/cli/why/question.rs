//! Asks a program that is still running what holds its loop.
//!
//! The core watches a named pipe. When that is written to, it answers in the trace and closes it.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use procfs::process::{Process, Stat, Task};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{CWD, Mode, OFlags};
use serde::Serialize;

/// How often to call [`Question::advance`] once the time is up.
pub const TICK: Duration = Duration::from_millis(20);
/// A program that is at work gets this much processor time to come to rest before it is asked, and this
/// much in all to answer. One whose threads all sleep gets `SLEEPING`. Waiting for a processor counts as
/// neither, so a loaded machine does not pass for a stuck program.
const SETTLING: Duration = Duration::from_millis(500);
const COMPUTING: Duration = Duration::from_secs(4);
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
    /// The program's processor time when the question was due.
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
        let process = Process::new(pid.cast_signed()).ok()?;
        let Stat { state, utime, stime, .. } = process.stat().ok().filter(|stat| stat.state != 'Z')?;
        let ticks = (utime + stime).saturating_sub(*self.ticks_at_first.get_or_insert(utime + stime));
        let computed = Duration::from_millis(ticks * 1000 / procfs::ticks_per_second());
        let is_at_work = |thread: Task| thread.stat().is_ok_and(|stat| matches!(stat.state, 'R' | 'D'));
        let is_at_rest = !process.tasks().ok()?.flatten().any(is_at_work);
        if is_at_rest {
            self.slept += TICK;
        }
        if self.pipe.is_none() && (self.slept > TICK || computed >= SETTLING) {
            self.ask();
        }
        match state {
            _ if self.is_answered() => Some(Activity::Answering),
            _ if computed < COMPUTING && self.slept < SLEEPING => None,
            'R' => Some(Activity::Computing),
            'T' => Some(Activity::Stopped),
            _ => Some(Activity::Blocked),
        }
    }

    /// This has no effect until the program has opened its end.
    fn ask(&mut self) {
        let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let pipe = rustix::fs::open(&self.path, flags, Mode::empty()).ok();
        self.pipe = pipe.filter(|pipe| rustix::io::write(pipe, b"?").is_ok());
    }

    fn is_answered(&self) -> bool {
        let is_closed =
            |pipe| poll(&mut [PollFd::new(pipe, PollFlags::ERR)], Some(&Timespec::default())) == Ok(1);
        self.pipe.as_ref().is_some_and(is_closed)
    }
}
