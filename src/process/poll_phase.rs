//! The poll phase's native work, in Node's order: descriptors, deferred callbacks, then signals and
//! children's ends as they arrived. The native loop and Node's both go through these steps.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::Duration;

use super::contexts::{self, Context};
use super::descriptors::{self, Token};
use super::job::Job;
use super::liveness::Keepalive;
use super::owner::{Process, owned_state};
use super::thrown::Outcome;
use super::watches::{self, Interest};
use super::{
    callbacks, children, deliveries, immediates, mailbox, orphans, output, requests, signals, sources,
};
use crate::Signal;
use crate::state::liveness::Patience;
use crate::sys::handler::Inbox;

#[derive(Default)]
struct State {
    deferred: RefCell<VecDeque<(Context, Job, Keepalive)>>,
    /// How many deferred callbacks were queued before this phase.
    deferred_due: Cell<usize>,
    /// Where the queue ended when libuv began to report its children. Later signals wait a turn.
    read_limit: Cell<Option<u64>>,
    /// Whether signals were waiting when the poll returned. Later ones wait a turn.
    signals_due: Cell<bool>,
    children_due: Cell<bool>,
}
owned_state!();

impl Process {
    /// Runs a callback in the next poll phase, where Node runs the completion of a file operation.
    pub fn defer<O: Outcome>(self, callback: impl FnOnce() -> O + 'static) {
        let deferred = (contexts::capture(), Job::new(callback), Keepalive::holding());
        state().deferred.borrow_mut().push_back(deferred);
    }
}

/// Whether the program's first poll phase has begun.
pub(crate) fn has_begun() -> bool {
    requests::turns() > 0
}

#[inline]
fn has_signals() -> bool {
    Inbox::get().peek().is_some()
}

/// Whether the signal handler or another thread has left something.
#[inline]
pub(super) fn has_news() -> bool {
    has_signals() || mailbox::any() || children::were_signalled() || orphans::were_signalled()
}

/// How long native I/O lets the next poll block.
#[inline]
pub(super) fn patience() -> Patience {
    sources::read().unless(signals::is_closing() || !state().deferred.borrow().is_empty() || has_news())
}

/// Whether the core's epoll holds more than the wake-up descriptor.
#[inline]
pub(super) fn has_descriptors() -> bool {
    watches::any() || children::any() || output::is_waiting()
}

#[inline]
pub(super) fn begin() {
    let state = state();
    requests::count_turn();
    state.deferred_due.set(state.deferred.borrow().len());
    state.signals_due.set(has_signals());
}

/// Waits on the core's epoll, and calls `woken`. Runs watches, and notes the rest for `finish`.
pub(super) fn poll(timeout: Option<Duration>, woken: fn()) {
    let note_signals = || {
        woken();
        state().signals_due.update(|due| due || has_signals());
    };
    descriptors::wait(timeout, note_signals, |token, flags| match token {
        Token::Wake => {}
        Token::Children => state().children_due.set(true),
        Token::Output(fd) => output::on_writable(fd).into_iter().for_each(|job| callbacks::run(&None, job)),
        Token::Watch { fd, id } => watches::dispatch(fd, Some(id), Interest::from_flags(flags)),
    });
}

/// The work that Node does before it reads its signal pipe.
#[inline]
fn run_completions() {
    sources::dispatch_due();
    for _ in 0..state().deferred_due.take() {
        let deferred = state().deferred.borrow_mut().pop_front();
        deferred.into_iter().for_each(|(context, job, _)| callbacks::run(&context, job));
    }
    mailbox::read(|message| callbacks::run(&None, Job::new(message)));
}

#[inline]
pub(super) fn finish() {
    run_completions();
    let children_due = state().children_due.take() || children::were_signalled();
    if state().signals_due.take() || children_due {
        // A child's SIGCHLD is sure to have been sent only once it can be reaped.
        if children_due && signals::is_armed(Signal::CHLD) {
            children::reap();
        }
        deliveries::dispatch(state().read_limit.take(), Some(children::reap_and_report));
    }
    if orphans::were_signalled() {
        orphans::reap();
    }
}

/// Node's loop is about to poll. Returns how long it may block.
pub(crate) fn before_node_polls() -> Patience {
    // A stale wake-up would pass for a signal that came before the poll returned.
    Inbox::get().cancel_wake();
    Inbox::get().queue.fall_asleep();
    let patience = patience().unless(immediates::hold_loop());
    begin();
    patience
}

/// Node's loop has found the core's epoll readable.
pub(crate) fn serve_descriptors() {
    poll(Some(Duration::ZERO), || ());
}

/// libuv is about to report its children, so whatever arrived before their ends goes first.
/// Says whether native children have ended too.
pub(crate) fn before_island_children() -> bool {
    run_completions();
    state().read_limit.update(|limit| limit.or(Some(Inbox::get().queue.end())));
    deliveries::dispatch(state().read_limit.get(), None);
    state().children_due.set(true);
    children::reap()
}
