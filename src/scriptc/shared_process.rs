//! The adapter's way to `src/compile/in_binary/compiled_process.cjs`, which makes stdin and warnings one for both sides.

use std::cell::{Cell, OnceCell};
use std::ffi::{c_char, c_void};
use std::mem::ManuallyDrop;

use super::island::island;
use crate::capi::callback::{Data, catching, procstate_job};
use crate::capi::status::{Failure, entry, procstate_status};
use crate::capi::text::text;
use crate::value::handle::text_operand;
use crate::value::tape::Operation;
use crate::{Island, Thrown, Value};

thread_local! {
    static SHARE: Cell<Option<extern "C" fn()>> = const { Cell::new(None) };
    static SCRIPT: ManuallyDrop<OnceCell<Value>> = const { ManuallyDrop::new(OnceCell::new()) };
}

/// A function of the adapter's, which JavaScript calls with bytes. It may use `procstate_throw`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct scriptc_core_receiver {
    pub call: unsafe extern "C" fn(data: *mut c_void, bytes: *const c_char, length: usize),
    /// Gets `data` once JavaScript has let the function go.
    pub release: procstate_job,
    pub data: *mut c_void,
}

impl scriptc_core_receiver {
    fn into_value(self, island: Island) -> Value {
        let data = Data { pointer: self.data, release: self.release };
        Value::function(move |arguments| {
            let data = &data;
            let bytes = island.connection()?.bytes_of(arguments.first().unwrap_or(&Value::UNDEFINED))?;
            // SAFETY: the adapter gave this function for this pointer.
            catching(|| unsafe { (self.call)(data.pointer, bytes.as_ptr().cast(), bytes.len()) })?;
            Ok(Value::UNDEFINED)
        })
    }
}

fn call(island: Island, name: &str, arguments: &[Value]) -> Result<(), Thrown> {
    let connection = island.connection()?;
    let script = SCRIPT.with(|script| script.get().cloned()).unwrap_or(Value::UNDEFINED);
    let operands =
        [script.operand(), text_operand(name)].into_iter().chain(arguments.iter().map(Value::operand));
    connection.perform(Operation::CallMethod, operands).map(drop)
}

fn install(island: Island) -> Result<(), Thrown> {
    let connection = island.connection()?;
    let script = connection.perform(Operation::Script, [text_operand("./compiled_process.cjs")])?;
    SCRIPT.with(|kept| _ = kept.set(script));
    catching(|| SHARE.get().into_iter().for_each(|share| share()))
}

/// Has `share` called just after Node has loaded. From then on, `scriptc_core_tell_node` works.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_when_node_loads(share: extern "C" fn()) {
    SHARE.set(Some(share));
    Island::after_load(install);
}

/// Loads Node with no call.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_load_node() -> procstate_status {
    entry(|process| Ok(island(process).load()?))
}

/// Calls the script's function `name` with the value of `json`, and with `function` unless that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_tell_node(
    name: *const c_char,
    json: *const c_char,
    function: Option<&scriptc_core_receiver>,
) -> procstate_status {
    entry(|process| -> Result<(), Failure> {
        let island = island(process);
        let function = function.map_or(Value::UNDEFINED, |function| function.into_value(island));
        // SAFETY: both are C strings.
        let (name, json) = unsafe { (text(name, "name")?, text(json, "json")?) };
        Ok(call(island, &name, &[Value::from_json(&json), function])?)
    })
}
