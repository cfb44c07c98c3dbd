//! Node in this process: loading it, the calls in both directions, and its loop as the one loop.
//!
//! Every call in either direction passes `gate`. The modules `for_…` implement the traits through
//! which the parts of `process` use Node, and `requests` answers the host script.

mod abi;
pub(crate) mod api;
mod bridge;
mod bridge_sources;
mod for_exit;
mod for_jobs;
mod for_listeners;
mod for_loop;
mod for_requests;
mod for_trace;
mod gate;
mod host;
mod interrupts;
mod linking;
mod protocol;
mod requests;
pub(crate) mod setup;
pub(crate) mod stack;
pub(crate) mod start;
mod switch;

pub use start::run_node;
