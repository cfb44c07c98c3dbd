//! The ordered writers of stdout and stderr, which serve both sides.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};

use rustix::io::Errno;

use super::poll_phase::Token;
use super::trace::Record;
use super::{Core, Process};
use crate::sys::poller::{EventFlags, wait_until_writable};

/// stdout or stderr, in one order with the island's `process.stdout` and `process.stderr`.
///
/// A write goes to the descriptor at once. What a non-blocking descriptor does not take is queued,
/// keeps the process alive, and is flushed at exit. `flush` waits for that queue.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    process: Process,
    fd: usize,
}

#[derive(Default)]
pub(crate) struct Writer {
    queued: RefCell<VecDeque<u8>>,
    /// Whether an island stream waits to hear that the queue is empty.
    island_waits: Cell<bool>,
}

fn descriptor(fd: usize) -> BorrowedFd<'static> {
    if fd == 1 { rustix::stdio::stdout() } else { rustix::stdio::stderr() }
}

/// Returns how much the descriptor took before it would have blocked.
fn write_some(fd: usize, bytes: &[u8]) -> Result<usize, Errno> {
    let mut written = 0;
    while written < bytes.len() {
        match rustix::io::write(descriptor(fd), &bytes[written..]) {
            Ok(count) => written += count,
            Err(Errno::INTR) => {}
            Err(Errno::AGAIN) => break,
            Err(errno) => return Err(errno),
        }
    }
    Ok(written)
}

impl Process {
    /// The ordered writer of descriptor 1. `println!` goes around it.
    #[must_use]
    pub fn stdout(self) -> Output {
        Output { process: self, fd: 1 }
    }

    /// The ordered writer of descriptor 2.
    #[must_use]
    pub fn stderr(self) -> Output {
        Output { process: self, fd: 2 }
    }
}

impl io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let core = self.process.0;
        let behind_island = core.engine().map(|engine| engine.write_behind_island(self.fd, bytes));
        if behind_island.transpose().map_err(io::Error::other)? != Some(true) {
            core.record_output(self.fd, bytes.len());
            core.write(self.fd, bytes)?;
        }
        Ok(bytes.len())
    }

    /// One write, so that a line is not split among other processes' output.
    fn write_fmt(&mut self, arguments: std::fmt::Arguments<'_>) -> io::Result<()> {
        self.write_all(arguments.to_string().as_bytes())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(self.process.0.flush_blocking(self.fd, || false)?)
    }
}

impl Core {
    fn writer(&self, fd: usize) -> &Writer {
        &self.output[usize::from(fd != 1)]
    }

    pub fn record_output(&self, fd: usize, bytes: usize) {
        if fd == 1 {
            self.record(|| Record::Output { bytes });
        }
    }

    /// Returns whether all of it is written.
    fn write(&self, fd: usize, bytes: &[u8]) -> Result<bool, Errno> {
        let mut queued = self.writer(fd).queued.borrow_mut();
        if !queued.is_empty() {
            queued.extend(bytes);
            return Ok(false);
        }
        let written = write_some(fd, bytes)?;
        if written == bytes.len() {
            return Ok(true);
        }
        queued.extend(&bytes[written..]);
        drop(queued);
        let number = descriptor(fd).as_raw_fd();
        let token = Token::Output(fd).encode();
        if self.is_finished() || self.poll.poller.watch(number, token, EventFlags::OUT).is_err() {
            return self.flush_blocking(fd, || false).map(|()| true);
        }
        self.poll.output_waits.update(|waits| waits | 1 << fd);
        self.hook_exit();
        self.link.io_stale.set(true);
        Ok(false)
    }

    #[cfg(feature = "node")]
    pub fn write_for_island(&self, fd: usize, bytes: &[u8]) -> Result<bool, Errno> {
        let whole = self.write(fd, bytes)?;
        self.writer(fd).island_waits.set(!whole);
        Ok(whole)
    }

    /// Returns whether the queue is empty. After an error it is.
    fn write_queued(&self, fd: usize) -> Result<bool, Errno> {
        let mut queued = self.writer(fd).queued.borrow_mut();
        while !queued.is_empty() {
            let (front, _) = queued.as_slices();
            let (offered, written) = (front.len(), write_some(fd, front));
            let written = written.inspect_err(|_| queued.clear())?;
            queued.drain(..written);
            if written < offered {
                return Ok(false);
            }
        }
        *queued = VecDeque::new();
        Ok(true)
    }

    pub(super) fn on_writable(&self, fd: usize) {
        let drained = self.write_queued(fd);
        if drained == Ok(false) {
            return;
        }
        self.poll.poller.forget(descriptor(fd).as_raw_fd());
        self.poll.output_waits.update(|waits| waits & !(1 << fd));
        self.link.io_stale.set(true);
        if let Some(engine) = self.engine()
            && self.writer(fd).island_waits.take()
        {
            engine.output_drained(fd, drained.err().map_or(0, Errno::raw_os_error));
        }
    }

    fn flush_blocking(&self, fd: usize, give_up: impl Fn() -> bool) -> Result<(), Errno> {
        while !self.write_queued(fd)? && !give_up() {
            wait_until_writable(descriptor(fd));
        }
        Ok(())
    }

    /// Waits for the readers. A caught SIGINT or SIGTERM ends the wait, as no listener can now.
    pub(super) fn flush_output_at_exit(&self) {
        while self.inbox.take(true).is_some() {}
        let interrupted = Cell::new(false);
        let give_up = || {
            while let Some(delivery) = self.inbox.take(true) {
                interrupted.update(|so| so || [libc::SIGINT, libc::SIGTERM].contains(&delivery.number));
            }
            interrupted.get()
        };
        for fd in [2, 1] {
            _ = self.flush_blocking(fd, give_up);
        }
    }
}
