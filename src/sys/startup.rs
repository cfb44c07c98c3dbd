//! The state in which Node starts a process.

use std::ffi::c_int;
use std::io;

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use rustix::process::{Resource, getrlimit, setrlimit};

use super::dispositions::{self, Disposition};
use super::handler::on_startup_signal;
use super::saved_stdio;

fn set_handler(signal: Signal, handler: SigHandler) -> nix::Result<()> {
    let flags = SaFlags::SA_RESTART | SaFlags::SA_ONSTACK;
    // SAFETY: the only function installed is async-signal-safe; the old action is not used.
    unsafe { sigaction(signal, &SigAction::new(handler, flags, SigSet::all())) }.map(drop)
}

/// Takes the start-up handler off a signal, and says whether it was still there.
#[cfg(feature = "node")]
pub(crate) fn give_up(signal: Signal) -> bool {
    dispositions::current(signal as c_int) == Disposition::Startup
        && set_handler(signal, SigHandler::SigDfl).is_ok()
}

pub(crate) fn adopt() -> io::Result<()> {
    if saved_stdio::is_saved() {
        return Ok(());
    }
    saved_stdio::save_all()?;
    for signal in Signal::iterator() {
        let wanted = match signal {
            Signal::SIGKILL | Signal::SIGSTOP => continue,
            Signal::SIGPIPE | Signal::SIGXFSZ => SigHandler::SigIgn,
            Signal::SIGINT | Signal::SIGTERM | Signal::SIGUSR1 | Signal::SIGSEGV => {
                SigHandler::SigAction(on_startup_signal)
            }
            _ => SigHandler::SigDfl,
        };
        let replace = match dispositions::current(signal as c_int) {
            Disposition::Default => wanted != SigHandler::SigDfl,
            Disposition::Ignored => true,
            // Rust's runtime catches these to report stack overflows, and swallows a sent one.
            Disposition::Foreign => matches!(signal, Signal::SIGSEGV | Signal::SIGBUS),
            _ => false,
        };
        if replace {
            set_handler(signal, wanted)?;
        }
    }
    SigSet::empty().thread_set_mask()?;
    keep_descriptors_from_children();

    let mut descriptors = getrlimit(Resource::Nofile);
    descriptors.current = descriptors.maximum.or(Some(1 << 20));
    _ = setrlimit(Resource::Nofile, descriptors);
    Ok(())
}

/// Node tries each number below 16, and from there on stops at the first that is not open.
fn keep_descriptors_from_children() {
    let mut fd = 3;
    // SAFETY: this sets one flag of a descriptor, and fails if the number is not open.
    while unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) } == 0 || fd < 16 {
        fd += 1;
    }
}
