//! The exit code and the exit sequence.

use std::mem::MaybeUninit;

use super::status::{Failure, entry, offer, procstate_status};
use crate::process::exit;

/// Reads `process.exitCode`, which is 0 while it is unset. `is_set` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_exit_code(
    code: Option<&mut MaybeUninit<i32>>,
    is_set: Option<&mut MaybeUninit<bool>>,
) -> procstate_status {
    entry(|process| {
        let value = process.exit_code();
        code.ok_or_else(|| Failure::null("code"))?.write(value.unwrap_or(0));
        offer(is_set, value.is_some());
        Ok(())
    })
}

/// Sets `process.exitCode`, or unsets it if `code` is null.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_set_exit_code(code: Option<&i32>) -> procstate_status {
    entry(|_| {
        exit::set_code(code.copied(), || None);
        Ok(())
    })
}

/// `process.exit`: sets the code unless `code` is null, runs the "exit" listeners and ends the
/// process. It returns only if a listener throws, or island code has replaced `process.exit` or
/// `process.reallyExit`.
///
/// The C library's `exit`, and a return from `main`, run the listeners too.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_exit(code: Option<&i32>) -> procstate_status {
    entry(|_| Ok(exit::request(code.copied(), || None)?))
}
