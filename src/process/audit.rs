//! Comparing the core's lists with the island's view and the kernel's dispositions.

use std::fmt;

use super::trace::Record;
use super::{Core, Process};
use crate::Event;
use crate::sys::dispositions::{self, Disposition};

/// One disagreement that [`Process::audit`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Whose list or disposition it concerns.
    pub event: Event,
    /// What is wrong.
    pub problem: Problem,
}

/// A way in which the three views of an event can disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Problem {
    /// Only one of the core and `process.rawListeners` had a registration. They agree again now.
    ListsDiffered,
    /// Someone else has put a handler of their own, or none, in the place of ours.
    HandlerReplaced,
    /// The signal is caught and has no listener, so it is swallowed.
    CaughtWithoutListener,
    /// The signal has listeners and is not caught, so they will not hear it.
    ListenerNotArmed,
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::ListsDiffered => "its list was edited without going through process's methods",
            Self::HandlerReplaced => "someone else replaced its handler",
            Self::CaughtWithoutListener => "it is caught with no listener, so it is swallowed",
            Self::ListenerNotArmed => "it has listeners but is not caught",
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.event, self.problem)
    }
}

impl Process {
    /// Compares the core's lists, `process.rawListeners` and the kernel's dispositions.
    /// The findings also go into the trace.
    #[must_use]
    pub fn audit(self) -> Vec<Finding> {
        self.0.audit()
    }
}

impl Core {
    pub(super) fn audit(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        Event::all().for_each(|event| self.audit_event(event, &mut findings));
        findings
    }

    pub(super) fn audit_event(&self, event: Event, findings: &mut Vec<Finding>) {
        let mut report = |problem: Problem| {
            self.record(|| Record::Audit { event, problem, detail: problem.to_string() });
            findings.push(Finding { event, problem });
        };
        if self.view_of(event).is_some_and(|view| view.reconcile(event) > 0) {
            report(Problem::ListsDiffered);
        }
        let Event::Signal(signal) = event else { return };
        match (self.signals.is_armed(signal), self.listeners.len(event) > 0) {
            (true, _) if dispositions::current(signal.number()) != Disposition::Caught => {
                report(Problem::HandlerReplaced);
            }
            (true, false) => report(Problem::CaughtWithoutListener),
            (false, true) => report(Problem::ListenerNotArmed),
            _ => {}
        }
    }
}
