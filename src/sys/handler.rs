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

use super::queue::Queue;
use super::{lifetime, saved_stdio};
use crate::Signal;

/// Where Node's own backlog stops, too.
const CAPACITY: usize = 4096;
/// Marks a delivery that came after a child had ended, and so is reported after that child.
const BEHIND_CHILD: u8 = 0x80;

/// Marks the address of a handler that was installed with `SA_SIGINFO`.
const TAKES_INFO: usize = 1 << (usize::BITS - 1);

/// A handler that ours calls in turn: its address, or 0.
pub(super) struct Chained(AtomicUsize);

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
/// Gets the first look at a real SIGSEGV, with its address and context. True if it has changed the
/// context to go on.
pub(crate) static FAULT_HOOK: OnceLock<unsafe extern "C" fn(*mut c_void, *mut c_void) -> bool> =
    OnceLock::new();
static INBOX: OnceLock<Inbox> = OnceLock::new();

/// What other threads and the handler leave for the owning thread.
pub(crate) struct Inbox {
    pub queue: Queue,
    /// Set by SIGCHLD, for children that have no pidfd.
    pub child_signalled: AtomicBool,
    /// How many have come.
    pub sigchlds: AtomicU32,
    /// Whether the SIGCHLD of a native child that is still unreaped has come.
    child_ended: AtomicBool,
    /// Deliveries before this position were behind children that have been reported since.
    children_reported_at: AtomicU64,
    wake: OwnedFd,
    woken: AtomicBool,
}

pub(crate) struct Delivery {
    pub number: i32,
    pub position: u64,
    /// It came after the end of a child that has yet to be reported.
    pub behind_child: bool,
}

impl Inbox {
    pub fn open() -> io::Result<&'static Self> {
        if let Some(inbox) = INBOX.get() {
            return Ok(inbox);
        }
        let wake = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
        let wake = super::poller::above_stdio(wake)?;
        Ok(INBOX.get_or_init(|| Self {
            queue: Queue::new(CAPACITY),
            child_signalled: AtomicBool::new(false),
            sigchlds: AtomicU32::new(0),
            child_ended: AtomicBool::new(false),
            children_reported_at: AtomicU64::new(0),
            wake,
            woken: AtomicBool::new(false),
        }))
    }

    /// It is open from the moment that a thread owns the process's state.
    #[inline]
    pub fn get() -> &'static Self {
        INBOX.get().expect("the inbox is opened before its first use")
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
    #[inline]
    pub fn cancel_wake(&self) {
        if self.woken.load(Relaxed) && self.woken.swap(false, Acquire) {
            _ = rustix::io::read(&self.wake, &mut [0; 8]);
        }
    }

    /// Notes whether signals that come from now on are behind the end of a native child.
    ///
    /// Other signals cannot ask this for themselves. Ctrl-C reaches a whole group, so a child may
    /// be dead before our SIGINT is handled, but its SIGCHLD is still handled after that.
    pub fn look_for_ended_children(&self) {
        self.child_ended.store(is_readable(CHILDREN_DESCRIPTOR.load(Relaxed)), Relaxed);
    }

    pub fn note_children_reported(&self, reaped_at: u64) {
        self.children_reported_at.store(reaped_at, Relaxed);
    }

    /// The position of the last waiting delivery of this signal.
    pub fn last_waiting(&self, number: i32) -> Option<u64> {
        let of_signal = self.queue.waiting().filter(|(_, entry)| i32::from(entry & !BEHIND_CHILD) == number);
        of_signal.last().map(|(position, _)| position)
    }

    /// The oldest delivery.
    #[inline]
    pub fn peek(&self) -> Option<Delivery> {
        let (position, entry) = self.queue.peek()?;
        let behind_child = entry & BEHIND_CHILD != 0 && position >= self.children_reported_at.load(Relaxed);
        Some(Delivery { number: i32::from(entry & !BEHIND_CHILD), position, behind_child })
    }

    pub fn take(&self) -> Option<Delivery> {
        self.peek().inspect(|_| _ = self.queue.pop())
    }
}

impl Chained {
    const fn none() -> Self {
        Self(AtomicUsize::new(0))
    }

    pub fn set(&self, action: Option<&libc::sigaction>) {
        let address = action.map_or(0, |action| action.sa_sigaction);
        let takes_info = action.is_some_and(|action| action.sa_flags & libc::SA_SIGINFO != 0);
        self.0.store(if takes_info { address | TAKES_INFO } else { address }, Release);
    }

    /// Returns whether there was a handler to call.
    fn call(&self, number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) -> bool {
        type Plain = extern "C" fn(c_int);
        type WithInfo = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
        match self.0.load(Acquire) {
            0 => return false,
            // SAFETY: the kernel reported this address as a handler installed with SA_SIGINFO.
            address if address & TAKES_INFO != 0 => unsafe {
                std::mem::transmute::<usize, WithInfo>(address & !TAKES_INFO)(number, info, context);
            },
            // SAFETY: the kernel reported this address as a handler installed without SA_SIGINFO.
            address => unsafe { std::mem::transmute::<usize, Plain>(address)(number) },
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

/// Whether this is a fault that WebAssembly or a stack guard expects, and execution can go on.
fn is_resumed(number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) -> bool {
    // SAFETY: these are a real fault's own arguments, as both hooks expect.
    is_fault(number, info)
        && unsafe {
            ENGINE_HOOKS.get().is_some_and(|hooks| (hooks.handle_trap)(number, info, context))
                || (number == libc::SIGSEGV
                    && FAULT_HOOK.get().is_some_and(|hook| hook((*info).si_addr(), context)))
        }
}

/// Takes the default action as soon as the running handler returns.
fn die_by(number: c_int) {
    // SAFETY: both calls are async-signal-safe and take no pointers.
    unsafe {
        libc::signal(number, libc::SIG_DFL);
        libc::raise(number);
    }
}

/// Whether a signal that asks a process to end has ever come for a listener.
pub(crate) fn was_asked_to_end() -> bool {
    let numbers = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];
    numbers.iter().any(|&number| ROUTES[number as usize].arrivals.load(Relaxed) > 0)
}

fn is_readable(fd: c_int) -> bool {
    // SAFETY: this is the one entry that poll is told of.
    fd >= 0 && unsafe { libc::poll(&mut libc::pollfd { fd, events: libc::POLLIN, revents: 0 }, 1, 0) } > 0
}

fn a_child_has_ended(inbox: &Inbox, number: c_int) -> bool {
    // SAFETY: the hook only reads two integers of a loop that is never freed.
    let read_hook = |hooks: &EngineHooks| unsafe { (hooks.children_descriptor)() };
    // A SIGCHLD listener hears of a child before that child's own callback does.
    (number != libc::SIGCHLD && inbox.child_ended.load(Relaxed))
        || is_readable(ENGINE_HOOKS.get().map_or(-1, read_hook))
}

/// The handler that Node starts with, for the signals at which it restores stdio.
pub(super) extern "C" fn on_startup_signal(number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SIGUSR1 opens Node's inspector. Until there is one, it is harmless.
    if number != libc::SIGUSR1 && !is_resumed(number, info, context) {
        saved_stdio::restore();
        die_by(number);
    }
}

pub(super) extern "C" fn on_signal(number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let errno = nix::errno::Errno::last_raw();
    if let (Some(route), Some(inbox)) = (ROUTES.get(number as usize), INBOX.get()) {
        if is_fault(number, info) {
            // No listener can repair a fault, and the loop would never get to run one.
            if !is_resumed(number, info, context) && !route.foreign.call(number, info, context) {
                die_by(number);
            }
        } else if lifetime::is_forked() || std::process::id() != lifetime::own_pid() {
            // No loop runs in a child, even one that shares our memory, so the signal must not be swallowed.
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
        let mark = if a_child_has_ended(inbox, number) { BEHIND_CHILD } else { 0 };
        inbox.queue.push(number as u8 | mark);
        route.arrivals.fetch_add(1, Release);
    }
    if number == libc::SIGCHLD {
        inbox.child_signalled.store(true, Release);
        inbox.sigchlds.fetch_add(1, Release);
        inbox.look_for_ended_children();
    }
    if queued || number == libc::SIGCHLD {
        inbox.wake();
    }
}
