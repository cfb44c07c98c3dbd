//! JavaScript objects that native code keeps alive by number.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// An island object that stays alive until this is dropped, on any thread.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Held(pub u64);

static DROPPED: Mutex<Vec<u64>> = Mutex::new(Vec::new());
static BATCH_IS_FULL: AtomicBool = AtomicBool::new(false);
/// Releasing is a call into JavaScript, so it waits for this many.
const BATCH: usize = 32;

impl Drop for Held {
    fn drop(&mut self) {
        let mut dropped = DROPPED.lock().unwrap_or_else(PoisonError::into_inner);
        dropped.push(self.0);
        BATCH_IS_FULL.store(dropped.len() >= BATCH, Ordering::Relaxed);
    }
}

/// The objects that Node may let go, once there are enough of them.
#[inline]
pub(crate) fn take_dropped() -> Option<Vec<u64>> {
    BATCH_IS_FULL.load(Ordering::Relaxed).then(|| {
        BATCH_IS_FULL.store(false, Ordering::Relaxed);
        std::mem::take(&mut *DROPPED.lock().unwrap_or_else(PoisonError::into_inner))
    })
}
