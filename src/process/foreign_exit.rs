//! A call of the C library's `exit`, or a return from `main`, on a thread that is not the owner.
//!
//! That thread waits while the owner runs the exit sequence and shuts Node down, and then goes on
//! with its exit. The owner must not call `exit` meanwhile, as glibc lets only one thread do that.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::mailbox;
use crate::sys::lifetime;

/// How long the owner may stay busy before its JavaScript is interrupted.
const GRACE: Duration = Duration::from_secs(1);
/// How long a native callback may then keep it. An owner outside the loop gets only `GRACE`.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Running,
    /// Another thread has asked to exit with this status.
    Asked(i32),
    /// The owner is running the sequence for that thread...
    Serving,
    /// ...and has left it this status.
    Served(i32),
    /// The owner is ending the process by itself, with this status.
    Leaving(i32),
}

static STAGE: Mutex<Stage> = Mutex::new(Stage::Running);
static CHANGED: Condvar = Condvar::new();
static IS_ASKED: AtomicBool = AtomicBool::new(false);
pub(super) static LOOP_IS_RUNNING: AtomicBool = AtomicBool::new(false);
/// Stops the JavaScript that is running. It is set once Node is loaded.
pub(crate) static INTERRUPT: OnceLock<fn()> = OnceLock::new();

fn stage() -> MutexGuard<'static, Stage> {
    STAGE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs on the other thread. Returns the status to go on with.
pub(super) fn ask(status: i32) -> i32 {
    let is_looping = || LOOP_IS_RUNNING.load(Ordering::Relaxed);
    let mut stage = stage();
    if *stage == Stage::Running {
        if mailbox::is_closed() || !(is_looping() || INTERRUPT.get().is_some()) {
            return status;
        }
        *stage = Stage::Asked(status);
        IS_ASKED.store(true, Ordering::Release);
        mailbox::post(|| ());
    }
    let began = Instant::now();
    loop {
        if let Stage::Served(status) = *stage {
            return status;
        }
        let (woken, wait) = CHANGED.wait_timeout(stage, GRACE).unwrap_or_else(PoisonError::into_inner);
        stage = woken;
        // From here on Node may be running, so its destructors must not.
        match *stage {
            _ if !wait.timed_out() => {}
            Stage::Leaving(status) => lifetime::exit_without_hooks(status),
            Stage::Asked(_) if is_looping() && began.elapsed() < PATIENCE => {
                INTERRUPT.get().into_iter().for_each(|stop| stop())
            }
            Stage::Asked(_) => lifetime::exit_without_hooks(status),
            _ => {}
        }
    }
}

/// The status that another thread has asked for. The owner must then call `answer`.
#[inline]
pub(super) fn take_request() -> Option<i32> {
    if !IS_ASKED.load(Ordering::Acquire) {
        return None;
    }
    let mut stage = stage();
    let Stage::Asked(status) = *stage else { return None };
    *stage = Stage::Serving;
    Some(status)
}

/// The owner has shut down. Any thread that exits, now or later, can go on.
pub(super) fn answer(status: i32) {
    let mut stage = stage();
    match *stage {
        Stage::Serving => *stage = Stage::Served(status),
        Stage::Asked(its_own) => *stage = Stage::Served(its_own),
        _ => {}
    }
    CHANGED.notify_all();
}

/// The owner is about to call `exit`. If another thread already has, the process ends here.
pub(super) fn leave(status: i32) {
    if std::mem::replace(&mut *stage(), Stage::Leaving(status)) != Stage::Running {
        lifetime::exit_without_hooks(status);
    }
}
