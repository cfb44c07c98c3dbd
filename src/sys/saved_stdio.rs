//! The terminal mode and blocking flag that stdio had at start-up, which Node restores at the end.

use std::io;
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::sync::OnceLock;

use nix::sys::signal::{SigSet, SigmaskHow, Signal};
use rustix::fs::{Mode, OFlags};

struct SavedStream {
    fd: BorrowedFd<'static>,
    file: (u64, u64),
    flags: OFlags,
    terminal: Option<libc::termios>,
}

static SAVED_STDIO: OnceLock<Vec<SavedStream>> = OnceLock::new();

/// Whether the process has taken Node's start-up state, of which this is the first step.
pub(crate) fn is_saved() -> bool {
    SAVED_STDIO.get().is_some()
}

pub(super) fn save_all() -> io::Result<()> {
    let stdio = [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()];
    let saved = stdio.into_iter().map(save).collect::<io::Result<_>>()?;
    SAVED_STDIO.get_or_init(|| saved);
    Ok(())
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
pub(crate) fn restore() {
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
