//! The core's own epoll, and what each descriptor in it stands for.

use std::cell::{Cell, OnceCell};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::time::Duration;

use super::owner::{Process, owned_state};
use crate::sys::handler::Inbox;
use crate::sys::poller::{EventFlags, Poller};

#[derive(Clone, Copy)]
pub(super) enum Token {
    Wake,
    Children,
    Output(usize),
    Watch { fd: RawFd, id: u32 },
}

impl Token {
    fn encode(self) -> u64 {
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

#[derive(Default)]
struct State {
    poller: OnceCell<Poller>,
    ready: Cell<Vec<(u64, EventFlags)>>,
}
owned_state!();

impl Process {
    /// A descriptor that turns readable when [`Process::dispatch`] has signals, children, output
    /// or watches to serve, for a program that runs a loop of its own.
    #[must_use]
    pub fn descriptor(self) -> BorrowedFd<'static> {
        poller().as_fd()
    }
}

pub(super) fn open() -> io::Result<()> {
    let (wake, poller) = (Inbox::open()?.wake_descriptor().as_raw_fd(), Poller::new()?);
    poller.watch(wake, Token::Wake.encode(), EventFlags::IN | EventFlags::ET)?;
    state().poller.get_or_init(|| poller);
    Ok(())
}

pub(super) fn poller() -> &'static Poller {
    state().poller.get().expect("the owner has opened its epoll")
}

pub(super) fn watch(fd: RawFd, token: Token, flags: EventFlags) -> io::Result<()> {
    poller().watch(fd, token.encode(), flags)
}

/// Waits, calls `woken`, and then calls `serve` for each descriptor that is ready.
pub(super) fn wait(timeout: Option<Duration>, woken: impl FnOnce(), serve: impl Fn(Token, EventFlags)) {
    let mut ready = state().ready.take();
    poller().wait(timeout, &mut ready);
    woken();
    ready.drain(..).for_each(|(token, flags)| serve(Token::decode(token), flags));
    state().ready.set(ready);
}
