//! Stopping JavaScript from another thread, and letting it run again afterwards.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// The bridge's `terminate`, while Node runs. The lock keeps a stop from coming after its undoing.
static TERMINATE: Mutex<Option<extern "C" fn(bool)>> = Mutex::new(None);
static IS_STOPPED: AtomicBool = AtomicBool::new(false);

pub(super) fn set_entry(terminate: Option<extern "C" fn(bool)>) {
    *TERMINATE.lock().unwrap_or_else(PoisonError::into_inner) = terminate;
}

fn set_stopped(stopped: bool) {
    let terminate = TERMINATE.lock().unwrap_or_else(PoisonError::into_inner);
    IS_STOPPED.store(stopped && terminate.is_some(), Ordering::Release);
    terminate.inspect(|terminate| terminate(stopped));
}

/// On any thread. Node does not stop meanwhile.
pub(super) fn while_node_runs(run: impl FnOnce()) {
    TERMINATE.lock().unwrap_or_else(PoisonError::into_inner).inspect(|_| run());
}

/// On any thread. JavaScript unwinds to the outermost native code, and no `catch` or `finally` runs.
pub(super) fn stop() {
    set_stopped(true);
}

#[inline]
pub(super) fn is_stopped() -> bool {
    IS_STOPPED.load(Ordering::Acquire)
}

pub(super) fn resume() {
    set_stopped(false);
}
