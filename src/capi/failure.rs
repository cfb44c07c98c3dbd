//! Error codes, and the errors behind them.

use crate::{Error, Thrown};

/// What a function returns. After any but `PROCSTATE_OK`, `procstate_last_error` says more.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum procstate_status {
    PROCSTATE_OK = 0,
    /// A pointer that must be given was null.
    PROCSTATE_NULL_POINTER = 1,
    /// An argument has a value that the function does not take.
    PROCSTATE_INVALID_ARGUMENT = 2,
    /// The handle names nothing: its object has ended, or there never was one.
    PROCSTATE_STALE_HANDLE = 3,
    /// The state belongs to the thread that first used it, and not to a fork.
    PROCSTATE_WRONG_THREAD = 4,
    /// The function cannot be called from here.
    PROCSTATE_WRONG_PLACE = 5,
    /// A system call failed. The error's `code` is the name of its errno.
    PROCSTATE_SYSTEM = 6,
    /// A listener or island code threw.
    PROCSTATE_THROWN = 7,
    /// Node could not be found, installed or started.
    PROCSTATE_NO_NODE = 8,
    /// procstate has a bug.
    PROCSTATE_PANIC = 9,
}

use procstate_status::*;

pub(crate) struct Failure(pub(super) procstate_status, pub Thrown);

impl Failure {
    #[cold]
    pub fn null(parameter: &str) -> Self {
        Self(PROCSTATE_NULL_POINTER, Thrown::new(format!("`{parameter}` is null")))
    }

    pub fn invalid(message: String) -> Self {
        Self(PROCSTATE_INVALID_ARGUMENT, Thrown::new(message))
    }

    #[cold]
    pub fn stale(handle: u64) -> Self {
        Self(PROCSTATE_STALE_HANDLE, Thrown::new(format!("the handle {handle:#x} is stale")))
    }

    pub fn misplaced(message: &str) -> Self {
        Self(PROCSTATE_WRONG_PLACE, Thrown::new(message))
    }
}

impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Self {
        Self(PROCSTATE_THROWN, thrown)
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let status = match error {
            Error::WrongThread | Error::Forked => PROCSTATE_WRONG_THREAD,
            Error::Os { .. } => PROCSTATE_SYSTEM,
            Error::Node(_) => PROCSTATE_NO_NODE,
            Error::Thrown(_) => PROCSTATE_THROWN,
            _ => PROCSTATE_INVALID_ARGUMENT,
        };
        Self(status, error.into())
    }
}
