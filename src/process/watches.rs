//! Descriptor watches: in the core's epoll until Node loads, and `uv_poll` handles after that.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::ops::BitOr;
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::rc::Rc;

use super::descriptors::{self, Token};
use super::holders::Label;
use super::job::Job;
use super::liveness::Keepalive;
use super::owner::{self, Link, Process, owned_state};
use super::thrown::Outcome;
use super::{callbacks, contexts};
use crate::sys::poller::EventFlags;
use crate::{Error, Result};

pub(crate) trait NodeWatches {
    /// Starts or changes the descriptor's `uv_poll` handle, or with no interest stops it.
    fn watch(&self, fd: RawFd, interest: Interest);
    /// Whether libuv polls this descriptor for the island. It can serve only one watcher.
    fn is_watching(&self, fd: RawFd) -> bool;
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeWatches>,
    entries: RefCell<BTreeMap<RawFd, Entry>>,
}
owned_state!();

struct Entry {
    id: u64,
    interest: Interest,
    keepalive: Keepalive,
    on_ready: Rc<dyn Fn(Interest)>,
    /// A foreign loop may close its descriptor at any time. The core's epoll notices that, where
    /// libuv would mistake the next file with that number for it.
    is_foreign: bool,
}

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
    _thread: Process,
    fd: RawFd,
    id: u64,
}

impl Process {
    /// Calls `callback` in each poll phase in which the descriptor is ready, until the watch is
    /// cancelled. The watch keeps the descriptor open, and the process alive.
    ///
    /// # Errors
    /// [`Error::Os`] if the descriptor already has a watch or cannot be polled, like a plain file.
    #[track_caller]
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
        let context = contexts::capture();
        let on_ready = move |ready| {
            let callback = Rc::clone(&callback);
            callbacks::run(&context, Job::new(move || callback.borrow_mut()(ready)));
        };
        Watch::new(self, fd, interest, false, Rc::new(on_ready)).inspect(|watch| watch.set_ref(true))
    }
}

impl Watch {
    /// The new watch does not hold the loop.
    #[track_caller]
    pub(super) fn new(
        process: Process,
        fd: RawFd,
        interest: Interest,
        is_foreign: bool,
        on_ready: Rc<dyn Fn(Interest)>,
    ) -> Result<Self> {
        if state().entries.borrow().contains_key(&fd) {
            return Err(cannot_watch(fd, io::ErrorKind::AlreadyExists.into()));
        }
        descriptors::poller().probe(fd).map_err(|error| cannot_watch(fd, error))?;
        if !is_foreign && state().node.get().is_some_and(|node| node.is_watching(fd)) {
            return Err(cannot_watch(fd, io::Error::other("island code is using it")));
        }
        let label = Label::new("watch", || Some(format!("descriptor {fd}")));
        let (id, keepalive) = (owner::new_id(), Keepalive::default().labelled(label));
        let entry = Entry { id, interest: Interest::NONE, keepalive, on_ready, is_foreign };
        state().entries.borrow_mut().insert(fd, entry);
        let watch = Self { _thread: process, fd, id };
        watch.set_interest(interest).inspect_err(|_| watch.cancel())?;
        Ok(watch)
    }

    fn edit<T>(&self, edit: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        state().entries.borrow_mut().get_mut(&self.fd).filter(|entry| entry.id == self.id).map(edit)
    }

    /// Changes what is watched for.
    ///
    /// # Errors
    /// [`Error::Os`] if the kernel has no room for another watch.
    pub fn set_interest(&self, interest: Interest) -> Result<()> {
        let edited = self.edit(|entry| (std::mem::replace(&mut entry.interest, interest), entry.is_foreign));
        let Some((_, is_foreign)) = edited.filter(|(before, _)| *before != interest) else { return Ok(()) };
        let (fd, token) = (self.fd, Token::Watch { fd: self.fd, id: self.id as u32 });
        match state().node.get() {
            Some(node) if !is_foreign => node.watch(fd, interest),
            _ if interest == Interest::NONE => descriptors::poller().forget(fd),
            _ => descriptors::watch(fd, token, interest.flags()).map_err(|error| cannot_watch(fd, error))?,
        }
        Ok(())
    }

    /// `ref` or `unref`: whether the watch keeps the process alive.
    pub fn set_ref(&self, holds: bool) {
        self.edit(|entry| entry.keepalive.set(holds));
    }

    /// Ends the watch, and lets go of the callback and the descriptor.
    pub fn cancel(&self) {
        _ = self.set_interest(Interest::NONE);
        let _dropped_last = self.edit(|_| ()).and_then(|()| state().entries.borrow_mut().remove(&self.fd));
    }
}

fn cannot_watch(fd: RawFd, error: io::Error) -> Error {
    Error::os(format!("watch descriptor {fd}"), error)
}

#[inline]
pub(super) fn any() -> bool {
    !state().entries.borrow().is_empty()
}

/// `id` is the low half of the watch that was polled, if an earlier callback may have replaced it.
pub(crate) fn dispatch(fd: RawFd, id: Option<u32>, ready: Interest) {
    let entries = state().entries.borrow();
    let entry = entries.get(&fd).filter(|entry| id.is_none_or(|id| id == entry.id as u32));
    let Some(entry) = entry.filter(|entry| entry.interest.0 & ready.0 != 0) else { return };
    let (on_ready, ready) = (Rc::clone(&entry.on_ready), Interest(entry.interest.0 & ready.0));
    drop(entries);
    on_ready(ready);
}

/// Moves the watches to Node's loop, and returns how many there are.
pub(crate) fn connect(node: &'static dyn NodeWatches) -> usize {
    state().node.connect(node);
    let entries = state().entries.borrow();
    for (&fd, entry) in entries.iter().filter(|(_, entry)| !entry.is_foreign) {
        descriptors::poller().forget(fd);
        node.watch(fd, entry.interest);
    }
    entries.len()
}
