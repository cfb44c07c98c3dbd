//! What the `procstate` command needs from the library. None of it is a stable interface.

#[cfg(feature = "cli")]
pub mod interrupt;
#[cfg(feature = "cli")]
pub mod job;

pub use crate::node::run_node;
pub use crate::node::setup::*;
