//! Which signals are caught.
//!
//! A signal's name is *armed* while its deliveries are kept for listeners. As in Node, that is a state
//! of its own: a name can be armed with no listener, and the reverse.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use rustix::process::Pid;

use super::liveness::Keepalive;
use super::owner::{Link, Process, owned_state};
use super::trace::{self, Record};
use super::{holders, sites};
use crate::state::liveness::Closing;
use crate::sys::dispositions::{self, Claim, Disposition};
use crate::sys::handler::Inbox;
use crate::sys::{lifetime, send};
use crate::{Error, Result, Signal};

pub(crate) trait NodeSignals {
    /// While pinned, libuv neither installs nor removes its SIGCHLD handler.
    fn pin_libuv_sigchld(&self, pinned: bool);
}

/// What native children need SIGCHLD for.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ChildrenNeed {
    #[default]
    Nothing,
    /// To place their ends among other signals, if any is armed.
    Order,
    /// They have no pidfd, or the kernel would throw their statuses away.
    Status,
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeSignals>,
    /// For each armed name, the position in the delivery queue from which deliveries count.
    armed_since: RefCell<BTreeMap<Signal, u64>>,
    claims: RefCell<BTreeMap<i32, Claim>>,
    children_need: Cell<ChildrenNeed>,
    is_caught_for_children: Cell<bool>,
    is_caught_for_good: Cell<bool>,
    closing: Cell<Closing>,
    closing_keepalive: Keepalive,
}
owned_state!();

impl Process {
    /// Sends a signal to one process.
    ///
    /// # Errors
    /// [`Error::InvalidPid`] for an id that would mean a group, and [`Error::Os`] if there is no
    /// such process or it may not be signalled.
    #[track_caller]
    pub fn kill(self, pid: u32, signal: Signal) -> Result<()> {
        if trace::is_detailed() && pid == lifetime::own_pid() {
            record_raise(signal, sites::of(std::panic::Location::caller()));
        }
        let target = i32::try_from(pid).ok().and_then(Pid::from_raw);
        let target = target.ok_or(Error::InvalidPid(pid))?.as_raw_pid();
        send::kill(target, signal.number())
            .map_err(|error| Error::os(format!("send {signal} to process {pid}"), error))
    }

    /// Sends a signal to this process. Its listeners run in the next poll phase.
    ///
    /// # Errors
    /// [`Error::Os`] if the kernel's queue of real-time signals is full.
    #[track_caller]
    pub fn raise(self, signal: Signal) -> Result<()> {
        self.kill(lifetime::own_pid(), signal)
    }

    /// How many deliveries were lost so far because 4096 were already waiting.
    #[must_use]
    pub fn lost_deliveries(self) -> u64 {
        Inbox::get().queue.overflow()
    }
}

#[cold]
pub(crate) fn record_raise(signal: Signal, site: Option<String>) {
    trace::record(|| Record::Raise { signal, site });
    if !is_armed(signal) {
        holders::record_ending();
    }
}

pub(crate) fn connect(node: &'static dyn NodeSignals) {
    state().node.connect(node);
    if needs_handler(Signal::CHLD) {
        rise_above_libuv();
    }
}

pub(super) fn armed_since(signal: Signal) -> Option<u64> {
    state().armed_since.borrow().get(&signal).copied()
}

/// Whether any name of this signal's number is armed.
pub(crate) fn is_armed(signal: Signal) -> bool {
    signal.all_names().any(|name| armed_since(name).is_some())
}

fn needs_handler(signal: Signal) -> bool {
    is_armed(signal) || (signal == Signal::CHLD && state().is_caught_for_children.get())
}

fn with_claim<T>(signal: Signal, visit: impl FnOnce(&mut Claim) -> T) -> T {
    visit(state().claims.borrow_mut().entry(signal.number()).or_default())
}

pub(crate) fn arm(signal: Signal) -> Result<()> {
    if !signal.is_catchable() {
        return Err(Error::Uncatchable(signal));
    }
    let since = Inbox::get().queue.end();
    if !is_armed(signal) {
        dispositions::set_queued(signal.number(), true);
        take_handler(signal, false).inspect_err(|_| dispositions::set_queued(signal.number(), false))?;
        trace::record(|| Record::Disposition { signal, to: Disposition::Caught });
    }
    state().armed_since.borrow_mut().entry(signal).or_insert(since);
    serve_children(state().children_need.get());
    Ok(())
}

/// Deliveries that are still queued are dropped, even if the name is armed again at once.
pub(crate) fn disarm(signal: Signal) {
    let Some(since) = state().armed_since.borrow_mut().remove(&signal) else { return };
    if !is_armed(signal) {
        let to = give_up_handler(signal);
        dispositions::set_queued(signal.number(), false);
        trace::record(|| Record::Disposition { signal, to });
    }
    let last_delivery = Inbox::get().last_waiting(signal.number()).filter(|&position| position >= since);
    set_closing(state().closing.get().begin(last_delivery));
}

/// No loop will run any more, so no signal may be swallowed for one.
pub(super) fn give_all_back() {
    state().claims.borrow_mut().values_mut().for_each(Claim::restore_anything);
    state().is_caught_for_good.set(false);
    serve_children(ChildrenNeed::Nothing);
    let armed = state().armed_since.borrow().clone();
    armed.into_keys().for_each(disarm);
}

pub(super) fn catch_sigchld_for_good() {
    state().is_caught_for_good.set(true);
    serve_children(ChildrenNeed::Status);
}

/// A need lasts until `Nothing` is given.
pub(super) fn serve_children(need: ChildrenNeed) {
    let State { children_need, is_caught_for_children: is_caught, armed_since, .. } = state();
    children_need.set(if need == ChildrenNeed::Nothing { need } else { need.max(children_need.get()) });
    match need {
        ChildrenNeed::Nothing if state().is_caught_for_good.get() => {}
        ChildrenNeed::Nothing if is_caught.take() => _ = give_up_handler(Signal::CHLD),
        ChildrenNeed::Nothing => {}
        ChildrenNeed::Order if armed_since.borrow().is_empty() => {}
        _ if is_caught.get() => {}
        _ => {
            is_caught.set(take_handler(Signal::CHLD, true).is_ok());
            Inbox::get().look_for_ended_children();
        }
    }
}

fn take_handler(signal: Signal, keep_ignored: bool) -> Result<()> {
    if !needs_handler(signal) {
        let installed = with_claim(signal, |claim| claim.install(signal.number(), keep_ignored));
        installed.map_err(|error| Error::os(format!("catch {signal}"), error))?;
        if signal == Signal::CHLD {
            rise_above_libuv();
        }
    }
    Ok(())
}

fn rise_above_libuv() {
    with_claim(Signal::CHLD, |claim| {
        if let Some(node) = state().node.get().filter(|_| !claim.is_above_libuv()) {
            claim.rise_above_libuv(|| node.pin_libuv_sigchld(true));
        }
    });
}

/// Returns what the signal is left with.
fn give_up_handler(signal: Signal) -> Disposition {
    if needs_handler(signal) {
        return Disposition::Caught;
    }
    with_claim(signal, |claim| match state().node.get() {
        Some(node) if claim.is_above_libuv() => claim.leave_libuv(|| node.pin_libuv_sigchld(false)),
        _ => claim.remove(signal.number()),
    })
}

fn set_closing(closing: Closing) {
    state().closing.set(closing);
    state().closing_keepalive.set(closing.is_pending);
}

/// Whether a disarmed signal still needs a turn of the loop.
#[inline]
pub(super) fn is_closing() -> bool {
    state().closing.get().is_pending
}

#[inline]
pub(super) fn end_turn() {
    if is_closing() {
        set_closing(state().closing.get().after_turn(Inbox::get().peek().map(|first| first.position)));
    }
}
