//! The ordered writers of stdout and stderr, which serve both sides.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::io::Errno;

use super::descriptors::{self, Token};
use super::job::Job;
use super::liveness::Keepalive;
use super::owner::{Link, Process, owned_state};
use super::thrown::{Outcome, Thrown};
use super::trace::{self, Record};
use crate::sys::handler::{self, Inbox};
use crate::sys::poller::EventFlags;
use crate::sys::writing::{Destination, wait_until_writable};

/// At exit, once a signal has asked for that, a reader that takes nothing for this long is given up on.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) trait NodeOutput {
    /// Whether this write comes from inside Node, as the report of a fatal error does. No JavaScript
    /// may run then, and the loop may never run again.
    fn is_printing(&self) -> bool;
    /// Writes through the island's stream if that is backed up or patched, and says whether it did.
    fn write_behind_stream(&self, fd: usize, bytes: &[u8]) -> Result<bool, Thrown>;
    /// Passes what the island's streams have buffered to `write_for_island`.
    fn hand_over_backlog(&self);
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeOutput>,
    writers: [Writer; 2],
    is_exiting: Cell<bool>,
}
owned_state!();

#[derive(Default)]
struct Writer {
    destination: Destination,
    queued: RefCell<VecDeque<u8>>,
    /// Set while the loop watches the descriptor for the queue.
    watch: RefCell<Option<(Keepalive, Vec<Waiter>)>>,
    is_given_up: Cell<bool>,
}

type Waiter = Box<dyn FnOnce(io::Result<()>) -> Result<(), Thrown>>;

/// stdout or stderr, in one order with the island's `process.stdout` and `process.stderr`.
///
/// A write goes to the descriptor at once. What a full pipe or socket does not take is queued,
/// keeps the process alive, and is flushed at exit. `flush` waits for that queue.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    _thread: Process,
    fd: usize,
}

impl Process {
    /// The ordered writer of descriptor 1. `println!` goes around it.
    #[must_use]
    pub fn stdout(self) -> Output {
        Output { _thread: self, fd: 1 }
    }

    /// The ordered writer of descriptor 2.
    #[must_use]
    pub fn stderr(self) -> Output {
        Output { _thread: self, fd: 2 }
    }
}

impl io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        write_for_native(self.fd, bytes).map(|()| bytes.len())
    }

    /// One write, so that a line is not split among other processes' output.
    fn write_fmt(&mut self, arguments: std::fmt::Arguments<'_>) -> io::Result<()> {
        self.write_all(arguments.to_string().as_bytes())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(flush(self.fd, || false)?)
    }
}

pub(crate) fn connect(node: &'static dyn NodeOutput) {
    state().node.connect(node);
}

fn writer(fd: usize) -> &'static Writer {
    &state().writers[usize::from(fd != 1)]
}

pub(crate) fn descriptor(fd: usize) -> BorrowedFd<'static> {
    if fd == 1 { rustix::stdio::stdout() } else { rustix::stdio::stderr() }
}

/// Prints procstate's own last words on stderr.
pub(super) fn report(text: &str) {
    _ = write_for_native(2, text.as_bytes());
}

fn write_for_native(fd: usize, bytes: &[u8]) -> io::Result<()> {
    match state().node.get() {
        Some(node) if node.is_printing() => {
            return Ok(write(fd, bytes, false).and_then(|_| flush(fd, || false))?);
        }
        Some(node) if node.write_behind_stream(fd, bytes).map_err(io::Error::other)? => return Ok(()),
        _ => {}
    }
    if fd == 1 {
        trace::record(|| Record::Output { bytes: bytes.len() });
    }
    Ok(write(fd, bytes, false).map(drop)?)
}

/// Returns whether all of it is written. With `may_block`, that is up to the descriptor's own flag.
pub(crate) fn write(fd: usize, bytes: &[u8], may_block: bool) -> Result<bool, Errno> {
    let writer = writer(fd);
    let is_behind = !writer.queued.borrow().is_empty();
    let written = if is_behind { 0 } else { write_some(fd, bytes, may_block)? };
    if written == bytes.len() && !is_behind {
        return Ok(true);
    }
    writer.queued.borrow_mut().extend(&bytes[written..]);
    let watch = || descriptors::watch(descriptor(fd).as_raw_fd(), Token::Output(fd), EventFlags::OUT);
    if state().is_exiting.get() || (writer.watch.borrow().is_none() && watch().is_err()) {
        return flush(fd, || false).map(|()| true);
    }
    writer.watch.borrow_mut().get_or_insert_with(|| (Keepalive::holding(), Vec::new()));
    Ok(false)
}

/// Calls back once all that is queued for `fd` is written or has failed: at once if nothing is.
pub(crate) fn when_written<O: Outcome>(
    fd: usize,
    callback: impl FnOnce(io::Result<()>) -> O + 'static,
) -> Result<(), Thrown> {
    let waiter: Waiter = Box::new(move |written| callback(written).into_result());
    if let Some((_, waiters)) = writer(fd).watch.borrow_mut().as_mut() {
        waiters.push(waiter);
        return Ok(());
    }
    waiter(Ok(()))
}

/// Returns how much the descriptor took before it would have blocked.
fn write_some(fd: usize, bytes: &[u8], may_block: bool) -> Result<usize, Errno> {
    let (to, mut written) = (descriptor(fd), 0);
    while let rest @ [_, ..] = &bytes[written..] {
        match if may_block { rustix::io::write(to, rest) } else { writer(fd).destination.write(to, rest) } {
            Ok(count) => written += count,
            Err(Errno::INTR) => {}
            Err(Errno::AGAIN) => break,
            Err(errno) => return Err(errno),
        }
    }
    Ok(written)
}

/// Returns how much is still queued. After an error nothing is.
fn write_queued(fd: usize) -> Result<usize, Errno> {
    let mut queued = writer(fd).queued.borrow_mut();
    while let (front @ [_, ..], _) = queued.as_slices() {
        let (offered, written) = (front.len(), write_some(fd, front, false));
        let written = written.inspect_err(|_| *queued = VecDeque::new())?;
        queued.drain(..written);
        if written < offered {
            return Ok(queued.len());
        }
    }
    *queued = VecDeque::new();
    Ok(0)
}

#[inline]
pub(super) fn is_waiting() -> bool {
    state().writers.iter().any(|writer| writer.watch.borrow().is_some())
}

/// Returns the callbacks that waited for the queue, if it is empty now.
pub(super) fn on_writable(fd: usize) -> Vec<Job> {
    let left = write_queued(fd);
    let Some((_, waiters)) = writer(fd).watch.borrow_mut().take_if(|_| left.unwrap_or(0) == 0) else {
        return Vec::new();
    };
    descriptors::poller().forget(descriptor(fd).as_raw_fd());
    waiters.into_iter().map(|waiter| Job::new(move || waiter(left.map(drop).map_err(Into::into)))).collect()
}

fn flush(fd: usize, is_interrupted: impl Fn() -> bool) -> Result<(), Errno> {
    let (is_given_up, mut progress) = (&writer(fd).is_given_up, (0, Instant::now()));
    while let left @ 1.. = write_queued(fd)?
        && !is_given_up.get()
    {
        if left != progress.0 {
            progress = (left, Instant::now());
        }
        let is_hurried = state().is_exiting.get() && handler::was_asked_to_end();
        let patience = is_hurried.then(|| PATIENCE.saturating_sub(progress.1.elapsed()));
        is_given_up.set(is_interrupted() || wait_until_writable(descriptor(fd), patience) == Ok(false));
    }
    Ok(())
}

pub(super) fn take_island_backlog() {
    state().node.get().into_iter().for_each(NodeOutput::hand_over_backlog);
}

/// Waits for the readers. A caught SIGINT or SIGTERM ends the wait, as no listener can now.
pub(super) fn flush_at_exit() {
    state().is_exiting.set(true);
    let is_interrupted =
        || [libc::SIGINT, libc::SIGTERM].map(|number| Inbox::get().last_waiting(number)) != [None; 2];
    for fd in [2, 1] {
        _ = flush(fd, is_interrupted);
    }
}
