//! The way in and out for code that uses Node-API.
#![allow(unsafe_code)]

use std::ffi::c_void;

pub(crate) use super::abi::Api;
use super::abi::Run;
use super::gate::Node;
use super::protocol::{Entry, Value};
use super::start::{self, Locator};
use crate::{Process, Thrown};

/// Passes a closure through a C function that calls it once. A panic in it aborts.
#[inline]
fn through_c<T, F: FnOnce() -> T>(run: F, call: impl FnOnce(Run, *mut c_void)) -> T {
    unsafe extern "C" fn trampoline<T, F: FnOnce() -> T>(slot: *mut c_void) {
        // SAFETY: this is the slot below, which nothing else uses during the call.
        let (run, result) = unsafe { &mut *slot.cast::<(Option<F>, Option<T>)>() };
        *result = run.take().map(|run| run());
    }
    let mut slot = (Some(run), None);
    call(trampoline::<T, F>, (&raw mut slot).cast());
    slot.1.expect("the bridge runs what it is given")
}

fn api_of(node: &Node) -> Api {
    // SAFETY: it points to a static of the bridge's, which only this thread writes.
    unsafe { node.table().api.read() }
}

/// Loads Node, if it is not loaded, and opens Node-API.
pub(crate) fn load(process: Process, locate: Locator) -> Result<Api, Thrown> {
    let node = start::loaded(process, locate)?;
    if api_of(node).env.is_null() {
        node.call(Entry::OpenNodeApi, &[])?;
    }
    Ok(api_of(node))
}

/// Runs Node-API calls in a handle scope, after `load`. `run` must leave no exception pending, and
/// must itself run none of the program's native code.
#[inline]
pub(crate) fn enter<T>(run: impl FnOnce(Api) -> T) -> Result<T, Thrown> {
    let stopped = || crate::Error::Node("Node cannot be called after it has stopped".to_owned());
    let node = Node::running().ok_or_else(stopped)?;
    // SAFETY: the function goes with the data.
    let enter = |run, data| unsafe { (node.table().enter)(run, data) };
    node.cross(|| through_c(|| run(api_of(node)), enter))
}

/// Runs native code for a Node-API callback. Jobs that it queues are in Node's queues afterwards,
/// which may take JavaScript, so a throw is made pending only after this returns.
#[inline]
pub(crate) fn serve<T>(run: impl FnOnce() -> T) -> T {
    let Some(node) = Node::running() else { return run() };
    // SAFETY: the function goes with the data.
    through_c(|| node.serve_call(run), |run, data| unsafe { (node.table().serve)(run, data) })
}

/// What `revive` in `errors.cjs` takes. `thrown` must outlive that call.
pub(crate) fn description_of(thrown: &Thrown) -> String {
    Value::from(thrown).into_string()
}

/// The error that `describe` in `errors.cjs` wrote.
pub(crate) fn described(description: &str) -> Thrown {
    Value::from(description).thrown()
}
