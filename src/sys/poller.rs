//! epoll.

use std::cell::RefCell;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::time::Duration;

use rustix::buffer::spare_capacity;
use rustix::event::Timespec;
use rustix::event::epoll::{self, CreateFlags, EventData};
use rustix::io::Errno;

pub(crate) use rustix::event::epoll::EventFlags;

/// As many as libuv takes at a time.
const BATCH: usize = 1024;

/// The events have a buffer on the heap, as a signal that comes during a wait needs the stack.
pub(crate) struct Poller(OwnedFd, RefCell<Vec<epoll::Event>>);

/// Moves a descriptor of ours off 0, 1 and 2, which it gets when the program's stdio is closed.
pub(crate) fn above_stdio(fd: OwnedFd) -> io::Result<OwnedFd> {
    if fd.as_raw_fd() > 2 {
        return Ok(fd);
    }
    Ok(rustix::io::fcntl_dupfd_cloexec(fd, 3)?)
}

impl Poller {
    pub fn new() -> io::Result<Self> {
        above_stdio(epoll::create(CreateFlags::CLOEXEC)?).map(|fd| Self(fd, Vec::with_capacity(BATCH).into()))
    }

    /// Starts watching, or changes what is watched. The descriptor may belong to a foreign loop.
    pub fn watch(&self, fd: RawFd, token: u64, flags: EventFlags) -> io::Result<()> {
        let data = EventData::new_u64(token);
        Self::with_number(fd, |fd| match epoll::add(&self.0, fd, data, flags) {
            Err(Errno::EXIST) => epoll::modify(&self.0, fd, data, flags),
            added => added,
        })
    }

    /// Fails if the descriptor is closed or of a kind that cannot be polled.
    pub fn probe(&self, fd: RawFd) -> io::Result<()> {
        let (data, flags) = (EventData::new_u64(0), EventFlags::empty());
        Self::with_number(fd, |fd| {
            epoll::add(&self.0, fd, data, flags).and_then(|()| epoll::delete(&self.0, fd))
        })
    }

    /// A descriptor that was closed meanwhile has left by itself.
    pub fn forget(&self, fd: RawFd) {
        _ = Self::with_number(fd, |fd| epoll::delete(&self.0, fd));
    }

    fn with_number(
        fd: RawFd,
        control: impl FnOnce(BorrowedFd<'_>) -> rustix::io::Result<()>,
    ) -> io::Result<()> {
        if fd < 0 {
            return Err(Errno::BADF.into());
        }
        // SAFETY: epoll_ctl neither reads, writes nor closes it, and refuses a closed number.
        Ok(control(unsafe { BorrowedFd::borrow_raw(fd) })?)
    }

    /// Appends what is ready, and returns whether more may be. A signal ends the wait early.
    pub fn wait(&self, timeout: Option<Duration>, ready: &mut Vec<(u64, EventFlags)>) -> bool {
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        let mut events = self.1.borrow_mut();
        events.clear();
        _ = epoll::wait(&self.0, spare_capacity(&mut events), timeout.as_ref());
        ready.extend(events.iter().map(|event| (event.data.u64(), event.flags)));
        events.len() == BATCH
    }
}

impl AsFd for Poller {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
