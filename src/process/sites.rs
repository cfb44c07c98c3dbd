//! Where in the program's own source native code stands, for the trace.

use std::panic::Location;
use std::sync::OnceLock;

/// Set by a runtime whose compiled code keeps note of its source line.
pub(crate) static COMPILED: OnceLock<fn() -> Option<String>> = OnceLock::new();

/// The line of the compiled call that is in progress.
pub(super) fn compiled() -> Option<String> {
    COMPILED.get().and_then(|site| site())
}

/// A Rust caller's place, unless that is this crate's C ABI.
pub(super) fn of(caller: &Location<'_>) -> Option<String> {
    let own_sources = file!().trim_end_matches("process/sites.rs");
    if caller.file().starts_with(own_sources) { compiled() } else { Some(caller.to_string()) }
}
