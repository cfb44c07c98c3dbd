//! The requests of other threads, as time limits and interrupts see them. `state/time_limits.rs` has the rules.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::mailbox;
use super::owner::{Link, owned_state};
use crate::state::time_limits::{Chores, Context, Failure, Place, TimeLimits, Verdict};

pub(crate) trait NodeRequests {
    /// Names the request in the async context, until this callback ends. Returns true if it must
    /// be taken out again by `leave`.
    fn enter(&self, request: u64, is_limited: bool) -> bool;
    fn leave(&self);
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeRequests>,
    /// The running request, if it has a limit.
    limited: Cell<Option<u64>>,
}
owned_state!();

static LIMITS: LazyLock<Mutex<TimeLimits>> = LazyLock::new(Mutex::default);
static TURNS: AtomicU64 = AtomicU64::new(0);
static CHANGED: Condvar = Condvar::new();
/// On any thread: has the owner call `judge` from inside its JavaScript. It is set once Node is loaded.
static ASK_FOR_LOOK: OnceLock<fn()> = OnceLock::new();

fn limits() -> MutexGuard<'static, TimeLimits> {
    LIMITS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a change that may give the watchdog more to do.
fn change<T>(change: impl FnOnce(&mut TimeLimits) -> T) -> T {
    let result = change(&mut limits());
    CHANGED.notify_one();
    result
}

/// How many poll phases have begun.
#[inline]
pub(super) fn turns() -> u64 {
    TURNS.load(Ordering::Relaxed)
}

#[inline]
pub(super) fn count_turn() {
    TURNS.store(turns() + 1, Ordering::Relaxed);
}

fn now() -> Duration {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed()
}

pub(crate) fn connect(node: &'static dyn NodeRequests, ask_for_look: fn()) {
    state().node.connect(node);
    ASK_FOR_LOOK.get_or_init(|| ask_for_look);
    // The watchdog may have asked already, of nobody.
    if limits().awaits_look() {
        ask_for_look();
    }
}

/// One request, from when it is made until it is answered.
pub(crate) struct Ticket {
    id: u64,
    deadline: Option<Duration>,
    is_in_context: Cell<bool>,
}

impl Ticket {
    pub fn new(id: u64, limit: Option<Duration>) -> Self {
        let deadline = limit.map(|limit| {
            let mut limits = limits();
            let deadline = limits.limit(id, limit, now());
            limits.is_first_deadline(id).then(|| CHANGED.notify_one());
            deadline
        });
        Self { id, deadline, is_in_context: Cell::new(false) }
    }

    pub fn is_limited(&self) -> bool {
        self.deadline.is_some()
    }

    /// Returns false if it ran out in the queue.
    pub fn begin(&self) -> bool {
        limits().begin(self.id)
    }

    /// Runs a piece of the request's native code.
    pub fn run<T>(&self, run: impl FnOnce() -> T) -> T {
        let outer = limits().set_running(Some(self.id));
        let outer_limited = state().limited.replace(self.deadline.map(|_| self.id));
        let result = run();
        state().limited.set(outer_limited);
        limits().set_running(outer);
        result
    }

    /// As `run`, and all that it starts in Node belongs to the request too.
    pub fn run_in_context<T>(&self, run: impl FnOnce() -> T) -> T {
        let must_leave = self.enter_context();
        let result = self.run(run);
        state().node.get().filter(|_| must_leave).inspect(|node| node.leave());
        result
    }

    /// Does nothing the second time, or before Node has loaded.
    pub fn enter_context(&self) -> bool {
        let node = state().node.get().filter(|_| !self.is_in_context.replace(true));
        node.is_some_and(|node| node.enter(self.id, self.is_limited()))
    }

    /// Gives the failure that came before the answer, if one did.
    pub fn finish(&self) -> Option<Failure> {
        limits().finish(self.id, self.deadline)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.finish();
    }
}

/// No request's time runs while Node loads. One that made it load then enters its context.
pub(super) fn while_node_loads<T>(load: impl FnOnce() -> T) -> T {
    change(|limits| limits.set_clock_standing(true, now()));
    let loaded = load();
    change(|limits| limits.set_clock_standing(false, now()));
    state().node.get().zip(state().limited.get()).inspect(|&(node, request)| _ = node.enter(request, true));
    loaded
}

pub(crate) fn interrupt() {
    if change(TimeLimits::interrupt) {
        mailbox::post(|| limits().end_interrupt());
    }
}

pub(crate) fn judge(context: Context, place: impl FnOnce() -> Place) -> Verdict {
    change(|limits| limits.judge(now(), turns(), context, place))
}

pub(crate) fn is_any_running() -> bool {
    limits().is_any_running()
}

pub(crate) fn fail_those_that_may_have_lost_jobs() {
    change(TimeLimits::lose_jobs);
}

/// For the watchdog's thread. Waits until requests must be failed, and asks for looks meanwhile.
pub(crate) fn await_failures() -> Vec<(u64, Failure)> {
    loop {
        let mut limits = limits();
        let Chores { failures, ask_for_look } = limits.chores(now(), turns());
        if ask_for_look {
            drop(limits);
            ASK_FOR_LOOK.get().inspect(|ask| ask());
        } else if failures.is_empty() {
            let wait = limits.until_chores(now());
            drop(CHANGED.wait_timeout(limits, wait));
        }
        if !failures.is_empty() {
            return failures;
        }
    }
}
