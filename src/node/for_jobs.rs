//! Node's side of native jobs: their places in its queues, and their async contexts.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use super::gate::Node;
use super::protocol::{Entry, Value, values};
use super::{interrupts, stack};
use crate::Thrown;
use crate::process::contexts::{Context, NodeContexts};
use crate::process::immediates::NodeImmediates;
use crate::process::job::Job;
use crate::process::jobs::NodeQueues;
use crate::process::timers::{NodeTimers, TimerStart};
use crate::process::{jobs, uncaught};

thread_local! {
    /// The job that JavaScript is about to call back for, once it has entered the job's context.
    static PARKED: ManuallyDrop<Cell<Option<Job>>> = const { ManuallyDrop::new(Cell::new(None)) };
    /// The last context that was captured, which serves until the crossing count changes.
    static CAPTURED: ManuallyDrop<Cell<(u64, Context)>> = const { ManuallyDrop::new(Cell::new((0, None))) };
}

pub(super) fn run_parked() -> Result<(), Thrown> {
    PARKED.with(|parked| parked.take()).expect("a job was parked for this call").run()
}

/// Returns the context as the host script takes it.
fn park(context: &Context, job: Job) -> Option<u64> {
    PARKED.with(|parked| parked.set(Some(job)));
    context.as_ref().map(|held| held.0)
}

impl Node {
    /// Runs `count` shared microtasks, and then those that they queue, for as long as V8 would have
    /// nothing to run before them.
    pub(super) fn run_microtasks(&self, mut count: usize) {
        while count > 0 && !interrupts::is_stopped() {
            // V8 reports a microtask's throw and goes on with the next.
            _ = uncaught::survive(jobs::run_shared_microtask(true));
            count -= 1;
            if count == 0 && jobs::has_unshared_microtasks() && self.would_run_ours_next() {
                count = jobs::count_microtasks_as_shared();
            }
        }
    }

    fn would_run_ours_next(&self) -> bool {
        self.looks().is_some_and(|looks| (looks.has_no_microtasks)()) && self.status().plain
    }
}

impl NodeContexts for Node {
    fn is_plain(&self) -> bool {
        self.status().plain
    }

    fn capture(&self) -> Context {
        let (captured_at, known) = CAPTURED.with(|captured| captured.take());
        let known = known.filter(|_| captured_at == self.crossing_count());
        let context = known.or_else(|| self.tell(Entry::CaptureContext, &[]).held().map(Rc::new));
        CAPTURED.with(|captured| captured.set((self.crossing_count(), context.clone())));
        context
    }

    fn run_in(&self, context: &Context, job: Job) -> Result<(), Thrown> {
        match self.call(Entry::RunInContext, values![park(context, job)])? {
            Value::Undefined => Ok(()),
            description => Err(description.thrown()),
        }
    }

    fn run_as_callback(&self, context: &Context, job: Job) {
        self.callback(Entry::RunAsCallback, values![park(context, job)]);
    }
}

impl NodeQueues for Node {
    fn share(&self, ticks: usize, mut microtasks: usize) {
        // With no context to keep and no hook to tell, one microtask of V8's own can run them all.
        if microtasks > 0 && self.status().plain {
            let queued = stack::enter(0, || (self.table().queue_microtasks)(microtasks));
            microtasks = queued.map_or(microtasks, |()| 0);
        }
        if ticks + microtasks > 0 {
            self.tell(Entry::ShareJobs, values![ticks, microtasks]);
        }
    }

    fn is_drained(&self) -> bool {
        // A handled throw cuts a checkpoint short, but Node then queues an immediate.
        self.is_after_checkpoint() && {
            let status = self.status();
            status.plain && !status.has_ticks && status.immediates == 0
        }
    }

    fn crossings(&self) -> u64 {
        self.crossing_count()
    }

    fn checkpoint(&self, microtasks_first: bool) -> bool {
        self.callback(Entry::Checkpoint, values![microtasks_first])
    }
}

impl NodeImmediates for Node {
    fn waiting(&self) -> usize {
        self.status().immediates as usize
    }

    fn share(&self, id: u64, holds: bool, in_front: bool) {
        self.tell(Entry::ShareImmediate, values![id, holds, in_front]);
    }

    fn clear(&self, id: u64) {
        self.tell(Entry::ClearImmediate, values![id]);
    }

    fn set_ref(&self, id: u64, holds: bool) {
        self.tell(Entry::SetRef, values![id, holds]);
    }

    fn restart(&self) {
        while !self.callback(Entry::RunImmediates, &[]) && self.tell(Entry::ImmediatesRemain, &[]).is_true() {
        }
    }
}

impl NodeTimers for Node {
    fn start(&self, timer: &TimerStart) {
        let TimerStart { id, delay, repeats, holds, age, list_age } = *timer;
        self.tell(Entry::StartTimer, values![id, delay, repeats, holds, age, list_age]);
    }

    fn clear(&self, id: u64) {
        self.tell(Entry::ClearTimer, values![id]);
    }

    fn set_ref(&self, id: u64, holds: bool) {
        self.tell(Entry::SetRef, values![id, holds]);
    }

    fn refresh(&self, id: u64) {
        self.tell(Entry::RefreshTimer, values![id]);
    }
}
