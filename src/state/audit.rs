//! The ways in which listener lists and the kernel's signal handlers can disagree.

use std::fmt;

use super::event::Event;

/// One disagreement that [`Process::audit`](crate::Process::audit) found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Whose list or disposition it concerns.
    pub event: Event,
    /// What is wrong.
    pub problem: Problem,
}

/// A way in which procstate, Node and the kernel can disagree about an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Problem {
    /// Only one of the core and `process.rawListeners` had a registration. They agree again now.
    ListsDiffered,
    /// Someone else has put a handler of their own, or none, in the place of ours.
    HandlerReplaced,
    /// The signal is caught and has no listener, so it is swallowed.
    CaughtWithoutListener,
    /// The signal has listeners and is not caught, so they will not hear it.
    ListenerNotArmed,
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::ListsDiffered => "its list was edited without going through process's methods",
            Self::HandlerReplaced => "someone else replaced its handler",
            Self::CaughtWithoutListener => "it is caught with no listener, so it is swallowed",
            Self::ListenerNotArmed => "it has listeners but is not caught",
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.event, self.problem)
    }
}
