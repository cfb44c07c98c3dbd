//! The event loop. Its phases are native until Node loads, and libuv's from the next one on.

use std::cell::Cell;
use std::sync::atomic::Ordering;
use std::task::Poll;
use std::time::Duration;

use super::listener::Emitted;
use super::owner::{Link, Process, owned_state};
use super::thrown::{Outcome, Thrown, guarded};
use super::uncaught::survive;
use super::{
    callbacks, exit, foreign_exit, immediates, listeners, liveness, poll_phase, signals, sources, timers,
};
use crate::Event;
use crate::state::checkpoint::Queue;
use crate::state::liveness::Patience;
use crate::state::phases::{Phase, Step};
use crate::sys::handler::Inbox;

pub(crate) trait NodeLoop {
    /// Whether the work of either side holds the loop.
    fn is_alive(&self) -> bool;
    /// Whether the native code that is running was called by JavaScript.
    fn is_calling(&self) -> bool;
    /// The poll, check and timers phases, even if nothing holds the loop.
    fn run_turn(&self);
    fn run_check_phase(&self);
    fn run_timers_phase(&self);
    fn emit_before_exit(&self);
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeLoop>,
    phase: Cell<Phase>,
    /// Whether the loop is running callbacks, under `run` or `dispatch`.
    busy: Cell<bool>,
}
owned_state!();

impl Process {
    /// Runs the loop until nothing holds it, then the exit sequence.
    ///
    /// The code before this call counts as the main body of a CommonJS script. This ends the whole
    /// process, so a test uses [`Remote`](crate::Remote) instead.
    ///
    /// # Panics
    /// If it is called from a callback that procstate runs.
    pub fn run(self) -> ! {
        self.run_from(Phase::Main)
    }

    /// Runs `main` as the main body, so that its throw is an uncaught exception; then the loop.
    ///
    /// # Panics
    /// If it is called from a callback that procstate runs.
    pub fn run_main<O: Outcome>(self, main: impl FnOnce() -> O) -> ! {
        take_control();
        _ = survive(guarded(|| main().into_result()));
        run_to_end(Phase::Main)
    }

    /// Like [`Process::run`], for a foreign loop that gives up control after one of its phases.
    ///
    /// # Panics
    /// If it is called from a callback that procstate runs.
    pub fn run_from(self, finished: Phase) -> ! {
        take_control();
        run_to_end(finished)
    }

    /// Runs a checkpoint and one poll phase, without blocking. Timers and immediates, and all of
    /// the island's I/O, run only under [`Process::run`] and [`Process::block_on`].
    ///
    /// Inside a callback that procstate runs, this does nothing.
    pub fn dispatch(self) {
        if is_busy() {
            return;
        }
        state().busy.set(true);
        exit::serve_other_thread();
        _ = callbacks::checkpoint();
        poll_phase::begin();
        poll_phase::serve_descriptors();
        poll_phase::finish();
        signals::end_turn();
        if poll_phase::patience() == Patience::NONE {
            Inbox::get().wake();
        }
        state().busy.set(false);
    }
}

pub(crate) fn connect(node: &'static dyn NodeLoop) {
    state().node.connect(node);
}

/// The native phase that is running, or ran last.
pub(crate) fn phase() -> Phase {
    state().phase.get()
}

/// Whether a callback that procstate or Node runs is on the stack.
pub(crate) fn is_busy() -> bool {
    state().busy.get() || state().node.get().is_some_and(NodeLoop::is_calling)
}

pub(crate) fn take_control() {
    assert!(!is_busy(), "the event loop is already running");
    state().busy.set(true);
    foreign_exit::LOOP_IS_RUNNING.store(true, Ordering::Relaxed);
    Inbox::get().queue.stay_awake();
}

/// Runs whole turns, and calls `poll` between them until it is ready. Something must hold the loop.
pub(super) fn run_until<T>(mut poll: impl FnMut() -> Poll<T>) -> T {
    struct Control;
    impl Drop for Control {
        fn drop(&mut self) {
            state().busy.set(false);
            foreign_exit::LOOP_IS_RUNNING.store(false, Ordering::Relaxed);
            Inbox::get().queue.fall_asleep();
        }
    }
    take_control();
    let (_given_back, mut step) = (Control, Step::FirstTimers);
    loop {
        if matches!(step, Step::FirstTimers | Step::Poll)
            && let Poll::Ready(output) = poll()
        {
            return output;
        }
        step = run_step(step).next(|| true);
    }
}

#[inline]
fn is_alive() -> bool {
    sources::read();
    state().node.get().map_or_else(liveness::is_held, NodeLoop::is_alive)
}

fn run_to_end(finished: Phase) -> ! {
    _ = callbacks::drain(if finished == Phase::Module { Queue::Microtasks } else { Queue::Ticks });
    let mut step = Step::after(finished, is_alive);
    loop {
        step = run_step(step).next(is_alive);
    }
}

/// Returns the last step that it ran, as Node runs a whole turn at a time.
#[inline]
fn run_step(step: Step) -> Step {
    exit::serve_other_thread();
    let State { node, phase, .. } = state();
    match (step, node.get()) {
        (Step::FirstTimers | Step::Timers, Some(node)) => node.run_timers_phase(),
        (Step::FirstTimers | Step::Timers, None) => {
            phase.set(Phase::Timers);
            timers::run_phase();
        }
        (Step::Poll, Some(node)) => {
            node.run_turn();
            return Step::Timers;
        }
        (Step::Poll, None) => {
            phase.set(Phase::Poll);
            run_poll_phase();
        }
        (Step::Check, _) => run_check_phase(),
        (Step::BeforeExit, Some(node)) => node.emit_before_exit(),
        (Step::BeforeExit, None) => {
            let code = Emitted::Code(exit::code().unwrap_or(0));
            after_listeners(listeners::emit(Event::BeforeExit, &code).map(drop));
        }
        (Step::Exit, _) => exit::end_naturally(after_listeners),
    }
    step
}

fn after_listeners(emitted: Result<(), Thrown>) {
    _ = survive(emitted).and_then(|()| callbacks::checkpoint());
}

#[inline]
fn run_poll_phase() {
    let patience = poll_phase::patience().unless(immediates::hold_loop());
    poll_phase::begin();
    let patience = patience.of_loop(liveness::is_held(), timers::until_next);
    if patience != Patience::NONE {
        Inbox::get().queue.fall_asleep();
        poll_phase::poll(patience.unless(poll_phase::has_news()).0, || Inbox::get().queue.stay_awake());
    } else if poll_phase::has_descriptors() {
        poll_phase::poll(Some(Duration::ZERO), || ());
    }
    poll_phase::finish();
}

#[inline]
fn run_check_phase() {
    let State { node, phase, .. } = state();
    if node.get().is_none() {
        phase.set(Phase::Check);
    }
    // What a handled throw left queued may add immediates to this phase.
    _ = callbacks::checkpoint();
    immediates::begin_phase();
    node.get().map_or_else(finish_check_phase, NodeLoop::run_check_phase);
}

/// Node's loop has polled, and has yet to run its immediates.
pub(crate) fn after_node_polled() {
    Inbox::get().queue.stay_awake();
    poll_phase::finish();
    immediates::begin_phase();
}

/// This follows Node's own check phase, so an island immediate that a native one queues waits a turn.
#[inline]
pub(crate) fn finish_check_phase() {
    callbacks::run_immediates();
    signals::end_turn();
}
