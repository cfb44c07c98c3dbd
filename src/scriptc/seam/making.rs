//! Making values for compiled code, and letting them go. None of this needs Node to be loaded.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::rc::Rc;

use super::constants::constant;
use super::word::{Word, operands, scriptc_core_value, slice};
use crate::Value;
use crate::capi::callback::{Data, procstate_job};
use crate::capi::values::procstate_kind;
use crate::value::crossing::Connection;
use crate::value::functions::Signature;
use crate::value::tape::{self, Operand, Operation};

/// A compiled function. It sets `threw` if its result is what it throws.
pub type scriptc_core_callback = unsafe extern "C" fn(
    data: *mut c_void,
    count: usize,
    arguments: *const scriptc_core_value,
    threw: &mut bool,
) -> scriptc_core_value;

/// # Safety
/// As for [`slice`].
#[inline]
unsafe fn with_text<T>(text: *const c_char, length: usize, read: impl FnOnce(&str) -> T) -> T {
    // SAFETY: as the caller promises.
    let bytes = unsafe { slice(text.cast::<u8>(), length) };
    match str::from_utf8(bytes) {
        Ok(text) => read(text),
        Err(_) => read(&String::from_utf8_lossy(bytes)),
    }
}

/// Gives out a value that waits on the tape, which must not grow without end.
#[inline]
fn defined(value: Value) -> scriptc_core_value {
    if tape::is_overdue() {
        _ = Connection::existing().map(|node| node.perform(Operation::Return, [Operand::Undefined]));
    }
    Word::give(value)
}

#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_retain(value: Word) -> scriptc_core_value {
    Word::give(Value::clone(&value.value()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_release(value: Word) {
    // SAFETY: the caller gives up its reference.
    drop(unsafe { value.take() });
}

/// `undefined`, `null`, a boolean or a number. These need no release.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_primitive(kind: procstate_kind, number: f64) -> scriptc_core_value {
    Word::give(match kind {
        procstate_kind::PROCSTATE_KIND_NUMBER => number.into(),
        procstate_kind::PROCSTATE_KIND_BOOLEAN => (number != 0.0).into(),
        procstate_kind::PROCSTATE_KIND_NULL => Value::NULL,
        _ => Value::UNDEFINED,
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_text(text: *const c_char, length: usize) -> scriptc_core_value {
    // SAFETY: the text has this length.
    Word::give(unsafe { with_text(text, length, |text| text.into()) })
}

/// For text that stays at its address for good. It crosses only once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_constant(text: *const c_char, length: usize) -> scriptc_core_value {
    // SAFETY: the text has this length.
    Word::give(constant(text, || unsafe { with_text(text, length, Value::constant) }))
}

/// `json` must be valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_json(json: *const c_char, length: usize) -> scriptc_core_value {
    // SAFETY: the text has this length.
    defined(unsafe { with_text(json, length, Value::from_json) })
}

/// A `Buffer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_bytes(bytes: *const u8, length: usize) -> scriptc_core_value {
    // SAFETY: there are this many.
    defined(unsafe { slice(bytes, length) }.into())
}

/// `items` alternates keys and values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_object(count: usize, items: *const Word) -> scriptc_core_value {
    // SAFETY: there are this many.
    defined(Value::object_of(operands(unsafe { slice(items, count) })))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_array(count: usize, items: *const Word) -> scriptc_core_value {
    // SAFETY: there are this many.
    defined(Value::array_of(operands(unsafe { slice(items, count) })))
}

/// What a compiled function looks like to JavaScript.
#[repr(C)]
pub struct scriptc_core_signature {
    /// Functions of one identity are one to JavaScript, unless it is null. `data` must keep this address in use.
    pub identity: *const c_void,
    pub length: u32,
    /// Whether it takes more arguments than `length`.
    pub variadic: bool,
}

/// Takes over `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_function(
    callback: scriptc_core_callback,
    release: procstate_job,
    data: *mut c_void,
    signature: scriptc_core_signature,
) -> scriptc_core_value {
    let data = Data { pointer: data, release };
    let closure = move |arguments: &[Value]| {
        let (data, mut threw) = (&data, false);
        // SAFETY: the adapter gave this function for this pointer, and its result is a new reference.
        let result = Word::lending(arguments, |words| unsafe {
            Word::from(callback(data.pointer, words.len(), words.as_ptr(), &mut threw)).take()
        });
        match Connection::existing() {
            Some(node) if threw => Err(node.thrown_of(&result)),
            _ => Ok(result),
        }
    };
    let scriptc_core_signature { identity, length, variadic } = signature;
    let signature = Signature {
        identity: (!identity.is_null()).then(|| identity.addr()),
        length,
        drops_surplus: !variadic,
    };
    defined(Value::function_with(signature, Rc::new(closure)))
}

/// A pending promise, and its function `settle(fulfilled, value)`.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_promise(settle: &mut MaybeUninit<scriptc_core_value>) -> scriptc_core_value {
    let (promise, function) = Value::pending_promise();
    settle.write(Word::give(function));
    defined(promise)
}
