//! What the `procstate` command needs from the library. None of it is a stable interface.

pub use crate::node::setup::*;
