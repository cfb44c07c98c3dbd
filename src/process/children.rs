//! Native children: started, watched by pidfd, and reaped only by the loop.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::panic::Location;
use std::sync::atomic::Ordering;
use std::time::Duration;

use rustix::process::Pid;

use super::command::Command;
use super::contexts::{self, Context};
use super::descriptors::{self, Token};
use super::holders::Label;
use super::job::Job;
use super::liveness::Keepalive;
use super::owner::{self, Process, owned_state};
use super::signals::{self, ChildrenNeed};
use super::thrown::{Outcome, Thrown};
use super::trace::{self, Record, Side};
use super::{callbacks, sites};
use crate::sys::child::{Unreaped, started_before};
use crate::sys::dispositions;
use crate::sys::handler::{CHILDREN_DESCRIPTOR, Inbox};
use crate::sys::poller::{EventFlags, Poller};
use crate::{ChildStatus, Error, Result, Signal};

/// A running child. It is reaped, and its callback is called, even if the handle is dropped.
#[derive(Debug)]
#[non_exhaustive]
pub struct Child {
    /// Our end of its stdin, with [`Stdio::Pipe`](crate::Stdio::Pipe).
    pub stdin: Option<OwnedFd>,
    /// Our end of its stdout.
    pub stdout: Option<OwnedFd>,
    /// Our end of its stderr.
    pub stderr: Option<OwnedFd>,
    _thread: Process,
    serial: u64,
    pid: u32,
    /// A field, so that the pipes can still be moved out of the handle.
    _guard: Option<KillOnDrop>,
}

#[derive(Debug)]
struct KillOnDrop(u64);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        _ = kill(self.0, Target::Child, Signal::KILL);
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Target {
    Child,
    Group,
}

pub(crate) type OnExit = Box<dyn FnOnce(ChildStatus) -> Result<(), Thrown>>;

struct Running {
    child: Unreaped,
    keepalive: Keepalive,
    context: Context,
    on_exit: OnExit,
}

#[derive(Default)]
struct State {
    /// By serial, which is spawn order.
    running: RefCell<BTreeMap<u64, Running>>,
    /// Reaped and not yet reported.
    ended: RefCell<BTreeMap<u64, (Running, ChildStatus)>>,
    /// Those that only SIGCHLD announces.
    unwatched: RefCell<BTreeSet<u64>>,
    /// Holds the pidfds and nothing else, so that the handler can ask whether a child has ended.
    poller: OnceCell<Poller>,
    /// Where the delivery queue ended when a child was last reaped.
    reaped_at: Cell<u64>,
}
owned_state!();

impl Process {
    /// Starts a child with default signal dispositions and an empty mask.
    ///
    /// `on_exit` runs in a poll phase. Children that end together are all reaped first, and then
    /// reported in spawn order.
    ///
    /// # Errors
    /// [`Error::Os`] if the program cannot be started.
    #[track_caller]
    pub fn spawn<O: Outcome>(
        self,
        command: &Command,
        on_exit: impl FnOnce(ChildStatus) -> O + 'static,
    ) -> Result<Child> {
        let program = command.program().display().to_string();
        if dispositions::children_are_discarded() {
            signals::serve_children(ChildrenNeed::Status);
        }
        let (pid, [stdin, stdout, stderr]) = command.launch().map_err(|error| {
            stop_listening_if_childless();
            Error::os(format!("start {program}"), error)
        })?;
        let on_exit = Box::new(move |status| on_exit(status).into_result());
        let child = adopt(self, pid, &program, on_exit);
        let _guard = command.kills_on_drop().then(|| KillOnDrop(child.serial));
        Ok(Child { stdin, stdout, stderr, _guard, ..child })
    }
}

impl Child {
    /// The process id.
    #[must_use]
    pub fn id(&self) -> u32 {
        self.pid
    }

    /// Sends a signal, and returns false if the child was already reaped.
    ///
    /// # Errors
    /// [`Error::Os`] if the child may not be signalled.
    pub fn kill(&self, signal: Signal) -> Result<bool> {
        kill(self.serial, Target::Child, signal)
    }

    /// Sends a signal to every process in the group that the child leads, which it does after
    /// [`Command::process_group`] with 0 or [`Command::new_session`]. Returns false if it leads none, or
    /// was already reaped.
    ///
    /// # Errors
    /// [`Error::Os`] if none of them may be signalled.
    pub fn kill_group(&self, signal: Signal) -> Result<bool> {
        kill(self.serial, Target::Group, signal)
    }

    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    /// `ref` or `unref`: whether the child keeps this process alive.
    pub fn set_ref(&self, holds: bool) {
        state().running.borrow().get(&self.serial).inspect(|entry| entry.keepalive.set(holds));
    }
}

pub(crate) fn kill(serial: u64, target: Target, signal: Signal) -> Result<bool> {
    let running = state().running.borrow();
    let Some(Running { child, .. }) = running.get(&serial) else { return Ok(false) };
    match if let Target::Group = target { child.kill_group(signal) } else { child.kill(signal) } {
        Err(error) if error.raw_os_error() != Some(libc::ESRCH) => {
            Err(Error::os(format!("send {signal} to child {}", child.pid.as_raw_pid()), error))
        }
        sent => Ok(sent.is_ok()),
    }
}

pub(super) fn has(pid: i32) -> bool {
    state().running.borrow().values().any(|entry| entry.child.pid.as_raw_pid() == pid)
}

#[inline]
pub(super) fn any() -> bool {
    !state().running.borrow().is_empty()
}

fn stop_listening_if_childless() {
    if !any() {
        CHILDREN_DESCRIPTOR.store(-1, Ordering::Relaxed);
        signals::serve_children(ChildrenNeed::Nothing);
    }
}

/// Takes over the reaping of a child that was just started.
#[track_caller]
pub(crate) fn adopt(process: Process, pid: Pid, program: &str, on_exit: OnExit) -> Child {
    let (serial, child, inbox) = (owner::new_id(), Unreaped::new(pid), Inbox::get());
    // The child may have ended before the handler was there, so both branches look for that.
    if watch_pidfd(&child, serial).is_some() {
        signals::serve_children(ChildrenNeed::Order);
        inbox.look_for_ended_children();
    } else {
        state().unwatched.borrow_mut().insert(serial);
        signals::serve_children(ChildrenNeed::Status);
        inbox.child_signalled.store(true, Ordering::Release);
        inbox.wake();
    }
    let (pid, caller) = (pid.as_raw_pid().unsigned_abs(), Location::caller());
    let keepalive =
        Keepalive::holding().labelled(Label::new("child", || Some(format!("{program} as process {pid}"))));
    let entry = Running { child, keepalive, context: contexts::capture(), on_exit };
    state().running.borrow_mut().insert(serial, entry);
    trace::record(|| Record::Spawn { pid, side: Side::Native, program, site: sites::of(caller) });
    Child { stdin: None, stdout: None, stderr: None, _thread: process, serial, pid, _guard: None }
}

fn watch_pidfd(child: &Unreaped, serial: u64) -> Option<()> {
    let pidfd = child.pidfd()?.as_raw_fd();
    if state().poller.get().is_none() {
        let poller = Poller::new().ok()?;
        descriptors::watch(poller.as_fd().as_raw_fd(), Token::Children, EventFlags::IN).ok()?;
        _ = state().poller.set(poller);
    }
    let poller = state().poller.get()?;
    poller.watch(pidfd, serial, EventFlags::IN).ok()?;
    CHILDREN_DESCRIPTOR.store(poller.as_fd().as_raw_fd(), Ordering::Relaxed);
    Some(())
}

/// Whether SIGCHLD has come for a child that has no pidfd.
#[inline]
pub(super) fn were_signalled() -> bool {
    Inbox::get().child_signalled.load(Ordering::Acquire) && !state().unwatched.borrow().is_empty()
}

/// Reaps every child that has ended, and says whether any waits to be reported.
pub(super) fn reap() -> bool {
    if any() {
        if Inbox::get().child_signalled.swap(false, Ordering::AcqRel) {
            let unwatched = state().unwatched.borrow().clone();
            unwatched.into_iter().for_each(|serial| _ = reap_one(serial));
        }
        let mut ready = Vec::new();
        while let Some(poller) = state().poller.get() {
            let more = poller.wait(Some(Duration::ZERO), &mut ready);
            let reaped = ready.drain(..).filter_map(|(serial, _)| reap_one(serial)).count();
            if !more || reaped == 0 {
                break;
            }
        }
        stop_listening_if_childless();
        Inbox::get().look_for_ended_children();
    }
    !state().ended.borrow().is_empty()
}

fn reap_one(serial: u64) -> Option<()> {
    let mut running = state().running.borrow_mut();
    let status = running.get(&serial)?.child.try_reap()?;
    let entry = running.remove(&serial)?;
    // Closing it is not enough while a fork holds a copy.
    if let (Some(poller), Some(pidfd)) = (state().poller.get(), entry.child.pidfd()) {
        poller.forget(pidfd.as_raw_fd());
    }
    state().unwatched.borrow_mut().remove(&serial);
    state().ended.borrow_mut().insert(serial, (entry, status));
    state().reaped_at.set(Inbox::get().queue.end());
    Some(())
}

pub(super) fn reap_and_report() {
    reap();
    report(None);
    Inbox::get().note_children_reported(state().reaped_at.get());
}

/// Reports the reaped children, or only those started before the island's child `before`.
pub(crate) fn report(before: Option<i32>) {
    let next = || {
        let mut ended = state().ended.borrow_mut();
        let first = ended.first_entry()?;
        let is_due = before.is_none_or(|pid| started_before(first.get().0.child.pid.as_raw_pid(), pid));
        is_due.then(|| first.remove())
    };
    while let Some((Running { child, keepalive, context, on_exit }, status)) = next() {
        trace::record(|| Record::reap(child.pid.as_raw_pid().unsigned_abs(), status));
        drop((child, keepalive));
        callbacks::run(&context, Job::new(move || on_exit(status)));
    }
}
