//! The delivery queue: handlers on any thread push, and the owning thread pops.
//!
//! A producer claims a position by advancing `tail`, then publishes by storing a non-zero byte in
//! that slot. The consumer stops at a slot that is claimed but not yet published, which keeps
//! arrival order; that producer's wake-up is still to come. No producer ever waits for another, so
//! one may interrupt another on the same thread.
//!
//! `awake` lets a producer skip the wake-up. The consumer clears it and then looks at the queue; a
//! producer publishes and then reads it. A fence stands between each pair, so one of them sees the
//! other.

use super::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use super::atomic::{AtomicBool, AtomicU8, AtomicU64, fence};

pub(crate) struct Queue {
    slots: Box<[AtomicU8]>,
    head: AtomicU64,
    tail: AtomicU64,
    overflow: AtomicU64,
    awake: AtomicBool,
}

impl Queue {
    pub fn new(capacity: usize) -> Self {
        Self {
            slots: (0..capacity).map(|_| AtomicU8::new(0)).collect(),
            head: AtomicU64::new(0),
            tail: AtomicU64::new(0),
            overflow: AtomicU64::new(0),
            awake: AtomicBool::new(false),
        }
    }

    fn slot(&self, position: u64) -> &AtomicU8 {
        &self.slots[(position % self.slots.len() as u64) as usize]
    }

    /// Queues a non-zero byte, or counts an overflow. Async-signal-safe.
    pub fn push(&self, entry: u8) {
        let capacity = self.slots.len() as u64;
        let claim = |tail: u64| (tail < self.head.load(Acquire) + capacity).then_some(tail + 1);
        match self.tail.fetch_update(Relaxed, Relaxed, claim) {
            Ok(position) => self.slot(position).store(entry, Release),
            Err(_) => _ = self.overflow.fetch_add(1, Relaxed),
        }
    }

    /// Whether a producer that has just published must wake the consumer. Async-signal-safe.
    pub fn needs_wake(&self) -> bool {
        fence(SeqCst);
        !self.awake.load(Relaxed)
    }

    /// The oldest entry and its position.
    pub fn peek(&self) -> Option<(u64, u8)> {
        let position = self.head.load(Relaxed);
        let entry = self.slot(position).load(Acquire);
        (entry != 0).then_some((position, entry))
    }

    pub fn pop(&self) -> Option<(u64, u8)> {
        let (position, entry) = self.peek()?;
        self.slot(position).store(0, Relaxed);
        self.head.store(position + 1, Release);
        Some((position, entry))
    }

    /// The entries that wait, with their positions. For the consumer only.
    pub fn waiting(&self) -> impl Iterator<Item = (u64, u8)> {
        let positions = self.head.load(Relaxed)..self.end();
        positions.map(|position| (position, self.slot(position).load(Acquire)))
    }

    /// The position that the next arrival will get.
    pub fn end(&self) -> u64 {
        self.tail.load(Relaxed)
    }

    /// How many entries found the queue full since it was made.
    pub fn overflow(&self) -> u64 {
        self.overflow.load(Relaxed)
    }

    /// The consumer promises to call `fall_asleep` and look at the queue before it blocks.
    pub fn stay_awake(&self) {
        self.awake.store(true, Relaxed);
    }

    pub fn fall_asleep(&self) {
        self.awake.store(false, Relaxed);
        fence(SeqCst);
    }
}
