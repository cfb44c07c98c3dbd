//! The queues of native ticks and microtasks.
//!
//! A job stays in its native queue even when Node is loaded. Just before JavaScript next runs, it is
//! *shared*: Node gets a tick or microtask that runs it. Nothing has run in between, so it has the
//! place and the async context that queuing it in Node at once would have given it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::mem::ManuallyDrop;

use super::job::Job;
use super::owner::{Link, Process, owned_state};
use super::thrown::{Outcome, Thrown};
use super::{contexts, exit};

pub(crate) trait NodeQueues {
    /// Queues that many calls of `run_shared_tick`, and calls of `run_shared_microtask` behind them.
    fn share(&self, ticks: usize, microtasks: usize);
    /// Whether Node's queues are known to be empty: a checkpoint has ended, and no JavaScript has
    /// run since.
    fn is_drained(&self) -> bool;
    /// Rises whenever JavaScript may have run.
    fn crossings(&self) -> u64;
    /// Returns false if a throw cut it short.
    fn checkpoint(&self, microtasks_first: bool) -> bool;
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeQueues>,
    ticks: Queue,
    microtasks: Queue,
    /// Shared ticks that have run already, so that Node's own for them have nothing to do.
    ticks_run_early: Cell<usize>,
}
owned_state!();

#[derive(Default)]
struct Queue {
    /// The queue is never dropped. With no destructor to run on a panic, a job travels in registers,
    /// which halves its cost.
    jobs: RefCell<VecDeque<ManuallyDrop<Job>>>,
    /// How many at the front are shared.
    shared: Cell<usize>,
}

impl Queue {
    #[inline(always)]
    fn push(&self, job: Job) {
        let job = ManuallyDrop::new(job);
        self.jobs.borrow_mut().push_back(job);
    }

    #[inline(always)]
    fn pop(&self) -> Option<Job> {
        self.jobs.borrow_mut().pop_front().map(ManuallyDrop::into_inner)
    }

    #[inline]
    fn len(&self) -> usize {
        self.jobs.borrow().len()
    }

    #[inline]
    fn has_unshared(&self) -> bool {
        self.len() > self.shared.get()
    }

    /// Counts all as shared, and returns how many were not.
    #[inline]
    fn share(&self) -> usize {
        self.len() - self.shared.replace(self.len())
    }

    #[inline]
    fn pop_shared(&self) -> Option<Job> {
        self.shared.set(self.shared.get().checked_sub(1)?);
        self.pop()
    }
}

impl Process {
    /// `process.nextTick`: runs at the next checkpoint, before microtasks.
    #[inline]
    pub fn next_tick<O: Outcome>(self, callback: impl FnOnce() -> O + 'static) {
        queue_tick(|| Job::new(callback));
    }

    /// `queueMicrotask`: runs at the next checkpoint, in one queue with promise jobs.
    #[inline]
    pub fn queue_microtask<O: Outcome>(self, callback: impl FnOnce() -> O + 'static) {
        queue_microtask(Job::new(callback));
    }
}

#[inline(always)]
pub(crate) fn queue_tick(job: impl FnOnce() -> Job) {
    if !exit::is_exiting() {
        state().ticks.push(job());
    }
}

#[inline(always)]
pub(crate) fn queue_microtask(job: Job) {
    state().microtasks.push(job);
}

/// How many ticks and microtasks wait.
#[inline]
pub(crate) fn waiting() -> (usize, usize) {
    (state().ticks.len(), state().microtasks.len())
}

/// The oldest tick or microtask, for a checkpoint that does not need Node.
#[inline(always)]
pub(super) fn pop(microtask: bool) -> Option<Job> {
    if microtask { state().microtasks.pop() } else { state().ticks.pop() }
}

/// Node, if a checkpoint must go through its queues.
#[inline]
pub(super) fn needed_node() -> Option<&'static dyn NodeQueues> {
    let State { node, ticks, microtasks, .. } = state();
    node.get().filter(|node| ticks.shared.get() + microtasks.shared.get() > 0 || !node.is_drained())
}

pub(crate) fn connect(node: &'static dyn NodeQueues) {
    state().node.connect(node);
}

#[inline]
pub(crate) fn share() {
    let State { node, ticks, microtasks, .. } = state();
    let has_news = ticks.has_unshared() || microtasks.has_unshared();
    if has_news && let Some(node) = node.get() {
        node.share(ticks.share(), microtasks.share());
    }
}

#[inline]
pub(crate) fn has_unshared_microtasks() -> bool {
    state().microtasks.has_unshared()
}

/// For a caller that then runs them with `run_shared_microtask`. Returns how many were not shared.
#[inline]
pub(crate) fn count_microtasks_as_shared() -> usize {
    state().microtasks.share()
}

/// V8 empties its queue when a microtask is interrupted, so the native ones must be shared again.
pub(crate) fn unshare_microtasks() {
    state().microtasks.shared.set(0);
}

/// `rest_is_ours` says that Node's queue holds nothing behind this tick but those that were shared
/// with it. Until JavaScript runs, all native ticks can then follow at once.
pub(crate) fn run_shared_tick(rest_is_ours: bool) -> Result<(), Thrown> {
    let State { node, ticks, ticks_run_early, .. } = state();
    if let Some(left) = ticks_run_early.get().checked_sub(1) {
        ticks_run_early.set(left);
        return Ok(());
    }
    let crossings = || node.get().map(NodeQueues::crossings);
    let before = crossings();
    ticks.pop_shared().map_or(Ok(()), Job::run)?;
    while rest_is_ours
        && crossings() == before
        && let Some(job) =
            ticks.pop_shared().inspect(|_| ticks_run_early.update(|count| count + 1)).or_else(|| ticks.pop())
    {
        job.run()?;
    }
    Ok(())
}

/// With `in_plain_context`, Node has left it to us to undo what an earlier job did to the context.
#[inline]
pub(crate) fn run_shared_microtask(in_plain_context: bool) -> Result<(), Thrown> {
    let Some(job) = state().microtasks.pop_shared() else { return Ok(()) };
    if in_plain_context { contexts::run_in(&None, job) } else { job.run() }
}
