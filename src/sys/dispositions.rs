//! Installing the handler beside other people's, and taking it out again.
//!
//! The handler that was there before is called in turn and comes back afterwards. Ours is taken
//! out only while it is on top. Under someone else's it stays as a forwarder, and is not installed
//! a second time, as the two would then call each other without end.

use std::ffi::c_int;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Release;

use super::handler::{LIBUV, ROUTES, on_signal, on_startup_signal};
use super::loader::base_of;
use super::saved_stdio;

/// An address inside libnode, whose start-up handlers are not foreign.
pub(crate) static INSIDE_ENGINE: OnceLock<usize> = OnceLock::new();

/// Who gets a signal, according to the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Disposition {
    Default,
    Ignored,
    /// By our handler.
    Caught,
    /// By one of Node's start-up handlers.
    Startup,
    Foreign,
    /// By a foreign handler that was installed over ours and may still call it.
    Forwarding,
}

fn blank_action() -> libc::sigaction {
    // SAFETY: all zeroes is a valid sigaction: SIG_DFL, no flags, an empty mask.
    unsafe { std::mem::zeroed() }
}

/// Sets the action if one is given, and returns the one before.
fn exchange(number: c_int, action: Option<&libc::sigaction>) -> io::Result<libc::sigaction> {
    let mut before = blank_action();
    let action = action.map_or(std::ptr::null(), std::ptr::from_ref);
    // SAFETY: both pointers are valid or null. The only actions set are ours, which is
    // async-signal-safe, the default, and ones that the kernel held for this signal before.
    match unsafe { libc::sigaction(number, action, &raw mut before) } {
        0 => Ok(before),
        _ => Err(io::Error::last_os_error()),
    }
}

fn our_action() -> libc::sigaction {
    let mut action = blank_action();
    action.sa_sigaction = on_signal as *const () as usize;
    action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
    // With everything blocked, a later signal cannot overtake an earlier one inside the handler.
    action.sa_mask = *nix::sys::signal::SigSet::all().as_ref();
    action
}

fn unblock(number: c_int) {
    let mut only = *nix::sys::signal::SigSet::empty().as_ref();
    // SAFETY: `only` is an initialised set, and the old mask is not asked for.
    unsafe {
        libc::sigaddset(&raw mut only, number);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &raw const only, std::ptr::null_mut());
    }
}

fn classify(number: c_int, action: &libc::sigaction) -> Disposition {
    let in_engine = |address| {
        // A SIGCHLD handler in there belongs to a libuv that is built into libnode, and is needed.
        let engine = INSIDE_ENGINE.get().filter(|_| number != libc::SIGCHLD);
        engine.is_some_and(|&inside| base_of(inside) == base_of(address))
    };
    match action.sa_sigaction {
        libc::SIG_DFL => Disposition::Default,
        libc::SIG_IGN => Disposition::Ignored,
        address if address == on_signal as *const () as usize => Disposition::Caught,
        address if address == on_startup_signal as *const () as usize || in_engine(address) => {
            Disposition::Startup
        }
        _ => Disposition::Foreign,
    }
}

pub(crate) fn current(number: c_int) -> Disposition {
    exchange(number, None).map_or(Disposition::Default, |action| classify(number, &action))
}

/// Whether the kernel would throw children's statuses away.
pub(crate) fn children_are_discarded() -> bool {
    exchange(libc::SIGCHLD, None)
        .is_ok_and(|action| action.sa_sigaction == libc::SIG_IGN || action.sa_flags & libc::SA_NOCLDWAIT != 0)
}

/// Whether deliveries of a signal that we hold are queued for listeners.
pub(crate) fn set_queued(number: c_int, queued: bool) {
    ROUTES[number as usize].queued.store(queued, Release);
}

/// Our place in one signal's chain of handlers.
#[derive(Default)]
pub(crate) struct Claim {
    /// True from `install` until `remove` finds ours on top.
    in_chain: bool,
    /// What ours replaced.
    before: Option<Box<libc::sigaction>>,
    /// Whether that comes back when ours goes. If not, the signal gets its default action.
    restores: bool,
    /// libuv's SIGCHLD action, while ours sits above it.
    libuv: Option<Box<libc::sigaction>>,
}

impl Claim {
    /// With `keep_ignored`, SIG_IGN comes back afterwards. After a listener it never does.
    pub fn install(&mut self, number: c_int, keep_ignored: bool) -> io::Result<()> {
        if self.in_chain && matches!(current(number), Disposition::Caught | Disposition::Foreign) {
            return Ok(());
        }
        let chain_to = |action: &libc::sigaction| {
            let kind = classify(number, action);
            ROUTES[number as usize].foreign.set((kind == Disposition::Foreign).then_some(action));
            kind
        };
        // Ours may run as soon as it is in, so it must know whom to call by then.
        chain_to(&exchange(number, None)?);
        let before = exchange(number, Some(&our_action()))?;
        let kind = chain_to(&before);
        self.before = (kind != Disposition::Caught).then(|| Box::new(before));
        self.restores = keep_ignored || kind == Disposition::Foreign;
        self.in_chain = true;
        // Node's start-up clears the whole mask. Without that, an inherited one must not deafen us.
        if !saved_stdio::is_saved() {
            unblock(number);
        }
        Ok(())
    }

    /// Makes `remove` put back whatever was there before, and not only a foreign handler.
    pub fn restore_anything(&mut self) {
        self.restores = true;
    }

    /// Returns what the signal is left with.
    pub fn remove(&mut self, number: c_int) -> Disposition {
        if self.in_chain && current(number) == Disposition::Foreign {
            return Disposition::Forwarding;
        }
        let action = self.before.take().filter(|_| self.restores).map_or_else(blank_action, |boxed| *boxed);
        // The chain stays, for a call of our handler that has begun on another thread.
        _ = exchange(number, Some(&action));
        self.in_chain = false;
        classify(number, &action)
    }

    /// Keeps the installed SIGCHLD handler on top of libuv's.
    ///
    /// libuv installs its handler, without chaining, when it gets its first SIGCHLD watcher, and
    /// sets SIG_DFL when it loses its last. `pin` gives it a watcher that outlasts all spawns.
    pub fn rise_above_libuv(&mut self, pin: impl FnOnce()) {
        let Ok(top) = exchange(libc::SIGCHLD, None) else {
            return;
        };
        pin();
        let libuv = match exchange(libc::SIGCHLD, Some(&top)) {
            Ok(action) if action.sa_sigaction != top.sa_sigaction => Some(Box::new(action)),
            // libuv had children already, so what we took for a foreign handler is its own.
            _ => {
                ROUTES[libc::SIGCHLD as usize].foreign.set(None);
                self.before.take()
            }
        };
        LIBUV.set(libuv.as_deref());
        self.libuv = libuv;
    }

    pub fn is_above_libuv(&self) -> bool {
        self.libuv.is_some()
    }

    /// Undoes `install` and `rise_above_libuv`, and returns what SIGCHLD is left with.
    pub fn leave_libuv(&mut self, unpin: impl FnOnce()) -> Disposition {
        if current(libc::SIGCHLD) == Disposition::Foreign {
            return Disposition::Forwarding;
        }
        _ = exchange(libc::SIGCHLD, self.libuv.take().as_deref());
        unpin();
        if current(libc::SIGCHLD) == Disposition::Default {
            LIBUV.set(None);
            return self.remove(libc::SIGCHLD);
        }
        if self.before.as_ref().is_some_and(|before| classify(libc::SIGCHLD, before) == Disposition::Foreign)
        {
            // libuv still has children and would shut the foreign handler out, so ours stays.
            self.libuv = exchange(libc::SIGCHLD, Some(&our_action())).ok().map(Box::new);
            return Disposition::Caught;
        }
        LIBUV.set(None);
        self.in_chain = false;
        Disposition::Foreign
    }
}
