//! Island errors that pass through compiled code, and keep their identity and stack.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{c_char, c_void};
use std::mem::ManuallyDrop;

use crate::capi::callback::{Data, procstate_job};
use crate::capi::status::entry;
use crate::capi::text::{LentThrown, procstate_thrown};

/// Nothing says when the program lets an error go, so only the latest are kept.
const REMEMBERED_ERRORS: usize = 64;

thread_local! {
    /// The runtime's copy of each error, and its original.
    static COPIES: ManuallyDrop<RefCell<VecDeque<(Data, LentThrown)>>> =
        const { ManuallyDrop::new(RefCell::new(VecDeque::new())) };
}

/// Notes that the runtime's error `copy` stands for `original`. Takes over one reference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_copied_error(
    original: &procstate_thrown,
    release: procstate_job,
    copy: *mut c_void,
) {
    let copy = Data { pointer: copy, release };
    entry(|_| {
        // SAFETY: the fields are null or C strings.
        let original = LentThrown::new(&unsafe { original.read() });
        let _forgotten = COPIES.with(|copies| {
            let mut copies = copies.borrow_mut();
            copies.push_front((copy, original));
            (copies.len() > REMEMBERED_ERRORS).then(|| copies.pop_back())
        });
        Ok(())
    });
}

/// The `stack` by which the core knows the original of `copy`, or null.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_original_stack(copy: *const c_void) -> *const c_char {
    COPIES.with(|copies| {
        let copies = copies.borrow();
        let found = copies.iter().find(|(known, _)| known.pointer.cast_const() == copy);
        found.map_or(std::ptr::null(), |(_, original)| original.view.stack)
    })
}
