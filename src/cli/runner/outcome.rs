//! What one run of a program gave.

use std::fmt;

use nix::sys::signal::Signal;
use serde::{Deserialize, Serialize};

/// A run that prints more than this on stdout is stopped.
pub const STDOUT_LIMIT: usize = 16 << 20;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "kebab-case")]
pub enum End {
    Exited(i32),
    Signaled(i32),
    TimedOut,
    TooMuchOutput,
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(code) => write!(f, "exited with {code}"),
            Self::Signaled(number) => match Signal::try_from(number) {
                Ok(signal) => write!(f, "was killed by {signal}"),
                Err(_) => write!(f, "was killed by signal {number}"),
            },
            Self::TimedOut => write!(f, "timed out"),
            Self::TooMuchOutput => write!(f, "printed more than {} MiB", STDOUT_LIMIT >> 20),
        }
    }
}

/// A finished run. Its text is the program's own: see `terminal::safe`.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub end: End,
    pub stdout: Vec<u8>,
    /// The start of stderr, which is shown but never compared.
    pub stderr: Vec<u8>,
}

impl Outcome {
    /// The same end and the same stdout bytes.
    pub fn same_as(&self, other: &Self) -> bool {
        self.end == other.end && self.stdout == other.stdout
    }

    /// The same end and the same lines, each as often, in any order.
    pub fn same_in_any_order(&self, other: &Self) -> bool {
        self.end == other.end && self.sorted_lines() == other.sorted_lines()
    }

    /// The run, as `--json` reports give it.
    pub fn document(&self) -> serde_json::Value {
        serde_json::json!({
            "end": self.end,
            "stdout": String::from_utf8_lossy(&self.stdout),
            "stderr": String::from_utf8_lossy(&self.stderr),
        })
    }

    fn sorted_lines(&self) -> Vec<&[u8]> {
        let mut lines: Vec<_> = self.stdout.split_inclusive(|&byte| byte == b'\n').collect();
        lines.sort_unstable();
        lines
    }
}
