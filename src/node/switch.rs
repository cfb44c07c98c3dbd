//! The switch: each part of the process's state is connected to a Node that has just loaded.
//!
//! The order matters in four places, which are numbered below. `tests/process/switch.rs` has a test
//! for each. The other parts only note the connection, and may come in any order.

use super::gate::Node;
use super::protocol::Entry;
use super::{for_requests, interrupts};
use crate::Event;
use crate::process::trace::{self, Record};
use crate::process::{
    contexts, event_loop, exit, holders, immediates, jobs, listeners, liveness, orphans, output, rejections,
    signals, timers, uncaught, watches,
};

/// 1: this comes before any of the program's JavaScript, so that a module which `--require` loads
/// finds the native listeners and the exit code.
pub(super) fn connect_state(node: &'static Node) {
    contexts::connect(node);
    signals::connect(node);
    listeners::connect(node);
    exit::connect(node);
    uncaught::connect(node);
    output::connect(node);
    holders::connect(node);
}

/// 2: this comes after Node's start-up, which ends in a checkpoint. That would run native jobs in the
/// middle of the call that loads Node.
pub(super) fn connect_work(node: &'static Node) {
    if !node.is_whole_program() {
        node.tell(Entry::AllowInterrupts, &[]);
        interrupts::set_entry(Some(node.table().terminate));
        // 3: the request that loads Node enters its async context only once loading is over, after the
        // timers have moved. Otherwise they would be that request's, and be stopped with it.
        for_requests::connect(node);
    }
    orphans::connect(node);
    event_loop::connect(node);
    liveness::connect(node);
    let (timers, watches) = (timers::connect(node), watches::connect(node));
    if !node.is_whole_program() {
        trace::record(|| Record::Switch {
            phase: event_loop::phase(),
            ticks: jobs::waiting().0,
            microtasks: jobs::waiting().1,
            immediates: immediates::waiting(),
            timers,
            watches,
            listeners: Event::all().map(listeners::count).sum(),
        });
    }
    // 4: from here on each call into Node shares the waiting jobs, so this precedes the call that loaded
    // Node. Their places are then ahead of all that it queues.
    immediates::connect(node);
    jobs::connect(node);
    rejections::connect(node);
}
