//! Node in this process: loading it, the calls in both directions, and its loop as the one loop.

mod abi;
pub(crate) mod api;
mod bridge;
mod bridge_sources;
mod engine;
mod host;
pub(crate) mod island;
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

/// Takes the JSON text of a call's awaited result.
pub(crate) type Settle = Box<dyn FnOnce(Result<String, Thrown>)>;

/// The loaded Node.
struct Node {
    core: &'static Core,
    bridge: bridge::Bridge,
    whole_program: bool,
    lent: host::Lent,
    last_thrown: Cell<Option<Thrown>>,
    /// Native functions that the island can reach, by identity.
    listeners: RefCell<HashMap<u64, Listener>>,
    functions: RefCell<HashMap<u64, island::Function>>,
    /// The emits in progress, by rising number.
    passes: RefCell<Vec<(u64, Pass)>>,
    pending_calls: RefCell<HashMap<u64, Settle>>,
}

thread_local! {
    static NODE: Cell<Option<&'static Node>> = const { Cell::new(None) };
}
