//! The small process between `why` and its command, which starts that as a shell starts a job.
//!
//! It adopts the command's orphans, and tells its [`News`] through a named pipe. When the other end of that is
//! closed it kills all that is left, which therefore happens however `why` ends, and with or without ptrace.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Write, stdin};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use procstate::internal::job;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::retry_on_intr;
use rustix::process::{self, Pid, Signal, WaitOptions};
use rustix::termios::tcgetpgrp;
use serde::{Deserialize, Serialize};

use crate::observe::{self, End};
use crate::support::status::Status;

/// The hidden flag of `why` that leads to [`main`].
pub const FLAG: &str = "internal-keeper";

/// Sent as one line of JSON.
#[derive(Serialize, Deserialize)]
pub enum News {
    Started(i32),
    /// By Ctrl-Z.
    Suspended,
    Ended(End),
    NoneLeft,
}

pub fn pipe_in(folder: &Path) -> PathBuf {
    folder.join("news")
}

/// It inherits its signals blocked, so that only the pipe can end it. That is in the first of the `folders`, which it removes.
pub fn main(folders: &[PathBuf], words: &[OsString]) -> Result<Status> {
    let (program, args) = words.split_first().context("no command was named")?;
    let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let pipe = File::from(rustix::fs::open(pipe_in(&folders[0]), flags, Mode::empty())?);
    let tell = |news: News| _ = (&pipe).write_all(format!("{}\n", serde_json::json!(news)).as_bytes());
    process::set_child_subreaper(Some(process::getpid()))?;
    let is_in_foreground = tcgetpgrp(stdin()) == Ok(process::getpgrp());
    // A signal to the group of `why` must not keep us from tidying up.
    process::setpgid(None, None)?;
    let leader = Pid::from_child(&job::as_job(Command::new(program).args(args), is_in_foreground).spawn()?);
    tell(News::Started(leader.as_raw_pid()));

    let watched = pipe.try_clone()?;
    thread::spawn(move || kill_all_once_closed(&watched));
    while let Ok(Some((pid, status))) = retry_on_intr(|| process::wait(WaitOptions::UNTRACED)) {
        let end = status.exit_status().map(End::Exited).or(status.terminating_signal().map(End::Signaled));
        let is_suspended = status.stopping_signal() == Some(libc::SIGTSTP);
        end.map(News::Ended).or(is_suspended.then_some(News::Suspended)).filter(|_| pid == leader).map(tell);
    }
    tell(News::NoneLeft);
    await_closing(&pipe);
    folders.iter().for_each(|folder| _ = fs::remove_dir_all(folder));
    Ok(Status::Success)
}

fn await_closing(pipe: &File) {
    _ = retry_on_intr(|| poll(&mut [PollFd::new(pipe, PollFlags::ERR)], None));
}

/// Each death hands us the next generation, so this goes on until `main` finds no child and returns.
fn kill_all_once_closed(pipe: &File) {
    await_closing(pipe);
    loop {
        let children = observe::children(std::process::id())
            .into_iter()
            .filter_map(|pid| Pid::from_raw(pid.cast_signed()));
        let results: Vec<_> = children.map(|pid| process::kill_process(pid, Signal::KILL)).collect();
        // Another user's process would be waited for in vain.
        if !results.is_empty() && results.iter().all(|result| *result == Err(rustix::io::Errno::PERM)) {
            std::process::exit(0);
        }
        thread::sleep(Duration::from_millis(2));
    }
}
