//! Signals as they come to a process, and how a process ends.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::trace::wording::signal_name;

/// Members are numbered in the order of their birth, as a pid may be used again.
pub type Id = u64;
pub const ROOT: Id = 0;

pub fn asks_to_stop(signal: &str) -> bool {
    matches!(signal, "SIGHUP" | "SIGINT" | "SIGQUIT" | "SIGTERM")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "kebab-case")]
pub enum End {
    Exited(i32),
    Signaled(i32),
}

impl End {
    /// As a shell gives it.
    pub fn status(self) -> i32 {
        match self {
            Self::Exited(code) => code,
            Self::Signaled(number) => 128 + number,
        }
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(code) => write!(f, "exited with {code}"),
            Self::Signaled(number) => write!(f, "was killed by {}", signal_name(number)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Sender {
    Kernel,
    Itself,
    CaseFile,
    /// The pid is 0 for one outside the receiver's namespace.
    Process {
        pid: u32,
        program: Option<String>,
        #[serde(skip)]
        member: Option<Id>,
    },
}

impl Sender {
    pub fn member(&self) -> Option<Id> {
        if let Self::Process { member, .. } = self { *member } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Disposition {
    Default,
    Caught,
    Ignored,
    /// It waits, or the process has taken it with `sigwait` or a `signalfd`.
    Blocked,
}

/// All the times that one signal came to a process from one sender.
#[derive(Clone, Debug, Serialize)]
pub struct Arrival {
    pub signal: String,
    pub sender: Option<Sender>,
    pub times: u64,
    /// The last time.
    pub disposition: Option<Disposition>,
}
