//! Node in this process.

mod bridge_sources;
pub(crate) mod setup;

/// Runs a Node program in this process, and returns only a set-up error.
pub fn run_node(_args: Vec<std::ffi::OsString>) -> setup::SetupError {
    setup::SetupError::new("this build cannot load Node", "Use a build that has the bridge.")
}
