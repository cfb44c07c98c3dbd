//! The four things that the result of a case or a drill can come to.

use anstyle::Style;

use crate::support::terminal::{BAD, GOOD, WARN};

/// What a result means for the exit status and for JUnit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Passed,
    Undecided,
    Failed,
    Error,
}

impl Standing {
    pub fn style(self) -> Style {
        match self {
            Self::Passed => GOOD,
            Self::Undecided => WARN,
            Self::Failed | Self::Error => BAD,
        }
    }
}
