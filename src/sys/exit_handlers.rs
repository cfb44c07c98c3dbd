//! Keeping exit handlers and static destructors from running while Node may still need what they destroy.
//!
//! The C library runs the newest handler first, and a library may add one at any time. So our hook
//! cannot be sure to come first, and an addon's handlers are wrapped in one that waits for it.
#![cfg_attr(not(feature = "node"), allow(dead_code))]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use super::lifetime;

type Hook = extern "C" fn(c_int, *mut c_void);
type Handler = unsafe extern "C" fn(*mut c_void);

unsafe extern "C" {
    /// Like `atexit`, but told the status.
    fn on_exit(hook: Hook, argument: *mut c_void) -> c_int;
    fn __cxa_atexit(handler: Handler, argument: *mut c_void, library: *mut c_void) -> c_int;
    fn __cxa_finalize(library: *mut c_void);
}

static HOOK: OnceLock<Hook> = OnceLock::new();

thread_local! {
    static ARE_ALLOWED: Cell<bool> = const { Cell::new(false) };
    static IS_UNLOADING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `hook` when `exit` is called or `main` returns, before all handlers registered so far. It
/// must not return without `allow_on_this_thread`.
pub(crate) fn put_first(hook: Hook) {
    // SAFETY: the hook is a plain function, and its argument is not used.
    unsafe { on_exit(*HOOK.get_or_init(|| hook), std::ptr::null_mut()) };
}

/// This thread is the one that ends the process.
pub(crate) fn allow_on_this_thread() {
    ARE_ALLOWED.set(true);
}

/// A fork has no Node to wait for.
pub(crate) fn are_allowed() -> bool {
    ARE_ALLOWED.get() || lifetime::is_forked()
}

/// `__cxa_atexit` for Node's own libraries. Their handlers only free memory, so they are never run.
pub(crate) extern "C" fn ignore(_: Handler, _: *mut c_void, _: *mut c_void) -> c_int {
    0
}

struct Guarded {
    handler: Handler,
    argument: *mut c_void,
    library: *mut c_void,
}

/// `__cxa_atexit` for addons.
///
/// # Safety
/// As for that function.
pub(crate) unsafe extern "C" fn guard(
    handler: Handler,
    argument: *mut c_void,
    library: *mut c_void,
) -> c_int {
    let guarded = Box::into_raw(Box::new(Guarded { handler, argument, library }));
    // SAFETY: the C library passes the box to `run_guarded` once.
    unsafe { __cxa_atexit(run_guarded, guarded.cast(), library) }
}

unsafe extern "C" fn run_guarded(guarded: *mut c_void) {
    // SAFETY: this is the box from `guard`, whose caller vouched for what it holds.
    unsafe {
        let Guarded { handler, argument, library } = *Box::from_raw(guarded.cast::<Guarded>());
        match HOOK.get().filter(|_| !are_allowed() && !IS_UNLOADING.get()) {
            None => handler(argument),
            // `exit` starts again with what is added while it runs.
            Some(&hook) => {
                guard(handler, argument, library);
                put_first(hook);
            }
        }
    }
}

/// `__cxa_finalize` for addons, which runs the handlers of one that is being unloaded.
///
/// # Safety
/// As for that function.
pub(crate) unsafe extern "C" fn finalize(library: *mut c_void) {
    let outer = IS_UNLOADING.replace(true);
    // SAFETY: as the caller promises.
    unsafe { __cxa_finalize(library) };
    IS_UNLOADING.set(outer);
}
