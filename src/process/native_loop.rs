//! The loop that runs until Node loads, with Node's phases, and the hand-off when it does.

use std::cell::Cell;
use std::time::Duration;

use super::engine::{Engine, Resume};
use super::thrown::guarded;
use super::{Core, Process};
use crate::Outcome;

/// The part of a turn that a program has just finished by itself, for [`Process::run_from`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Phase {
    /// The main body of a CommonJS script: ticks run before microtasks.
    #[default]
    Main,
    /// The main body of an ES module: microtasks run before ticks.
    Module,
    /// The timers that were due.
    Timers,
    /// One batch of I/O.
    Poll,
    /// The immediates.
    Check,
}

/// Keeps the process alive until it is dropped.
#[derive(Debug)]
#[must_use = "the process is held only until this is dropped"]
pub struct Hold(Process);

#[derive(Default)]
pub(crate) struct NativeLoop {
    pub(super) phase: Cell<Phase>,
    holds: Cell<usize>,
    /// Whether the loop is running callbacks, under `run` or `dispatch`.
    busy: Cell<bool>,
    running: Cell<bool>,
    /// Node closes a handle when it disarms a signal, which holds the loop to the end of a turn.
    pub(super) lingering: Cell<bool>,
    /// The close also waits until the handle's deliveries, the last at this position, are read.
    lingers_for: Cell<Option<u64>>,
}

impl NativeLoop {
    #[inline]
    pub fn is_held(&self) -> bool {
        self.holds.get() > 0
    }

    pub fn is_running(&self) -> bool {
        self.running.get()
    }
}

impl Process {
    /// Runs the loop until nothing holds it, then the exit sequence.
    ///
    /// The code before this call counts as the main body of a CommonJS script.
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
        self.0.take_control();
        _ = self.0.survive(guarded(|| main().into_result()));
        _ = self.0.checkpoint();
        self.0.run_to_end(Resume::Start)
    }

    /// Like [`Process::run`], for a foreign loop that gives up control after one of its phases.
    ///
    /// # Panics
    /// If it is called from a callback that procstate runs.
    pub fn run_from(self, finished: Phase) -> ! {
        self.0.take_control();
        _ = self.0.drain(finished == Phase::Module);
        self.0.run_to_end(match finished {
            Phase::Main | Phase::Module => Resume::Start,
            Phase::Timers => Resume::NextTurn,
            Phase::Poll => Resume::Check,
            Phase::Check => Resume::Timers,
        })
    }

    /// Keeps the process alive, for example while it waits only for a signal or another thread.
    pub fn hold(self) -> Hold {
        self.0.native_loop.holds.update(|count| count + 1);
        self.0.link.io_stale.set(true);
        Hold(self)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let core = self.0.0;
        core.native_loop.holds.update(|count| count - 1);
        core.link.io_stale.set(true);
    }
}

impl Core {
    /// Whether a callback that procstate or Node runs is on the stack.
    pub fn is_busy(&self) -> bool {
        self.native_loop.busy.get() || self.link.requests_open.get() > 0
    }

    pub(super) fn outside_callbacks(&self, run: impl FnOnce()) {
        if !self.is_busy() {
            self.native_loop.busy.set(true);
            run();
            self.native_loop.busy.set(false);
        }
    }

    pub fn take_control(&self) {
        assert!(!self.is_busy(), "the event loop is already running");
        self.native_loop.busy.set(true);
        self.native_loop.running.set(true);
        self.inbox.queue.stay_awake();
    }

    pub(super) fn linger(&self, last_delivery: Option<u64>) {
        self.native_loop.lingers_for.update(|other| other.max(last_delivery));
        if !self.native_loop.lingering.replace(true) {
            self.link.io_stale.set(true);
        }
    }

    #[inline]
    pub fn after_check(&self) {
        let NativeLoop { lingering, lingers_for, .. } = &self.native_loop;
        let is_unread = |last| self.inbox.queue.peek().is_some_and(|(first, _)| first <= last);
        if lingering.get() && !lingers_for.get().is_some_and(is_unread) {
            lingering.set(false);
            self.link.io_stale.set(true);
        }
    }

    #[inline]
    pub(super) fn is_alive(&'static self) -> bool {
        self.immediates.hold_loop() || self.timers.hold_loop() || self.io_demand().alive
    }

    fn run_to_end(&'static self, mut from: Resume) -> ! {
        loop {
            if let Some(rest) = self.run_natively(from)
                && let Some(engine) = self.engine()
            {
                self.link.io_stale.set(true);
                self.depart();
                engine.run_loop(rest);
            }
            self.emit_before_exit();
            self.depart();
            if !self.engine().map_or_else(|| self.is_alive(), Engine::is_alive) {
                self.end_naturally();
            }
            from = Resume::Start;
        }
    }

    /// Returns where Node's loop must go on, or `None` when nothing holds the loop.
    fn run_natively(&'static self, mut next: Resume) -> Option<Resume> {
        let phase = &self.native_loop.phase;
        while self.engine().is_none() {
            next = match next {
                Resume::Start | Resume::NextTurn if !self.is_alive() => return None,
                // libuv decides on the first turn before it runs these timers.
                Resume::Start => {
                    phase.set(Phase::Timers);
                    self.run_timers_phase();
                    Resume::Poll
                }
                Resume::NextTurn | Resume::Poll => {
                    phase.set(Phase::Poll);
                    self.run_poll_phase();
                    Resume::Check
                }
                Resume::Check => {
                    phase.set(Phase::Check);
                    if !self.run_check_phase() {
                        return Some(Resume::Check);
                    }
                    self.after_check();
                    Resume::Timers
                }
                Resume::Timers => {
                    phase.set(Phase::Timers);
                    self.run_timers_phase();
                    Resume::NextTurn
                }
            };
        }
        Some(next)
    }

    #[inline]
    fn run_poll_phase(&'static self) {
        let demand = self.io_demand();
        self.begin_poll();
        let hurried = demand.ready || self.immediates.hold_loop();
        if !hurried && (demand.alive || self.timers.hold_loop()) {
            self.inbox.queue.fall_asleep();
            let timeout = demand.cap.into_iter().chain(self.timers.until_next()).min();
            self.poll_descriptors(if self.has_news() { Some(Duration::ZERO) } else { timeout });
        } else if self.has_descriptors() {
            self.poll_descriptors(Some(Duration::ZERO));
        }
        self.finish_poll();
    }
}
