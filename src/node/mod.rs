//! Node in this process: loading it, the calls in both directions, and its loop as the one loop.

mod abi;
pub(crate) mod api;
mod bridge;
mod bridge_sources;
mod engine;
mod host;
mod protocol;
mod requests;
pub(crate) mod setup;
pub(crate) mod stack;
pub(crate) mod start;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

pub use start::run_node;

use crate::process::Core;
use crate::process::listeners::Pass;
use crate::{Listener, Thrown};

/// The loaded Node.
struct Node {
    core: &'static Core,
    bridge: bridge::Bridge,
    whole_program: bool,
    lent: host::Lent,
    last_thrown: Cell<Option<Thrown>>,
    /// Native functions that the island can reach, by identity.
    listeners: RefCell<HashMap<u64, Listener>>,
    /// The emits in progress, by rising number.
    passes: RefCell<Vec<(u64, Pass)>>,
}

thread_local! {
    static NODE: Cell<Option<&'static Node>> = const { Cell::new(None) };
}
