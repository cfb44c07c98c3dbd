//! Calls into C, and throws out of it.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

use super::status::{Failure, entry, procstate_status};
use super::text::procstate_thrown;
use crate::Thrown;

/// A callback that takes only the `data` that it was given with.
pub type procstate_job = Option<unsafe extern "C" fn(data: *mut c_void)>;

/// A caller's `data`, and the function that lets it go.
pub(crate) struct Data {
    pub pointer: *mut c_void,
    pub release: procstate_job,
}

impl Drop for Data {
    #[inline]
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the caller gave this function for this pointer.
            unsafe { release(self.pointer) };
        }
    }
}

thread_local! {
    /// Where the innermost running callback's throw goes.
    static THROWN: Cell<*const Cell<Option<Thrown>>> = const { Cell::new(ptr::null()) };
}

/// Runs a C callback, and returns what it passed to `procstate_throw`.
#[inline]
pub(crate) fn catching(callback: impl FnOnce()) -> Result<(), Thrown> {
    let thrown = Cell::new(None);
    let outer = THROWN.replace(&raw const thrown);
    callback();
    THROWN.set(outer);
    thrown.into_inner().map_or(Ok(()), Err)
}

/// Makes the running callback throw a copy of `thrown` when it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_throw(thrown: Option<&procstate_thrown>) -> procstate_status {
    entry(|_| {
        let thrown = thrown.ok_or_else(|| Failure::null("thrown"))?;
        // SAFETY: the cell is in the frame of `catching`, which has not returned.
        let slot = unsafe { THROWN.get().as_ref() };
        let slot = slot.ok_or_else(|| Failure::misplaced("only a callback that procstate runs can throw"))?;
        // SAFETY: the fields are null or C strings.
        slot.set(Some(unsafe { thrown.read() }));
        Ok(())
    })
}
