//! The table through which the bridge calls the core. No panic leaves it.
#![allow(unsafe_code)]

use std::cell::Cell;

use super::abi::{self, ScrIoChange, ScrIoState, ScrNodeBridgeHost, ScrValue};
use super::protocol::{MAX_ARGUMENTS, Request, Value};
use super::{NODE, Node, stack};
use crate::Interest;
use crate::process::thrown::guarded;
use crate::sys::lifetime;

pub(super) static TABLE: ScrNodeBridgeHost =
    ScrNodeBridgeHost { abi: abi::ABI, request, exit, io_state, io_dispatch, stack_limit };

/// What the last answer points to. The bridge copies it before anything else runs.
#[derive(Default)]
pub(super) struct Lent {
    result: Cell<Value<'static>>,
    changes: Cell<Vec<ScrIoChange>>,
}

/// Runs the core for Node. Native work that this queues has its place in Node's queues afterwards.
fn serve<T: Default>(run: impl FnOnce(&'static Node) -> T) -> T {
    let Some(node) = NODE.get() else { return T::default() };
    let served = guarded(|| {
        node.core.arrive();
        let answer = run(node);
        node.core.depart();
        Ok(answer)
    });
    served.unwrap_or_default()
}

unsafe extern "C" fn request(index: u32, given: *const ScrValue, count: usize, result: &mut ScrValue) {
    let arguments: [Value<'_>; MAX_ARGUMENTS] = std::array::from_fn(|index| {
        // SAFETY: the bridge passes `count` values, whose data lives until this returns.
        if index < count { unsafe { Value::from_raw(&*given.add(index)) } } else { Value::Undefined }
    });
    let (Some(node), Some(&(request, _))) = (NODE.get(), Request::ALL.get(index as usize)) else {
        return;
    };
    let open = &node.core.link.requests_open;
    open.update(|count| count + 1);
    let answer = stack::noting_position(|| serve(|node| node.answer(request, &arguments)));
    open.update(|count| count - 1);
    *result = answer.raw();
    if matches!(answer, Value::Text(_)) {
        node.lent.result.set(answer);
    }
}

extern "C" fn exit(status: i32) {
    if !lifetime::is_forked() {
        serve(|node| node.core.close_down(status));
    }
}

extern "C" fn io_state(before_poll: bool, state: &mut ScrIoState) {
    state.cap_ms = -1;
    let Some(node) = NODE.get() else { return };
    _ = guarded(|| {
        let wanted = node.core.io_state(before_poll);
        (state.alive, state.ready, state.quiet) = (wanted.alive, wanted.ready, wanted.quiet);
        state.cap_ms = wanted.cap.map_or(-1, |cap| cap.as_nanos().div_ceil(1_000_000) as i64);
        let changes = node.core.take_io_changes();
        if !changes.is_empty() {
            let raw =
                changes.iter().map(|change| ScrIoChange { fd: change.fd, events: change.interest.0.into() });
            let raw: Vec<_> = raw.collect();
            (state.changes, state.change_count) = (raw.as_ptr(), raw.len());
            node.lent.changes.set(raw);
        }
        Ok(())
    });
}

extern "C" fn io_dispatch(reason: u32, subject: i32, events: u32) -> bool {
    serve(|node| {
        let core = node.core;
        match reason {
            _ if core.engine().is_none() => {}
            abi::IO_CORE => core.on_core_descriptor(),
            abi::IO_DESCRIPTOR => core.on_watched_descriptor(subject, Interest(events as u8)),
            abi::IO_BEFORE_CHILDREN => return core.before_island_children(),
            abi::IO_BEFORE_CHILD => core.before_island_child(subject),
            abi::IO_AFTER_POLL => core.after_poll(),
            abi::IO_AFTER_CHECK => core.after_check(),
            _ => {}
        }
        false
    })
}

extern "C" fn stack_limit() -> usize {
    stack::limit()
}
