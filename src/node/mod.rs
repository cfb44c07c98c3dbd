//! Node in this process.

mod bridge_sources;
pub(crate) mod setup;
