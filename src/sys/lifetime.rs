//! The C library's hooks on the process's life, fork and exit.

use std::ffi::{c_int, c_void};
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

static FORKED: AtomicBool = AtomicBool::new(false);
static OWNER_PID: AtomicU32 = AtomicU32::new(0);

unsafe extern "C" {
    /// Like `atexit`, but told the status.
    fn on_exit(hook: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    static __libc_single_threaded: u8;
}

pub(crate) fn watch_for_forks() {
    extern "C" fn in_child() {
        FORKED.store(true, Relaxed);
    }
    OWNER_PID.store(std::process::id(), Relaxed);
    // SAFETY: the hook only stores to an atomic, which is allowed after a fork.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}

/// Whether this is a fork that shares the owner's descriptors but is not the owner.
#[inline]
pub(crate) fn is_forked() -> bool {
    FORKED.load(Relaxed)
}

/// This process's id, with no system call unless it is a fork.
pub(crate) fn own_pid() -> u32 {
    if is_forked() { std::process::id() } else { OWNER_PID.load(Relaxed) }
}

/// Runs `hook` when `exit` is called or `main` returns, before all hooks registered so far.
pub(crate) fn call_at_exit(hook: extern "C" fn(c_int, *mut c_void)) {
    // SAFETY: the hook is a plain function, and its argument is not used.
    unsafe { on_exit(hook, std::ptr::null_mut()) };
}

/// Unlike `std::process::exit`, this may be called from an exit hook to change the status.
pub(crate) fn exit(status: i32) -> ! {
    _ = io::Write::flush(&mut io::stdout());
    // SAFETY: glibc lets a hook call exit again, and goes on with the hooks that remain.
    unsafe { libc::exit(status) }
}

/// Sets a variable that children inherit, unless another thread might be reading the environment.
pub(crate) fn export_if_single_threaded(name: &str, value: &std::ffi::OsStr) {
    // SAFETY: glibc clears this flag before a second thread starts, so none can race with us.
    unsafe {
        if __libc_single_threaded != 0 {
            std::env::set_var(name, value);
        }
    }
}
