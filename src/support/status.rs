//! How a command ends.

/// The exit status of every command but `run`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The command did its work, and all that it compared agreed.
    Success = 0,
    /// A program did not do what Node does, or what its case states.
    Diverged = 1,
    /// A usage or set-up error, or nothing ran.
    Failed = 2,
}
