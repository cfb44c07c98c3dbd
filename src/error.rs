//! The library's error type.

use std::io;

use crate::{Signal, Thrown};

/// What can go wrong in procstate itself. A throw out of a program's own code is a [`Thrown`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another thread owns the process's state.
    #[error("procstate belongs to the thread that first used it; call it from that thread, or use a Remote")]
    WrongThread,
    /// This process is a fork of the one that owns the state.
    #[error("procstate cannot be used after a fork; exec a program, or fork before first use")]
    Forked,
    /// No signal has this name or number.
    #[error("{0:?} is not a signal")]
    UnknownSignal(String),
    /// The core owns no event of this name.
    #[error("{0:?} is not a signal, exit, beforeExit, uncaughtException or unhandledRejection event")]
    UnknownEvent(String),
    /// The kernel or the C library lets no one catch this signal.
    #[error("{0} cannot be caught, so it cannot have a listener")]
    Uncatchable(Signal),
    /// A process id that would mean a group of processes, or none.
    #[error("{0} is not the id of one process")]
    InvalidPid(u32),
    /// A system call failed.
    #[error("cannot {action}: {source}")]
    Os {
        /// What was being done.
        action: String,
        /// The kernel's answer.
        source: io::Error,
    },
    /// Node could not be found, installed or started. The text names the cause and the cure.
    #[error("{0}")]
    Node(String),
    /// The state has shut down, or its thread has ended.
    #[error("procstate has shut down")]
    ShutDown,
    /// A request ran past its time limit.
    #[error("the request ran past its time limit")]
    TimedOut,
    /// Another thread interrupted the request's JavaScript.
    #[error("the request was interrupted")]
    Interrupted,
    /// Island code that ran on the way, such as a `newListener` hook, threw.
    #[error(transparent)]
    Thrown(#[from] Thrown),
}

/// The result of a procstate call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn os(action: impl Into<String>, source: impl Into<io::Error>) -> Self {
        Self::Os { action: action.into(), source: source.into() }
    }
}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        match error {
            Error::Thrown(thrown) => thrown,
            Error::Node(text) => Self::new(text).with_code("ERR_NODE_UNAVAILABLE"),
            Error::Os { ref source, .. } => Self::new(error.to_string()).with_errno(source),
            other => Self::new(other.to_string()),
        }
    }
}
