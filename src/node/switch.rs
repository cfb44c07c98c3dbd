//! The switch: each part of the process's state is connected to a Node that has just loaded.

use super::gate::Node;
use super::interrupts;
use super::protocol::Entry;
use crate::Event;
use crate::process::trace::{self, Record};
use crate::process::{
    contexts, event_loop, exit, foreign_exit, holders, immediates, jobs, listeners, liveness, orphans,
    output, rejections, signals, timers, uncaught, watches,
};

/// Before any of the program's JavaScript runs, Node gets the listeners and the exit state.
pub(super) fn connect_state(node: &'static Node) {
    contexts::connect(node);
    signals::connect(node);
    listeners::connect(node);
    exit::connect(node);
    uncaught::connect(node);
    output::connect(node);
    holders::connect(node);
}

/// Once Node has drained its own start-up work, pending native work takes its places.
pub(super) fn connect_work(node: &'static Node) {
    if !node.is_whole_program() {
        node.tell(Entry::AllowInterrupts, &[]);
        interrupts::set_entry(Some(node.table().terminate));
        foreign_exit::INTERRUPT.get_or_init(|| interrupts::stop);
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
    immediates::connect(node);
    jobs::connect(node);
    rejections::connect(node);
}
