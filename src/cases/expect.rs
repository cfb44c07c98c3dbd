//! The result that a case file states.

use super::pattern;
use crate::cases::runner::{End, Outcome, TerminalState};

/// A run is judged on the fields that are there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expectation {
    pub end: Option<End>,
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
            end: Some(outcome.end),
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
        Self {
            end: self.end.and(Some(outcome.end)),
            stdout: self.stdout.as_ref().map(|text| pattern::updated(text, &outcome.stdout)),
            stderr: self.stderr.as_ref().map(|text| pattern::updated(text, &outcome.stderr)),
            terminal: self.terminal.and(outcome.terminal),
            left_running: self.left_running.and(Some(outcome.left_running.len())),
        }
    }
}
