//! The switch, and native I/O on Node's loop after it.
#![cfg(feature = "node")]

use std::os::fd::RawFd;
use std::time::Duration;

use super::Core;
use super::engine::Engine;
use super::trace::Record;
use super::watches::Change;
use crate::{Event, Interest, Signal};

/// Handles that addons put on the loop get a real turn after this many empty ones.
pub(super) const SKIPPED_TURNS: usize = 64;

/// What Node's loop must do for native I/O.
pub(crate) struct IoState {
    pub alive: bool,
    pub ready: bool,
    pub cap: Option<Duration>,
    /// Whatever comes next is announced by a descriptor or by `Engine::io_changed`.
    pub quiet: bool,
}

impl Core {
    /// The first half of the switch, before any of the program's JavaScript runs: Node gets the
    /// listeners and the exit state. Jobs stay until Node has drained its own start-up work.
    pub fn share_state(&'static self, engine: &'static dyn Engine, runs_whole_program: bool) {
        self.link.placing.set(!runs_whole_program);
        self.connect(engine);
        if self.signals.needs_handler(Signal::CHLD) {
            self.rise_above_libuv();
        }
        for event in Event::all().filter(|event| event.exists_in_node()) {
            for entry in self.listeners.snapshot(event) {
                if let Some(listener) = &entry.target {
                    engine.show_registration(event, entry.id, entry.once, listener);
                }
            }
        }
        self.move_exit_state(engine, runs_whole_program);
        self.link.io_stale.set(true);
    }

    /// The second half: pending work takes its places in Node's queues.
    pub fn share_work(&'static self, engine: &'static dyn Engine) {
        let (timers, watches) = (self.place_timers(engine), self.place_watches());
        self.record(|| Record::Switch {
            phase: self.native_loop.phase.get(),
            ticks: self.ticks.unplaced(),
            microtasks: self.microtasks.unplaced(),
            immediates: self.immediates.unplaced(),
            timers,
            watches,
            listeners: Event::all().map(|event| self.listeners.len(event)).sum(),
        });
        self.link.placing.set(false);
        self.link.io_stale.set(true);
        self.depart();
        self.rejections.mirror(engine);
    }

    pub fn has_polled(&self) -> bool {
        self.poll.has_begun.get()
    }

    /// Native code has run for JavaScript, and a foreign loop may want something else by now.
    #[inline]
    pub fn suspect_sources(&self) {
        if self.sources.any() {
            self.link.io_stale.set(true);
        }
    }

    pub fn io_state(&'static self, before_poll: bool) -> IoState {
        if before_poll {
            // A stale one would pass for a signal that came before the poll returned.
            self.inbox.cancel_wake();
            self.inbox.queue.fall_asleep();
        }
        let demand = self.io_demand();
        if before_poll {
            self.begin_poll();
        }
        let quiet = before_poll && !demand.ready && !self.sources.any() && !self.poll.signals_due.get();
        IoState { alive: demand.alive, ready: demand.ready, cap: demand.cap, quiet }
    }

    pub fn take_io_changes(&self) -> Vec<Change> {
        self.watches.changes.take()
    }

    pub fn on_core_descriptor(&'static self) {
        self.poll_descriptors(Some(Duration::ZERO));
    }

    pub fn on_watched_descriptor(&'static self, fd: RawFd, ready: Interest) {
        self.dispatch_watch(fd, None, ready);
    }

    /// libuv is about to report its children, so whatever arrived before their ends goes first.
    /// Says whether native children have ended too.
    pub fn before_island_children(&'static self) -> bool {
        self.run_completions();
        self.poll.read_limit.update(|limit| limit.or(Some(self.inbox.queue.end())));
        self.dispatch_deliveries(None);
        self.report_children_later();
        self.children.any() && self.reap_children()
    }

    pub fn before_island_child(&'static self, pid: i32) {
        self.report_children(Some(pid));
    }

    pub fn after_poll(&'static self) {
        self.inbox.queue.stay_awake();
        self.finish_poll();
        // A signal that a listener has raised waits a turn, which need not be run if it is empty.
        for _ in 0..SKIPPED_TURNS {
            let Some(engine) = self.engine().filter(|_| self.has_deliveries()) else { break };
            self.depart();
            if self.native_loop.lingering.get() || !engine.is_alive() || !engine.turn_is_empty() {
                break;
            }
            self.read_sources();
            self.begin_poll();
            self.finish_poll();
        }
    }

    /// Whether a turn of the one loop would run nothing but native immediates.
    pub(super) fn next_poll_is_empty(&'static self) -> bool {
        let demand = self.io_demand();
        !demand.ready
            && demand.cap.is_none_or(|cap| !cap.is_zero())
            && self.engine().is_some_and(Engine::turn_is_empty)
    }
}
