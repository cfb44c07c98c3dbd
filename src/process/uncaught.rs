//! Where a throw goes that escapes a native job.

use super::job::Job;
use super::listener::Emitted;
use super::owner::{Link, owned_state};
use super::thrown::Thrown;
use super::trace::{self, Record};
use super::{exit, immediates, listeners};
use crate::Event;
use crate::state::exit::{HANDLER_FAILED, Origin};

pub(crate) trait NodeUncaught {
    /// Returns only if a listener handled the error.
    fn report(&self, thrown: &Thrown, origin: Origin);
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeUncaught>,
}
owned_state!();

/// A listener handled a throw, and Node abandons whatever it was draining.
pub(crate) struct Interrupted;

pub(crate) fn connect(node: &'static dyn NodeUncaught) {
    state().node.connect(node);
}

/// Reports a throw as uncaught. Returns only if there was none, or a listener handled it.
#[inline]
pub(crate) fn survive(ran: Result<(), Thrown>) -> Result<(), Interrupted> {
    ran.map_err(|thrown| {
        report(&thrown, Origin::UncaughtException);
        Interrupted
    })
}

/// Returns only if a listener handled the error.
#[cold]
pub(crate) fn report(thrown: &Thrown, origin: Origin) {
    if thrown.is_interruption() {
        return;
    }
    if let Some(node) = state().node.get() {
        return node.report(thrown, origin);
    }
    trace::record(|| Record::Uncaught { origin, message: thrown.message(), site: None });
    match listeners::emit(Event::UncaughtException, &Emitted::Exception(thrown.clone(), origin)) {
        // Node's own immediate, which makes the loop drain what the throw left queued.
        Ok(true) => _ = immediates::queue(Job::new(|| ())),
        Ok(false) => exit::crash(thrown),
        Err(second) => exit::report_and_finish(&second, HANDLER_FAILED),
    }
}
