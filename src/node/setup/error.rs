//! Why set-up failed.

use std::io;
use std::path::Path;

/// A failure to find, install or build something, with what the user can do about it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}\n{cure}")]
pub struct SetupError {
    cause: String,
    cure: String,
}

impl SetupError {
    /// `cause` is a lower-case clause, and `cure` a whole sentence.
    pub fn new(cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { cause: cause.into(), cure: cure.into() }
    }

    /// For `map_err`: the failure of `verb` ("create", "write") on a path in the cache.
    pub fn in_cache(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| {
            Self::new(
                format!("cannot {verb} {}: {error}", path.display()),
                "The cache must be writable and have free space. Fix that, or set XDG_CACHE_HOME to another folder.",
            )
        }
    }

    /// What went wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do about it.
    pub fn cure(&self) -> &str {
        &self.cure
    }
}
