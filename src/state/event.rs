//! The events whose listener lists the core owns.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Signal};

/// An event of Node's `process` object whose listener list the core owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Event {
    /// A signal arrived.
    Signal(Signal),
    /// The process is about to end.
    Exit,
    /// The loop ran out of work. A listener may give it more.
    BeforeExit,
    /// A throw escaped a job. With a listener the process goes on.
    UncaughtException,
    /// A rejected promise still had no handler after a checkpoint.
    UnhandledRejection,
}

const LIFECYCLE: [(Event, &str); 4] = [
    (Event::Exit, "exit"),
    (Event::BeforeExit, "beforeExit"),
    (Event::UncaughtException, "uncaughtException"),
    (Event::UnhandledRejection, "unhandledRejection"),
];

impl Event {
    /// One byte that stands for the event in tables and across the bridge.
    pub(crate) fn key(self) -> u8 {
        match self {
            Self::Signal(signal) => signal.key(),
            Self::Exit => 100,
            Self::BeforeExit => 101,
            Self::UncaughtException => 102,
            Self::UnhandledRejection => 103,
        }
    }

    pub(crate) fn from_key(key: u8) -> Option<Self> {
        let mut lifecycle = LIFECYCLE.into_iter().map(|(event, _)| event);
        let signal = Signal::from_key(key).map(Self::Signal);
        signal.or_else(|| lifecycle.find(|event| event.key() == key))
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..=u8::MAX).filter_map(Self::from_key)
    }

    /// Whether island code can see this event.
    pub(crate) fn exists_in_node(self) -> bool {
        !matches!(self, Self::Signal(signal) if signal.number() > libc::SIGSYS)
    }
}

impl From<Signal> for Event {
    fn from(signal: Signal) -> Self {
        Self::Signal(signal)
    }
}

impl fmt::Display for Event {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Signal(signal) = self {
            return signal.fmt(formatter);
        }
        let entry = LIFECYCLE.iter().find(|(event, _)| event == self);
        formatter.pad(entry.map_or("", |(_, name)| name))
    }
}

impl FromStr for Event {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match LIFECYCLE.iter().find(|(_, name)| *name == text) {
            Some((event, _)) => Ok(*event),
            None => text.parse().map(Self::Signal).map_err(|_| Error::UnknownEvent(text.to_owned())),
        }
    }
}
