//! Lets the command tidy up before Ctrl-C ends it.

#![allow(unsafe_code, reason = "installs signal handlers")]

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering};

use rustix::event::{EventfdFlags, eventfd};

static CAUGHT: AtomicI32 = AtomicI32::new(0);
static WAKE: OnceLock<OwnedFd> = OnceLock::new();

/// From now on SIGINT, SIGTERM and SIGHUP only make the returned descriptor readable, for good.
/// One that was inherited as ignored, as under nohup, stays ignored.
pub fn catch_interrupts() -> io::Result<BorrowedFd<'static>> {
    if let Some(wake) = WAKE.get() {
        return Ok(wake.as_fd());
    }
    let created = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
    let wake = WAKE.get_or_init(|| created).as_fd();
    for signal in
        [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(|&signal| !is_ignored(signal))
    {
        let action = move || {
            CAUGHT.store(signal, Ordering::SeqCst);
            let _ = rustix::io::write(wake, &1u64.to_ne_bytes());
        };
        // SAFETY: an atomic store and write(2) are async-signal-safe, and neither panics.
        unsafe { signal_hook_registry::register(signal, action) }?;
    }
    // Ignoring SIGCHLD discards wait statuses. A handler undoes that, here and in what we start.
    if is_ignored(libc::SIGCHLD) {
        // SAFETY: the action does nothing.
        unsafe { signal_hook_registry::register(libc::SIGCHLD, || {}) }?;
    }
    Ok(wake)
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Whether one of those signals has come.
pub fn interrupted() -> bool {
    CAUGHT.load(Ordering::SeqCst) != 0
}

/// Dies by the signal that came, if one did, so that a calling shell stops too.
pub fn die_if_interrupted() {
    let signal = CAUGHT.load(Ordering::SeqCst);
    if signal != 0 {
        // SAFETY: neither call takes a pointer, and the default action runs no code of ours.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}
