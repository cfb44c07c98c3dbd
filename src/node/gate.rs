//! The one place where control passes between native code and Node.
//!
//! Whatever must hold at each passage is done here, so no caller can forget it: Node learns of new
//! native work before JavaScript runs, and what we knew of Node is forgotten afterwards.

use std::cell::Cell;

use super::abi::{ScrNodeBridge, ScrNodeLooks, ScrStatus};
use super::bridge::Bridge;
use super::protocol::{Entry, Value};
use super::{interrupts, stack};
use crate::Thrown;
use crate::process::{held, immediates, jobs, owner};

/// The stack that the host script's own work may use beyond JavaScript's limit.
const SPARE_STACK: usize = 32 << 10;

/// The loaded Node.
pub(super) struct Node {
    bridge: Bridge,
    whole_program: bool,
    status: Cell<Option<ScrStatus>>,
    crossings: Cell<u64>,
    /// Whether the last thing that Node did was to end a checkpoint.
    after_checkpoint: Cell<bool>,
    has_control: Cell<bool>,
    /// How many calls from JavaScript are on the stack.
    open_calls: Cell<usize>,
}

thread_local! {
    static NODE: Cell<Option<&'static Node>> = const { Cell::new(None) };
}

impl Node {
    pub fn new(bridge: Bridge, whole_program: bool) -> &'static Self {
        let node = Box::leak(Box::new(Self {
            bridge,
            whole_program,
            status: Cell::new(None),
            crossings: Cell::new(0),
            after_checkpoint: Cell::new(false),
            has_control: Cell::new(false),
            open_calls: Cell::new(0),
        }));
        NODE.set(Some(node));
        node
    }

    /// From when Node begins to start, until it has stopped.
    #[inline]
    pub fn running() -> Option<&'static Self> {
        NODE.get().filter(|_| !owner::node_has_stopped())
    }

    /// For the entries that run no JavaScript. All others go through `cross`.
    #[inline]
    pub fn table(&self) -> &'static ScrNodeBridge {
        self.bridge.0
    }

    pub fn looks(&self) -> Option<&'static ScrNodeLooks> {
        self.bridge.1
    }

    pub fn is_whole_program(&self) -> bool {
        self.whole_program
    }

    /// Rises whenever JavaScript may have run.
    #[inline]
    pub fn crossing_count(&self) -> u64 {
        self.crossings.get()
    }

    #[inline]
    pub fn is_after_checkpoint(&self) -> bool {
        self.after_checkpoint.get()
    }

    /// Whether the code that is running is Node's own, or something that it called past the gate.
    pub fn has_control(&self) -> bool {
        self.has_control.get()
    }

    pub fn has_open_call(&self) -> bool {
        self.open_calls.get() > 0
    }

    #[inline]
    pub fn status(&self) -> ScrStatus {
        let status = self.status.get().unwrap_or_else(|| (self.table().status)());
        self.status.set(Some(status));
        status
    }

    #[inline(always)]
    fn before_node(&self) {
        // What Node is told while JavaScript unwinds is lost.
        if !interrupts::is_stopped() {
            immediates::share();
            jobs::share();
            if let Some(dropped) = held::take_dropped().filter(|_| !owner::node_has_stopped()) {
                self.release(&dropped);
            }
        }
        self.after_checkpoint.set(false);
        self.has_control.set(true);
    }

    /// Returns whether another thread has interrupted JavaScript.
    #[inline]
    fn after_node(&self) -> bool {
        self.has_control.set(false);
        self.status.set(None);
        self.crossings.update(|count| count + 1);
        interrupts::is_stopped() && self.recover()
    }

    /// JavaScript may run again once all of it has unwound.
    #[cold]
    fn recover(&self) -> bool {
        if !self.has_open_call() && !owner::node_has_stopped() {
            interrupts::resume();
            self.tidy_after_interrupt();
        }
        true
    }

    pub fn tidy_after_interrupt(&self) {
        jobs::unshare_microtasks();
        self.tell(Entry::RecoverFromInterrupt, &[]);
    }

    /// JavaScript that calls native code has either yet to meet the stop, and meets it here, or is a
    /// later callback of the loop, and the stop is over.
    #[cold]
    fn settle_stop(&self) {
        let tried = || stack::enter(SPARE_STACK, || self.bridge.call(Entry::RequestInContext, &[]));
        if !owner::node_has_stopped() && tried().flatten().is_ok() {
            interrupts::resume();
        }
    }

    #[cold]
    fn release(&self, held: &[u64]) {
        let bytes: Vec<u8> = held.iter().flat_map(|id| id.to_ne_bytes()).collect();
        self.tell(Entry::Release, &[Value::Bytes(&bytes)]);
    }

    /// Gives Node control.
    ///
    /// # Errors
    /// A `RangeError` if the thread's stack has no room for it, or an error that says it was interrupted.
    #[inline]
    pub fn cross<T>(&self, enter: impl FnOnce() -> T) -> Result<T, Thrown> {
        self.cross_with(0, enter)
    }

    #[inline]
    fn cross_with<T>(&self, spare_stack: usize, enter: impl FnOnce() -> T) -> Result<T, Thrown> {
        self.before_node();
        let result = stack::enter(spare_stack, enter);
        if self.after_node() { Err(Thrown::interruption()) } else { result }
    }

    /// Runs native code that JavaScript has called.
    #[inline]
    pub fn serve_call<T>(&self, run: impl FnOnce() -> T) -> T {
        self.open_calls.update(|count| count + 1);
        let result = stack::noting_position(|| {
            if interrupts::is_stopped() {
                self.settle_stop();
            }
            self.serve_loop(run)
        });
        self.open_calls.update(|count| count - 1);
        result
    }

    /// Runs native code that Node's loop has called, between two of its own callbacks.
    #[inline]
    pub fn serve_loop<T>(&self, run: impl FnOnce() -> T) -> T {
        self.after_node();
        self.after_checkpoint.set(!self.has_open_call());
        let result = run();
        self.before_node();
        result
    }

    /// Calls the host script, which may run the program's JavaScript.
    pub fn call(&self, entry: Entry, arguments: &[Value<'_>]) -> Result<Value<'static>, Thrown> {
        self.cross(|| self.bridge.call(entry, arguments))?
    }

    /// Calls the host script for work of its own. That is cut short only when the thread's whole
    /// stack is used or the script is being terminated, and either unwinds whatever called us.
    pub fn tell(&self, entry: Entry, arguments: &[Value<'_>]) -> Value<'static> {
        self.cross_with(SPARE_STACK, || self.bridge.call(entry, arguments)).flatten().unwrap_or_else(
            |thrown| {
                assert!(
                    stack::is_exhaustion(&thrown) || thrown.is_interruption(),
                    "procstate's host script failed in {entry:?}: {thrown:?}"
                );
                Value::Undefined
            },
        )
    }

    /// Calls the host script as the loop would: a throw is uncaught, and otherwise a checkpoint
    /// follows. Returns false if a throw cut either short.
    pub fn callback(&self, entry: Entry, arguments: &[Value<'_>]) -> bool {
        let completed = self.cross(|| self.bridge.callback(entry, arguments)).unwrap_or(false);
        self.after_checkpoint.set(completed && !self.has_open_call());
        completed
    }
}
