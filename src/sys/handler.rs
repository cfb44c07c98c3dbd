//! The signal handler and all that it touches.
//!
//! Only async-signal-safe work may happen here: atomics, `write`, `poll`, `sigaction` and `raise`.
//! Nothing allocates, locks or panics, and errno is kept.

use std::ffi::{c_int, c_void};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, AtomicU64, AtomicUsize};

use rustix::event::{EventfdFlags, eventfd};

use super::lifetime;
use super::queue::Queue;
use crate::Signal;

/// Where Node's own backlog stops, too.
const CAPACITY: usize = 4096;
/// Marks a delivery that came after a child had ended, and so is reported after that child.
const BEHIND_CHILD: u8 = 0x80;

/// A handler that ours calls in turn: its address, or 0.
pub(super) struct Chained {
    plain: AtomicUsize,
    with_info: AtomicUsize,
}

pub(super) struct Route {
    pub queued: AtomicBool,
    /// Rises once a delivery has its place in the queue.
    pub arrivals: AtomicU32,
    pub foreign: Chained,
}

pub(super) static ROUTES: [Route; Signal::MAX as usize + 1] = [const {
    Route { queued: AtomicBool::new(false), arrivals: AtomicU32::new(0), foreign: Chained::none() }
}; _];
/// libuv's SIGCHLD handler, while ours sits above it.
pub(super) static LIBUV: Chained = Chained::none();

/// What the engine adds to the handler once Node is loaded. Both must be async-signal-safe.
pub(crate) struct EngineHooks {
    /// Resumes a WebAssembly access that trapped, if this fault is one.
    pub handle_trap: unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void) -> bool,
    /// A descriptor that is readable when one of libuv's children has ended, or -1 with none.
    pub children_descriptor: unsafe extern "C" fn() -> c_int,
}

pub(crate) static ENGINE_HOOKS: OnceLock<EngineHooks> = OnceLock::new();
/// Readable when a native child has ended, or -1 with none.
pub(crate) static CHILDREN_DESCRIPTOR: AtomicI32 = AtomicI32::new(-1);
static INBOX: OnceLock<Inbox> = OnceLock::new();

/// What other threads and the handler leave for the owning thread.
pub(crate) struct Inbox {
    pub queue: Queue,
    /// Set by SIGCHLD, for children that have no pidfd.
    pub child_signalled: AtomicBool,
    /// Deliveries before this position were behind children that have been reported since.
    children_reported_at: AtomicU64,
    wake: OwnedFd,
    woken: AtomicBool,
}

pub(crate) struct Delivery {
    pub number: i32,
    pub position: u64,
}

impl Inbox {
    pub fn open() -> io::Result<&'static Self> {
        let wake = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
        let wake = super::poller::above_stdio(wake)?;
        Ok(INBOX.get_or_init(|| Self {
            queue: Queue::new(CAPACITY),
            child_signalled: AtomicBool::new(false),
            children_reported_at: AtomicU64::new(0),
            wake,
            woken: AtomicBool::new(false),
        }))
    }

    pub fn get() -> Option<&'static Self> {
        INBOX.get()
    }

    /// It need not be read, so it must be watched edge-triggered.
    pub fn wake_descriptor(&self) -> BorrowedFd<'_> {
        self.wake.as_fd()
    }

    /// Wakes the owning thread, unless it is sure to look by itself.
    pub fn wake(&self) {
        if self.queue.needs_wake() {
            _ = rustix::io::write(&self.wake, &1_u64.to_ne_bytes());
            self.woken.store(true, Release);
        }
    }

    /// Takes back a wake-up that is no longer needed. The caller must look for news afterwards.
    #[cfg(feature = "node")]
    #[inline]
    pub fn cancel_wake(&self) {
        if self.woken.load(Relaxed) && self.woken.swap(false, Acquire) {
            _ = rustix::io::read(&self.wake, &mut [0; 8]);
        }
    }

    pub fn note_children_reported(&self, reaped_at: u64) {
        self.children_reported_at.store(reaped_at, Relaxed);
    }

    /// The position of the last waiting delivery of this signal.
    pub fn last_waiting(&self, number: i32) -> Option<u64> {
        let of_signal = self.queue.waiting().filter(|(_, entry)| i32::from(entry & !BEHIND_CHILD) == number);
        of_signal.last().map(|(position, _)| position)
    }

    /// The oldest delivery, unless `past_children` is false and a child's end came before it.
    pub fn take(&self, past_children: bool) -> Option<Delivery> {
        let (position, entry) = self.queue.peek()?;
        if entry & BEHIND_CHILD != 0 && !past_children && position >= self.children_reported_at.load(Relaxed)
        {
            return None;
        }
        self.queue.pop();
        let number = i32::from(entry & !BEHIND_CHILD);
        Some(Delivery { number, position })
    }
}

impl Chained {
    const fn none() -> Self {
        Self { plain: AtomicUsize::new(0), with_info: AtomicUsize::new(0) }
    }

    pub fn set(&self, action: Option<&libc::sigaction>) {
        let address = action.map_or(0, |action| action.sa_sigaction);
        let takes_info = action.is_some_and(|action| action.sa_flags & libc::SA_SIGINFO != 0);
        let (plain, with_info) = if takes_info { (0, address) } else { (address, 0) };
        self.plain.store(plain, Release);
        self.with_info.store(with_info, Release);
    }

    /// Returns whether there was a handler to call.
    fn call(&self, number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) -> bool {
        type Plain = extern "C" fn(c_int);
        type WithInfo = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
        match (self.plain.load(Acquire), self.with_info.load(Acquire)) {
            (0, 0) => return false,
            // SAFETY: the kernel reported this address as a handler installed with SA_SIGINFO.
            (0, address) => unsafe {
                std::mem::transmute::<usize, WithInfo>(address)(number, info, context);
            },
            // SAFETY: the kernel reported this address as a handler installed without SA_SIGINFO.
            (address, _) => unsafe { std::mem::transmute::<usize, Plain>(address)(number) },
        }
        true
    }
}

/// Whether the processor raised this signal, so that returning would run the instruction again.
fn is_fault(number: c_int, info: *mut libc::siginfo_t) -> bool {
    // SAFETY: the kernel passes a valid siginfo; a handler that chains to ours may pass null.
    let from_kernel = || unsafe { info.as_ref() }.is_some_and(|info| info.si_code > 0);
    is_fault_number(number) && from_kernel()
}

fn is_fault_number(number: c_int) -> bool {
    matches!(number, libc::SIGSEGV | libc::SIGBUS | libc::SIGILL | libc::SIGFPE)
}

pub(super) fn resume_wasm_trap(number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) -> bool {
    ENGINE_HOOKS.get().is_some_and(|hooks| {
        // SAFETY: these are a real fault's own arguments, as V8's trap handler expects.
        is_fault(number, info) && unsafe { (hooks.handle_trap)(number, info, context) }
    })
}

/// Takes the default action as soon as the running handler returns.
pub(super) fn die_by(number: c_int) {
    // SAFETY: both calls are async-signal-safe and take no pointers.
    unsafe {
        libc::signal(number, libc::SIG_DFL);
        libc::raise(number);
    }
}

/// Node hears of children's ends and of signals through one pipe, so it keeps their order.
fn a_child_has_ended(number: c_int) -> bool {
    // SAFETY: the hook only reads two integers of a loop that is never freed.
    let read_hook = |hooks: &EngineHooks| unsafe { (hooks.children_descriptor)() };
    let island = ENGINE_HOOKS.get().map_or(-1, read_hook);
    // A SIGCHLD listener hears of a child before that child's own callback does.
    let native = match number {
        libc::SIGCHLD => -1,
        _ => CHILDREN_DESCRIPTOR.load(Relaxed),
    };
    let mut watched = [island, native].map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
    // SAFETY: the array holds two entries, and poll skips negative descriptors.
    (island >= 0 || native >= 0) && unsafe { libc::poll(watched.as_mut_ptr(), 2, 0) } > 0
}

pub(super) extern "C" fn on_signal(number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let errno = nix::errno::Errno::last_raw();
    if let (Some(route), Some(inbox)) = (ROUTES.get(number as usize), INBOX.get()) {
        if is_fault(number, info) {
            // No listener can repair a fault, and the loop would never get to run one.
            if !resume_wasm_trap(number, info, context) && !route.foreign.call(number, info, context) {
                die_by(number);
            }
        } else if lifetime::is_forked() {
            // No loop runs here, so the signal must not be swallowed.
            if !route.foreign.call(number, info, context) && route.queued.load(Relaxed) {
                die_by(number);
            }
        } else {
            record(inbox, route, number);
            if number == libc::SIGCHLD {
                LIBUV.call(number, info, context);
            }
            // A crash handler takes any call for a crash, so it hears only of real faults.
            if !is_fault_number(number) {
                route.foreign.call(number, info, context);
            }
        }
    }
    nix::errno::Errno::set_raw(errno);
}

fn record(inbox: &Inbox, route: &Route, number: c_int) {
    let queued = route.queued.load(Acquire);
    if queued {
        let mark = if a_child_has_ended(number) { BEHIND_CHILD } else { 0 };
        inbox.queue.push(number as u8 | mark);
        route.arrivals.fetch_add(1, Release);
    }
    if number == libc::SIGCHLD {
        inbox.child_signalled.store(true, Release);
    }
    if queued || number == libc::SIGCHLD {
        inbox.wake();
    }
}
