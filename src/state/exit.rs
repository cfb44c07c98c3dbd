//! The exit sequence: which code the `exit` listeners hear, and which status the process gets.

use std::fmt;

/// An uncaught exception or unhandled rejection.
pub(crate) const UNCAUGHT: i32 = 1;
/// An `uncaughtException` listener threw.
pub(crate) const HANDLER_FAILED: i32 = 7;
/// The loop ran dry while the main module still awaited something.
const UNSETTLED_MAIN: i32 = 13;

/// How an error came to be uncaught.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// It was thrown.
    UncaughtException,
    /// It was a rejection with no handler and no `unhandledRejection` listener.
    UnhandledRejection,
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::UncaughtException => "uncaughtException",
            Self::UnhandledRejection => "unhandledRejection",
        })
    }
}

/// How the exit sequence begins.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Ending {
    /// `exit` was called, with this argument.
    Requested(Option<i32>),
    /// The loop ran dry.
    Natural { main_is_unsettled: bool },
    /// Nothing handled a throw.
    Crash,
}

/// The steps of one ending, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Plan {
    /// Store this as the exit code.
    pub new_code: Option<i32>,
    /// Emit `exit` with this.
    pub announce: Option<i32>,
    /// The status, if the listeners leave no code.
    fallback: i32,
}

impl Ending {
    /// `exiting` says that `exit` has been emitted before, or is being emitted.
    pub fn plan(self, code: Option<i32>, exiting: bool) -> Plan {
        let new_code = match self {
            Self::Requested(argument) => argument,
            Self::Natural { main_is_unsettled: true } if code.unwrap_or(0) == 0 => Some(UNSETTLED_MAIN),
            Self::Crash if !exiting => Some(UNCAUGHT),
            _ => None,
        };
        let heard = new_code.or(code).unwrap_or(0);
        let (emits, fallback) = match self {
            Self::Requested(_) => (!exiting, 0),
            // A listener's throw can cancel a requested exit, and the natural one still follows.
            Self::Natural { .. } => (true, heard),
            Self::Crash => (!exiting, UNCAUGHT),
        };
        Plan { new_code, announce: emits.then_some(heard), fallback }
    }
}

impl Plan {
    /// The status, given the code as it stands after the listeners.
    pub fn status(self, code: Option<i32>) -> i32 {
        code.unwrap_or(self.fallback)
    }
}

#[cfg(test)]
mod tests;
