//! The thread that owns the process's state, and what each part builds its own state from.

use std::cell::{Cell, OnceCell};
use std::fmt;
use std::marker::PhantomData;

use crate::sys::lifetime;

/// The process's state: signals, listeners, exit code, children and the event loop.
///
/// The first thread to call [`Process::current`] owns it. The handle is `Copy`, so callbacks can
/// capture it freely, and it cannot leave that thread. Nothing about the process changes until a
/// method asks for it.
///
/// | In Node | Here |
/// | --- | --- |
/// | `on`, `once`, `prependListener`, `off`, `removeAllListeners` | `on`, `once`, `add_listener`, `off`, `remove_all` |
/// | `kill`, `exit`, `exitCode` | `kill` and `raise`, `exit`, `exit_code` and `set_exit_code` |
/// | `nextTick`, `queueMicrotask`, `setImmediate` | `next_tick`, `queue_microtask`, `set_immediate` |
/// | `setTimeout`, `setInterval` | `set_timeout`, `set_interval` |
/// | An async function, a promise | `start_task`, `promise` |
/// | `child_process.spawn`, `execFile` | `spawn`, `status`, `output` |
/// | A socket's events, the callback of an `fs` call | `watch`, `defer` |
#[derive(Clone, Copy)]
pub struct Process(PhantomData<*const ()>);

impl fmt::Debug for Process {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Process").finish_non_exhaustive()
    }
}

thread_local! {
    static IS_OWNER: Cell<bool> = const { Cell::new(false) };
    static NODE_HAS_STOPPED: Cell<bool> = const { Cell::new(false) };
    static LAST_ID: Cell<u64> = const { Cell::new(0) };
}

pub(super) fn become_owner() -> Process {
    IS_OWNER.set(true);
    Process(PhantomData)
}

/// The state, if this thread owns it.
#[inline]
pub(crate) fn owned() -> Option<Process> {
    (IS_OWNER.get() && !lifetime::is_forked()).then_some(Process(PhantomData))
}

/// Ids rise and are never used twice, so a stale one names nothing.
#[inline]
pub(super) fn new_id() -> u64 {
    LAST_ID.set(LAST_ID.get() + 1);
    LAST_ID.get()
}

/// Defines `state()`, through which a module, and no other, reaches its one `State`.
///
/// That is never dropped, as exit listeners run after the thread's destructors.
macro_rules! owned_state {
    () => {
        #[inline(always)]
        fn state() -> &'static State {
            thread_local! {
                static STATE: std::cell::OnceCell<&'static State> = const { std::cell::OnceCell::new() };
            }
            STATE.with(|state| *state.get_or_init(|| Box::leak(Box::default())))
        }
    };
}
pub(super) use owned_state;

/// A part's connection to Node, from when Node loads until it stops.
pub(super) struct Link<T: ?Sized + 'static>(OnceCell<&'static T>);

impl<T: ?Sized> Default for Link<T> {
    fn default() -> Self {
        Self(OnceCell::new())
    }
}

impl<T: ?Sized> Link<T> {
    pub fn connect(&self, node: &'static T) {
        assert!(self.0.set(node).is_ok(), "Node loads once");
    }

    #[inline]
    pub fn get(&self) -> Option<&'static T> {
        self.0.get().copied().filter(|_| !node_has_stopped())
    }
}

/// After this, no part calls into Node.
pub(super) fn disconnect_node() {
    NODE_HAS_STOPPED.set(true);
}

#[inline]
pub(crate) fn node_has_stopped() -> bool {
    NODE_HAS_STOPPED.get()
}
