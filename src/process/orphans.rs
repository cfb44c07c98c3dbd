//! Reaping the descendants that the kernel hands to PID 1 or to a subreaper.

use std::cell::{Cell, OnceCell};
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::owner::{Link, Process, owned_state};
use super::timers::Timer;
use super::{children, signals};
use crate::sys::handler::Inbox;
use crate::sys::zombies;
use crate::{Error, Result};

/// The kernel shows one zombie at a time. If the loop is about to reap that one, we look again after this long.
const RETRY: Duration = Duration::from_millis(20);

pub(crate) trait NodeChildren {
    /// Whether libuv is waiting for this process.
    fn has_child(&self, pid: i32) -> bool;
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeChildren>,
    /// Set once orphans are reaped.
    retry: OnceCell<Timer>,
    sigchlds_seen: Cell<u32>,
}
owned_state!();

impl Process {
    /// From now on, reaps the descendants whose parents have ended, as an init does. A process that
    /// is not PID 1 becomes a subreaper, so that the kernel hands them to it.
    ///
    /// The children of [`Process::spawn`] and of the island keep their statuses. One that is started in
    /// another way, such as with `std::process`, counts as an orphan if the main thread started it, or
    /// once the thread that did has ended. So start children with [`Command`](crate::Command).
    ///
    /// # Errors
    /// [`Error::Os`] if the kernel refuses.
    pub fn reap_orphans(self) -> Result<()> {
        zombies::become_subreaper().map_err(|error| Error::os("become a subreaper", error))?;
        signals::catch_sigchld_for_good();
        state().retry.get_or_init(|| self.set_timeout(RETRY, reap)).set_ref(false);
        Ok(())
    }
}

pub(crate) fn connect(node: &'static dyn NodeChildren) {
    state().node.connect(node);
}

#[inline]
pub(super) fn were_signalled() -> bool {
    state().retry.get().is_some()
        && Inbox::get().sigchlds.load(Ordering::Acquire) != state().sigchlds_seen.get()
}

pub(super) fn reap() {
    state().sigchlds_seen.set(Inbox::get().sigchlds.load(Ordering::Acquire));
    let is_awaited = |pid| children::has(pid) || state().node.get().is_some_and(|node| node.has_child(pid));
    while let Some(pid) = zombies::first() {
        if is_awaited(pid) {
            return state().retry.get().into_iter().for_each(Timer::refresh);
        }
        // That thread may never wait for it.
        if let Some(others) = zombies::hidden_behind(pid) {
            return others.into_iter().filter(|&other| !is_awaited(other)).for_each(zombies::reap);
        }
        zombies::reap(pid);
    }
}
