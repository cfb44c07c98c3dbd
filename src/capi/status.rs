//! The guard at every entry, and the last error.

use std::cell::Cell;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::failure::procstate_status::*;
pub(crate) use super::failure::{Failure, procstate_status};
use super::text::{LentThrown, procstate_thrown};
use crate::{Process, Thrown};

thread_local! {
    // No destructor, as exit listeners run after the thread's destructors.
    static LAST_ERROR: ManuallyDrop<Cell<Option<Box<LentThrown>>>> = const { ManuallyDrop::new(Cell::new(None)) };
    static CLEAN_UP: CleanUp = const { CleanUp };
}

/// Frees the last error of a thread that is not the owner.
struct CleanUp;

impl Drop for CleanUp {
    fn drop(&mut self) {
        LAST_ERROR.with(|last| last.set(None));
    }
}

#[inline]
pub(crate) fn entry(body: impl FnOnce(Process) -> Result<(), Failure>) -> procstate_status {
    match catch_unwind(AssertUnwindSafe(|| body(Process::current()?))) {
        Ok(Ok(())) => PROCSTATE_OK,
        Ok(Err(failure)) => remember(failure),
        Err(_) => remember(Failure(PROCSTATE_PANIC, Thrown::new("procstate panicked; stderr says where"))),
    }
}

#[cold]
fn remember(Failure(status, thrown): Failure) -> procstate_status {
    if status == PROCSTATE_WRONG_THREAD {
        _ = CLEAN_UP.try_with(|_| ());
    }
    LAST_ERROR.with(|last| last.set(Some(Box::new(LentThrown::new(&thrown)))));
    status
}

/// The error of this thread's last call that failed, or null if none has. It lasts until the next
/// call that fails.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_last_error() -> *const procstate_thrown {
    LAST_ERROR.with(|last| {
        let error = last.take();
        let view = error.as_ref().map_or(std::ptr::null(), |lent| &raw const lent.view);
        last.set(error);
        view
    })
}

/// Gives a result to a caller that wants it.
#[inline]
pub(crate) fn offer<T>(out: Option<&mut MaybeUninit<T>>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}
