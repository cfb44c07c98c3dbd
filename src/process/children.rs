//! Native children: started, watched by pidfd, and reaped only by the loop.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::sync::atomic::Ordering;
use std::time::Duration;

use rustix::process::Pid;

use super::engine::Context;
use super::jobs::Job;
use super::poll_phase::Token;
use super::trace::{Record, Side};
use super::{Core, Process};
use crate::sys::child::{Unreaped, started_before};
use crate::sys::dispositions;
use crate::sys::handler::CHILDREN_DESCRIPTOR;
use crate::sys::poller::{EventFlags, Poller};
use crate::{ChildStatus, Command, Error, Outcome, Result, Signal, Thrown};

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
    process: Process,
    serial: u64,
    pid: u32,
}

pub(crate) type OnExit = Box<dyn FnOnce(ChildStatus) -> Result<(), Thrown>>;

struct Running {
    child: Unreaped,
    holds: bool,
    context: Context,
    on_exit: OnExit,
}

#[derive(Default)]
pub(crate) struct Children {
    /// By serial, which is spawn order.
    running: RefCell<BTreeMap<u64, Running>>,
    /// Reaped and not yet reported.
    ended: RefCell<BTreeMap<u64, (Running, ChildStatus)>>,
    /// Those that only SIGCHLD announces.
    unwatched: RefCell<BTreeSet<u64>>,
    /// Holds the pidfds and nothing else, so that the handler can ask whether a child has ended.
    poller: OnceCell<Poller>,
    holding: Cell<usize>,
    count: Cell<usize>,
    /// Where the delivery queue ended when a child was last reaped.
    reaped_at: Cell<u64>,
}

impl Process {
    /// Starts a child with default signal dispositions and an empty mask.
    ///
    /// `on_exit` runs in a poll phase. Children that end together are all reaped first, and then
    /// reported in spawn order.
    ///
    /// # Errors
    /// [`Error::Os`] if the program cannot be started.
    pub fn spawn<O: Outcome>(
        self,
        command: &Command,
        on_exit: impl FnOnce(ChildStatus) -> O + 'static,
    ) -> Result<Child> {
        let (core, program) = (self.0, command.program().display().to_string());
        core.prepare_to_spawn();
        let (pid, [stdin, stdout, stderr]) = command.launch().map_err(|error| {
            core.catch_sigchld_while_needed();
            Error::os(format!("start {program}"), error)
        })?;
        let on_exit = Box::new(move |status| on_exit(status).into_result());
        Ok(Child { stdin, stdout, stderr, ..core.adopt_child(pid, &program, on_exit) })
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
        let running = self.process.0.children.running.borrow();
        match running.get(&self.serial).map(|entry| entry.child.kill(signal)) {
            Some(Ok(())) => Ok(true),
            Some(Err(error)) if error.raw_os_error() != Some(libc::ESRCH) => {
                Err(Error::os(format!("send {signal} to child {}", self.pid), error))
            }
            _ => Ok(false),
        }
    }

    /// `ref` or `unref`: whether the child keeps this process alive.
    pub fn set_ref(&self, holds: bool) {
        let core = self.process.0;
        if let Some(entry) = core.children.running.borrow_mut().get_mut(&self.serial) {
            let held = std::mem::replace(&mut entry.holds, holds);
            let holding = &core.children.holding;
            holding.update(|count| count + usize::from(holds) - usize::from(held));
            core.link.io_stale.set(true);
        }
    }
}

impl Children {
    #[inline]
    pub fn hold_loop(&self) -> bool {
        self.holding.get() > 0
    }

    #[inline]
    pub fn any(&self) -> bool {
        self.count.get() > 0
    }
}

impl Core {
    /// Keeps the kernel from throwing the next child's status away, as it does if SIGCHLD is ignored.
    pub fn prepare_to_spawn(&self) {
        if dispositions::children_are_discarded() {
            self.catch_sigchld_for_children(true);
        }
    }

    fn catch_sigchld_while_needed(&self) {
        if !self.children.any() {
            self.catch_sigchld_for_children(false);
        }
    }

    /// Takes over the reaping of a child that was just started.
    pub fn adopt_child(&'static self, pid: Pid, program: &str, on_exit: OnExit) -> Child {
        let (children, serial) = (&self.children, self.new_id());
        let child = Unreaped::new(pid);
        if self.watch_pidfd(&child, serial).is_none() {
            children.unwatched.borrow_mut().insert(serial);
            self.catch_sigchld_for_children(true);
            // It may have ended before the handler was there.
            self.inbox.child_signalled.store(true, Ordering::Release);
            self.inbox.wake();
        }
        let context = self.capture_context();
        let entry = Running { child, holds: true, context, on_exit };
        children.running.borrow_mut().insert(serial, entry);
        children.holding.update(|count| count + 1);
        children.count.update(|count| count + 1);
        self.link.io_stale.set(true);
        let (pid, side) = (pid.as_raw_pid().unsigned_abs(), Side::Native);
        self.record(|| Record::Spawn { pid, side, program });
        Child { stdin: None, stdout: None, stderr: None, process: Process(self), serial, pid }
    }

    fn watch_pidfd(&self, child: &Unreaped, serial: u64) -> Option<()> {
        let pidfd = child.pidfd()?.as_raw_fd();
        if self.children.poller.get().is_none() {
            let poller = Poller::new().ok()?;
            let (fd, token) = (poller.as_fd().as_raw_fd(), Token::Children.encode());
            self.poll.poller.watch(fd, token, EventFlags::IN).ok()?;
            _ = self.children.poller.set(poller);
        }
        let poller = self.children.poller.get()?;
        poller.watch(pidfd, serial, EventFlags::IN).ok()?;
        CHILDREN_DESCRIPTOR.store(poller.as_fd().as_raw_fd(), Ordering::Relaxed);
        Some(())
    }

    #[inline]
    pub(super) fn sigchld_announces_children(&self) -> bool {
        self.inbox.child_signalled.load(Ordering::Acquire) && !self.children.unwatched.borrow().is_empty()
    }

    /// Reaps every child that has ended, and says whether any waits to be reported.
    pub(super) fn reap_children(&self) -> bool {
        let children = &self.children;
        if self.inbox.child_signalled.swap(false, Ordering::AcqRel) {
            let unwatched = children.unwatched.borrow().clone();
            unwatched.into_iter().for_each(|serial| _ = self.reap(serial));
        }
        let mut ready = Vec::new();
        while let Some(poller) = children.poller.get() {
            let more = poller.wait(Some(Duration::ZERO), &mut ready);
            let reaped = ready.drain(..).filter_map(|(serial, _)| self.reap(serial)).count();
            if !more || reaped == 0 {
                break;
            }
        }
        if !children.any() {
            CHILDREN_DESCRIPTOR.store(-1, Ordering::Relaxed);
            self.catch_sigchld_while_needed();
        }
        !children.ended.borrow().is_empty()
    }

    fn reap(&self, serial: u64) -> Option<()> {
        let children = &self.children;
        let mut running = children.running.borrow_mut();
        let status = running.get(&serial)?.child.try_reap()?;
        let entry = running.remove(&serial)?;
        // Closing it is not enough while a fork holds a copy.
        if let (Some(poller), Some(pidfd)) = (children.poller.get(), entry.child.pidfd()) {
            poller.forget(pidfd.as_raw_fd());
        }
        children.unwatched.borrow_mut().remove(&serial);
        children.holding.update(|count| count - usize::from(entry.holds));
        children.count.update(|count| count - 1);
        children.ended.borrow_mut().insert(serial, (entry, status));
        children.reaped_at.set(self.inbox.queue.end());
        self.link.io_stale.set(true);
        Some(())
    }

    /// Reports the reaped children, or only those started before the island's child `before`.
    pub(super) fn report_children(&'static self, before: Option<i32>) {
        let next = || {
            let mut ended = self.children.ended.borrow_mut();
            let first = ended.first_entry()?;
            let is_due = before.is_none_or(|pid| started_before(first.get().0.child.pid.as_raw_pid(), pid));
            is_due.then(|| first.remove())
        };
        while let Some((entry, status)) = next() {
            let Running { child, context, on_exit, .. } = entry;
            self.record(|| Record::reap(child.pid.as_raw_pid().unsigned_abs(), status));
            drop(child);
            self.run_callback(&context, Job::new(move || on_exit(status)));
        }
        if before.is_none() {
            self.inbox.note_children_reported(self.children.reaped_at.get());
        }
    }
}
