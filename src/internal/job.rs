//! Starts a program as an interactive shell starts a job.

#![allow(unsafe_code, reason = "runs system calls between fork and exec")]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::sys::signal::SigSet;

/// Makes the program lead a process group, with no signal ignored or blocked, however we were started.
/// With `foreground`, its stdin must be our controlling terminal, which it takes over.
pub fn as_job(command: &mut Command, foreground: bool) -> &mut Command {
    let signals = 1..=libc::SIGRTMAX();
    let prepare = move || {
        // Taking the terminal from the background raises SIGTTOU, unless that is blocked.
        SigSet::all().thread_set_mask()?;
        // SAFETY: neither call takes a pointer.
        if foreground && unsafe { libc::tcsetpgrp(libc::STDIN_FILENO, libc::getpid()) } != 0 {
            return Err(io::Error::last_os_error());
        }
        for signal in signals.clone() {
            // SAFETY: the default action runs no code of ours. A signal that cannot be changed is refused.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(SigSet::empty().thread_set_mask()?)
    };
    // SAFETY: `prepare` makes only async-signal-safe calls, and neither allocates nor panics.
    unsafe { command.process_group(0).pre_exec(prepare) }
}
