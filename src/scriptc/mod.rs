//! What the scriptc adapter needs beyond the C ABI. `adapter/scriptc_core.h` is generated from these
//! files. None of it is a stable interface, and the shared library does not export it.
//!
//! The adapter's C is in `adapter`, and the files that `procstate init` writes are in `island`.
//! The adapter replaces what scriptc's runtime does otherwise than Node:
//!
//! | scriptc's | Becomes |
//! | --- | --- |
//! | Ticks, promise jobs, timers, immediates and the event loop | The core's, from the start. So their order is the same before and after Node loads. |
//! | Sockets, pipes, stdin and file watches | Sources of that loop. |
//! | Listeners, exit code, rejections, reaping, stdout and stderr | The core's. Listeners for warnings and on stdin move to Node's emitters when it needs them. |
//! | Fibers, which run async functions and generators | They share a few stacks with guards, and switch with no system call. A waiting fiber's frames are copied aside when another needs its stack. |
//! | A promise that only its waiting calls hold | Those calls are resumed with an exception that skips every handler, so their own code frees what they hold. |
//! | The HTTP server's parser, `shift`, `+=` on a field, and the freeing of objects | Our own, which take linear time and a bounded stack. |
//! | Recursive functions | They check the stack first. `stack_checks.mjs` adds that, as compiled code looks for an exception only where the compiler expects one. |

#![allow(unsafe_code, reason = "the FFI edge")]
#![allow(non_camel_case_types, reason = "the types have their C names")]

mod errors;
mod fibers;
mod holders;
mod island;
mod rejections;
mod restart;
mod seam;
mod shared_process;

use std::ffi::{c_char, c_void};

use rustix::process::Pid;

use crate::capi::callback::{Data, procstate_job};
use crate::capi::children::{procstate_child_ended, report};
use crate::capi::handles::{Object, with_objects};
use crate::capi::listeners::{add, event_named, procstate_listener};
use crate::capi::status::{Failure, entry, procstate_status};
use crate::capi::text::{LentThrown, procstate_thrown, text};
use crate::process::output;
use crate::process::{children, exit, uncaught};
use crate::{Emitted, Error, Event, Origin};

/// Claims the process, with Node's start-up state.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_start() -> procstate_status {
    entry(|process| {
        process.adopt_node_startup()?;
        // As a container's first process, it is handed every orphan.
        if std::process::id() == 1 {
            process.reap_orphans()?;
        }
        Ok(())
    })
}

/// Says whether the main module is waiting at a top-level await.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_module_pending(pending: bool) {
    entry(|_| {
        exit::set_main_unsettled(pending);
        Ok(())
    });
}

/// As `procstate_on`, but the trace names the compiled `function` and not the adapter's `listener`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_on(
    event: *const c_char,
    flags: u32,
    listener: procstate_listener,
    release: procstate_job,
    data: *mut c_void,
    function: *const c_void,
) {
    let data = Data { pointer: data, release };
    // SAFETY: the name is a C string, and the listener goes with the data.
    entry(|process| unsafe { add(process, event, flags, listener, data, function as usize) });
}

/// `process.emit` of an event that the core owns. Listeners get `thrown` or `code`, if the event has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_emit(
    event: *const c_char,
    code: i32,
    thrown: &procstate_thrown,
    heard: &mut bool,
) -> procstate_status {
    entry(|process| {
        // SAFETY: the name is a C string, and the fields are null or C strings.
        let (event, thrown) = unsafe { (event_named(event)?, thrown.read()) };
        let emitted = match event {
            Event::Signal(signal) => Emitted::Signal(signal),
            Event::Exit | Event::BeforeExit => Emitted::Code(code),
            Event::UncaughtException => Emitted::Exception(thrown, Origin::UncaughtException),
            Event::UnhandledRejection => Emitted::Rejection(thrown),
        };
        *heard = process.emit(event, &emitted)?;
        Ok(())
    })
}

/// Reports an uncaught exception. Returns if a listener handled it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_uncaught(thrown: &procstate_thrown, from_promise: bool) {
    entry(|_| {
        let origin = if from_promise { Origin::UnhandledRejection } else { Origin::UncaughtException };
        // SAFETY: the fields are null or C strings.
        uncaught::report(&unsafe { thrown.read() }, origin);
        Ok(())
    });
}

/// Calls `written` once what is queued for descriptor 1 or 2 has gone out, or at once if nothing is.
/// `code` is null, or else says why that failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_when_written(
    descriptor: u8,
    written: unsafe extern "C" fn(data: *mut c_void, code: *const c_char),
    data: *mut c_void,
) {
    entry(|_| {
        Ok(output::when_written(descriptor.into(), move |result| {
            let failure = result.err().map(|error| LentThrown::new(&Error::os("write", error).into()));
            let code = failure.as_ref().map_or(std::ptr::null(), |failure| failure.view.code);
            // SAFETY: the adapter gave this function for this pointer.
            unsafe { written(data, code) };
        })?)
    });
}

/// The first word of the `sigset_t` of signals that a child starts with at their defaults.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_signals_to_reset() -> u64 {
    crate::sys::spawn::signals_to_reset()
}

/// Reaps a child that the runtime has just started. The runtime says whether it holds the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_adopt_child(
    pid: i32,
    program: *const c_char,
    ended: procstate_child_ended,
    data: *mut c_void,
) {
    entry(|process| {
        let pid = Pid::from_raw(pid).ok_or_else(|| Failure::null("pid"))?;
        // SAFETY: the name is a C string.
        let program = unsafe { text(program, "program") }?;
        // SAFETY: the adapter gave this function for this pointer.
        let on_exit = Box::new(move |status| unsafe { report(ended, data, status) });
        children::adopt(process, pid, &program, on_exit).set_ref(false);
        Ok(())
    });
}

/// How many of the program's timers and immediates hold the loop.
#[repr(C)]
#[derive(Default)]
pub struct scriptc_core_resources {
    pub timers: usize,
    pub immediates: usize,
}

/// For `process.getActiveResourcesInfo`.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_active_resources() -> scriptc_core_resources {
    let mut active = scriptc_core_resources::default();
    entry(|_| {
        with_objects(|objects| {
            for object in objects.values() {
                match object {
                    Object::Timer { timer, .. } if timer.is_active() && timer.has_ref() => active.timers += 1,
                    Object::Immediate(immediate, ..) if immediate.has_ref() => active.immediates += 1,
                    _ => {}
                }
            }
        });
        Ok(())
    });
    active
}
