//! The core's answers to the host script.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use rustix::fs::{OFlags, fcntl_getfl};

use super::gate::Node;
use super::protocol::{Entry, MAX_ARGUMENTS, Request, Value, decode_emitted, values};
use super::{for_exit, for_jobs, for_listeners, for_trace, switch};
use crate::process::listeners::{self, Provenance};
use crate::process::trace::{self, Removal};
use crate::process::{immediates, jobs, output, signals, timers};
use crate::sys::send;
use crate::{Error, Event, Placement, Signal, Thrown};

type Arguments<'a> = [Value<'a>; MAX_ARGUMENTS];

fn event_of(key: &Value<'_>) -> Option<Event> {
    Event::from_key(key.id()? as u8)
}

fn signal_of(key: &Value<'_>) -> Option<Signal> {
    if let Event::Signal(signal) = event_of(key)? { Some(signal) } else { None }
}

/// 0, or a negative errno.
fn status_of(result: std::io::Result<()>) -> i32 {
    result.map_or_else(|error| -error.raw_os_error().unwrap_or(libc::EINVAL), |()| 0)
}

/// `None` if the arguments do not fit the request.
#[inline]
pub(super) fn answer(
    node: &'static Node,
    request: Request,
    arguments: &Arguments<'_>,
) -> Option<Value<'static>> {
    let [first, second, third, fourth, fifth, sixth] = arguments;
    Some(match request {
        Request::IsTracing => trace::is_on().into(),
        Request::IsDetailed => trace::is_detailed().into(),

        Request::EventKey => first.text()?.parse::<Event>().ok()?.key().into(),
        Request::Add => {
            let placement = Placement { prepend: second.is_true(), once: third.is_true() };
            let provenance = Provenance { function: fifth.text(), site: sixth.text() };
            let native = fourth.id().map(for_listeners::lent);
            listeners::register(event_of(first)?, native, placement, &provenance).into()
        }
        Request::CallListener => {
            ran(for_listeners::lent(first.id()?).call(&decode_emitted(second, third, fourth)))
        }
        Request::Arm => match signals::arm(signal_of(first)?) {
            Ok(()) => 0.into(),
            Err(Error::Os { source, .. }) => status_of(Err(source)).into(),
            Err(_) => (-libc::EINVAL).into(),
        },
        Request::KillIfArmed => {
            let (pid, number) = (first.int()?, second.int()?);
            let is_armed = Signal::from_number(number).is_ok_and(signals::is_armed);
            is_armed.then(|| status_of(send::kill(pid, number))).into()
        }

        // Async hooks must see each tick by itself.
        Request::RunTick => ran(jobs::run_shared_tick(first.is_true() && !node.status().hooked)),
        Request::RunMicrotask => ran(jobs::run_shared_microtask(false)),
        Request::RunImmediate => ran(immediates::run_shared(first.id()?)),
        Request::RunTimer => ran(timers::run_shared(first.id()?)),
        Request::RunParked => ran(for_jobs::run_parked()),

        Request::OpenStream => {
            let fd = first.id()? as usize;
            for_exit::note_stream(fd);
            fcntl_getfl(output::descriptor(fd)).is_ok_and(|flags| !flags.contains(OFlags::NONBLOCK)).into()
        }
        Request::Write => write(node, first.id()? as usize, second.bytes()?, third.is_true()).into(),

        _ => obey(node, request, arguments).map(|()| Value::Undefined)?,
    })
}

/// The requests that have no answer.
fn obey(node: &'static Node, request: Request, arguments: &Arguments<'_>) -> Option<()> {
    let [first, second, third, ..] = arguments;
    match request {
        Request::Ready => {
            switch::connect_state(node);
            if node.is_whole_program() {
                switch::connect_work(node);
            }
        }
        Request::Remove => {
            let reasons = [Removal::Off, Removal::All, Removal::Unseen, Removal::Expired];
            listeners::unregister(event_of(first)?, second.id()?, *reasons.get(third.id()? as usize)?);
        }
        Request::Forget => for_listeners::take_back(first.id()?),
        Request::Disarm => signals::disarm(signal_of(first)?),
        _ => for_trace::record(request, arguments)?,
    }
    Some(())
}

/// 0 when all is written, 1 when the stream must wait, or a negative errno.
fn write(node: &'static Node, fd: usize, bytes: &[u8], may_block: bool) -> i32 {
    let resume = move |written| node.call(Entry::StreamDrained, values![fd, status_of(written)]).map(drop);
    match output::write(fd, bytes, may_block) {
        Ok(true) => 0,
        Ok(false) => output::when_written(fd, resume).map_or(-libc::EIO, |()| 1),
        Err(errno) => -errno.raw_os_error(),
    }
}

/// The answer after the program's own native code has run: its throw, if any.
#[inline]
fn ran(outcome: Result<(), Thrown>) -> Value<'static> {
    thread_local! {
        /// A description may name an island object, which must be there when it is read.
        static LAST_THROWN: ManuallyDrop<Cell<Option<Thrown>>> = const { ManuallyDrop::new(Cell::new(None)) };
    }
    let Err(thrown) = outcome else { return Value::Undefined };
    let description = Value::from(&thrown);
    LAST_THROWN.with(|last| last.set(Some(thrown)));
    description
}
