//! Which is reported first in a poll phase: a signal, or the children that have ended.
//!
//! Node hears of both through one pipe, so it keeps their order.

/// libuv reads this many signals at a time, and reads again only after a full batch.
const BATCH: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Report {
    /// The oldest signal that waits.
    Signal,
    /// All children that have ended. This comes once in every phase.
    Children,
}

/// One phase's progress.
#[derive(Default)]
pub(crate) struct Reports {
    left_in_batch: u64,
    was_last_batch: bool,
    children_are_reported: bool,
}

impl Reports {
    /// `behind_child` says that a child had ended when the oldest of the `waiting` signals came.
    #[inline]
    pub fn next(&mut self, waiting: u64, behind_child: bool) -> Option<Report> {
        if self.left_in_batch == 0 && !self.was_last_batch {
            self.left_in_batch = waiting.min(BATCH);
            self.was_last_batch = waiting < BATCH;
        }
        if (self.left_in_batch == 0 || behind_child) && !self.children_are_reported {
            self.children_are_reported = true;
            return Some(Report::Children);
        }
        self.left_in_batch = self.left_in_batch.checked_sub(1)?;
        Some(Report::Signal)
    }
}

#[cfg(test)]
mod tests;
