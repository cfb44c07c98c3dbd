//! The table through which the bridge calls the core.
//!
//! A panic in the program's own code has become a throw before it gets here. Any other is a bug of
//! procstate's, and aborts the process with its message, as no panic can leave these functions.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;

use super::abi::{self, ScrNodeBridgeHost, ScrValue};
use super::gate::Node;
use super::protocol::{MAX_ARGUMENTS, Request, Value};
use super::{requests, stack};
use crate::Interest;
use crate::process::{children, event_loop, poll_phase, watches};
use crate::sys::lifetime;

pub(super) static TABLE: ScrNodeBridgeHost =
    ScrNodeBridgeHost { abi: abi::ABI, request, run_microtasks, exit, before_poll, dispatch, stack_limit };

thread_local! {
    /// What the last answer points to. The bridge copies it before anything else runs.
    static ANSWER: ManuallyDrop<Cell<Value<'static>>> = const { ManuallyDrop::new(Cell::new(Value::Undefined)) };
}

unsafe extern "C" fn request(index: u32, given: *const ScrValue, count: usize, result: &mut ScrValue) {
    let arguments: [Value<'_>; MAX_ARGUMENTS] = std::array::from_fn(|index| {
        // SAFETY: the bridge passes `count` values, whose data lives until this returns.
        if index < count { unsafe { Value::from_raw(&*given.add(index)) } } else { Value::Undefined }
    });
    let (Some(node), (request, _)) = (Node::running(), Request::ALL[index as usize]) else { return };
    let answer = node.serve_call(|| requests::answer(node, request, &arguments));
    let answer =
        answer.unwrap_or_else(|| panic!("procstate's host script made a malformed {request:?} request"));
    *result = answer.raw();
    if matches!(answer, Value::Text(_)) {
        ANSWER.with(|kept| kept.set(answer));
    }
}

extern "C" fn run_microtasks(count: usize) {
    Node::running().inspect(|node| node.serve_call(|| node.run_microtasks(count)));
}

extern "C" fn exit(status: i32) {
    if let Some(node) = Node::running().filter(|_| !lifetime::is_forked()) {
        node.serve_call(|| crate::process::exit::close_down(status));
    }
}

extern "C" fn before_poll() -> i64 {
    poll_phase::before_node_polls().0.map_or(-1, |limit| limit.as_nanos().div_ceil(1_000_000) as i64)
}

extern "C" fn dispatch(reason: u32, subject: i32, events: u32) -> bool {
    let serve = || {
        match reason {
            abi::IO_CORE => poll_phase::serve_descriptors(),
            abi::IO_DESCRIPTOR => watches::dispatch(subject, None, Interest(events as u8)),
            abi::IO_BEFORE_CHILDREN => return poll_phase::before_island_children(),
            abi::IO_BEFORE_CHILD => children::report(Some(subject)),
            abi::IO_AFTER_POLL => event_loop::after_node_polled(),
            abi::IO_AFTER_CHECK => event_loop::finish_check_phase(),
            _ => panic!("procstate's bridge gave the unknown reason {reason}"),
        }
        false
    };
    Node::running().is_some_and(|node| node.serve_loop(serve))
}

extern "C" fn stack_limit() -> usize {
    stack::limit()
}
