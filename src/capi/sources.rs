//! Running the loop, and plugging a foreign one in.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::ptr;
use std::time::Duration;

use super::callback::{catching, procstate_job};
use super::status::{Failure, entry, procstate_status};
use crate::process::event_loop;
use crate::{Interest, Phase, Source, SourceDescriptor, SourceState, Thrown};

pub const PROCSTATE_READABLE: u32 = 1;
pub const PROCSTATE_WRITABLE: u32 = 2;

/// The main body of a CommonJS script: ticks run before microtasks.
pub const PROCSTATE_PHASE_MAIN: u32 = 0;
/// The main body of an ES module: microtasks run before ticks.
pub const PROCSTATE_PHASE_MODULE: u32 = 1;
/// The timers that were due.
pub const PROCSTATE_PHASE_TIMERS: u32 = 2;
/// One batch of I/O.
pub const PROCSTATE_PHASE_POLL: u32 = 3;
/// The immediates.
pub const PROCSTATE_PHASE_CHECK: u32 = 4;

/// What a source is waiting for.
#[repr(C)]
pub struct procstate_source_state {
    /// If not negative, the source is dispatched within this time. It starts as -1.
    pub cap_ms: f64,
    /// Whether the source keeps the process alive. It starts as false.
    pub alive: bool,
    /// Whether it has work now that no descriptor announces. It starts as false.
    pub ready: bool,
}

/// The I/O of a foreign loop, which the core's loop polls before Node loads, and Node's after.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct procstate_source {
    /// Fills in the state. It is asked often, and may call only `procstate_source_watch`.
    pub state: Option<unsafe extern "C" fn(data: *mut c_void, state: *mut procstate_source_state)>,
    /// Runs what is ready, without blocking. A checkpoint follows.
    pub dispatch: procstate_job,
    /// If not null, runs just before Node loads. A loop with queues and timers of its own gives what
    /// they hold to the core here, in order, and uses the core's from then on.
    pub hand_over: procstate_job,
    pub data: *mut c_void,
}

thread_local! {
    /// The descriptors of the source whose `state` is running.
    static WATCHED: Cell<*mut Vec<SourceDescriptor>> = const { Cell::new(ptr::null_mut()) };
}

impl procstate_source {
    fn run(&self, job: procstate_job) -> Result<(), Thrown> {
        // SAFETY: the caller gave this function for this pointer.
        job.map_or(Ok(()), |job| catching(|| unsafe { job(self.data) }))
    }
}

impl Source for procstate_source {
    fn state(&self, state: &mut SourceState) {
        let mut answer = procstate_source_state { cap_ms: -1.0, alive: false, ready: false };
        let outer = WATCHED.replace(&raw mut state.descriptors);
        if let Some(ask) = self.state {
            // SAFETY: the caller gave this function for this pointer.
            unsafe { ask(self.data, &raw mut answer) };
        }
        WATCHED.set(outer);
        (state.alive, state.ready) = (answer.alive, answer.ready);
        state.cap = Duration::try_from_secs_f64(answer.cap_ms / 1000.0).ok();
    }

    fn dispatch(&self) -> Result<(), Thrown> {
        self.run(self.dispatch)
    }

    fn hand_over(&self) {
        if let Err(thrown) = self.run(self.hand_over)
            && let Ok(process) = crate::Process::current()
        {
            process.next_tick(|| Err(thrown));
        }
    }
}

/// Plugs in a copy of `source`, for the rest of the process's life.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_add_source(source: Option<&procstate_source>) -> procstate_status {
    entry(|process| {
        let source = source.ok_or_else(|| Failure::null("source"))?;
        source.state.ok_or_else(|| Failure::null("state"))?;
        source.dispatch.ok_or_else(|| Failure::null("dispatch"))?;
        process.add_source(*source);
        Ok(())
    })
}

/// Inside a source's `state`, asks for a dispatch when `descriptor` is ready. `interest` is
/// `PROCSTATE_READABLE`, `PROCSTATE_WRITABLE` or both. `generation` must change when the number
/// comes to mean another file.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_source_watch(
    descriptor: i32,
    interest: u32,
    generation: u64,
) -> procstate_status {
    entry(|_| {
        let interest = match interest {
            PROCSTATE_READABLE => Interest::READABLE,
            PROCSTATE_WRITABLE => Interest::WRITABLE,
            3 => Interest::READABLE | Interest::WRITABLE,
            _ => return Err(Failure::invalid(format!("{interest} is not an interest"))),
        };
        if descriptor < 0 {
            return Err(Failure::invalid(format!("{descriptor} is not a descriptor")));
        }
        // SAFETY: the list is lent by `Source::state`, which has not returned.
        let watched = unsafe { WATCHED.get().as_mut() };
        let watched = watched.ok_or_else(|| Failure::misplaced("only a source's `state` can watch"))?;
        watched.push(SourceDescriptor { fd: descriptor, interest, generation });
        Ok(())
    })
}

/// Gives a descriptor that turns readable when `procstate_dispatch` has work. Do not read or close it.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_descriptor(descriptor: Option<&mut MaybeUninit<i32>>) -> procstate_status {
    entry(|process| {
        descriptor.ok_or_else(|| Failure::null("descriptor"))?.write(process.descriptor().as_raw_fd());
        Ok(())
    })
}

/// For a foreign loop: serves signals, children and queued output, without blocking. The core's
/// timers and immediates, and the island's I/O, run only under `procstate_run_from`.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_dispatch() -> procstate_status {
    entry(|process| {
        outside_callbacks()?;
        process.dispatch();
        Ok(())
    })
}

/// Runs the loop until nothing holds it, and then the exit sequence. It returns only on failure.
///
/// `finished` is the `PROCSTATE_PHASE_` that the program has just finished by itself.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_run_from(finished: u32) -> procstate_status {
    entry(|process| {
        outside_callbacks()?;
        process.run_from(match finished {
            PROCSTATE_PHASE_MAIN => Phase::Main,
            PROCSTATE_PHASE_MODULE => Phase::Module,
            PROCSTATE_PHASE_TIMERS => Phase::Timers,
            PROCSTATE_PHASE_POLL => Phase::Poll,
            PROCSTATE_PHASE_CHECK => Phase::Check,
            _ => return Err(Failure::invalid(format!("{finished} is not a phase"))),
        })
    })
}

fn outside_callbacks() -> Result<(), Failure> {
    if event_loop::is_busy() {
        return Err(Failure::misplaced("the loop cannot be run from a callback that it runs"));
    }
    Ok(())
}
