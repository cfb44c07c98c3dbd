//! Whether the loop goes on, and how long it may sleep.

use std::time::Duration;

/// How many things keep the process alive.
#[derive(Clone, Copy, Default)]
pub(crate) struct Holders(usize);

impl Holders {
    /// Counts one in or out, and says whether that changed `any`.
    #[inline]
    pub fn count(&mut self, holds: bool) -> bool {
        self.0 = if holds { self.0 + 1 } else { self.0 - 1 };
        self.0 == usize::from(holds)
    }

    #[inline]
    pub fn any(self) -> bool {
        self.0 > 0
    }
}

/// The longest that the next poll may block. The default is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Patience(pub Option<Duration>);

impl Patience {
    pub const NONE: Self = Self(Some(Duration::ZERO));

    #[inline]
    pub fn at_most(self, limit: Option<Duration>) -> Self {
        Self(self.0.into_iter().chain(limit).min())
    }

    #[inline]
    pub fn unless(self, work_is_ready: bool) -> Self {
        if work_is_ready { Self::NONE } else { self }
    }

    /// A loop that nothing holds finishes its turn without sleeping, whatever timers it has.
    #[inline]
    pub fn of_loop(self, is_alive: bool, next_timer: impl FnOnce() -> Option<Duration>) -> Self {
        if is_alive && self != Self::NONE { self.at_most(next_timer()) } else { Self::NONE }
    }
}

/// Node closes a handle when a signal loses its last listener. That keeps the loop alive to the
/// end of a turn in which the signal's waiting deliveries have all been read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Closing {
    pub is_pending: bool,
    last_delivery: Option<u64>,
}

impl Closing {
    /// Positions are those of the delivery queue.
    pub fn begin(self, last_delivery: Option<u64>) -> Self {
        Self { is_pending: true, last_delivery: self.last_delivery.max(last_delivery) }
    }

    pub fn after_turn(self, first_unread: Option<u64>) -> Self {
        let waits = first_unread.is_some_and(|first| Some(first) <= self.last_delivery);
        Self { is_pending: self.is_pending && waits, ..self }
    }
}

#[cfg(test)]
mod tests;
