//! The thread that enforces time limits and interrupts. It starts when the first is asked for.

use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

use super::reply::{self, lock};
use crate::Error;
use crate::process::{foreign_exit, mailbox};

/// An owner that reads no message for this long is taken to be stuck in JavaScript.
const STUCK: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Check {
    /// The request with this id has run out of time.
    Deadline(u64),
    /// The owner was at this progress when it was asked to read a message.
    Stuck { progress: u64, spares_requests: bool },
}

static CHECKS: Mutex<BTreeSet<(Instant, Check)>> = Mutex::new(BTreeSet::new());
static CHANGED: Condvar = Condvar::new();
/// The request whose closure or call the owner is in, up to its first `await`.
static RUNNING: Mutex<Option<u64>> = Mutex::new(None);

fn add(at: Instant, check: Check) {
    static START: Once = Once::new();
    START.call_once(|| {
        std::thread::Builder::new()
            .name("procstate-watch".to_owned())
            .spawn(watch)
            .expect("a thread can be started");
    });
    let mut checks = lock(&CHECKS);
    checks.insert((at, check));
    if checks.first() == Some(&(at, check)) {
        CHANGED.notify_one();
    }
}

fn watch() {
    loop {
        let mut checks = lock(&CHECKS);
        let wait =
            checks.first().map_or(Duration::MAX, |(at, _)| at.saturating_duration_since(Instant::now()));
        if !wait.is_zero() {
            drop(CHANGED.wait_timeout(checks, wait).unwrap_or_else(PoisonError::into_inner));
            continue;
        }
        let due = checks.pop_first();
        drop(checks);
        match due {
            // The JavaScript behind an `await` cannot be told from any other, but a stuck loop can.
            Some((_, Check::Deadline(id))) => {
                let was_running = stop_if(|running| running == Some(id), || Error::TimedOut);
                if !was_running && reply::end(id, || Error::TimedOut) {
                    check_for_progress(true);
                }
            }
            Some((_, Check::Stuck { progress, spares_requests })) => {
                let may_stop = |running: Option<u64>| !(spares_requests && running.is_some());
                stop_if(
                    |running| may_stop(running) && mailbox::progress() == progress,
                    || Error::Interrupted,
                );
            }
            _ => {}
        }
    }
}

fn check_for_progress(spares_requests: bool) {
    let progress = mailbox::progress();
    mailbox::post(|| ());
    add(Instant::now() + STUCK, Check::Stuck { progress, spares_requests });
}

/// The lock keeps the owner from moving on to another request meanwhile.
fn stop_if(condition: impl FnOnce(Option<u64>) -> bool, why: fn() -> Error) -> bool {
    let running = lock(&RUNNING);
    let stops = condition(*running);
    if stops {
        if let Some(id) = *running {
            reply::end(id, why);
            // It may have been in native code, and go on into JavaScript.
            add(Instant::now() + STUCK, Check::Deadline(id));
        }
        foreign_exit::INTERRUPT.get().inspect(|stop| stop());
    }
    stops
}

pub(super) fn interrupt() {
    if !stop_if(|running| running.is_some(), || Error::Interrupted) {
        check_for_progress(false);
    }
}

/// Fails the request when its time is up, unless this is dropped first.
pub(super) struct Limit(Instant, Check);

impl Limit {
    pub fn new(request: u64, limit: Duration) -> Option<Self> {
        let (at, check) = (Instant::now().checked_add(limit)?, Check::Deadline(request));
        add(at, check);
        Some(Self(at, check))
    }
}

impl Drop for Limit {
    fn drop(&mut self) {
        lock(&CHECKS).remove(&(self.0, self.1));
    }
}

pub(super) fn running(request: u64, run: impl FnOnce()) {
    *lock(&RUNNING) = Some(request);
    run();
    *lock(&RUNNING) = None;
}
