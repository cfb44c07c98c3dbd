//! The poll phase's native work, in Node's order: descriptors, deferred callbacks, then signals and
//! children's ends as they arrived. The native loop and Node's both go through these steps.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::time::Duration;

use super::engine::Context;
use super::jobs::Job;
use super::sources::Demand;
use super::{Core, Process};
use crate::sys::handler::Inbox;
use crate::sys::poller::{EventFlags, Poller};
use crate::{Interest, Outcome};

/// What a descriptor in the core's epoll stands for.
#[derive(Clone, Copy)]
pub(super) enum Token {
    Wake,
    Children,
    Output(usize),
    Watch { fd: RawFd, id: u32 },
}

impl Token {
    pub fn encode(self) -> u64 {
        match self {
            Self::Wake => 0,
            Self::Output(fd) => fd as u64,
            Self::Children => 3,
            Self::Watch { fd, id } => (fd as u64 + 1) << 32 | u64::from(id),
        }
    }

    fn decode(token: u64) -> Self {
        match token {
            0 => Self::Wake,
            1 | 2 => Self::Output(token as usize),
            3 => Self::Children,
            _ => Self::Watch { fd: ((token >> 32) - 1) as RawFd, id: token as u32 },
        }
    }
}

pub(crate) struct PollPhase {
    pub(super) poller: Poller,
    /// One bit for each descriptor whose writer has a queue.
    pub(super) output_waits: Cell<u8>,
    ready: Cell<Vec<(u64, EventFlags)>>,
    deferred: RefCell<VecDeque<(Context, Job)>>,
    /// How many deferred callbacks were queued before this phase.
    deferred_due: Cell<usize>,
    /// Where the queue ended when libuv began to report its children. Later ones wait a turn.
    pub(super) read_limit: Cell<Option<u64>>,
    /// Whether deliveries were waiting when the poll returned. Later ones wait a turn.
    pub(super) signals_due: Cell<bool>,
    children_due: Cell<bool>,
    pub(super) has_begun: Cell<bool>,
}

impl PollPhase {
    pub fn new(inbox: &Inbox) -> io::Result<Self> {
        let poller = Poller::new()?;
        let wake = inbox.wake_descriptor().as_raw_fd();
        poller.watch(wake, Token::Wake.encode(), EventFlags::IN | EventFlags::ET)?;
        Ok(Self {
            poller,
            output_waits: Cell::new(0),
            ready: Cell::default(),
            deferred: RefCell::default(),
            deferred_due: Cell::new(0),
            read_limit: Cell::new(None),
            signals_due: Cell::new(false),
            children_due: Cell::new(false),
            has_begun: Cell::new(false),
        })
    }
}

impl Process {
    /// Runs a callback in the next poll phase, where Node runs the completion of a file operation.
    pub fn defer<O: Outcome>(self, callback: impl FnOnce() -> O + 'static) {
        self.0.defer(Job::new(callback));
    }

    /// A descriptor that turns readable when [`Process::dispatch`] has signals, children, output
    /// or watches to serve, for a program that runs a loop of its own.
    #[must_use]
    pub fn descriptor(self) -> BorrowedFd<'static> {
        self.0.poll.poller.as_fd()
    }

    /// Runs a checkpoint and one poll phase, without blocking. Timers and immediates, and all of
    /// the island's I/O, run only under [`Process::run`].
    ///
    /// Inside a callback that procstate runs, this does nothing.
    pub fn dispatch(self) {
        let core = self.0;
        core.outside_callbacks(|| {
            _ = core.checkpoint();
            core.begin_poll();
            core.poll_descriptors(Some(Duration::ZERO));
            core.finish_poll();
            core.after_check();
            if core.io_demand().ready {
                core.inbox.wake();
            }
        });
    }
}

impl Core {
    pub fn defer(&self, job: Job) {
        let context = self.capture_context();
        self.poll.deferred.borrow_mut().push_back((context, job));
        self.link.io_stale.set(true);
    }

    /// What native I/O asks of the next poll.
    #[inline]
    pub(super) fn io_demand(&'static self) -> Demand {
        let mut demand = self.read_sources();
        let next_turn = self.native_loop.lingering.get() || !self.poll.deferred.borrow().is_empty();
        demand.alive |= next_turn
            || self.native_loop.is_held()
            || self.watches.hold_loop()
            || self.children.hold_loop()
            || self.poll.output_waits.get() != 0;
        demand.ready |= next_turn || self.has_news();
        demand
    }

    /// Whether the handler or another thread has left something.
    #[inline]
    pub(super) fn has_news(&self) -> bool {
        self.has_deliveries() || self.has_remote_wakes() || self.sigchld_announces_children()
    }

    /// Whether the core's epoll holds more than the wake-up descriptor.
    #[inline]
    pub(super) fn has_descriptors(&self) -> bool {
        self.watches.any() || self.children.any() || self.poll.output_waits.get() != 0
    }

    #[inline]
    pub(super) fn begin_poll(&self) {
        self.poll.has_begun.set(true);
        self.poll.deferred_due.set(self.poll.deferred.borrow().len());
        self.poll.signals_due.set(self.has_deliveries());
    }

    /// Waits on the core's epoll. Runs watches, and notes the rest for `finish_poll`.
    pub(super) fn poll_descriptors(&'static self, timeout: Option<Duration>) {
        let mut ready = self.poll.ready.take();
        self.poll.poller.wait(timeout, &mut ready);
        if self.native_loop.is_running() && self.engine().is_none() {
            self.inbox.queue.stay_awake();
        }
        self.poll.signals_due.update(|due| due || self.has_deliveries());
        for (token, flags) in ready.drain(..) {
            match Token::decode(token) {
                Token::Wake => {}
                Token::Children => self.poll.children_due.set(true),
                Token::Output(fd) => self.on_writable(fd),
                Token::Watch { fd, id } => self.dispatch_watch(fd, Some(id), Interest::from_flags(flags)),
            }
        }
        self.poll.ready.set(ready);
    }

    /// The work that Node does before it reads its signal pipe.
    #[inline]
    pub(super) fn run_completions(&'static self) {
        if self.sources.any() {
            self.dispatch_due_sources();
        }
        for _ in 0..self.poll.deferred_due.take() {
            let deferred = self.poll.deferred.borrow_mut().pop_front();
            self.link.io_stale.set(true);
            if let Some((context, job)) = deferred {
                self.run_callback(&context, job);
            }
        }
        if self.has_remote_wakes() {
            self.run_remote_wakes();
        }
    }

    #[inline]
    pub(super) fn finish_poll(&'static self) {
        self.run_completions();
        let children_due = self.poll.children_due.take() || self.sigchld_announces_children();
        if self.poll.signals_due.take() || children_due {
            // A child's SIGCHLD is sure to have been sent only once it can be reaped.
            if children_due && self.is_armed(crate::Signal::CHLD) {
                self.reap_children();
            }
            self.dispatch_deliveries(Some(&|| {
                if self.children.any() {
                    self.reap_children();
                }
                self.report_children(None);
            }));
            self.poll.read_limit.set(None);
        }
    }

    #[cfg(feature = "node")]
    pub(super) fn report_children_later(&self) {
        self.poll.children_due.set(true);
    }
}
