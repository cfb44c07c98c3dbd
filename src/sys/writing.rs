//! Writing to a pipe or socket without blocking, and without `O_NONBLOCK`.
//!
//! That flag is shared with children and with the rest of the program, whose ordinary writes would
//! fail with it set.

use std::cell::Cell;
use std::io::IoSlice;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::FileType;
use rustix::io::{Errno, ReadWriteFlags, Result};

/// Remembers that a descriptor is a file or a terminal, which Node too writes synchronously.
#[derive(Default)]
pub(crate) struct Destination {
    is_synchronous: Cell<bool>,
}

impl Destination {
    /// Fails with `AGAIN` where a write to a pipe or socket would block.
    pub fn write(&self, fd: BorrowedFd<'_>, bytes: &[u8]) -> Result<usize> {
        if self.is_synchronous.get() {
            return rustix::io::write(fd, bytes);
        }
        match rustix::io::pwritev2(fd, &[IoSlice::new(bytes)], u64::MAX, ReadWriteFlags::NOWAIT) {
            Err(Errno::AGAIN | Errno::OPNOTSUPP | Errno::NOSYS | Errno::PERM | Errno::INVAL) => {}
            written => return written,
        }
        let kind = FileType::from_raw_mode(rustix::fs::fstat(fd)?.st_mode);
        if !matches!(kind, FileType::Fifo | FileType::Socket) {
            self.is_synchronous.set(true);
            return rustix::io::write(fd, bytes);
        }
        // Named pipes, and all pipes before Linux 6.4, refuse the flag. One with room takes a page.
        if wait_until_writable(fd, Some(Duration::ZERO))? {
            rustix::io::write(fd, &bytes[..bytes.len().min(libc::PIPE_BUF)])
        } else {
            Err(Errno::AGAIN)
        }
    }
}

/// Whether a write can make progress or fail within that time. A signal ends the wait with `INTR`.
pub(crate) fn wait_until_writable(fd: BorrowedFd<'_>, timeout: Option<Duration>) -> Result<bool> {
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    Ok(rustix::event::poll(&mut [PollFd::new(&fd, PollFlags::OUT)], timeout.as_ref())? > 0)
}
