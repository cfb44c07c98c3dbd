//! The result that a case file states.

use std::fmt;
use std::time::Duration;

use super::pattern;
use crate::cases::runner::{End, Outcome, TerminalState};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exactly(End),
    /// As a shell gives them: 128 + n also stands for death by signal n.
    AnyStatus(Vec<i32>),
}

impl Ending {
    pub fn allows(&self, end: End) -> bool {
        match (self, end) {
            (Self::Exactly(stated), _) => *stated == end,
            (Self::AnyStatus(statuses), End::Exited(status)) => statuses.contains(&status),
            (Self::AnyStatus(statuses), End::Signaled(signal)) => statuses.contains(&(128 + signal)),
            (Self::AnyStatus(_), _) => false,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(end) => end.fmt(f),
            Self::AnyStatus(statuses) => {
                write!(
                    f,
                    "ended with {}",
                    statuses.iter().map(i32::to_string).collect::<Vec<_>>().join(" or ")
                )
            }
        }
    }
}

/// A run is judged on the fields that are there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expectation {
    pub end: Option<Ending>,
    /// The runner sees to this: a run that takes longer after its first signal times out.
    pub within: Option<Duration>,
    pub stdout: Option<String>,
    pub stderr: Option<String>,
    pub terminal: Option<TerminalState>,
    pub left_running: Option<usize>,
}

impl Expectation {
    /// All that is worth stating about a run.
    pub fn of(outcome: &Outcome) -> Self {
        let text = |bytes: &[u8]| pattern::updated("", bytes);
        Self {
            end: Some(Ending::Exactly(outcome.end)),
            within: None,
            stdout: Some(text(&outcome.stdout)),
            stderr: Some(text(&outcome.stderr)).filter(|text| !text.is_empty()),
            terminal: outcome.terminal,
            left_running: Some(outcome.left_running.len()),
        }
    }

    pub fn states_nothing(&self) -> bool {
        *self == Self::default()
    }

    pub fn is_met_by(&self, outcome: &Outcome) -> bool {
        outcome.is_complete() && self.updated(outcome) == *self
    }

    /// The same fields, changed as little as it takes for `outcome` to meet them.
    pub fn updated(&self, outcome: &Outcome) -> Self {
        let ending =
            |stated: Ending| if stated.allows(outcome.end) { stated } else { Ending::Exactly(outcome.end) };
        Self {
            end: self.end.clone().map(ending),
            within: self.within,
            stdout: self.stdout.as_ref().map(|text| pattern::updated(text, &outcome.stdout)),
            stderr: self.stderr.as_ref().map(|text| pattern::updated(text, &outcome.stderr)),
            terminal: self.terminal.and(outcome.terminal),
            left_running: self.left_running.and(Some(outcome.left_running.len())),
        }
    }
}
