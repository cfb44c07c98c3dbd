//! The temporary folder of one build. Ctrl-C or SIGTERM leaves nothing of it, and no tool running.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use procstate::internal::interrupt;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, waitpid};

/// How long the build gets to tidy up by itself. It cannot while it waits for another's lock on the cache.
const PATIENCE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(5);

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    /// Must come before the process starts any thread.
    pub fn new() -> Result<Self> {
        let interrupts = interrupt::catch_interrupts()?;
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let path = folder.path().canonicalize()?;
        #[allow(unsafe_code, reason = "a tool that is killed leaves its temporary files")]
        // SAFETY: there is no other thread to read the environment.
        unsafe {
            std::env::set_var("TMPDIR", &path);
        }
        // The children of a killed tool then become ours.
        set_child_subreaper(Some(getpid()))?;
        std::thread::spawn(move || {
            while !interrupt::interrupted() {
                let _ = poll(&mut [PollFd::new(&interrupts, PollFlags::IN)], None);
            }
            let since = Instant::now();
            while since.elapsed() < PATIENCE {
                kill_children();
                std::thread::sleep(PAUSE);
            }
            let _ = std::fs::remove_dir_all(path);
            interrupt::die_if_interrupted();
        });
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        while interrupt::interrupted()
            && let killed = kill_children()
            && !killed.is_empty()
        {
            killed.into_iter().for_each(|child| _ = waitpid(Some(child), WaitOptions::empty()));
        }
    }
}

fn kill_children() -> Vec<Pid> {
    let threads = procfs::process::Process::myself().and_then(|process| process.tasks());
    let children =
        threads.into_iter().flatten().flatten().flat_map(|thread| thread.children().unwrap_or_default());
    let children = children.filter_map(|child| Pid::from_raw(child.cast_signed()));
    children.inspect(|child| _ = kill_process(*child, Signal::KILL)).collect()
}
