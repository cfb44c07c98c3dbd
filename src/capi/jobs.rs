//! Ticks and microtasks.

use std::ffi::c_void;
use std::mem::ManuallyDrop;

use super::callback::{catching, procstate_job};
use super::status::{Failure, entry, procstate_status};
use crate::Thrown;
use crate::process::job::Job;
use crate::process::{callbacks, jobs};

/// # Safety
/// `job` may be called once with `data`.
#[inline]
pub(crate) unsafe fn plain(job: procstate_job, data: *mut c_void) -> Result<Job, Failure> {
    fn run(job: usize, data: usize) -> Result<(), Thrown> {
        // SAFETY: these are the function and the pointer that `plain` was given.
        catching(|| unsafe {
            std::mem::transmute::<usize, unsafe extern "C" fn(*mut c_void)>(job)(data as *mut c_void);
        })
    }
    let job = job.ok_or_else(|| Failure::null("job"))?;
    Ok(Job::Plain(run, job as usize, data as usize))
}

/// `process.nextTick`: runs `job` at the next checkpoint, before microtasks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_next_tick(job: procstate_job, data: *mut c_void) -> procstate_status {
    entry(|_| {
        // SAFETY: the caller gave this function for this pointer.
        let job = ManuallyDrop::new(unsafe { plain(job, data) }?);
        jobs::queue_tick(|| ManuallyDrop::into_inner(job));
        Ok(())
    })
}

/// `queueMicrotask`: runs `job` at the next checkpoint, in one queue with promise jobs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_queue_microtask(
    job: procstate_job,
    data: *mut c_void,
) -> procstate_status {
    entry(|_| {
        // SAFETY: the caller gave this function for this pointer.
        jobs::queue_microtask(unsafe { plain(job, data) }?);
        Ok(())
    })
}

/// Runs the waiting ticks and microtasks of both sides, and reports unhandled rejections. A foreign
/// loop calls this after each callback of its own, and a source between two of one dispatch.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_checkpoint() -> procstate_status {
    entry(|_| {
        _ = callbacks::checkpoint();
        Ok(())
    })
}
