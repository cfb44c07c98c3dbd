//! Rejected native promises that have no handler yet.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::held::Held;
use super::listener::Emitted;
use super::listeners;
use super::owner::{Link, owned_state};
use super::thrown::Thrown;
use super::uncaught::{self, Interrupted};
use crate::Event;
use crate::state::exit::Origin;

pub(crate) trait NodeRejections {
    /// Makes a rejected island promise, so that Node does the reporting.
    fn mirror(&self, reason: &Thrown) -> Option<Held>;
    fn mark_handled(&self, mirror: &Held);
    /// Reports a rejection that is already known to be unhandled. The error is a listener's throw.
    fn report_unhandled(&self, reason: &Thrown) -> Result<(), Thrown>;
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeRejections>,
    pending: RefCell<Vec<Rc<Rejection>>>,
}
owned_state!();

pub(crate) struct Rejection {
    reason: Thrown,
    handled: Cell<bool>,
    /// The island promise that stands for this one once Node is loaded.
    mirror: Cell<Option<Held>>,
}

impl Rejection {
    /// It is reported after the next checkpoint, unless `mark_handled` comes first.
    pub fn track(reason: Thrown) -> Rc<Self> {
        let handled = Cell::new(reason.is_interruption());
        let rejection = Rc::new(Self { reason, handled, mirror: Cell::new(None) });
        state().pending.borrow_mut().push(Rc::clone(&rejection));
        state().node.get().into_iter().for_each(leave_to_node);
        rejection
    }

    pub fn mark_handled(&self) {
        self.handled.set(true);
        if let (Some(mirror), Some(node)) = (self.mirror.take(), state().node.get()) {
            node.mark_handled(&mirror);
        }
    }
}

pub(crate) fn connect(node: &'static dyn NodeRejections) {
    state().node.connect(node);
    leave_to_node(node);
}

fn take_unhandled() -> Vec<Rc<Rejection>> {
    state().pending.take().into_iter().filter(|rejection| !rejection.handled.get()).collect()
}

fn leave_to_node(node: &dyn NodeRejections) {
    take_unhandled().iter().for_each(|rejection| rejection.mirror.set(node.mirror(&rejection.reason)));
}

#[inline]
pub(super) fn any() -> bool {
    !state().pending.borrow().is_empty()
}

/// As in Node, the whole batch is reported with no job in between, and a listener's throw loses the
/// rest of it.
pub(super) fn report() -> Result<(), Interrupted> {
    take_unhandled().iter().try_for_each(|rejection| uncaught::survive(report_one(&rejection.reason)))
}

fn report_one(reason: &Thrown) -> Result<(), Thrown> {
    if let Some(node) = state().node.get() {
        return node.report_unhandled(reason);
    }
    if !listeners::emit(Event::UnhandledRejection, &Emitted::Rejection(reason.clone()))? {
        uncaught::report(&as_error(reason), Origin::UnhandledRejection);
    }
    Ok(())
}

fn as_error(reason: &Thrown) -> Thrown {
    if !reason.name().is_empty() {
        return reason.clone();
    }
    Thrown::new(format!("a promise was rejected with \"{reason}\" and had no handler"))
        .with_name("UnhandledPromiseRejection")
        .with_code("ERR_UNHANDLED_REJECTION")
}
