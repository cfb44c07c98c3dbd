//! What the `procstate` command needs from the library. None of it is a stable interface.

#[cfg(feature = "cli")]
pub mod interrupt;

pub use crate::node::run_node;
pub use crate::node::setup::*;
