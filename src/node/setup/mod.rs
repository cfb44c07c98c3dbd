//! Finds Node and the bridge, and installs them into the user's cache on first use.
//!
//! This runs inside any program that embeds procstate. So it writes only to stderr, installs no
//! handler and does not rely on reaping its children. With a warm cache it only reads.

mod bridge;
mod cache;
mod conda;
mod error;
mod installation;
mod library;
pub mod private_copy;
mod runtime;
mod snapshot;
mod tool;

pub use bridge::cxx_compiler;
pub(crate) use cache::compile_cache;
pub use cache::{CacheEntry, cache_dir, cache_key};
pub use conda::{PINNED_NODE, python};
pub use error::SetupError;
pub use installation::Installation;
pub(crate) use installation::Location;
pub use library::check_library;
pub(crate) use library::{MACHINE, is_private, symbol_count};
pub use runtime::{RuntimeFolder, use_runtime};
pub use snapshot::SNAPSHOT_FILE;
pub(crate) use snapshot::Snapshot;
pub use tool::Tool;

/// Tells the user why a first use is slow. A closed or full stderr must not stop the set-up.
fn announce(message: std::fmt::Arguments<'_>) {
    use std::io::Write;
    let _ = std::io::stderr().write_all(format!("procstate: {message}\n").as_bytes());
}
