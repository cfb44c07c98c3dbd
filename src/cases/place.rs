//! Where a built program runs, as `procstate build` said.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Place {
    Compiled,
    InNode {
        #[serde(skip_serializing_if = "String::is_empty")]
        reason: String,
    },
}

impl Place {
    /// Finds the line about the binary `name` in what `build` wrote on stderr.
    pub fn reported(name: &str, report: &str) -> Option<Self> {
        let mut lines = report.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        lines.find_map(|line| match line.strip_prefix("runs in Node") {
            Some(reason) => Some(Self::InNode { reason: reason.trim_start_matches([':', ' ']).to_owned() }),
            None => (line == "compiled").then_some(Self::Compiled),
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compiled => write!(f, "compiled"),
            Self::InNode { reason } if reason.is_empty() => write!(f, "in Node"),
            Self::InNode { reason } => write!(f, "in Node: {reason}"),
        }
    }
}
