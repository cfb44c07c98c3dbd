//! Signals by name and number.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A signal, under one of its names.
///
/// As in Node, `SIGIOT` and `SIGPOLL` are events of their own that fire together with `SIGABRT`
/// and `SIGIO`, so they compare unequal to those.
///
/// ```
/// use procstate::Signal;
///
/// assert_eq!("SIGTERM".parse::<Signal>()?, Signal::TERM);
/// assert_eq!(Signal::realtime(2)?.to_string(), "SIGRTMIN+2");
/// # Ok::<(), procstate::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signal(u8);

/// Set on the second name of a number.
const ALIAS: u8 = 0x80;

macro_rules! named_signals {
    ($($name:ident = $number:ident $(| $alias:ident)?),* $(,)?) => {
        impl Signal {
            $(
                #[doc = concat!("`SIG", stringify!($name), "`.")]
                pub const $name: Self = Self(libc::$number as u8 $(| $alias)?);
            )*
        }

        const NAMED: &[(Signal, &str)] = &[$((Signal::$name, concat!("SIG", stringify!($name)))),*];
    };
}

named_signals! {
    HUP = SIGHUP, INT = SIGINT, QUIT = SIGQUIT, ILL = SIGILL, TRAP = SIGTRAP, ABRT = SIGABRT,
    IOT = SIGABRT | ALIAS, BUS = SIGBUS, FPE = SIGFPE, KILL = SIGKILL, USR1 = SIGUSR1,
    SEGV = SIGSEGV, USR2 = SIGUSR2, PIPE = SIGPIPE, ALRM = SIGALRM, TERM = SIGTERM,
    STKFLT = SIGSTKFLT, CHLD = SIGCHLD, CONT = SIGCONT, STOP = SIGSTOP, TSTP = SIGTSTP,
    TTIN = SIGTTIN, TTOU = SIGTTOU, URG = SIGURG, XCPU = SIGXCPU, XFSZ = SIGXFSZ,
    VTALRM = SIGVTALRM, PROF = SIGPROF, WINCH = SIGWINCH, IO = SIGIO, POLL = SIGIO | ALIAS,
    PWR = SIGPWR, SYS = SIGSYS,
}

impl Signal {
    /// The highest signal number.
    pub(crate) const MAX: i32 = 64;

    /// The signal with this number, under its first name.
    ///
    /// # Errors
    /// [`Error::UnknownSignal`] outside 1 to 64.
    pub fn from_number(number: i32) -> Result<Self, Error> {
        match u8::try_from(number) {
            Ok(small) if (1..=Self::MAX).contains(&number) => Ok(Self(small)),
            _ => Err(Error::UnknownSignal(number.to_string())),
        }
    }

    /// `SIGRTMIN + offset`. Node has no names for these, so only native code can listen to them.
    ///
    /// # Errors
    /// [`Error::UnknownSignal`] past `SIGRTMAX`.
    pub fn realtime(offset: u8) -> Result<Self, Error> {
        Self::from_number(libc::SIGRTMIN() + i32::from(offset))
    }

    /// The kernel's number for this signal.
    #[must_use]
    pub fn number(self) -> i32 {
        i32::from(self.0 & !ALIAS)
    }

    /// Node's name, which real-time signals lack.
    pub(crate) fn name(self) -> Option<&'static str> {
        let entry = NAMED.iter().find(|(signal, _)| *signal == self);
        entry.map(|(_, name)| *name)
    }

    /// Every name that one delivery of this number fires.
    pub(crate) fn all_names(self) -> impl Iterator<Item = Self> {
        let (first, second) = (Self(self.0 & !ALIAS), Self(self.0 | ALIAS));
        let has_second = matches!(second, Self::IOT | Self::POLL);
        std::iter::once(first).chain(has_second.then_some(second))
    }

    /// The C library keeps the numbers between the named and the real-time signals for itself.
    pub(crate) fn is_catchable(self) -> bool {
        let reserved = libc::SIGSYS + 1..libc::SIGRTMIN();
        !matches!(self, Self::KILL | Self::STOP) && !reserved.contains(&self.number())
    }

    pub(super) fn key(self) -> u8 {
        self.0
    }

    pub(super) fn from_key(key: u8) -> Option<Self> {
        let first = Self::from_number(i32::from(key & !ALIAS)).ok()?;
        first.all_names().find(|signal| signal.0 == key)
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name(), self.number() - libc::SIGRTMIN()) {
            (Some(name), _) => formatter.pad(name),
            (None, 0) => formatter.pad("SIGRTMIN"),
            (None, offset) => formatter.pad(&format!("SIGRTMIN{offset:+}")),
        }
    }
}

impl fmt::Debug for Signal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Signal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let named = NAMED.iter().find(|(_, name)| *name == text);
        let realtime = || match text.strip_prefix("SIGRTMIN")? {
            "" => Self::realtime(0).ok(),
            offset => Self::realtime(offset.strip_prefix('+')?.parse().ok()?).ok(),
        };
        named
            .map(|(signal, _)| *signal)
            .or_else(realtime)
            .ok_or_else(|| Error::UnknownSignal(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_catchable_signal_parses_from_its_own_name() {
        let numbers = (1..=Signal::MAX).map(|number| Signal::from_number(number).unwrap());
        let catchable: Vec<_> =
            numbers.flat_map(Signal::all_names).filter(|signal| signal.is_catchable()).collect();
        assert_eq!(catchable.len(), 62);
        for signal in catchable {
            assert_eq!(signal.to_string().parse::<Signal>().unwrap(), signal);
            assert_eq!(Signal::from_key(signal.key()), Some(signal));
        }
    }

    #[test]
    fn other_spellings_and_numbers_are_refused() {
        for text in ["", "TERM", "sigterm", "15", "SIGRTMIN+31", "SIGRTMIN-1"] {
            assert!(text.parse::<Signal>().is_err(), "{text}");
        }
        for number in [-1, 0, 65, 256 + 15] {
            assert!(Signal::from_number(number).is_err(), "{number}");
        }
    }
}
