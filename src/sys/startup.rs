//! The state in which Node starts a process, and the stdio settings that it restores at the end.

use std::ffi::{c_int, c_void};
use std::io;
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::sync::OnceLock;

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, SigmaskHow, Signal, sigaction};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Resource, getrlimit, setrlimit};

use super::dispositions::{self, Disposition};
use super::handler;

struct SavedStream {
    fd: BorrowedFd<'static>,
    file: (u64, u64),
    flags: OFlags,
    terminal: Option<libc::termios>,
}

static SAVED_STDIO: OnceLock<Vec<SavedStream>> = OnceLock::new();

pub(crate) fn is_adopted() -> bool {
    SAVED_STDIO.get().is_some()
}

pub(super) fn owns_handler(address: usize) -> bool {
    address == on_startup_signal as *const () as usize
}

/// Runs as a signal handler; see `handler` for what that allows.
extern "C" fn on_startup_signal(number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SIGUSR1 opens Node's inspector. Until there is one, it is harmless.
    if number != libc::SIGUSR1 && !handler::resume_wasm_trap(number, info, context) {
        restore_stdio();
        handler::die_by(number);
    }
}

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
    if is_adopted() {
        return Ok(());
    }
    let stdio = [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()];
    let saved = stdio.into_iter().map(save).collect::<io::Result<_>>()?;
    SAVED_STDIO.get_or_init(|| saved);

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

fn identify(fd: BorrowedFd<'_>) -> io::Result<(u64, u64)> {
    let stat = rustix::fs::fstat(fd)?;
    Ok((stat.st_dev, stat.st_ino))
}

fn save(fd: BorrowedFd<'static>) -> io::Result<SavedStream> {
    if identify(fd).is_err() {
        // Lower numbers are open by now, so this takes the closed one's place for good.
        _ = rustix::fs::open("/dev/null", OFlags::RDWR, Mode::empty())?.into_raw_fd();
    }
    Ok(SavedStream {
        fd,
        file: identify(fd)?,
        flags: rustix::fs::fcntl_getfl(fd)?,
        terminal: nix::sys::termios::tcgetattr(fd).ok().map(Into::into),
    })
}

/// Puts back the terminal mode and O_NONBLOCK, which other processes share. Async-signal-safe.
pub(crate) fn restore_stdio() {
    for saved in SAVED_STDIO.get().into_iter().flatten() {
        if identify(saved.fd).ok() != Some(saved.file) {
            continue;
        }
        if let Ok(flags) = rustix::fs::fcntl_getfl(saved.fd)
            && (flags ^ saved.flags).contains(OFlags::NONBLOCK)
        {
            _ = rustix::fs::fcntl_setfl(saved.fd, flags ^ OFlags::NONBLOCK);
        }
        if let Some(terminal) = saved.terminal {
            // A background job that sets the mode is stopped by SIGTTOU unless that is blocked.
            let mask = SigSet::from(Signal::SIGTTOU).thread_swap_mask(SigmaskHow::SIG_BLOCK);
            let now = nix::sys::termios::SetArg::TCSANOW;
            _ = nix::sys::termios::tcsetattr(saved.fd, now, &terminal.into());
            _ = mask.and_then(|mask| mask.thread_set_mask());
        }
    }
}
