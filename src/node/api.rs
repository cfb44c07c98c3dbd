//! The way in and out for code that uses Node-API.
#![allow(unsafe_code)]

use std::ffi::c_void;

use super::abi::{Run, ScrNodeBridge};
use super::gate::Node;
use super::protocol::{Entry, Value};
use super::start::{self, Locator};
use super::{for_requests, interrupts};
use crate::process::thrown::guarded;
use crate::{Error, Process, Thrown};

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

/// A `napi_value`, good until its handle scope ends. Null stands for none.
pub(crate) type Local = *mut c_void;

/// The bridge's part of the way to JavaScript's values.
#[derive(Clone, Copy)]
pub(crate) struct Api(&'static ScrNodeBridge);

impl Api {
    /// The `napi_env`, and a `napi_ref` to the exports of `values.cjs`.
    pub fn opened(self) -> (*mut c_void, *mut c_void) {
        // SAFETY: it points to a static of the bridge's, which only this thread writes.
        let opened = unsafe { self.0.api.read() };
        (opened.env, opened.helpers)
    }

    /// Keeps `reader` for [`Api::read_tape`], and gives a function that calls `serve`.
    ///
    /// # Safety
    /// `reader` is a function, and alive.
    pub unsafe fn connect(self, reader: Local, serve: extern "C" fn()) -> Local {
        // SAFETY: as the caller promises.
        unsafe { (self.0.connect_values)(reader, serve) }
    }

    /// Nothing if the reader threw or was stopped.
    ///
    /// # Safety
    /// It comes after [`Api::connect`].
    #[inline]
    pub unsafe fn read_tape(self) -> Option<Local> {
        // SAFETY: as the caller promises.
        Some(unsafe { (self.0.read_tape)() }).filter(|result| !result.is_null())
    }

    /// A `Buffer` that takes over the bytes, with no copy.
    ///
    /// # Safety
    /// A handle scope is open.
    pub unsafe fn buffer(self, bytes: Box<[u8]>) -> Local {
        unsafe extern "C" fn free(data: *mut u8, length: usize, _: *mut c_void) {
            // SAFETY: this is the box below, and V8 gives it back once.
            drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(data, length)) });
        }
        let length = bytes.len();
        // SAFETY: the bytes stay where they are until `free` gets them.
        unsafe { (self.0.new_buffer)(Box::into_raw(bytes).cast(), length, free) }
    }
}

/// Loads Node, if it is not loaded, and opens Node-API.
pub(crate) fn load(process: Process, locate: Locator) -> Result<(), Thrown> {
    let node = start::loaded(process, locate)?;
    if Api(node.table()).opened().0.is_null() {
        node.call(Entry::OpenNodeApi, &[])?;
    }
    Ok(())
}

#[inline]
fn running() -> Result<&'static Node, Thrown> {
    Node::running().ok_or_else(|| Error::Node("Node cannot be called after it has stopped".to_owned()).into())
}

/// Runs Node-API calls in a handle scope, after `load`. `run` must leave no exception pending, and
/// must itself run none of the program's native code.
#[inline]
pub(crate) fn enter<T>(run: impl FnOnce(Api) -> T) -> Result<T, Thrown> {
    let node = running()?;
    if is_stopping() {
        // The stop is met here, so that it takes nothing with it that `run` hands over.
        node.cross(|| ())?;
    }
    // SAFETY: the function goes with the data.
    let enter = |run, data| unsafe { (node.table().enter)(run, data) };
    node.cross(|| through_c(|| run(Api(node.table())), enter))
}

/// Runs native code that JavaScript has called through [`Api::connect`]'s function. Jobs that it queues
/// are in Node's queues afterwards, which may take JavaScript, so its result is written only after this.
#[inline(always)]
pub(crate) fn serve<T>(run: impl FnOnce() -> Result<T, Thrown>) -> Result<T, Thrown> {
    let node = running()?;
    for_requests::before_native_function();
    node.serve_call(|| {
        let result = if is_stopping() { None } else { Some(guarded(run)) };
        result.filter(|_| !is_stopping()).unwrap_or_else(|| Err(Thrown::interruption()))
    })
}

/// Whether JavaScript is being unwound, and so would not read what it was handed.
#[inline]
pub(crate) fn is_stopping() -> bool {
    interrupts::is_stopped()
}

/// What `revive` in `errors.cjs` takes. `thrown` must outlive that call.
pub(crate) fn description_of(thrown: &Thrown) -> String {
    Value::from(thrown).into_string()
}

/// The error that `describe` in `errors.cjs` wrote.
pub(crate) fn described(description: &str) -> Thrown {
    Value::from(description).thrown()
}
