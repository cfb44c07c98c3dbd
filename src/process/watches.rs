//! Descriptor watches: in the core's epoll before the switch, and `uv_poll` handles after it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::ops::BitOr;
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::rc::Rc;

use super::engine::Context;
use super::jobs::Job;
use super::poll_phase::Token;
use super::{Core, Process};
use crate::sys::poller::EventFlags;
use crate::{Error, Outcome, Result, Thrown};

/// Which kinds of readiness. An error or a hang-up counts as every kind that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interest(pub(crate) u8);

impl Interest {
    /// Neither: the watch is paused.
    pub const NONE: Self = Self(0);
    /// A read would not block.
    pub const READABLE: Self = Self(1);
    /// A write would not block.
    pub const WRITABLE: Self = Self(2);

    /// Whether this has all of `other`.
    #[must_use]
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    fn flags(self) -> EventFlags {
        let mut flags = EventFlags::empty();
        flags.set(EventFlags::IN, self.contains(Self::READABLE));
        flags.set(EventFlags::OUT, self.contains(Self::WRITABLE));
        flags
    }

    pub(super) fn from_flags(flags: EventFlags) -> Self {
        let has = |wanted| u8::from(flags.intersects(wanted | EventFlags::ERR | EventFlags::HUP));
        Self(has(EventFlags::IN) | has(EventFlags::OUT) << 1)
    }
}

impl BitOr for Interest {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A level-triggered watch on a descriptor. Dropping the handle does not cancel it.
#[derive(Clone, Copy, Debug)]
pub struct Watch {
    process: Process,
    fd: RawFd,
    id: u64,
}

type Callback = Rc<RefCell<dyn FnMut(Interest) -> Result<(), Thrown>>>;

/// What a ready descriptor leads to.
#[derive(Clone)]
pub(super) enum Target {
    Callback(Callback, Context),
    /// A foreign loop, by its index.
    Source(usize),
}

struct Entry {
    id: u64,
    interest: Interest,
    holds: bool,
    target: Target,
}

/// A `uv_poll` handle to start, or with no interest to stop.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "node"), allow(dead_code))]
pub(crate) struct Change {
    pub fd: RawFd,
    pub interest: Interest,
}

#[derive(Default)]
pub(crate) struct Watches {
    entries: RefCell<BTreeMap<RawFd, Entry>>,
    count: Cell<usize>,
    holding: Cell<usize>,
    /// What Node's loop has yet to hear, in order.
    pub(super) changes: RefCell<Vec<Change>>,
}

impl Process {
    /// Calls `callback` in each poll phase in which the descriptor is ready, until the watch is
    /// cancelled. The watch keeps the descriptor open, and the process alive.
    ///
    /// # Errors
    /// [`Error::Os`] if the descriptor already has a watch or cannot be polled, like a plain file.
    pub fn watch<O: Outcome>(
        self,
        descriptor: Rc<impl AsFd + 'static>,
        interest: Interest,
        mut callback: impl FnMut(Interest) -> O + 'static,
    ) -> Result<Watch> {
        let fd = descriptor.as_fd().as_raw_fd();
        let callback = Rc::new(RefCell::new(move |ready| {
            let _kept_open = &descriptor;
            callback(ready).into_result()
        }));
        let target = Target::Callback(callback, self.0.capture_context());
        let watch = self.0.add_watch(fd, interest, target)?;
        watch.set_ref(true);
        Ok(watch)
    }
}

impl Watch {
    fn edit<T>(&self, edit: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        let mut entries = self.process.0.watches.entries.borrow_mut();
        entries.get_mut(&self.fd).filter(|entry| entry.id == self.id).map(edit)
    }

    /// Changes what is watched for.
    ///
    /// # Errors
    /// [`Error::Os`] if the kernel has no room for another watch.
    pub fn set_interest(&self, interest: Interest) -> Result<()> {
        match self.edit(|entry| std::mem::replace(&mut entry.interest, interest)) {
            Some(before) if before != interest => self.apply(interest),
            _ => Ok(()),
        }
    }

    /// `ref` or `unref`: whether the watch keeps the process alive.
    pub fn set_ref(&self, holds: bool) {
        let core = self.process.0;
        if let Some(held) = self.edit(|entry| std::mem::replace(&mut entry.holds, holds)) {
            let holding = &core.watches.holding;
            holding.update(|count| count + usize::from(holds) - usize::from(held));
            core.link.io_stale.set(true);
        }
    }

    /// Ends the watch, and lets go of the callback and the descriptor.
    pub fn cancel(&self) {
        let watches = &self.process.0.watches;
        self.set_ref(false);
        _ = self.set_interest(Interest::NONE);
        if self.edit(|_| ()).is_some() {
            watches.count.update(|count| count - 1);
            let entry = watches.entries.borrow_mut().remove(&self.fd);
            drop(entry);
        }
    }

    fn apply(&self, interest: Interest) -> Result<()> {
        let (core, fd) = (self.process.0, self.fd);
        if let Some(engine) = core.engine() {
            core.watches.changes.borrow_mut().push(Change { fd, interest });
            // At once, as the descriptor may be closed and its number reused right after this.
            engine.io_changed();
        } else if interest == Interest::NONE {
            core.poll.poller.forget(fd);
        } else {
            let token = Token::Watch { fd, id: self.id as u32 }.encode();
            let watched = core.poll.poller.watch(fd, token, interest.flags());
            watched.map_err(|error| cannot_watch(fd, error))?;
        }
        Ok(())
    }
}

fn cannot_watch(fd: RawFd, error: io::Error) -> Error {
    Error::os(format!("watch descriptor {fd}"), error)
}

impl Watches {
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
    /// The new watch does not hold the loop.
    pub(super) fn add_watch(&'static self, fd: RawFd, interest: Interest, target: Target) -> Result<Watch> {
        if self.watches.entries.borrow().contains_key(&fd) {
            return Err(cannot_watch(fd, io::ErrorKind::AlreadyExists.into()));
        }
        self.poll.poller.probe(fd).map_err(|error| cannot_watch(fd, error))?;
        if self.engine().is_some_and(|engine| engine.watches_descriptor(fd)) {
            return Err(cannot_watch(fd, io::Error::other("island code is using it")));
        }
        let id = self.new_id();
        let entry = Entry { id, interest: Interest::NONE, holds: false, target };
        self.watches.entries.borrow_mut().insert(fd, entry);
        self.watches.count.update(|count| count + 1);
        let watch = Watch { process: Process(self), fd, id };
        watch.set_interest(interest).inspect_err(|_| watch.cancel())?;
        Ok(watch)
    }

    /// `id` is the low half of the watch that was polled, if an earlier callback may have replaced it.
    pub(super) fn dispatch_watch(&'static self, fd: RawFd, id: Option<u32>, ready: Interest) {
        let entries = self.watches.entries.borrow();
        let entry = entries.get(&fd).filter(|entry| id.is_none_or(|id| id == entry.id as u32));
        let Some(entry) = entry.filter(|entry| entry.interest.0 & ready.0 != 0) else {
            return;
        };
        let (target, ready) = (entry.target.clone(), Interest(entry.interest.0 & ready.0));
        drop(entries);
        match target {
            Target::Callback(callback, context) => {
                self.run_callback(&context, Job::new(move || callback.borrow_mut()(ready)));
            }
            Target::Source(index) => self.dispatch_source(index),
        }
    }

    /// Moves every watch from the core's epoll to Node's loop.
    #[cfg(feature = "node")]
    pub(super) fn place_watches(&self) -> usize {
        let entries = self.watches.entries.borrow();
        for (&fd, &Entry { interest, .. }) in entries.iter() {
            self.poll.poller.forget(fd);
            self.watches.changes.borrow_mut().push(Change { fd, interest });
        }
        entries.len()
    }
}
