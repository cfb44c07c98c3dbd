//! The core's answers to the host script.

use super::Node;
use super::protocol::{MAX_ARGUMENTS, Request, Value, decode_emitted, origin};
use crate::process::listeners::{Pass, Provenance};
use crate::process::trace::{Record, Removal, Side};
use crate::sys::send;
use crate::{Error, Event, Placement, Signal, Thrown};

fn event_of(key: &Value<'_>) -> Option<Event> {
    Event::from_key(key.id() as u8)
}

fn signal_of(key: &Value<'_>) -> Option<Signal> {
    if let Event::Signal(signal) = event_of(key)? { Some(signal) } else { None }
}

fn negated_errno(error: &std::io::Error) -> i32 {
    -error.raw_os_error().unwrap_or(libc::EINVAL)
}

impl Node {
    #[inline]
    pub(super) fn answer(
        &'static self,
        request: Request,
        arguments: &[Value<'_>; MAX_ARGUMENTS],
    ) -> Value<'static> {
        self.try_answer(request, arguments).unwrap_or_default()
    }

    fn try_answer(
        &'static self,
        request: Request,
        arguments: &[Value<'_>; MAX_ARGUMENTS],
    ) -> Option<Value<'static>> {
        let (core, side) = (self.core, Side::Island);
        let [first, second, third, fourth, fifth, sixth] = arguments;
        match request {
            Request::Ready => core.share_state(self, self.whole_program),
            Request::IsTracing => return Some(core.trace().is_some().into()),

            Request::EventKey => return Some(first.text()?.parse::<Event>().ok()?.key().into()),
            Request::Add => {
                let native = fourth.number().and_then(|_| self.listeners.borrow().get(&fourth.id()).cloned());
                let placement = Placement { prepend: second.is_true(), once: third.is_true() };
                let provenance = Provenance { function: fifth.text(), site: sixth.text() };
                return Some(core.register(event_of(first)?, native, placement, &provenance).into());
            }
            Request::Remove => {
                let reason = *[Removal::Off, Removal::All, Removal::Unseen].get(third.id() as usize)?;
                core.unregister(event_of(first)?, second.id(), reason);
            }
            Request::BeginEmit => {
                let pass = core.begin_pass(event_of(second)?, third.int());
                return Some(self.next_listener(first.id(), pass).into());
            }
            Request::NextListener => {
                let next = self.take_pass(first.id()).map_or(0, |pass| self.next_listener(first.id(), pass));
                return Some(next.into());
            }
            Request::EndEmit => drop(self.take_pass(first.id())),
            Request::Arm => {
                return Some(Value::from(match core.arm(signal_of(first)?) {
                    Ok(()) => 0,
                    Err(Error::Os { source, .. }) => negated_errno(&source),
                    Err(_) => -libc::EINVAL,
                }));
            }
            Request::Disarm => core.disarm(signal_of(first)?),
            Request::KillIfArmed => {
                let signal =
                    Signal::from_number(second.int()?).ok().filter(|signal| core.is_armed(*signal))?;
                let sent = send::kill(first.int()?, signal.number());
                return Some(sent.map_or_else(|error| negated_errno(&error), |()| 0).into());
            }

            Request::CallListener => {
                let listener = self.listeners.borrow().get(&first.id()).cloned()?;
                return self.ran(listener.call(&decode_emitted(second, third, fourth)));
            }
            Request::Forget => {
                let listener = self.listeners.borrow_mut().remove(&first.id());
                drop(listener);
            }
            Request::RunTick => return self.ran(core.run_placed_tick(first.is_true())),
            Request::RunMicrotask => return self.ran(core.run_placed_microtask()),
            Request::RunImmediate => return self.ran(core.run_placed_immediate(first.id())),
            Request::RunTimer => return self.ran(core.run_placed_timer(first.id())),
            Request::RunParked => return self.ran(core.run_parked()),
            Request::Write => {
                let Value::Bytes(bytes) = second else { return None };
                let written = core.write_for_island(first.id() as usize, bytes);
                return Some(
                    written.map_or_else(|errno| -errno.raw_os_error(), |whole| i32::from(!whole)).into(),
                );
            }

            Request::TraceExitCode => {
                core.record(|| Record::ExitCode {
                    value: first.int(),
                    side,
                    site: second.text().map(Into::into),
                });
            }
            Request::TraceSpawn => {
                core.record(|| Record::Spawn {
                    pid: first.id() as u32,
                    side,
                    program: second.text().unwrap_or(""),
                });
            }
            Request::TraceReap => {
                let (pid, code, signal) = (first.id() as u32, second.int(), third.text().map(Into::into));
                core.record(|| Record::Reap { pid, side, code, signal });
            }
            Request::TraceOutput => core.record_output(1, first.id() as usize),
            Request::TraceUncaught => {
                core.record(|| Record::Uncaught {
                    origin: origin(first),
                    message: second.text().unwrap_or(""),
                });
            }
        }
        None
    }

    /// Keeps the pass only if it has more entries, so that a lone listener takes one request.
    fn next_listener(&self, number: u64, mut pass: Pass) -> i64 {
        let next = self.core.advance(&mut pass);
        if !pass.is_over() {
            self.passes.borrow_mut().push((number, pass));
        }
        next.map_or(0, |(entry, expired)| entry.id as i64 * if expired { -1 } else { 1 })
    }

    /// A terminated script skips its `finally`, so later passes may still be here.
    fn take_pass(&self, number: u64) -> Option<Pass> {
        loop {
            let (found, pass) = self.passes.borrow_mut().pop_if(|(other, _)| *other >= number)?;
            if found == number {
                return Some(pass);
            }
        }
    }

    /// The answer after the program's own native code has run: its throw, if any.
    #[inline]
    fn ran(&self, outcome: Result<(), Thrown>) -> Option<Value<'static>> {
        self.core.suspect_sources();
        let thrown = outcome.err()?;
        let description = Value::from(&thrown);
        // The description may name an island object, which must be there when it is read.
        self.last_thrown.set(Some(thrown));
        Some(description)
    }
}
