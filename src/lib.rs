//! One owner for a process's signals, listeners, exit code, children and event loop.

#[cfg(feature = "node")]
#[doc(hidden)]
pub mod internal;
#[cfg(feature = "node")]
mod node;
