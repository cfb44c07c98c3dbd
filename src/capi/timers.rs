//! Timers and immediates.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::time::Duration;

use slotmap::Key;

use super::callback::{Data, catching, procstate_job};
use super::handles::{self, Found, Object, procstate_handle};
use super::status::{Failure, entry, offer, procstate_status};
use crate::Immediate;
use crate::Thrown;
use crate::process::job::Job;

/// Like Node, the core takes any delay that it cannot use as 1 ms.
fn duration(milliseconds: f64) -> Duration {
    let whole = Some(milliseconds).filter(|&time| time <= i32::MAX.into());
    Duration::from_millis(whole.unwrap_or(0.0) as u64)
}

fn with_waiting<T>(timer: procstate_handle, visit: impl FnOnce(&mut bool) -> T) -> Option<T> {
    handles::with_objects(|objects| match objects.get_mut(handles::key(timer))? {
        Object::Timer { waiting, .. } => Some(visit(waiting)),
        _ => None,
    })
}

/// `setTimeout`, or with `repeat`, `setInterval`.
///
/// `elapsed_ms` is 0, except for a timer that a foreign loop hands over: there it is how much of the
/// first delay has passed. `release`, if not null, gets `data` when the timer has ended. A timeout
/// ends when its callback returns without having refreshed it. `timer` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_set_timer(
    delay_ms: f64,
    elapsed_ms: f64,
    repeat: bool,
    job: procstate_job,
    release: procstate_job,
    data: *mut c_void,
    timer: Option<&mut MaybeUninit<procstate_handle>>,
) -> procstate_status {
    let data = Data { pointer: data, release };
    entry(|process| {
        let job = job.ok_or_else(|| Failure::null("job"))?;
        let handle = handles::create(|handle| {
            let run = move || {
                let data = &data;
                with_waiting(handle, |waiting| *waiting = repeat);
                // SAFETY: the caller gave this function for this pointer.
                let ran = catching(|| unsafe { job(data.pointer) });
                if with_waiting(handle, |waiting| *waiting) == Some(false) {
                    handles::remove(handle);
                }
                ran
            };
            let delay = duration(delay_ms);
            let timer =
                if repeat { process.set_interval(delay, run) } else { process.set_timeout(delay, run) };
            if elapsed_ms > 0.0 {
                timer.backdate(Duration::from_millis(elapsed_ms as u64));
            }
            Ok(Object::Timer { timer, waiting: true })
        })?;
        offer(timer, handle);
        Ok(())
    })
}

/// Starts a timer's full delay again.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_refresh(timer: procstate_handle) -> procstate_status {
    entry(|_| {
        let Found::Timer(found) = handles::find(timer)? else {
            return Err(Failure::invalid("only a timer can be refreshed".to_owned()));
        };
        found.refresh();
        with_waiting(timer, |waiting| *waiting = found.is_active());
        Ok(())
    })
}

fn run_immediate(handle: usize, _: usize) -> Result<(), Thrown> {
    let Some(Object::Immediate(_, job, data)) = handles::remove(handle as procstate_handle) else {
        return Ok(());
    };
    // SAFETY: the caller gave this function for this pointer.
    catching(|| unsafe { job(data.pointer) })
}

/// `setImmediate`. `release`, if not null, gets `data` when the immediate has run or is cleared.
/// `immediate` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_set_immediate(
    job: procstate_job,
    release: procstate_job,
    data: *mut c_void,
    immediate: Option<&mut MaybeUninit<procstate_handle>>,
) -> procstate_status {
    let data = Data { pointer: data, release };
    entry(|process| {
        let job = job.ok_or_else(|| Failure::null("job"))?;
        let key = handles::with_objects(|objects| {
            objects.insert_with_key(|key| {
                let run = Job::Plain(run_immediate, key.data().as_ffi() as usize, 0);
                Object::Immediate(Immediate::new(process, run), job, data)
            })
        });
        offer(immediate, key.data().as_ffi());
        Ok(())
    })
}

/// Ends a timer or an immediate.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_clear(handle: procstate_handle) -> procstate_status {
    entry(|_| {
        match handles::find(handle)? {
            Found::Timer(timer) => {
                timer.clear();
                handles::remove(handle);
            }
            Found::Immediate(immediate) => {
                immediate.clear();
                handles::remove(handle);
            }
            Found::Child(..) => return Err(Failure::invalid("a child cannot be cleared".to_owned())),
        }
        Ok(())
    })
}
