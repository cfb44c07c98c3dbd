//! Imported packages. scriptc reaches its JavaScript engine only through the functions that its header
//! declares under `SCR_DYNAMIC`: the seam. `adapter/seam_*.c` define them on the value layer, and
//! these are the functions that it calls.
//!
//! A result is a new reference, and an argument is borrowed. A null result is a throw, which
//! `procstate_last_error` describes.

mod word;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::hash::{BuildHasherDefault, Hasher};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::rc::Rc;

use super::island::island;
use crate::capi::callback::{Data, procstate_job};
use crate::capi::status::entry;
use crate::capi::text::procstate_thrown;
use crate::value::crossing::Connection;
use crate::value::functions::Signature;
use crate::value::handle::text_operand;
use crate::value::tape::{self, Operand, Operation};
use crate::{Kind, Thrown, Value};
use word::{Word, scriptc_core_value};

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

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum scriptc_core_kind {
    SCRIPTC_CORE_UNDEFINED,
    SCRIPTC_CORE_NULL,
    SCRIPTC_CORE_BOOLEAN,
    SCRIPTC_CORE_NUMBER,
    SCRIPTC_CORE_STRING,
    SCRIPTC_CORE_SYMBOL,
    SCRIPTC_CORE_BIGINT,
    SCRIPTC_CORE_OBJECT,
    SCRIPTC_CORE_FUNCTION,
}

use scriptc_core_kind::*;
use scriptc_core_operation::*;

/// A compiled function. It sets `threw` if its result is what it throws.
pub type scriptc_core_callback = unsafe extern "C" fn(
    data: *mut c_void,
    count: usize,
    arguments: *const scriptc_core_value,
    threw: &mut bool,
) -> scriptc_core_value;

/// Copies text or bytes into an object of the runtime's.
pub type scriptc_core_copy = unsafe extern "C" fn(data: *const u8, length: usize) -> *mut c_void;

/// Hashes an address with one multiplication, as every property access looks one up.
#[derive(Default)]
struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, bytes: &[u8]) {
        let address = bytes.try_into().map_or(0, u64::from_ne_bytes);
        self.0 = address.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

type ByAddress = HashMap<usize, Value, BuildHasherDefault<AddressHasher>>;

thread_local! {
    // No destructors, as exit listeners run after the thread's destructors.
    static CONSTANTS: ManuallyDrop<RefCell<ByAddress>> =
        const { ManuallyDrop::new(RefCell::new(HashMap::with_hasher(BuildHasherDefault::new()))) };
    static LAST_THROWN: ManuallyDrop<Cell<Option<Thrown>>> = const { ManuallyDrop::new(Cell::new(None)) };
}

/// # Safety
/// `items` is null, or points to `count` items that last for `'a`.
#[inline]
unsafe fn slice<'a, T>(items: *const T, count: usize) -> &'a [T] {
    // SAFETY: as the caller promises.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(items, count) } }
}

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

#[inline]
fn operands(words: &[Word]) -> impl Iterator<Item = Operand> {
    words.iter().map(Word::operand)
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
pub extern "C" fn scriptc_core_primitive(kind: scriptc_core_kind, number: f64) -> scriptc_core_value {
    Word::give(match kind {
        SCRIPTC_CORE_NUMBER => number.into(),
        SCRIPTC_CORE_BOOLEAN => (number != 0.0).into(),
        SCRIPTC_CORE_NULL => Value::NULL,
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

#[inline]
fn constant(address: *const c_char, make: impl FnOnce() -> Value) -> Value {
    CONSTANTS.with(|constants| constants.borrow_mut().entry(address.addr()).or_insert_with(make).clone())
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

#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_kind_of(value: Word) -> scriptc_core_kind {
    match value.value().kind() {
        Kind::Undefined => SCRIPTC_CORE_UNDEFINED,
        Kind::Null => SCRIPTC_CORE_NULL,
        Kind::Boolean => SCRIPTC_CORE_BOOLEAN,
        Kind::Number => SCRIPTC_CORE_NUMBER,
        Kind::String => SCRIPTC_CORE_STRING,
        Kind::Symbol => SCRIPTC_CORE_SYMBOL,
        Kind::BigInt => SCRIPTC_CORE_BIGINT,
        Kind::Object => SCRIPTC_CORE_OBJECT,
        Kind::Function => SCRIPTC_CORE_FUNCTION,
    }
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

/// Calls a function of `bootstrap-js/compiled_code.cjs`. `name` must be a literal.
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
