//! A native listener function, and what it is called with.

use std::fmt;
use std::panic::Location;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::sites;
use super::thrown::{Outcome, Thrown, guarded};
use crate::Signal;
use crate::state::exit::Origin;

/// The arguments of an emit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Emitted {
    /// None that native code can use, as when a signal's event is emitted by hand.
    Nothing,
    /// The signal, by the name that was listened to.
    Signal(Signal),
    /// The exit code, for `exit` and `beforeExit`.
    Code(i32),
    /// The error, for `uncaughtException`.
    Exception(Thrown, Origin),
    /// The reason, for `unhandledRejection`.
    Rejection(Thrown),
}

type Callback = dyn Fn(&Emitted) -> Result<(), Thrown>;

/// A native listener function. Clones are the same function to [`Process::off`](crate::Process::off) and to the island.
///
/// It is `Fn` because an emit inside a listener can call that listener again.
#[derive(Clone)]
pub struct Listener {
    pub(crate) identity: u64,
    callback: Rc<Callback>,
    pub(crate) site: Site,
}

#[derive(Clone)]
pub(crate) enum Site {
    Caller(&'static Location<'static>),
    Given(Rc<str>),
    /// The address of a compiled function.
    Code(usize),
}

/// Above every address, which foreign runtimes use as identities, and exact as a JavaScript number.
pub(crate) fn new_identity() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1 << 52);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Listener {
    /// A new function, distinct from all others.
    #[track_caller]
    pub fn new<O: Outcome>(callback: impl Fn(&Emitted) -> O + 'static) -> Self {
        Self {
            identity: new_identity(),
            callback: Rc::new(move |emitted| callback(emitted).into_result()),
            site: Site::Caller(Location::caller()),
        }
    }

    /// Sets the source location that the trace shows, in place of the Rust caller's.
    #[must_use]
    pub fn located(mut self, site: impl Into<String>) -> Self {
        self.site = Site::Given(site.into().into());
        self
    }

    pub(crate) fn site(&self) -> String {
        match &self.site {
            Site::Caller(location) => location.to_string(),
            Site::Given(site) => site.to_string(),
            Site::Code(address) => {
                sites::compiled().unwrap_or_else(|| crate::sys::loader::describe(*address))
            }
        }
    }

    pub(crate) fn call(&self, emitted: &Emitted) -> Result<(), Thrown> {
        guarded(|| (self.callback)(emitted))
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Listener({})", self.site())
    }
}
