//! The exit code, and the one sequence that every way of ending goes through.
//!
//! Once Node is loaded, its own fields hold the code and the exiting flag, because
//! `process.exitCode` cannot be redefined.

use std::cell::Cell;
use std::ffi::{c_int, c_void};

use super::engine::Engine;
use super::thrown::guarded;
use super::trace::{Record, Side};
use super::{Core, Process};
use crate::state::exit::{Ending, HANDLER_FAILED, UNCAUGHT, UNSETTLED_MAIN};
use crate::sys::{lifetime, startup};
use crate::{Emitted, Event, Origin, Thrown};

#[derive(Default)]
pub(crate) struct Exit {
    code: Cell<Option<i32>>,
    exiting: Cell<bool>,
    hooked: Cell<bool>,
    /// Node runs the whole program, so a call to the C library's `exit` is its last word.
    left_to_node: Cell<bool>,
    finished: Cell<bool>,
    main_is_unsettled: Cell<bool>,
}

impl Process {
    /// `process.exitCode`.
    #[must_use]
    pub fn exit_code(self) -> Option<i32> {
        self.0.exit_code()
    }

    /// Sets or unsets `process.exitCode`. Listeners see all 32 bits; the status is the low 8.
    #[track_caller]
    pub fn set_exit_code(self, code: Option<i32>) {
        let caller = std::panic::Location::caller();
        self.0.set_exit_code(code, || Some(caller.to_string()));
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
        self.0.request_exit(code, || Some(caller.to_string()))
    }
}

/// Makes the C library's `exit`, and so a return from `main`, go through the sequence too.
extern "C" fn on_c_exit(status: c_int, _: *mut c_void) {
    let Some(core) = Core::owned().filter(|core| !core.exit.finished.get()) else {
        return;
    };
    _ = guarded(|| {
        if core.exit.left_to_node.get() {
            core.disconnect();
            core.close_down(status);
            return Ok(());
        }
        // The C library's exit cannot be cancelled, by a listener's throw or by a stub.
        let code = (status != 0).then_some(status);
        match core.request_exit(code, || None) {
            Ok(()) => core.finish(Ending::Requested.status(code.or(core.exit_code()))),
            Err(thrown) => {
                core.print_uncaught(&thrown);
                core.finish(Ending::Crash.status(core.exit_code()))
            }
        }
    });
}

impl Core {
    pub fn exit_code(&self) -> Option<i32> {
        self.engine().map_or(self.exit.code.get(), Engine::exit_code)
    }

    pub fn set_exit_code(&self, value: Option<i32>, site: impl FnOnce() -> Option<String>) {
        let side = Side::Native;
        self.record(|| Record::ExitCode { value, side, site: site() });
        match self.engine() {
            Some(engine) => engine.set_exit_code(value),
            None => self.exit.code.set(value),
        }
    }

    #[inline(always)]
    pub(super) fn is_exiting(&self) -> bool {
        let status = self.engine_status();
        status.map_or(self.exit.exiting.get(), |status| status.exiting)
    }

    /// While set, a natural end with no other code gives 13, as an unsettled top-level await does.
    #[cfg_attr(not(feature = "capi"), allow(dead_code))]
    pub fn set_main_unsettled(&self, unsettled: bool) {
        self.exit.main_is_unsettled.set(unsettled);
    }

    pub(super) fn is_finished(&self) -> bool {
        self.exit.finished.get() && self.engine().is_none()
    }

    pub(super) fn hook_exit(&self) {
        if !self.exit.hooked.replace(true) {
            lifetime::call_at_exit(on_c_exit);
        }
    }

    pub fn request_exit(
        &'static self,
        code: Option<i32>,
        site: impl FnOnce() -> Option<String>,
    ) -> Result<(), Thrown> {
        if code.is_some() {
            self.record(|| Record::ExitCode { value: code, side: Side::Native, site: site() });
        }
        if let Some(engine) = self.engine() {
            return engine.exit(code);
        }
        self.exit.code.update(|before| code.or(before));
        if !self.exit.exiting.replace(true) {
            self.emit(Event::Exit, &Emitted::Code(self.exit_code().unwrap_or(0)))?;
        }
        self.finish(Ending::Requested.status(self.exit_code()))
    }

    /// Returns only if a listener handled the error.
    #[cold]
    pub fn report_uncaught(&'static self, thrown: &Thrown, origin: Origin) {
        if let Some(engine) = self.engine() {
            return engine.report_uncaught(thrown, origin);
        }
        let message = thrown.message();
        self.record(|| Record::Uncaught { origin, message });
        let emitted = Emitted::Exception(thrown.clone(), origin);
        match self.emit(Event::UncaughtException, &emitted) {
            // Node's own immediate, which makes the loop drain what the throw left queued.
            Ok(true) => _ = Process(self).set_immediate(|| ()),
            Ok(false) => {
                if !self.exit.exiting.replace(true) {
                    self.set_exit_code(Some(UNCAUGHT), || None);
                    _ = self.emit(Event::Exit, &Emitted::Code(UNCAUGHT));
                }
                self.print_uncaught(thrown);
                self.finish(Ending::Crash.status(self.exit_code()));
            }
            Err(second) => {
                self.print_uncaught(&second);
                self.finish(HANDLER_FAILED);
            }
        }
    }

    fn print_uncaught(&'static self, thrown: &Thrown) {
        let text = format!("Uncaught {thrown:?}\n");
        _ = std::io::Write::write_all(&mut Process(self).stderr(), text.as_bytes());
    }

    pub(super) fn emit_before_exit(&'static self) {
        if let Some(engine) = self.engine() {
            return engine.emit_before_exit();
        }
        let code = Emitted::Code(self.exit_code().unwrap_or(0));
        let emitted = self.emit(Event::BeforeExit, &code).map(drop);
        _ = self.survive(emitted).and_then(|()| self.checkpoint());
    }

    pub(super) fn end_naturally(&'static self) -> ! {
        if self.exit.main_is_unsettled.get() && self.exit_code().unwrap_or(0) == 0 {
            let warning = b"Warning: the main module's top-level await never settled\n";
            _ = std::io::Write::write_all(&mut Process(self).stderr(), warning);
            self.set_exit_code(Some(UNSETTLED_MAIN), || None);
        }
        if let Some(engine) = self.engine() {
            self.finish_with_teardown(engine.emit_exit());
        }
        self.exit.exiting.set(true);
        let announced = self.exit_code().unwrap_or(0);
        let emitted = self.emit(Event::Exit, &Emitted::Code(announced)).map(drop);
        _ = self.survive(emitted).and_then(|()| self.checkpoint());
        self.finish_with_teardown(Ending::Natural { announced }.status(self.exit_code()))
    }

    fn finish(&'static self, status: i32) -> ! {
        if let Some(engine) = self.engine() {
            engine.abandon(status);
        }
        self.close_down(status);
        lifetime::exit(status)
    }

    /// After a natural end, Node's cleanup hooks and finalizers run.
    pub fn finish_with_teardown(&'static self, status: i32) -> ! {
        let engine = self.engine();
        self.close_down(status);
        engine.into_iter().for_each(Engine::stop);
        lifetime::exit(status)
    }

    /// The last things that every ending does. Nothing calls into Node afterwards.
    pub fn close_down(&'static self, status: i32) {
        if self.exit.finished.replace(true) {
            return;
        }
        self.engine().into_iter().for_each(Engine::surrender_output);
        if self.trace().is_some() {
            self.audit();
        }
        self.disconnect();
        self.record_undelivered();
        self.flush_output_at_exit();
        self.record(|| Record::Exit { status });
        startup::restore_stdio();
    }

    /// Gives Node the code and the flag.
    #[cfg(feature = "node")]
    pub(super) fn move_exit_state(&self, engine: &dyn Engine, left_to_node: bool) {
        if let Some(code) = self.exit.code.get() {
            engine.set_exit_code(Some(code));
        }
        if self.exit.exiting.get() {
            engine.mark_exiting();
        }
        self.exit.left_to_node.set(left_to_node);
        // Again, so that it runs before the hooks with which libnode tears itself down.
        self.exit.hooked.set(false);
        self.hook_exit();
    }
}
