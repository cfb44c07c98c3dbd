//! The C ABI. `procstate.h` is generated from these files, with their doc comments.
//!
//! Every entry goes through [`status::entry`], which checks the thread and stops panics. Its pointers
//! are null, which is checked, or valid as the header describes.

#![allow(unsafe_code, reason = "the FFI edge")]
#![allow(non_camel_case_types, reason = "the types have their C names")]

mod audit;
pub(crate) mod callback;
pub(crate) mod children;
mod exit;
mod failure;
pub(crate) mod handles;
pub(crate) mod island;
pub(crate) mod jobs;
#[cfg(test)]
mod layout_tests;
pub(crate) mod listeners;
mod sources;
pub(crate) mod status;
pub(crate) mod text;
pub(crate) mod timers;
mod value_calls;
pub(crate) mod values;

use std::io::Write;

use status::{Failure, entry, procstate_status};

/// The version of this interface, which is also the number in the shared library's name.
pub const PROCSTATE_ABI_VERSION: u32 = 1;

/// The `PROCSTATE_ABI_VERSION` that the library was built with. Any thread may call this.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_abi_version() -> u32 {
    PROCSTATE_ABI_VERSION
}

/// Puts the process into the state in which Node starts: SIGPIPE ignored, inherited ignores and the
/// mask cleared, low descriptors kept from children, and stdio restored at exit.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_adopt_node_startup() -> procstate_status {
    entry(|process| Ok(process.adopt_node_startup()?))
}

/// Writes to descriptor 1 or 2, in one order with the island's output. What a non-blocking
/// descriptor does not take is queued, and flushed at exit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_write(
    descriptor: i32,
    bytes: *const std::ffi::c_void,
    length: usize,
) -> procstate_status {
    entry(|process| {
        let mut output = match descriptor {
            1 => process.stdout(),
            2 => process.stderr(),
            _ => return Err(Failure::invalid(format!("{descriptor} is neither stdout nor stderr"))),
        };
        if bytes.is_null() {
            return Err(Failure::null("bytes"));
        }
        // SAFETY: the caller lends this many bytes.
        let bytes = unsafe { std::slice::from_raw_parts(bytes.cast(), length) };
        output.write_all(bytes).map_err(|error| match error.downcast::<crate::Thrown>() {
            Ok(thrown) => thrown.into(),
            Err(error) => crate::Error::os(format!("write to descriptor {descriptor}"), error).into(),
        })
    })
}
