//! The core's `Engine`, as calls into the bridge and the host script.

use super::protocol::{Entry, Value, encode_emitted};
use super::{Node, abi, stack};
use crate::process::engine::{Control, Engine, Held, Resume, Status, TimerStart};
use crate::{Emitted, Event, Listener, Origin, Placement, Signal, Thrown};

/// Builds the argument list of a call.
macro_rules! values {
    ($($value:expr),* $(,)?) => { &[$(Value::from($value)),*] };
}

impl Node {
    /// Every entry into JavaScript goes through here.
    #[inline]
    pub(super) fn cross<T>(&self, enter: impl FnOnce() -> T) -> Result<T, Thrown> {
        self.core.depart();
        let result = stack::enter(enter);
        self.core.arrive();
        result
    }

    pub(super) fn call(&self, entry: Entry, arguments: &[Value<'_>]) -> Result<Value<'static>, Thrown> {
        self.cross(|| self.bridge.call(entry, arguments))?
    }

    /// For the host script's own bookkeeping, which fails only on a full stack or in a terminated
    /// script. Either unwinds the JavaScript that called us, which is all the report it needs.
    fn tell(&self, entry: Entry, arguments: &[Value<'_>]) -> Value<'static> {
        self.call(entry, arguments).unwrap_or_default()
    }

    fn callback(&self, entry: Entry, arguments: &[Value<'_>]) -> bool {
        self.cross(|| self.bridge.callback(entry, arguments)).unwrap_or(false)
    }

    fn lend(&self, listener: &Listener) -> u64 {
        let mut lent = self.listeners.borrow_mut();
        lent.entry(listener.identity).or_insert_with(|| listener.clone()).identity
    }
}

fn held(answer: &Value<'_>) -> Option<Held> {
    answer.number().map(|_| Held(answer.id()))
}

impl Engine for Node {
    fn add_listener(&self, event: Event, listener: &Listener, at: Placement) -> Result<(), Thrown> {
        self.call(Entry::AddListener, values![event, self.lend(listener), at.once, at.prepend]).map(drop)
    }

    fn remove_listener(&self, event: Event, listener: &Listener) -> Result<(), Thrown> {
        self.call(Entry::RemoveListener, values![event, listener.identity]).map(drop)
    }

    fn remove_all(&self, event: Event) -> Result<(), Thrown> {
        self.call(Entry::RemoveAll, values![event]).map(drop)
    }

    fn show_registration(&self, event: Event, id: u64, once: bool, listener: &Listener) {
        self.tell(Entry::ShowRegistration, values![event, id, self.lend(listener), once]);
    }

    fn hide_registration(&self, event: Event, id: u64) -> Result<(), Thrown> {
        self.call(Entry::HideRegistration, values![event, id]).map(drop)
    }

    fn reconcile(&self, event: Event) -> usize {
        self.tell(Entry::Reconcile, values![event]).id() as usize
    }

    fn emit(&self, event: Event, emitted: &Emitted) -> Result<bool, Thrown> {
        let (kind, first, second) = encode_emitted(emitted);
        Ok(self.call(Entry::Emit, values![event, kind, first, second])?.is_true())
    }

    fn deliver(&self, signal: Signal) {
        self.callback(Entry::Deliver, values![Event::Signal(signal).key()]);
    }

    fn pin_libuv_sigchld(&self, pinned: bool) {
        (self.bridge.0.pin_sigchld)(pinned);
    }

    fn exit_code(&self) -> Option<i32> {
        self.tell(Entry::ExitCode, &[]).int()
    }

    fn set_exit_code(&self, code: Option<i32>) {
        self.tell(Entry::SetExitCode, values![code]);
    }

    fn mark_exiting(&self) {
        self.tell(Entry::MarkExiting, &[]);
    }

    fn exit(&self, code: Option<i32>) -> Result<(), Thrown> {
        self.call(Entry::Exit, values![code]).map(drop)
    }

    fn abandon(&self, status: i32) {
        self.tell(Entry::Abandon, values![status]);
    }

    fn report_uncaught(&self, thrown: &Thrown, origin: Origin) {
        self.tell(Entry::ReportUncaught, values![thrown, origin == Origin::UnhandledRejection]);
    }

    fn emit_before_exit(&self) {
        _ = self.cross(|| (self.bridge.0.emit_before_exit)());
    }

    fn emit_exit(&self) -> i32 {
        self.cross(|| (self.bridge.0.emit_exit)()).unwrap_or(crate::state::exit::UNCAUGHT)
    }

    fn surrender_output(&self) {
        self.tell(Entry::SurrenderOutput, &[]);
    }

    fn stop(&self) {
        _ = stack::enter(|| (self.bridge.0.stop)());
    }

    fn write_behind_island(&self, fd: usize, bytes: &[u8]) -> Result<bool, Thrown> {
        Ok(self.call(Entry::WriteBehindIsland, values![fd, Value::Bytes(bytes)])?.is_true())
    }

    fn output_drained(&self, fd: usize, errno: i32) {
        self.callback(Entry::OutputDrained, values![fd, errno]);
    }

    fn status(&self) -> Status {
        let bits = (self.bridge.0.status)();
        Status {
            exiting: bits & abi::EXITING != 0,
            hooked: bits & abi::HOOKED != 0,
            root_context: bits & abi::ROOT_CONTEXT != 0,
            no_microtasks: bits & abi::NO_MICROTASKS != 0,
        }
    }

    fn turn_is_empty(&self) -> bool {
        (self.bridge.0.turn_is_empty)()
    }

    fn place_jobs(&self, ticks: usize, microtasks: usize) {
        self.tell(Entry::PlaceJobs, values![ticks, microtasks]);
    }

    fn place_immediate(&self, id: u64, holds: bool) {
        self.tell(Entry::PlaceImmediate, values![id, holds]);
    }

    fn control_immediate(&self, id: u64, control: Control) {
        self.tell(Entry::ControlImmediate, values![id, control as u8]);
    }

    fn restart_check_phase(&self) {
        while !self.callback(Entry::RunImmediates, &[]) && self.tell(Entry::ImmediatesRemain, &[]).is_true() {
        }
    }

    fn start_timer(&self, timer: &TimerStart) {
        let TimerStart { id, delay, repeats, holds, age, list_age } = *timer;
        self.tell(Entry::StartTimer, values![id, delay, repeats, holds, age, list_age]);
    }

    fn control_timer(&self, id: u64, control: Control) {
        self.tell(Entry::ControlTimer, values![id, control as u8]);
    }

    fn mirror_rejection(&self, thrown: &Thrown) -> Option<Held> {
        held(&self.tell(Entry::MirrorRejection, values![thrown]))
    }

    fn rejection_handled(&self, mirror: &Held) {
        self.tell(Entry::RejectionHandled, values![mirror.0]);
    }

    fn report_rejection(&self, thrown: &Thrown) -> bool {
        let reported = self.call(Entry::ReportRejection, values![thrown]);
        reported.inspect_err(|second| self.report_uncaught(second, Origin::UncaughtException)).is_ok()
    }

    fn capture_context(&self) -> Option<Held> {
        held(&self.tell(Entry::CaptureContext, &[]))
    }

    fn run_in_context(&self, context: Option<&Held>) -> Result<(), Thrown> {
        match self.call(Entry::RunInContext, values![context.map(|held| held.0)])? {
            Value::Undefined => Ok(()),
            description => Err(description.thrown()),
        }
    }

    fn run_as_callback(&self, context: Option<&Held>) {
        self.callback(Entry::RunAsCallback, values![context.map(|held| held.0)]);
    }

    fn checkpoint(&self, microtasks_first: bool) -> bool {
        self.callback(Entry::Checkpoint, values![microtasks_first])
    }

    fn release(&self, held: &[u64]) {
        let bytes: Vec<u8> = held.iter().flat_map(|id| id.to_ne_bytes()).collect();
        self.tell(Entry::Release, &[Value::Bytes(&bytes)]);
    }

    fn io_changed(&self) {
        (self.bridge.0.io_changed)();
    }

    fn watches_descriptor(&self, fd: i32) -> bool {
        (self.bridge.0.watches_descriptor)(fd)
    }

    fn is_alive(&self) -> bool {
        (self.bridge.0.is_alive)()
    }

    fn run_loop(&self, from: Resume) {
        _ = self.cross(|| (self.bridge.0.run_loop)(from as u32));
    }
}
