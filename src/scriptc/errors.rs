//! Island errors that pass through compiled code, and keep their identity and stack.

use std::ffi::c_char;

use crate::capi::status::entry;
use crate::capi::text::{LentThrown, procstate_thrown};

/// An island error that the runtime has a copy of.
pub struct scriptc_core_original(LentThrown);

/// Keeps an island error, until it is released. `stack` gets the text by which the core knows it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_keep_original(
    thrown: &procstate_thrown,
    stack: &mut *const c_char,
) -> Option<Box<scriptc_core_original>> {
    let mut original = None;
    entry(|_| {
        // SAFETY: the fields are null or C strings.
        let kept =
            original.insert(Box::new(scriptc_core_original(LentThrown::new(&unsafe { thrown.read() }))));
        *stack = kept.0.view.stack;
        Ok(())
    });
    original
}

#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_release_original(original: Option<Box<scriptc_core_original>>) {
    drop(original);
}
