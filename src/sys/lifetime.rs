//! The C library's hooks on the process's life: fork, the end of a thread, and exit.

use std::ffi::{c_int, c_void};
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// The owner's id, in a page that the kernel clears in every child, however that was made.
static OWNER_PID: OnceLock<&AtomicU32> = OnceLock::new();

unsafe extern "C" {
    fn fcloseall() -> c_int;
    static __libc_single_threaded: u8;
}

pub(crate) fn watch_for_forks() -> io::Result<()> {
    // For emulators and sandboxes that do not clear the page.
    extern "C" fn in_child() {
        OWNER_PID.get().inspect(|pid| pid.store(0, Relaxed));
    }
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the page is new, zeroed and never unmapped. The hook only stores to an atomic, which
    // is allowed after a fork.
    let pid = unsafe {
        let page = libc::mmap(std::ptr::null_mut(), size_of::<u32>(), access, flags, -1, 0);
        if page == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        libc::madvise(page, size_of::<u32>(), libc::MADV_WIPEONFORK);
        libc::pthread_atfork(None, None, Some(in_child));
        AtomicU32::from_ptr(page.cast())
    };
    pid.store(std::process::id(), Relaxed);
    OWNER_PID.get_or_init(|| pid);
    Ok(())
}

/// Whether this is a fork that shares the owner's descriptors but is not the owner.
#[inline]
pub(crate) fn is_forked() -> bool {
    OWNER_PID.get().is_some_and(|pid| pid.load(Relaxed) == 0)
}

/// This process's id, with no system call unless it is a fork.
pub(crate) fn own_pid() -> u32 {
    OWNER_PID.get().map(|pid| pid.load(Relaxed)).filter(|&pid| pid != 0).unwrap_or_else(std::process::id)
}

/// Runs `hook` if this thread ends while the process goes on. A thread-local's destructor would
/// also run at `exit`.
pub(crate) fn call_at_thread_end(hook: extern "C" fn(*mut c_void)) {
    let mut key = 0;
    // SAFETY: the hook is a plain function. The value only has to be other than null.
    unsafe {
        if libc::pthread_key_create(&raw mut key, Some(hook)) == 0 {
            libc::pthread_setspecific(key, std::ptr::dangling());
        }
    }
}

/// Unlike `std::process::exit`, this may be called from an exit hook to change the status.
pub(crate) fn exit(status: i32) -> ! {
    _ = io::Write::flush(&mut io::stdout());
    // SAFETY: glibc lets a hook call exit again, and goes on with the hooks that remain.
    unsafe { libc::exit(status) }
}

/// For when another thread is inside `exit`, or still uses what the hooks would destroy. C's streams
/// get this long to be flushed.
pub(crate) fn exit_without_hooks(status: i32, patience: Duration) -> ! {
    // SAFETY: it has no precondition.
    let end = move || unsafe { libc::_exit(status) };
    _ = std::thread::Builder::new().spawn(move || {
        std::thread::sleep(patience);
        end()
    });
    // SAFETY: this is how `exit` flushes, and it closes nothing. `fflush(NULL)` would wait for the
    // lock of a stream that another thread is reading.
    unsafe { fcloseall() };
    end()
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
