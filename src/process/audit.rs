//! Comparing the core's lists with `process`'s and with the kernel's dispositions.

use std::cell::Cell;

use super::owner::{Process, owned_state};
use super::trace::{self, Record};
use super::{listeners, signals};
use crate::state::audit::{Finding, Problem};
use crate::sys::dispositions::{self, Disposition};
use crate::sys::handler::Inbox;
use crate::{Event, Signal};

#[derive(Default)]
struct State {
    overflow_recorded: Cell<u64>,
}
owned_state!();

impl Process {
    /// Compares the core's lists, `process.rawListeners` and the kernel's dispositions.
    /// The findings also go into the trace.
    #[must_use]
    pub fn audit(self) -> Vec<Finding> {
        all()
    }
}

pub(super) fn all() -> Vec<Finding> {
    Event::all().flat_map(of_event).collect()
}

pub(super) fn of_event(event: Event) -> Vec<Finding> {
    let differed = listeners::reconcile(event).then_some(Problem::ListsDiffered);
    let miscaught = if let Event::Signal(signal) = event { of_signal(signal) } else { None };
    let report = |problem: Problem| {
        trace::record(|| Record::Audit { event, problem, detail: problem.to_string() });
        Finding { event, problem }
    };
    differed.into_iter().chain(miscaught).map(report).collect()
}

fn of_signal(signal: Signal) -> Option<Problem> {
    match (signals::armed_since(signal).is_some(), listeners::count(signal.into()) > 0) {
        (true, _) if dispositions::current(signal.number()) != Disposition::Caught => {
            Some(Problem::HandlerReplaced)
        }
        (true, false) => Some(Problem::CaughtWithoutListener),
        (false, true) => Some(Problem::ListenerNotArmed),
        _ => None,
    }
}

/// Traces the signals that found the queue full since the last call.
pub(super) fn record_overflow() {
    let total = Inbox::get().queue.overflow();
    let count = total - state().overflow_recorded.replace(total);
    if count > 0 {
        trace::record(|| Record::Overflow { count });
    }
}

/// Traces the signals that the process leaves unheard when it ends.
pub(super) fn record_undelivered() {
    record_overflow();
    while let Some(Ok(signal)) = Inbox::get().take().map(|delivery| Signal::from_number(delivery.number)) {
        trace::record(|| Record::Drop { event: signal.into(), reason: "exit" });
    }
}
