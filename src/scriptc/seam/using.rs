//! Reading and calling values for compiled code.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;

use super::constants::constant;
use super::word::{Word, operands, scriptc_core_value, slice};
use crate::capi::status::entry;
use crate::capi::text::procstate_thrown;
use crate::capi::values::procstate_kind;
use crate::scriptc::island::island;
use crate::value::crossing::Connection;
use crate::value::handle::text_operand;
use crate::value::tape::Operation;
use crate::{Thrown, Value};

/// The fallible operations, with their two leading operands.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "C makes them")]
pub enum scriptc_core_operation {
    /// The object and the key.
    SCRIPTC_CORE_GET,
    /// The object and the key, and then the value.
    SCRIPTC_CORE_SET,
    /// The function and `this`.
    SCRIPTC_CORE_CALL,
    /// The object and the key.
    SCRIPTC_CORE_CALL_METHOD,
    /// The class and null.
    SCRIPTC_CORE_CONSTRUCT,
    /// The value and null.
    SCRIPTC_CORE_THROW,
}

use scriptc_core_operation::*;

/// Copies text or bytes into an object of the runtime's.
pub type scriptc_core_copy = unsafe extern "C" fn(data: *const u8, length: usize) -> *mut c_void;

thread_local! {
    // No destructor, as exit listeners run after the thread's destructors.
    static LAST_THROWN: ManuallyDrop<Cell<Option<Thrown>>> = const { ManuallyDrop::new(Cell::new(None)) };
}

/// Runs something that needs Node, and notes its throw.
#[inline]
fn crossing<T>(run: impl FnOnce(&'static Connection) -> Result<T, Thrown>) -> Option<T> {
    let mut result = None;
    entry(|process| {
        let outcome = island(process).connection().and_then(run);
        let keep = |thrown: &Thrown| LAST_THROWN.with(|last| last.set(Some(thrown.clone())));
        result = Some(outcome.inspect_err(keep)?);
        Ok(())
    });
    result
}

#[inline]
fn crossing_for_value(run: impl FnOnce(&'static Connection) -> Result<Value, Thrown>) -> scriptc_core_value {
    crossing(run).map_or(std::ptr::null_mut(), Word::give)
}

#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_kind_of(value: Word) -> procstate_kind {
    value.value().kind().into()
}

/// The value of a number or a boolean.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_number_of(value: Word) -> f64 {
    let value = value.value();
    value.as_f64().unwrap_or_else(|| (value.as_bool() == Some(true)).into())
}

/// The text of a string, if reading it needs no crossing, as for every empty one. Or else null.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_known_text(value: Word, length: &mut usize) -> *const c_char {
    value.value().known_text().map_or(std::ptr::null(), |text| {
        *length = text.len();
        text.as_ptr().cast()
    })
}

/// `String(value)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_text_of(value: Word, copy: scriptc_core_copy) -> *mut c_void {
    let text = crossing(|node| node.text_of(&value.value()));
    // SAFETY: it gets text with its length.
    text.map_or(std::ptr::null_mut(), |text| unsafe { copy(text.as_ptr(), text.len()) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_bytes_of(value: Word, copy: scriptc_core_copy) -> *mut c_void {
    let bytes = crossing(|node| node.bytes_of(&value.value()));
    // SAFETY: it gets bytes with their number.
    bytes.map_or(std::ptr::null_mut(), |bytes| unsafe { copy(bytes.as_ptr(), bytes.len()) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_perform(
    operation: scriptc_core_operation,
    first: Word,
    second: Word,
    count: usize,
    rest: *const Word,
) -> scriptc_core_value {
    let (operation, leading) = match operation {
        SCRIPTC_CORE_GET => (Operation::Get, 2),
        SCRIPTC_CORE_SET => (Operation::Set, 2),
        SCRIPTC_CORE_CALL => (Operation::Call, 2),
        SCRIPTC_CORE_CALL_METHOD => (Operation::CallMethod, 2),
        SCRIPTC_CORE_CONSTRUCT => (Operation::Construct, 1),
        SCRIPTC_CORE_THROW => (Operation::Throw, 1),
    };
    // SAFETY: there are this many.
    let rest = unsafe { slice(rest, count) };
    let leading = &[first, second][..leading];
    crossing_for_value(|node| node.perform(operation, operands(leading).chain(operands(rest))))
}

/// Calls a function of `src/compile/in_binary/compiled_code.cjs`. `name` must be a literal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_helper(
    name: *const c_char,
    count: usize,
    arguments: *const Word,
) -> scriptc_core_value {
    thread_local! {
        static SCRIPT: Cell<Option<&'static Value>> = const { Cell::new(None) };
    }
    // SAFETY: the name is a C string.
    let name = constant(name, || Value::constant(&unsafe { CStr::from_ptr(name) }.to_string_lossy()));
    // SAFETY: there are this many.
    let arguments = unsafe { slice(arguments, count) };
    crossing_for_value(|node| {
        let script = match SCRIPT.get() {
            Some(script) => script,
            None => {
                Box::leak(Box::new(node.perform(Operation::Script, [text_operand("./compiled_code.cjs")])?))
            }
        };
        SCRIPT.set(Some(script));
        node.perform(
            Operation::CallMethod,
            [script.operand(), name.operand()].into_iter().chain(operands(arguments)),
        )
    })
}

/// What the last call that failed threw. It is null if Node is not there to say.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_last_thrown() -> scriptc_core_value {
    let thrown = LAST_THROWN.with(|last| last.take());
    let value = thrown.zip(Connection::existing()).and_then(|(thrown, node)| node.value_of(&thrown).ok());
    value.map_or(std::ptr::null_mut(), Word::give)
}

/// The island's own error that `thrown` stands for, or else a new one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_error(thrown: &procstate_thrown) -> scriptc_core_value {
    // SAFETY: the fields are null or C strings.
    crossing_for_value(|node| node.value_of(&unsafe { thrown.read() }))
}
