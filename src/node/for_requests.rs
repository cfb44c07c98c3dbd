//! Node's side of time limits: naming a request in the async context, and looks at the running JavaScript.

use std::cell::Cell;
use std::sync::OnceLock;

use super::abi::{self, ScrNodeLooks};
use super::gate::Node;
use super::interrupts;
use super::protocol::{Entry, values};
use crate::process::requests::{self, NodeRequests};
use crate::process::{foreign_exit, mailbox, owner};
use crate::state::time_limits::{Context, Place, Verdict};

/// The bridges of runtime folders from the first release have none.
static LOOKS: OnceLock<&'static ScrNodeLooks> = OnceLock::new();

thread_local! {
    /// JavaScript that calls a slow native function in a loop is only ever found in our own scripts.
    /// So it is looked at again as it makes the next call.
    static IS_PURSUED: Cell<bool> = const { Cell::new(false) };
}

impl NodeRequests for Node {
    fn enter(&self, request: u64, is_limited: bool) -> bool {
        self.looks().is_some() && self.tell(Entry::EnterRequest, values![request, is_limited]).is_true()
    }

    fn leave(&self) {
        self.tell(Entry::EnterRequest, &[]);
    }
}

pub(super) fn connect(node: &'static Node) {
    node.looks().inspect(|&looks| _ = LOOKS.set(looks));
    requests::connect(node, ask_for_look);
    foreign_exit::INTERRUPT.get_or_init(|| stop_for_exit);
}

/// With async hooks on, Node aborts after a stop that was not prepared.
fn stop_for_exit() {
    extern "C" fn on_interrupt() {
        // An owner that was in native code may have got to the exit listeners by now.
        if let Some(looks) = LOOKS.get().filter(|_| foreign_exit::is_unserved()) {
            (looks.call)(Entry::PrepareToStop as u32, 0.0);
            interrupts::stop();
        }
    }
    match LOOKS.get() {
        Some(looks) => interrupts::while_node_runs(|| (looks.ask)(on_interrupt)),
        None => interrupts::stop(),
    }
}

fn ask_for_look() {
    extern "C" fn on_interrupt() {
        look(false);
    }
    if let Some(looks) = LOOKS.get() {
        return interrupts::while_node_runs(|| (looks.ask)(on_interrupt));
    }
    // An owner that is only idle turns its loop for this.
    mailbox::post(|| ());
    // The place is asked for only before a stop, while the owner cannot move on to another request.
    let stop = || {
        interrupts::stop();
        Place::Program
    };
    if requests::judge(Context::Unknown, stop) == Verdict::Stop {
        if !requests::is_any_running() {
            requests::fail_those_that_may_have_lost_jobs();
        }
        mailbox::post(recover);
    }
}

/// JavaScript is calling one of the program's native functions.
#[inline]
pub(super) fn before_native_function() {
    if IS_PURSUED.get() {
        look(true);
    }
}

/// It runs in the middle of JavaScript, and so past the gate.
#[cold]
fn look(is_calling_native: bool) {
    let Some(looks) = LOOKS.get().filter(|_| !owner::node_has_stopped()) else { return };
    let request = (looks.call)(Entry::RequestInContext as u32, 0.0) as u64;
    let found = Cell::new(Place::Program);
    let place = || {
        found.set(match (looks.place)(is_calling_native) {
            abi::IN_PROGRAM => Place::Program,
            abi::IN_NODE => Place::Node,
            abi::IN_LOADING => Place::Loading,
            _ => Place::Host,
        });
        found.get()
    };
    let verdict = requests::judge(Context::Of((request != 0).then_some(request)), place);
    IS_PURSUED.set(verdict == Verdict::Pursue);
    if verdict == Verdict::Stop {
        extern "C" fn on_job_unwound() {
            interrupts::resume();
        }
        (looks.call)(Entry::PrepareToStop as u32, u8::from(found.get() == Place::Loading).into());
        if !(looks.save_jobs)(on_job_unwound) {
            requests::fail_those_that_may_have_lost_jobs();
        }
        interrupts::stop();
        mailbox::post(recover);
    }
}

/// The checkpoint that follows this message runs the jobs that were saved.
fn recover() {
    Node::running().inspect(|node| node.tidy_after_interrupt());
}
