//! What the core needs from Node once it is loaded. The `node` layer supplies it.
#![cfg_attr(not(feature = "node"), allow(dead_code))]

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::Core;
use crate::{Emitted, Event, Listener, Origin, Placement, Signal, Thrown};

/// Facts about Node that hold until JavaScript next runs.
#[derive(Clone, Copy)]
pub(crate) struct Status {
    /// `process.nextTick` drops its callback.
    pub exiting: bool,
    /// Async hooks are on and must see every job.
    pub hooked: bool,
    /// There is neither a hook nor an `AsyncLocalStorage` store.
    pub root_context: bool,
    pub no_microtasks: bool,
}

/// Where Node's loop takes over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resume {
    /// As after a main script.
    Start,
    /// A whole turn, even if nothing holds the loop.
    Poll,
    Check,
    Timers,
    /// A whole turn, if something holds the loop.
    NextTurn,
}

/// An edit of a timer or immediate that has its place in Node's lists.
#[derive(Clone, Copy)]
pub(crate) enum Control {
    Clear,
    Ref,
    Unref,
    Refresh,
}

impl Control {
    pub fn set_ref(holds: bool) -> Self {
        if holds { Self::Ref } else { Self::Unref }
    }
}

pub(crate) struct TimerStart {
    pub id: u64,
    pub delay: u32,
    pub repeats: bool,
    pub holds: bool,
    /// Milliseconds since the timer, and since its list, began to count.
    pub age: i64,
    pub list_age: i64,
}

pub(crate) trait Engine {
    fn add_listener(&self, event: Event, listener: &Listener, at: Placement) -> Result<(), Thrown>;
    fn remove_listener(&self, event: Event, listener: &Listener) -> Result<(), Thrown>;
    fn remove_all(&self, event: Event) -> Result<(), Thrown>;
    /// Shows island code a registration that was made before the switch.
    fn show_registration(&self, event: Event, id: u64, once: bool, listener: &Listener);
    /// Takes a registration that the core has expired out of the view.
    fn hide_registration(&self, event: Event, id: u64) -> Result<(), Thrown>;
    /// Tells the core of edits that went around `process`'s methods. Returns how many there were.
    fn reconcile(&self, event: Event) -> usize;
    fn emit(&self, event: Event, emitted: &Emitted) -> Result<bool, Thrown>;
    /// Emits one delivery as a callback of Node's loop.
    fn deliver(&self, signal: Signal);
    fn pin_libuv_sigchld(&self, pinned: bool);

    fn exit_code(&self) -> Option<i32>;
    fn set_exit_code(&self, code: Option<i32>);
    fn mark_exiting(&self);
    /// `process.exit`, which returns only if island code cancels it.
    fn exit(&self, code: Option<i32>) -> Result<(), Thrown>;
    /// Ends the process as `process.reallyExit` does.
    fn abandon(&self, status: i32);
    fn report_uncaught(&self, thrown: &Thrown, origin: Origin);
    fn emit_before_exit(&self);
    /// Emits `exit` at a natural end, and returns the status.
    fn emit_exit(&self) -> i32;
    /// Gives the writer what island streams have buffered.
    fn surrender_output(&self);
    /// Shuts Node down after a natural end.
    fn stop(&self);

    /// Writes through the island's stream if that is backed up or patched; says whether it did.
    fn write_behind_island(&self, fd: usize, bytes: &[u8]) -> Result<bool, Thrown>;
    fn output_drained(&self, fd: usize, errno: i32);

    fn status(&self) -> Status;
    /// Whether a turn of Node's loop would run nothing at all.
    fn turn_is_empty(&self) -> bool;
    /// Queues that many placeholders, each of which runs the oldest moved job.
    fn place_jobs(&self, ticks: usize, microtasks: usize);
    fn place_immediate(&self, id: u64, holds: bool);
    fn control_immediate(&self, id: u64, control: Control);
    /// Runs Node's immediates with no checkpoint first, as it does after a handled throw.
    fn restart_check_phase(&self);
    fn start_timer(&self, timer: &TimerStart);
    fn control_timer(&self, id: u64, control: Control);
    /// Makes a rejected island promise, so that Node does the reporting.
    fn mirror_rejection(&self, thrown: &Thrown) -> Option<Held>;
    fn rejection_handled(&self, mirror: &Held);
    /// Reports a rejection that is already known to be unhandled. False if a listener threw.
    fn report_rejection(&self, thrown: &Thrown) -> bool;
    fn capture_context(&self) -> Option<Held>;
    /// Calls `run_parked` in that context.
    fn run_in_context(&self, context: Option<&Held>) -> Result<(), Thrown>;
    /// Calls `run_parked` as a callback of Node's loop: a throw is reported, or a checkpoint follows.
    fn run_as_callback(&self, context: Option<&Held>);
    /// Returns false if a throw cut it short.
    fn checkpoint(&self, microtasks_first: bool) -> bool;
    fn release(&self, held: &[u64]);

    /// Has the loop read the I/O state again.
    fn io_changed(&self);
    /// Whether libuv polls this descriptor for the island. It can serve only one watcher.
    fn watches_descriptor(&self, fd: i32) -> bool;
    fn is_alive(&self) -> bool;
    /// Runs Node's loop until nothing holds it.
    fn run_loop(&self, from: Resume);
}

/// An island object that stays alive until this is dropped, on any thread.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Held(pub u64);

static RELEASED: Mutex<Vec<u64>> = Mutex::new(Vec::new());
static RELEASED_COUNT: AtomicUsize = AtomicUsize::new(0);
/// Releasing is a call into JavaScript, so it waits for this many.
const RELEASE_BATCH: usize = 32;

impl Drop for Held {
    fn drop(&mut self) {
        let mut released = RELEASED.lock().unwrap_or_else(PoisonError::into_inner);
        released.push(self.0);
        RELEASED_COUNT.store(released.len(), Ordering::Relaxed);
    }
}

/// The async context in which a callback was made. `None` is the one with no store.
pub(crate) type Context = Option<Rc<Held>>;

/// The core's side of the connection to Node.
#[derive(Default)]
pub(crate) struct Link {
    engine: OnceCell<&'static dyn Engine>,
    stopped: Cell<bool>,
    /// Rises whenever JavaScript may have run.
    crossings: Cell<u64>,
    status: Cell<Option<Status>>,
    context: Cell<Context>,
    /// How many calls from JavaScript are on the stack.
    pub requests_open: Cell<usize>,
    /// While set, jobs stay where they are.
    pub placing: Cell<bool>,
    /// Set when `io_state` may have a new answer.
    pub(super) io_stale: Cell<bool>,
    /// The job that JavaScript is about to call back for.
    pub(super) parked: Cell<Option<super::jobs::Job>>,
}

impl Core {
    #[inline]
    pub fn engine(&self) -> Option<&'static dyn Engine> {
        self.link.engine.get().copied().filter(|_| !self.link.stopped.get())
    }

    pub(super) fn connect(&self, engine: &'static dyn Engine) {
        _ = self.link.engine.set(engine);
    }

    /// After this, nothing calls into Node.
    pub(super) fn disconnect(&self) {
        self.link.stopped.set(true);
    }

    #[inline]
    pub(super) fn crossings(&self) -> u64 {
        self.link.crossings.get()
    }

    /// Control has come from JavaScript.
    #[inline]
    pub fn arrive(&self) {
        self.link.crossings.update(|count| count + 1);
        self.link.status.set(None);
        self.link.context.set(None);
    }

    /// Control is about to pass to JavaScript, which must find native work in its own queues.
    ///
    /// Nothing has run since that work was queued, so the order and the async context are the ones
    /// that queuing it in Node at once would have given.
    #[inline]
    pub fn depart(&'static self) {
        let has_news = self.ticks.has_unplaced()
            || self.microtasks.has_unplaced()
            || self.immediates.has_unplaced()
            || self.link.io_stale.get()
            || RELEASED_COUNT.load(Ordering::Relaxed) >= RELEASE_BATCH;
        if has_news {
            self.tell_engine();
        }
    }

    fn tell_engine(&'static self) {
        let Some(engine) = self.engine() else { return };
        if self.link.placing.replace(true) {
            return;
        }
        self.place_immediates(engine);
        let (ticks, microtasks) = (self.ticks.place(), self.microtasks.place());
        if ticks + microtasks > 0 {
            engine.place_jobs(ticks, microtasks);
        }
        if RELEASED_COUNT.load(Ordering::Relaxed) >= RELEASE_BATCH {
            RELEASED_COUNT.store(0, Ordering::Relaxed);
            let lock = RELEASED.lock();
            let released = std::mem::take(&mut *lock.unwrap_or_else(PoisonError::into_inner));
            engine.release(&released);
        }
        if self.link.io_stale.take() {
            engine.io_changed();
        }
        self.link.placing.set(false);
    }

    #[inline(always)]
    pub(super) fn engine_status(&self) -> Option<Status> {
        let known = self.link.status.get();
        if known.is_some() || self.link.engine.get().is_none() { known } else { self.ask_for_status() }
    }

    #[inline(never)]
    fn ask_for_status(&self) -> Option<Status> {
        self.link.status.set(Some(self.engine()?.status()));
        self.link.status.get()
    }

    /// The async context that a callback made now must run in.
    #[inline(always)]
    pub fn capture_context(&self) -> Context {
        if self.engine_status()?.root_context { None } else { self.capture_store() }
    }

    #[inline(never)]
    fn capture_store(&self) -> Context {
        let known = self.link.context.take();
        let context = known.or_else(|| self.engine()?.capture_context().map(Rc::new));
        self.link.context.set(context.clone());
        context
    }

    #[inline(always)]
    pub(super) fn is_in_context(&self, context: &Context) -> bool {
        let status = self.engine_status();
        context.is_none() && status.is_none_or(|status| status.root_context)
    }
}
