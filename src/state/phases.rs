//! The order of the loop's phases, which is libuv's whichever loop runs them.

/// The part of a turn that a program has just finished by itself, for
/// [`Process::run_from`](crate::Process::run_from).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Phase {
    /// The main body of a CommonJS script: ticks run before microtasks.
    #[default]
    Main,
    /// The main body of an ES module: microtasks run before ticks.
    Module,
    /// The timers that were due.
    Timers,
    /// One batch of I/O.
    Poll,
    /// The immediates.
    Check,
}

/// What the loop does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// The timers that are due before the first turn.
    FirstTimers,
    Poll,
    Check,
    Timers,
    BeforeExit,
    Exit,
}

impl Step {
    /// The first step after a part of a turn that the program has run by itself.
    pub fn after(finished: Phase, is_alive: impl FnOnce() -> bool) -> Self {
        match finished {
            Phase::Main | Phase::Module => {
                if is_alive() {
                    Self::FirstTimers
                } else {
                    Self::BeforeExit
                }
            }
            Phase::Timers => Self::Timers.next(is_alive),
            Phase::Poll => Self::Check,
            Phase::Check => Self::Timers,
        }
    }

    /// The step after this one. Only the end of a turn asks whether anything holds the loop.
    #[inline]
    pub fn next(self, is_alive: impl FnOnce() -> bool) -> Self {
        match self {
            // libuv has decided on the first turn before it runs these timers.
            Self::FirstTimers => Self::Poll,
            Self::Poll => Self::Check,
            Self::Check => Self::Timers,
            Self::Timers | Self::BeforeExit => match (self, is_alive()) {
                (Self::Timers, true) => Self::Poll,
                (Self::Timers, false) => Self::BeforeExit,
                (_, true) => Self::FirstTimers,
                (_, false) => Self::Exit,
            },
            Self::Exit => Self::Exit,
        }
    }
}

#[cfg(test)]
mod tests;
