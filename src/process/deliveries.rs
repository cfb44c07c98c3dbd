//! Turning the signals that wait in the queue into emits.

use super::job::Job;
use super::listener::Emitted;
use super::trace::{self, Record};
use super::{audit, callbacks, listeners, signals};
use crate::state::reports::{Report, Reports};
use crate::sys::handler::{Delivery, Inbox};
use crate::{Event, Signal};

/// Emits the deliveries before the position `limit`, or all that wait.
///
/// `children` runs at the point where the first child ended, or last. With `None`, this stops at
/// that point.
pub(super) fn dispatch(limit: Option<u64>, children: Option<fn()>) {
    audit::record_overflow();
    let (inbox, mut reports) = (Inbox::get(), Reports::default());
    loop {
        let end = limit.unwrap_or_else(|| inbox.queue.end());
        let waiting = |first: Delivery| (end.saturating_sub(first.position), first.behind_child);
        let (count, behind_child) = inbox.peek().map_or((0, false), waiting);
        match (reports.next(count, behind_child), children) {
            (Some(Report::Signal), _) => inbox.take().iter().for_each(deliver),
            (Some(Report::Children), Some(report)) => report(),
            _ => return,
        }
    }
}

fn deliver(delivery: &Delivery) {
    let first_name = Signal::from_number(delivery.number).expect("the handler queues only signals");
    let hears = |&name: &Signal| signals::armed_since(name).is_some_and(|since| since <= delivery.position);
    if first_name.all_names().filter(hears).map(emit).count() == 0 {
        trace::record(|| Record::Drop { event: first_name.into(), reason: "disarmed" });
    }
}

fn emit(signal: Signal) {
    let event = Event::Signal(signal);
    if trace::is_on() {
        audit::of_event(event);
        trace::record_lazily(true, || Record::Delivery { event });
    }
    match listeners::node_with(event) {
        Some(node) => node.deliver(signal),
        None => callbacks::run(
            &None,
            Job::new(move || listeners::emit(event, &Emitted::Signal(signal)).map(drop)),
        ),
    }
}
