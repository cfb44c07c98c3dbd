//! Node's side of the ways to end, and of the output that is flushed then.

use std::cell::Cell;

use super::gate::Node;
use super::interrupts;
use super::protocol::{Entry, Value, values};
use crate::process::exit::NodeExit;
use crate::process::held::Held;
use crate::process::output::NodeOutput;
use crate::process::rejections::NodeRejections;
use crate::process::uncaught::NodeUncaught;
use crate::state::exit::UNCAUGHT;
use crate::{Origin, Thrown};

thread_local! {
    /// One bit for each descriptor that the island has a stream for.
    static STREAMS: Cell<u8> = const { Cell::new(0) };
}

pub(super) fn note_stream(fd: usize) {
    STREAMS.set(STREAMS.get() | 1 << fd);
}

impl NodeExit for Node {
    fn code(&self) -> Option<i32> {
        self.tell(Entry::ExitCode, &[]).int()
    }

    fn set_code(&self, code: Option<i32>) {
        self.tell(Entry::SetExitCode, values![code]);
    }

    fn is_exiting(&self) -> bool {
        self.status().exiting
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

    fn emit_exit(&self) -> i32 {
        self.cross(|| (self.table().emit_exit)()).unwrap_or(UNCAUGHT)
    }

    fn stop(&self) {
        interrupts::set_entry(None);
        _ = self.cross(|| (self.table().stop)());
    }

    fn runs_whole_program(&self) -> bool {
        self.is_whole_program()
    }
}

impl NodeUncaught for Node {
    fn report(&self, thrown: &Thrown, origin: Origin) {
        self.tell(Entry::ReportUncaught, values![thrown, origin == Origin::UnhandledRejection]);
    }
}

impl NodeRejections for Node {
    fn mirror(&self, reason: &Thrown) -> Option<Held> {
        self.tell(Entry::MirrorRejection, values![reason]).held()
    }

    fn mark_handled(&self, mirror: &Held) {
        self.tell(Entry::RejectionHandled, values![mirror.0]);
    }

    fn report_unhandled(&self, reason: &Thrown) -> Result<(), Thrown> {
        self.call(Entry::ReportRejection, values![reason]).map(drop)
    }
}

impl NodeOutput for Node {
    fn is_printing(&self) -> bool {
        self.has_control()
    }

    fn write_behind_stream(&self, fd: usize, bytes: &[u8]) -> Result<bool, Thrown> {
        let is_needed =
            STREAMS.get() & 1 << fd != 0 && self.call(Entry::StreamIsNeeded, values![fd])?.is_true();
        if is_needed {
            self.call(Entry::WriteToStream, values![fd, Value::Bytes(bytes)])?;
        }
        Ok(is_needed)
    }

    fn hand_over_backlog(&self) {
        if STREAMS.get() != 0 {
            self.tell(Entry::HandOverBacklog, &[]);
        }
    }
}
