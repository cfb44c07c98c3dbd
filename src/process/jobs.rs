//! Ticks and microtasks, and the checkpoint that drains them.
//!
//! After the switch a job stays in its native queue, and gets a placeholder in Node's queue when
//! control next passes to JavaScript. A placeholder that turns out to be the last in its queue goes
//! on to run the jobs behind it, so a chain that never crosses never pays for crossing.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use super::engine::Context;
use super::tasks::Task;
use super::thrown::guarded;
use super::{Core, Process};
use crate::{Origin, Outcome, Thrown};

pub(crate) enum Job {
    Boxed(Box<dyn FnOnce() -> Result<(), Thrown>>),
    /// Needs no allocation.
    #[cfg_attr(not(feature = "capi"), allow(dead_code))]
    Plain(fn(usize, usize) -> Result<(), Thrown>, usize, usize),
    Task(Rc<Task>),
}

impl Job {
    #[inline]
    pub fn new<O: Outcome>(callback: impl FnOnce() -> O + 'static) -> Self {
        Self::Boxed(Box::new(move || callback().into_result()))
    }

    #[inline(always)]
    pub fn run(self) -> Result<(), Thrown> {
        match self {
            Self::Boxed(callback) => guarded(callback),
            Self::Plain(callback, first, second) => guarded(move || callback(first, second)),
            Self::Task(task) => guarded(|| task.resume()),
        }
    }
}

/// A listener handled a throw, and Node abandons whatever it was draining.
pub(crate) struct Interrupted;

#[derive(Default)]
pub(crate) struct Queue {
    /// The queue is never dropped. With no destructor to run on a panic, a job travels in registers,
    /// which halves its cost.
    jobs: RefCell<VecDeque<ManuallyDrop<Job>>>,
    /// How many at the back have no placeholder.
    unplaced: Cell<usize>,
}

impl Queue {
    #[inline(always)]
    fn push(&self, job: Job) {
        let job = ManuallyDrop::new(job);
        self.jobs.borrow_mut().push_back(job);
        self.unplaced.update(|count| count + 1);
    }

    #[inline]
    pub fn has_unplaced(&self) -> bool {
        self.unplaced.get() > 0
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.jobs.borrow().is_empty()
    }

    #[cfg(feature = "node")]
    pub fn unplaced(&self) -> usize {
        self.unplaced.get()
    }

    /// Returns how many placeholders the caller must now queue.
    pub fn place(&self) -> usize {
        self.unplaced.take()
    }

    /// The oldest job, if no placeholder stands for it.
    #[inline(always)]
    fn pop_unplaced(&self) -> Option<Job> {
        let mut jobs = self.jobs.borrow_mut();
        if jobs.len() != self.unplaced.get() {
            return None;
        }
        let job = jobs.pop_front()?;
        self.unplaced.set(jobs.len());
        Some(ManuallyDrop::into_inner(job))
    }

    #[cfg(feature = "node")]
    fn run_placed(&self) -> Result<(), Thrown> {
        let job = self.jobs.borrow_mut().pop_front();
        job.map(ManuallyDrop::into_inner).map_or(Ok(()), Job::run)
    }
}

impl Process {
    /// `process.nextTick`: runs at the next checkpoint, before microtasks.
    #[inline]
    pub fn next_tick<O: Outcome>(self, callback: impl FnOnce() -> O + 'static) {
        self.0.queue_tick(|| Job::new(callback));
    }

    /// `queueMicrotask`: runs at the next checkpoint, in one queue with promise jobs.
    #[inline]
    pub fn queue_microtask<O: Outcome>(self, callback: impl FnOnce() -> O + 'static) {
        self.0.queue_microtask(Job::new(callback));
    }
}

impl Core {
    #[inline(always)]
    pub fn queue_tick(&self, job: impl FnOnce() -> Job) {
        if !self.is_exiting() {
            self.ticks.push(job());
        }
    }

    #[inline(always)]
    pub fn queue_microtask(&self, job: Job) {
        self.microtasks.push(job);
    }

    /// Runs a job now, in the async context that was captured for it.
    #[inline]
    pub fn in_context(&self, context: &Context, job: Job) -> Result<(), Thrown> {
        match self.engine() {
            Some(engine) if !self.is_in_context(context) => {
                self.link.parked.set(Some(job));
                engine.run_in_context(context.as_deref())
            }
            _ => job.run(),
        }
    }

    /// Runs a job as the loop runs a callback: a throw is reported, or a checkpoint follows.
    pub fn run_callback(&'static self, context: &Context, job: Job) {
        if let Some(engine) = self.engine() {
            self.link.parked.set(Some(job));
            engine.run_as_callback(context.as_deref());
        } else if self.survive(job.run()).is_ok() {
            _ = self.checkpoint();
        }
    }

    /// Reports a throw as uncaught. Returns only if there was none, or a listener handled it.
    #[inline]
    pub(super) fn survive(&'static self, ran: Result<(), Thrown>) -> Result<(), Interrupted> {
        ran.map_err(|thrown| {
            self.report_uncaught(&thrown, Origin::UncaughtException);
            Interrupted
        })
    }

    /// Drains ticks, then microtasks, until both are empty; then reports unhandled rejections.
    #[inline]
    pub fn checkpoint(&'static self) -> Result<(), Interrupted> {
        if self.has_jobs() || self.engine().is_some() { self.drain(false) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn has_jobs(&self) -> bool {
        !(self.ticks.is_empty() && self.microtasks.is_empty() && self.rejections.is_empty())
    }

    /// Any job may load Node, which then finishes the drain from where it stands.
    pub(super) fn drain(&'static self, mut microtasks_first: bool) -> Result<(), Interrupted> {
        loop {
            if let Some(engine) = self.engine() {
                return engine.checkpoint(microtasks_first).then_some(()).ok_or(Interrupted);
            }
            let queue = if microtasks_first { &self.microtasks } else { &self.ticks };
            match queue.pop_unplaced() {
                // V8 reports a microtask's throw and goes on with the next.
                Some(job) if microtasks_first => _ = self.survive(job.run()),
                Some(job) => self.survive(job.run())?,
                None if microtasks_first || !self.microtasks.is_empty() => {
                    microtasks_first = !microtasks_first;
                }
                None if self.rejections.is_empty() => return Ok(()),
                None => self.report_rejections()?,
            }
        }
    }
}

#[cfg(feature = "node")]
impl Core {
    pub fn run_parked(&self) -> Result<(), Thrown> {
        self.link.parked.take().map_or(Ok(()), Job::run)
    }

    /// A tick's placeholder has come up. `is_last` says that Node's queue holds nothing behind it.
    pub fn run_placed_tick(&self, is_last: bool) -> Result<(), Thrown> {
        let crossings = self.crossings();
        self.ticks.run_placed()?;
        if is_last && self.ticks.has_unplaced() && !self.is_hooked() {
            while self.crossings() == crossings
                && let Some(job) = self.ticks.pop_unplaced()
            {
                job.run()?;
            }
        }
        Ok(())
    }

    pub fn run_placed_microtask(&self) -> Result<(), Thrown> {
        self.microtasks.run_placed()?;
        while self.microtasks.has_unplaced()
            && self.island_lets_microtasks_pass()
            && let Some(job) = self.microtasks.pop_unplaced()
        {
            job.run()?;
        }
        Ok(())
    }

    /// Whether a microtask that the running one queued now would be the very next thing to run.
    #[cfg(feature = "capi")]
    #[inline]
    pub fn new_microtask_is_next(&self) -> bool {
        self.microtasks.is_empty() && self.island_lets_microtasks_pass()
    }

    #[inline]
    fn island_lets_microtasks_pass(&self) -> bool {
        self.engine_status().is_none_or(|status| status.no_microtasks && !status.hooked)
    }

    fn is_hooked(&self) -> bool {
        self.engine_status().is_none_or(|status| status.hooked)
    }
}
