//! The queue of native immediates.
//!
//! They stay in it for as long as Node has none of its own waiting, and no async context is in
//! play. Otherwise each is *shared*: Node gets an immediate that runs it, which gives it its place.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};

use super::contexts;
use super::job::Job;
use super::liveness::Keepalive;
use super::owner::{self, Link, Process, owned_state};
use super::thrown::{Outcome, Thrown};

pub(crate) trait NodeImmediates {
    /// How many immediates Node has yet to finish, shared ones included.
    fn waiting(&self) -> usize;
    /// Queues a call of `run_shared`, at the front of Node's list or at its end.
    fn share(&self, id: u64, holds: bool, in_front: bool);
    fn clear(&self, id: u64);
    fn set_ref(&self, id: u64, holds: bool);
    /// Runs Node's list with no checkpoint first, as Node does after a handled throw.
    fn restart(&self);
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeImmediates>,
    /// By rising id. All of them come before those in Node's list.
    native: RefCell<VecDeque<Slot>>,
    /// How many at the front of `native` belong to the check phase in progress.
    due: Cell<usize>,
    /// Those with a higher id were queued since JavaScript last ran.
    settled_up_to: Cell<u64>,
    /// How many in `native` hold the loop.
    holding: Cell<usize>,
    keepalive: Keepalive,
    /// Each with whether its async context is the plain one.
    shared: RefCell<BTreeMap<u64, (Slot, bool)>>,
}
owned_state!();

struct Slot {
    id: u64,
    /// `None` once it is cleared.
    job: Option<Job>,
    holds: bool,
}

/// A callback that waits for the next check phase. Dropping the handle does not clear it.
#[derive(Clone, Copy, Debug)]
pub struct Immediate {
    _thread: Process,
    id: u64,
}

impl Process {
    /// `setImmediate`.
    #[inline]
    pub fn set_immediate<O: Outcome>(self, callback: impl FnOnce() -> O + 'static) -> Immediate {
        Immediate::new(self, Job::new(callback))
    }
}

impl Immediate {
    #[inline]
    pub(crate) fn new(process: Process, job: Job) -> Self {
        Self { _thread: process, id: queue(job) }
    }

    /// `clearImmediate`.
    pub fn clear(&self) {
        let _dropped_last = self.edit(|slot| (slot.job.take(), slot.holds = false));
        if state().shared.borrow_mut().remove(&self.id).is_some() {
            state().node.get().into_iter().for_each(|node| node.clear(self.id));
        }
    }

    /// `ref` or `unref`: whether it keeps the process alive, and the loop from sleeping.
    pub fn set_ref(&self, holds: bool) {
        self.edit(|slot| slot.holds = holds);
        if state().shared.borrow().contains_key(&self.id) {
            state().node.get().into_iter().for_each(|node| node.set_ref(self.id, holds));
        }
    }

    /// `hasRef`, which is false once it has run or was cleared.
    #[must_use]
    pub fn has_ref(&self) -> bool {
        self.edit(|slot| slot.holds) == Some(true)
    }

    fn edit<T>(&self, edit: impl FnOnce(&mut Slot) -> T) -> Option<T> {
        let mut native = state().native.borrow_mut();
        let Ok(index) = native.binary_search_by_key(&self.id, |slot| slot.id) else {
            return state().shared.borrow_mut().get_mut(&self.id).map(|(slot, _)| edit(slot));
        };
        let slot = native.get_mut(index).filter(|slot| slot.job.is_some())?;
        let (held, edited) = (slot.holds, edit(slot));
        count_holders(held, slot.holds);
        Some(edited)
    }
}

#[inline]
fn count_holders(leaves: bool, joins: bool) {
    let State { holding, keepalive, .. } = state();
    holding.update(|count| count + usize::from(joins) - usize::from(leaves));
    keepalive.set(holding.get() > 0);
}

#[inline]
fn push(slot: Slot) {
    count_holders(false, slot.holds);
    state().native.borrow_mut().push_back(slot);
}

#[inline]
pub(super) fn queue(job: Job) -> u64 {
    let id = owner::new_id();
    push(Slot { id, job: Some(job), holds: true });
    id
}

/// Whether one waits that keeps the loop from sleeping.
#[inline]
pub(super) fn hold_loop() -> bool {
    state().holding.get() > 0
}

/// How many native ones wait for a later check phase.
pub(crate) fn waiting() -> usize {
    state().native.borrow().len() - state().due.get()
}

/// Whether the check phase in progress has any left.
#[inline]
pub(super) fn any_due() -> bool {
    let State { native, due, .. } = state();
    while due.get() > 0 && native.borrow_mut().pop_front_if(|slot| slot.job.is_none()).is_some() {
        due.update(|count| count - 1);
    }
    due.get() > 0
}

#[inline]
pub(super) fn pop_due() -> Option<Job> {
    let slot = any_due().then(|| state().native.borrow_mut().pop_front())??;
    state().due.update(|count| count - 1);
    count_holders(slot.holds, false);
    slot.job
}

pub(crate) fn connect(node: &'static dyn NodeImmediates) {
    state().node.connect(node);
}

/// JavaScript is about to run, and may queue immediates that must come behind the new native ones.
#[inline]
pub(crate) fn share() {
    let newest = state().native.borrow().back().map_or(0, |slot| slot.id);
    if newest > state().settled_up_to.get() {
        share_up_to(newest);
    }
}

#[inline(never)]
fn share_up_to(newest: u64) {
    let State { node, native, due, settled_up_to, .. } = state();
    let Some(node) = node.get() else { return };
    let settled = settled_up_to.replace(newest);
    if node.waiting() > 0 || !contexts::is_plain() {
        let first_new = native.borrow().partition_point(|slot| slot.id <= settled);
        share_from(first_new.max(due.get()), node, false);
    }
}

fn share_from(index: usize, node: &dyn NodeImmediates, in_front: bool) {
    let (mut slots, is_plain) = (state().native.borrow_mut().split_off(index), contexts::is_plain());
    if in_front {
        slots.make_contiguous().reverse();
    }
    for slot in slots.into_iter().filter(|slot| slot.job.is_some()) {
        let (id, holds) = (slot.id, slot.holds);
        state().shared.borrow_mut().insert(id, (slot, is_plain));
        node.share(id, holds, in_front);
        count_holders(holds, false);
    }
}

/// Decides who runs the next check phase. It is native if every immediate in it is, and then they
/// all become due. Otherwise all of them go to Node.
#[inline]
pub(super) fn begin_phase() {
    let State { node, native, due, shared, .. } = state();
    if let Some(node) = node.get().filter(|_| !native.borrow().is_empty() || !shared.borrow().is_empty()) {
        share();
        let all_are_ours = node.waiting() == shared.borrow().len();
        if !(all_are_ours && contexts::is_plain() && shared.borrow().values().all(|(_, is_plain)| *is_plain))
        {
            return share_from(0, node, true);
        }
        for (id, (slot, _)) in shared.take() {
            push(slot);
            node.clear(id);
        }
    }
    due.set(native.borrow().len());
}

/// After a handled throw in a phase's last immediate, Node goes on with the next turn's.
pub(super) fn restart_phase() {
    share();
    let Some(node) = state().node.get() else { return begin_phase() };
    share_from(0, node, true);
    node.restart();
}

pub(crate) fn run_shared(id: u64) -> Result<(), Thrown> {
    let shared = state().shared.borrow_mut().remove(&id);
    shared.and_then(|(slot, _)| slot.job).map_or(Ok(()), Job::run)
}
