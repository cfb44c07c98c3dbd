//! The exit code, and the one sequence that every way of ending goes through.
//!
//! Once Node is loaded, its own fields hold the code and the exiting flag, because
//! `process.exitCode` cannot be redefined.

use std::cell::Cell;
use std::ffi::{c_int, c_void};

use super::listener::Emitted;
use super::owner::{self, Link, Process, owned_state};
use super::thrown::Thrown;
use super::trace::{self, Record, Side};
use super::{audit, foreign_exit, holders, listeners, mailbox, output, signals, sites};
use crate::Event;
use crate::state::exit::{Ending, Plan};
use crate::sys::{exit_handlers, lifetime, saved_stdio};

pub(crate) trait NodeExit {
    fn code(&self) -> Option<i32>;
    fn set_code(&self, code: Option<i32>);
    fn is_exiting(&self) -> bool;
    fn mark_exiting(&self);
    /// `process.exit`, which returns only if island code cancels it.
    fn exit(&self, code: Option<i32>) -> Result<(), Thrown>;
    /// Ends the process as `process.reallyExit` does.
    fn abandon(&self, status: i32);
    /// Emits `exit` at a natural end, and returns the status.
    fn emit_exit(&self) -> i32;
    /// Shuts Node down after a natural end.
    fn stop(&self);
    /// Whether Node runs the whole program, so that a call of the C library's `exit` is its last word.
    fn runs_whole_program(&self) -> bool;
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeExit>,
    code: Cell<Option<i32>>,
    exiting: Cell<bool>,
    finished: Cell<bool>,
    main_is_unsettled: Cell<bool>,
}
owned_state!();

impl Process {
    /// `process.exitCode`.
    #[must_use]
    pub fn exit_code(self) -> Option<i32> {
        code()
    }

    /// Sets or unsets `process.exitCode`. Listeners see all 32 bits; the status is the low 8.
    #[track_caller]
    pub fn set_exit_code(self, code: Option<i32>) {
        let caller = std::panic::Location::caller();
        set_code(code, || Some(caller.to_string()));
    }

    /// `process.exit`: sets the code if one is given, runs the `exit` listeners, flushes the
    /// output and ends the process. Inside an `exit` listener it skips the remaining ones.
    ///
    /// It returns `Ok` only if island code has replaced `process.exit` or `process.reallyExit`.
    ///
    /// # Errors
    /// A listener's throw, which cancels the exit, as in Node.
    #[track_caller]
    pub fn exit(self, code: Option<i32>) -> Result<(), Thrown> {
        let caller = std::panic::Location::caller();
        request(code, || Some(caller.to_string()))
    }
}

pub(crate) fn connect(node: &'static dyn NodeExit) {
    state().code.get().into_iter().for_each(|code| node.set_code(Some(code)));
    if state().exiting.get() {
        node.mark_exiting();
    }
    state().node.connect(node);
    // Again, so that the listeners come before the handlers that the host has added meanwhile.
    hook_c_exit();
}

/// Makes the C library's `exit`, and so a return from `main`, go through the sequence too.
pub(super) fn hook_c_exit() {
    exit_handlers::put_first(on_c_exit);
}

extern "C" fn on_c_exit(status: c_int, _: *mut c_void) {
    if exit_handlers::are_allowed() {
        return;
    }
    // A second thread that calls `exit` must find a hook too.
    hook_c_exit();
    if owner::owned().is_none() {
        let agreed = foreign_exit::ask(status);
        return if agreed != status {
            lifetime::exit(agreed)
        };
    }
    if state().node.get().is_some_and(NodeExit::runs_whole_program) {
        owner::disconnect_node();
        close_down(status);
    }
    if state().finished.get() {
        return foreign_exit::leave(status);
    }
    // The C library's exit cannot be cancelled, by a listener's throw or by a stub.
    let argument = (status != 0).then_some(status);
    match request(argument, || None) {
        Ok(()) => finish(argument.or(code()).unwrap_or(0)),
        Err(thrown) => crash(&thrown),
    }
}

pub(super) fn code() -> Option<i32> {
    state().node.get().map_or(state().code.get(), NodeExit::code)
}

pub(crate) fn set_code(value: Option<i32>, site: impl FnOnce() -> Option<String>) {
    trace::record(|| Record::ExitCode { value, side: Side::Native, site: site().or_else(sites::compiled) });
    match state().node.get() {
        Some(node) => node.set_code(value),
        None => state().code.set(value),
    }
}

#[inline]
pub(super) fn is_exiting() -> bool {
    state().node.get().map_or(state().exiting.get(), NodeExit::is_exiting)
}

/// While set, a natural end with no other code gives 13, as an unsettled top-level await does.
pub(crate) fn set_main_unsettled(unsettled: bool) {
    state().main_is_unsettled.set(unsettled);
}

fn plan(ending: Ending, site: impl FnOnce() -> Option<String>) -> Plan {
    let plan = ending.plan(code(), is_exiting());
    if plan.new_code.is_some() {
        set_code(plan.new_code, site);
    }
    plan
}

fn announce(plan: Plan) -> Result<(), Thrown> {
    match state().node.get() {
        Some(node) => node.mark_exiting(),
        None => state().exiting.set(true),
    }
    plan.announce.map_or(Ok(()), |code| listeners::emit(Event::Exit, &Emitted::Code(code)).map(drop))
}

pub(crate) fn request(argument: Option<i32>, site: impl Fn() -> Option<String>) -> Result<(), Thrown> {
    let site = || site().or_else(sites::compiled);
    trace::record_detail(|| Record::ExitCall { function: "exit", side: Side::Native, site: site() });
    if let Some(node) = state().node.get() {
        if argument.is_some() {
            trace::record(|| Record::ExitCode { value: argument, side: Side::Native, site: site() });
        }
        return node.exit(argument);
    }
    let plan = plan(Ending::Requested(argument), site);
    announce(plan)?;
    finish(plan.status(code()))
}

/// Ends the process for a throw that nothing handled.
pub(super) fn crash(thrown: &Thrown) -> ! {
    let plan = plan(Ending::Crash, || None);
    _ = announce(plan);
    report_and_finish(thrown, plan.status(code()))
}

pub(super) fn report_and_finish(thrown: &Thrown, status: i32) -> ! {
    output::report(&format!("Uncaught {thrown:?}\n"));
    finish(status)
}

/// `after_listeners` gets their throw, if any, and runs the jobs that they queued.
pub(super) fn end_naturally(after_listeners: impl FnOnce(Result<(), Thrown>)) -> ! {
    let plan = plan(Ending::Natural { main_is_unsettled: state().main_is_unsettled.get() }, || None);
    if plan.new_code.is_some() {
        output::report("Warning: the main module's top-level await never settled\n");
    }
    if let Some(node) = state().node.get() {
        finish_with_teardown(node.emit_exit());
    }
    after_listeners(announce(plan));
    finish_with_teardown(plan.status(code()))
}

fn finish(status: i32) -> ! {
    state().node.get().into_iter().for_each(|node| node.abandon(status));
    close_down(status);
    leave(status)
}

/// Calls the C library's `exit`. After the sequence, a thread that is already inside it does that instead.
pub(crate) fn leave(status: i32) -> ! {
    if owner::owned().is_some() && state().finished.get() {
        foreign_exit::leave(status);
    }
    lifetime::exit(status)
}

/// After a natural end, Node's cleanup hooks and finalizers run.
pub(crate) fn finish_with_teardown(status: i32) -> ! {
    let node = state().node.get();
    close_down(status);
    node.into_iter().for_each(NodeExit::stop);
    leave(status)
}

/// The whole sequence, but for the end of the process. `report` gets the status before other threads'
/// requests fail. No callback may be on the stack.
pub(crate) fn shut_down(argument: Option<i32>, report: impl FnOnce(i32)) {
    let (plan, node) = (plan(Ending::Requested(argument), || None), state().node.get());
    let status = node.map(NodeExit::emit_exit).unwrap_or_else(|| match announce(plan) {
        Ok(()) => plan.status(code()),
        Err(thrown) => crash(&thrown),
    });
    wind_up(status);
    node.into_iter().for_each(NodeExit::stop);
    signals::give_all_back();
    report(status);
    mailbox::close();
    foreign_exit::answer(status);
}

/// If another thread is inside `exit`, runs the sequence for it and never returns.
#[inline]
pub(super) fn serve_other_thread() {
    if let Some(status) = foreign_exit::take_request() {
        shut_down((status != 0).then_some(status), drop);
        loop {
            std::thread::park();
        }
    }
}

/// The last things before this thread ends the process.
pub(crate) fn close_down(status: i32) {
    if !state().finished.get() {
        wind_up(status);
        foreign_exit::begin_ending(status);
    }
}

/// What every ending does. Nothing calls into Node afterwards.
fn wind_up(status: i32) {
    state().finished.set(true);
    output::take_island_backlog();
    if trace::is_on() {
        audit::all();
        holders::record_ending();
    }
    owner::disconnect_node();
    audit::record_undelivered();
    output::flush_at_exit();
    trace::record(|| Record::Exit { status });
    saved_stdio::restore();
}
