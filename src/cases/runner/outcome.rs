//! What one run of a program gave.

use std::fmt;
use std::time::Duration;

use nix::sys::signal::Signal;
use serde::{Deserialize, Serialize};

use super::client::Answer;
use super::script::Step;

/// A run that prints more than this on stdout is stopped.
pub const STDOUT_LIMIT: usize = 16 << 20;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "kebab-case")]
pub enum End {
    Exited(i32),
    Signaled(i32),
    #[default]
    TimedOut,
    TooMuchOutput,
    /// A step failed, and it did not end by itself.
    Stopped,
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
            Self::Stopped => write!(f, "was still running"),
            Self::TooMuchOutput => write!(f, "printed more than {} MiB", STDOUT_LIMIT >> 20),
        }
    }
}

/// How a run left its terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum TerminalState {
    Restored,
    /// Lines cannot be edited, or Ctrl-C raises no signal.
    Raw,
    NoEcho,
}

impl fmt::Display for TerminalState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Restored => "left the terminal in order",
            Self::Raw => "left the terminal raw",
            Self::NoEcho => "left the terminal without echo",
        })
    }
}

/// The step that a script had not finished when its run was over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stuck {
    /// Counted from 1.
    pub number: usize,
    pub step: Step,
    /// Why it failed, or what it had seen. Any further lines are a command's output.
    pub reason: Option<String>,
}

/// What the steps of a run did and saw. Times count from its start.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub steps_done_at: Vec<Duration>,
    pub signals: Vec<(Signal, Duration)>,
    /// Until the program ended, or we gave up on it.
    pub lasted: Duration,
    /// The time after the first signal, if that is what it did not end within.
    pub overdue: Option<Duration>,
    /// The case's port, if it has one.
    pub port: Option<u16>,
    /// All that it listened on after the last `idle` step.
    pub ports: Vec<u16>,
    /// One for each `response` step, with the request's name.
    pub answers: Vec<(String, Answer)>,
}

impl Record {
    pub fn after_first_signal(&self) -> Option<Duration> {
        self.signals.first().map(|&(_, at)| self.lasted.saturating_sub(at))
    }

    /// What is compared of the answers. Headers hold dates.
    pub fn statuses_and_bodies(&self) -> impl Iterator<Item = (u16, &[u8])> {
        self.answers.iter().map(|(_, answer)| (answer.status, &answer.body[..]))
    }
}

/// A finished run. Its text is the program's own: see `terminal::safe`.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub end: End,
    pub stdout: Vec<u8>,
    /// The start of stderr, which is never compared with another run's.
    pub stderr: Vec<u8>,
    /// `None` unless the run ended on a terminal.
    pub terminal: Option<TerminalState>,
    /// The names of the descendants that outlived a run with a script.
    pub left_running: Vec<String>,
    pub stuck: Option<Stuck>,
    pub record: Box<Record>,
}

impl Outcome {
    /// Whether the program ended, and all the steps were played.
    pub fn is_complete(&self) -> bool {
        matches!(self.end, End::Exited(_) | End::Signaled(_)) && self.stuck.is_none()
    }

    /// The same ending and the same stdout bytes.
    pub fn same_as(&self, other: &Self) -> bool {
        self.ends_like(other) && self.stdout == other.stdout
    }

    /// The same ending and the same lines, each as often, in any order.
    pub fn same_in_any_order(&self, other: &Self) -> bool {
        self.ends_like(other) && self.sorted_lines() == other.sorted_lines()
    }

    /// The run, as `--json` reports give it.
    pub fn document(&self) -> serde_json::Value {
        serde_json::json!({
            "end": self.end,
            "stdout": String::from_utf8_lossy(&self.stdout),
            "stderr": String::from_utf8_lossy(&self.stderr),
            "terminal": self.terminal.map(<&str>::from),
            "left_running": self.left_running,
            "unfinished_step": self.stuck.as_ref().map(|stuck| stuck.number),
            "step_failure": self.stuck.as_ref().and_then(|stuck| stuck.reason.as_ref()),
        })
    }

    fn ends_like(&self, other: &Self) -> bool {
        (self.end, self.terminal, self.left_running.len(), &self.stuck)
            == (other.end, other.terminal, other.left_running.len(), &other.stuck)
            && self.record.statuses_and_bodies().eq(other.record.statuses_and_bodies())
    }

    fn sorted_lines(&self) -> Vec<&[u8]> {
        let mut lines: Vec<_> = self.stdout.split_inclusive(|&byte| byte == b'\n').collect();
        lines.sort_unstable();
        lines
    }
}
