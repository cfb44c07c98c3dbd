//! The public API, and the state behind it.
//!
//! No `RefCell` here stays borrowed while a callback runs or a user's value is dropped, so every
//! callback may re-enter the API.

mod audit;
pub(crate) mod children;
mod command;
pub(crate) mod engine;
mod exit;
mod hosted;
pub(crate) mod immediates;
pub(crate) mod jobs;
pub(crate) mod listeners;
mod native_loop;
mod output;
mod poll_phase;
mod promise;
pub(crate) mod rejections;
mod signals;
mod sources;
mod tasks;
pub(crate) mod thrown;
mod timers;
pub(crate) mod trace;
mod watches;

use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

pub use audit::{Finding, Problem};
pub use children::Child;
pub use command::{Command, Stdio};
pub use immediates::Immediate;
pub use listeners::{Emitted, Listener, Origin};
pub use native_loop::{Hold, Phase};
pub use output::Output;
pub use promise::{Promise, PromiseFuture, Resolver};
pub use sources::{Source, SourceDescriptor, SourceState};
pub use thrown::{Outcome, Thrown};
pub use timers::Timer;
pub use watches::{Interest, Watch};

use crate::sys::handler::Inbox;
use crate::sys::{lifetime, startup};
use crate::{Error, Result};

/// The process's state: signals, listeners, exit code, children and the event loop.
///
/// The first thread to call [`Process::current`] owns it. The handle is `Copy`, so callbacks can
/// capture it freely, and it cannot leave that thread. Nothing about the process changes until a
/// method asks for it.
#[derive(Clone, Copy)]
pub struct Process(pub(crate) &'static Core);

pub(crate) struct Core {
    inbox: &'static Inbox,
    last_id: Cell<u64>,
    pub link: engine::Link,
    trace: Option<trace::Trace>,
    listeners: listeners::Lists,
    signals: signals::Signals,
    exit: exit::Exit,
    output: [output::Writer; 2],
    children: children::Children,
    ticks: jobs::Queue,
    microtasks: jobs::Queue,
    rejections: rejections::Rejections,
    tasks: tasks::Tasks,
    timers: timers::Timers,
    immediates: immediates::Immediates,
    watches: watches::Watches,
    sources: sources::Sources,
    poll: poll_phase::PollPhase,
    native_loop: native_loop::NativeLoop,
}

thread_local! {
    // No destructor, so that exit hooks can still reach it.
    static OWNED: Cell<Option<&'static Core>> = const { Cell::new(None) };
}

static CLAIMED: AtomicBool = AtomicBool::new(false);

impl Process {
    /// The process's state. The first call makes this thread its owner.
    ///
    /// # Errors
    /// [`Error::WrongThread`] on any other thread, [`Error::Forked`] in a fork of the owner, and
    /// [`Error::Os`] if the loop's two descriptors or the trace file cannot be opened.
    #[inline]
    pub fn current() -> Result<Self> {
        match Core::owned() {
            Some(core) => Ok(Self(core)),
            None => Self::claim(),
        }
    }

    #[cold]
    fn claim() -> Result<Self> {
        if lifetime::is_forked() {
            return Err(Error::Forked);
        }
        if CLAIMED.swap(true, Ordering::AcqRel) {
            return Err(Error::WrongThread);
        }
        let core = Core::new().inspect_err(|_| CLAIMED.store(false, Ordering::Release))?;
        let core = Box::leak(Box::new(core));
        OWNED.set(Some(core));
        lifetime::watch_for_forks();
        Ok(Self(core))
    }

    /// Puts the process into the state in which Node starts.
    ///
    /// SIGPIPE and SIGXFSZ are ignored, other inherited ignores and the mask are cleared, SIGUSR1
    /// is kept for the inspector, the descriptor limit is raised, and low descriptors other than
    /// stdio become close-on-exec. Stdio's terminal mode and blocking flag are restored at exit and
    /// at a SIGINT, SIGTERM or SIGSEGV that has no listener.
    ///
    /// # Errors
    /// [`Error::Os`] if a closed stdio descriptor cannot be replaced by `/dev/null`.
    pub fn adopt_node_startup(self) -> Result<()> {
        startup::adopt().map_err(|error| Error::os("adopt Node's start-up state", error))?;
        self.0.hook_exit();
        Ok(())
    }
}

impl fmt::Debug for Process {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Process").finish_non_exhaustive()
    }
}

impl Core {
    fn new() -> Result<Self> {
        let no_loop = |error| Error::os("open the event loop's descriptors", error);
        let inbox = Inbox::get().map_or_else(Inbox::open, Ok).map_err(no_loop)?;
        Ok(Self {
            inbox,
            last_id: Cell::new(0),
            poll: poll_phase::PollPhase::new(inbox).map_err(no_loop)?,
            trace: trace::Trace::from_environment()?,
            link: Default::default(),
            listeners: Default::default(),
            signals: Default::default(),
            exit: Default::default(),
            output: Default::default(),
            children: Default::default(),
            ticks: Default::default(),
            microtasks: Default::default(),
            rejections: Default::default(),
            tasks: Default::default(),
            timers: Default::default(),
            immediates: Default::default(),
            watches: Default::default(),
            sources: Default::default(),
            native_loop: Default::default(),
        })
    }

    /// The state, if this thread owns it.
    #[inline]
    pub fn owned() -> Option<&'static Self> {
        OWNED.get().filter(|_| !lifetime::is_forked())
    }

    /// Ids rise and are never used twice, so a stale one names nothing.
    #[inline]
    fn new_id(&self) -> u64 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }
}
