//! Tells when a program has come to rest, however busy the machine is.

use std::time::{Duration, Instant};

use super::descendants;

/// With no other limit, a program that never rests is waited for this many times as long.
const PATIENCE: u32 = 10;
/// A program at rest may be caught at work once in this time, as at a timer's tick.
const BETWEEN_TICKS: Duration = Duration::from_millis(100);

pub struct Rest {
    began: Instant,
    since: Instant,
    times_busy: u32,
}

impl Rest {
    pub fn new() -> Self {
        Self { began: Instant::now(), since: Instant::now(), times_busy: 0 }
    }

    /// Looks at the processes below `supervisor` once more.
    pub fn has_lasted(&mut self, time: Duration, limit: Option<Duration>, supervisor: u32) -> bool {
        let is_busy = descendants::are_busy(supervisor);
        self.times_busy += u32::from(is_busy);
        if BETWEEN_TICKS * self.times_busy > time {
            (self.since, self.times_busy) = (Instant::now(), 0);
        }
        (!is_busy && self.since.elapsed() >= time) || self.began.elapsed() >= limit.unwrap_or(time * PATIENCE)
    }
}
