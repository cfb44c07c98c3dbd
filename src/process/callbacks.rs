//! Running a callback as Node does: a throw is reported, and otherwise a checkpoint follows.

use super::contexts::{self, Context};
use super::job::Job;
use super::uncaught::{Interrupted, survive};
use super::{immediates, jobs, rejections};
use crate::state::checkpoint::Queue;

pub(super) fn run(context: &Context, job: Job) {
    match contexts::way_into(context) {
        Some(node) => node.run_as_callback(context, job),
        None => _ = survive(job.run()).and_then(|()| checkpoint()),
    }
}

/// Drains ticks, then microtasks, until both are empty; then reports unhandled rejections.
#[inline]
pub(crate) fn checkpoint() -> Result<(), Interrupted> {
    let is_empty = jobs::needed_node().is_none() && Queue::next(has_work).is_none();
    if is_empty { Ok(()) } else { drain(Queue::Ticks) }
}

#[inline]
fn has_work(queue: Queue) -> bool {
    match queue {
        Queue::Ticks => jobs::waiting().0 > 0,
        Queue::Microtasks => jobs::waiting().1 > 0,
        Queue::Rejections => rejections::any(),
    }
}

/// Once a job has run JavaScript, Node finishes the checkpoint from where it stands.
pub(super) fn drain(mut queue: Queue) -> Result<(), Interrupted> {
    loop {
        let in_microtasks = queue == Queue::Microtasks;
        if let Some(node) = jobs::needed_node() {
            return node.checkpoint(in_microtasks).then_some(()).ok_or(Interrupted);
        }
        match jobs::pop(in_microtasks) {
            // V8 reports a microtask's throw and goes on with the next.
            Some(job) if in_microtasks => _ = survive(job.run()),
            Some(job) => survive(job.run())?,
            None => match Queue::next(has_work) {
                None => return Ok(()),
                Some(Queue::Rejections) => {
                    rejections::report()?;
                    queue = Queue::Ticks;
                }
                Some(next) => queue = next,
            },
        }
    }
}

/// Runs the immediates that are due, as Node's check phase does.
#[inline]
pub(super) fn run_immediates() {
    while let Some(job) = immediates::pop_due() {
        // After a handled throw Node starts over, with no checkpoint before the next immediate.
        let ran = survive(job.run());
        let is_last = !immediates::any_due();
        let threw = ran.is_err() || (checkpoint().is_err() && !is_last);
        if threw && !immediates::any_due() {
            immediates::restart_phase();
        }
    }
}
