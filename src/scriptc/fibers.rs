//! Fibers: the island's async context that each is resumed in, as after `await`, and their stacks.

use std::cell::Cell;
use std::ffi::c_void;
use std::rc::Rc;

use crate::capi::callback::procstate_job;
use crate::capi::jobs::plain;
use crate::capi::status::entry;
use crate::process::held::Held;
use crate::process::job::Job;
use crate::process::{contexts, jobs};

thread_local! {
    static MAIN_STACK: Cell<Option<extern "C" fn() -> usize>> = const { Cell::new(None) };
}

/// A fiber calls `main_stack` before it enters JavaScript, for the stack pointer at which the main
/// stack was left.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_follow_fibers(main_stack: extern "C" fn() -> usize) {
    MAIN_STACK.set(Some(main_stack));
    crate::node::stack::set_main_stack_hint(|| MAIN_STACK.get().map_or(0, |ask| ask()));
}

/// Has the SIGSEGV handler offer each fault to `recover`, with its address and `ucontext_t`. If that
/// returns true, the program goes on in that context.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_on_fault(
    recover: unsafe extern "C" fn(address: *mut c_void, context: *mut c_void) -> bool,
) {
    crate::sys::handler::FAULT_HOOK.get_or_init(|| recover);
}

/// The current context, to be released later. It is null for the one with no store.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_capture_context() -> *const c_void {
    let mut context = std::ptr::null();
    entry(|_| {
        context = contexts::capture().map_or(context, |held| Rc::into_raw(held).cast());
        Ok(())
    });
    context
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_release_context(context: *const c_void) {
    // SAFETY: it came from `scriptc_core_capture_context`, and is released once.
    drop(unsafe { Rc::from_raw(context.cast::<Held>()) });
}

/// Queues a microtask that runs in `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_queue_resumption(
    job: procstate_job,
    data: *mut c_void,
    context: *const c_void,
) {
    entry(|_| {
        // SAFETY: the adapter gave this function for this pointer.
        let job = unsafe { plain(job, data) }?;
        // A microtask runs in the context in which it is queued, which is nearly always the right one.
        if context.is_null() && contexts::capture().is_none() {
            jobs::queue_microtask(job);
            return Ok(());
        }
        // SAFETY: the waiting fiber still holds it.
        let context = unsafe { share(context) };
        jobs::queue_microtask(Job::new(move || contexts::run_in(&context, job)));
        Ok(())
    });
}

/// Runs `job` now, in `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_run_in_context(
    job: procstate_job,
    data: *mut c_void,
    context: *const c_void,
) {
    entry(|_| {
        // SAFETY: the adapter gave this function for this pointer, and the waiting fiber holds the context.
        let (job, context) = unsafe { (plain(job, data)?, share(context)) };
        Ok(contexts::run_in(&context, job)?)
    });
}

/// # Safety
/// `context` came from `scriptc_core_capture_context`, and has not been released.
unsafe fn share(context: *const c_void) -> Option<Rc<Held>> {
    // SAFETY: as the caller promises.
    (!context.is_null()).then(|| unsafe {
        Rc::increment_strong_count(context.cast::<Held>());
        Rc::from_raw(context.cast::<Held>())
    })
}
