//! Answers `procstate why` when it asks what holds the loop.
//!
//! It asks by closing its end of a named pipe. The answer goes into the trace, and then ours is closed.

use std::cell::Cell;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::rc::Rc;

use rustix::fs::{Mode, OFlags};

use super::holders::{self, Thing};
use super::owner::Process;
use super::watches::{Interest, Watch};
use super::{immediates, output, trace};
use crate::sys::handler::Inbox;
use crate::sys::poller;
use crate::{Error, Result};

pub(super) fn listen(process: Process) -> Result<()> {
    let Some(folder) = std::env::var_os(trace::WHY_FOLDER).filter(|_| trace::is_detailed()) else {
        return Ok(());
    };
    let path = Path::new(&folder).join("question");
    let pipe = open(&path).map_err(|error| Error::os(format!("open {}", path.display()), error))?;
    let (fd, listening) = (pipe.as_raw_fd(), Rc::new(Cell::new(None::<(Watch, OwnedFd)>)));
    let shared = Rc::clone(&listening);
    let on_question = move |_| {
        // Signals that came first are served first. The pipe stays readable meanwhile.
        if Inbox::get().peek().is_none()
            && let Some((watch, _closed_last)) = shared.take()
        {
            answer();
            watch.cancel();
        }
    };
    listening.set(Some((Watch::new(process, fd, Interest::READABLE, true, Rc::new(on_question))?, pipe)));
    Ok(())
}

fn open(path: &Path) -> io::Result<OwnedFd> {
    poller::above_stdio(rustix::fs::open(path, OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?)
}

fn answer() {
    let queues = [("immediate", immediates::hold_loop()), ("output", output::is_waiting())];
    let holding = queues.into_iter().filter(|&(_, holds)| holds).map(|(kind, _)| Thing::new(kind, None));
    holders::take_census(false, holding.collect());
}
