//! The JavaScript values that C holds by handle: making them, reading them and letting them go.

use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::mem::{ManuallyDrop, MaybeUninit};

use slotmap::{DefaultKey, Key, SlotMap};

use super::handles::key;
use super::status::{Failure, entry, offer, procstate_status};
use super::text::text;
use crate::{Kind, Value};

/// Names a JavaScript value until it is given to `procstate_value_release`. 0 is `undefined`, and
/// needs no release. A function that gives a value also takes null for it, and then lets it go.
pub type procstate_value = u64;

pub(super) type Out<'a> = Option<&'a mut MaybeUninit<procstate_value>>;

/// What `typeof` says of a value, except that `null` has a kind of its own.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum procstate_kind {
    PROCSTATE_KIND_UNDEFINED = 0,
    PROCSTATE_KIND_NULL = 1,
    PROCSTATE_KIND_BOOLEAN = 2,
    PROCSTATE_KIND_NUMBER = 3,
    PROCSTATE_KIND_STRING = 4,
    PROCSTATE_KIND_SYMBOL = 5,
    PROCSTATE_KIND_BIGINT = 6,
    PROCSTATE_KIND_OBJECT = 7,
    PROCSTATE_KIND_FUNCTION = 8,
}

impl From<Kind> for procstate_kind {
    #[inline]
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Undefined => Self::PROCSTATE_KIND_UNDEFINED,
            Kind::Null => Self::PROCSTATE_KIND_NULL,
            Kind::Boolean => Self::PROCSTATE_KIND_BOOLEAN,
            Kind::Number => Self::PROCSTATE_KIND_NUMBER,
            Kind::String => Self::PROCSTATE_KIND_STRING,
            Kind::Symbol => Self::PROCSTATE_KIND_SYMBOL,
            Kind::BigInt => Self::PROCSTATE_KIND_BIGINT,
            Kind::Object => Self::PROCSTATE_KIND_OBJECT,
            Kind::Function => Self::PROCSTATE_KIND_FUNCTION,
        }
    }
}

thread_local! {
    // No destructor, as exit listeners run after the thread's destructors.
    static VALUES: ManuallyDrop<RefCell<SlotMap<DefaultKey, Value>>> = ManuallyDrop::default();
}

pub(super) fn hold(value: Value) -> procstate_value {
    if value.kind() == Kind::Undefined {
        return 0;
    }
    VALUES.with(|values| values.borrow_mut().insert(value)).data().as_ffi()
}

pub(super) fn find(handle: procstate_value) -> Result<Value, Failure> {
    if handle == 0 {
        return Ok(Value::UNDEFINED);
    }
    // A key's version is always odd, so the table would take an even one for its neighbour.
    let exact = key(handle).data().as_ffi() == handle;
    let found = VALUES.with(|values| values.borrow().get(key(handle)).filter(|_| exact).cloned());
    found.ok_or_else(|| Failure::stale(handle))
}

pub(super) fn take(handle: procstate_value) -> Result<Value, Failure> {
    let value = find(handle)?;
    VALUES.with(|values| values.borrow_mut().remove(key(handle)));
    Ok(value)
}

/// The entry of a function whose result is a value.
pub(super) fn giving(
    out: Out<'_>,
    make: impl FnOnce(crate::Process) -> Result<Value, Failure>,
) -> procstate_status {
    entry(|process| {
        let value = make(process)?;
        _ = out.map(|out| out.write(hold(value)));
        Ok(())
    })
}

/// # Safety
/// `items` is null, or points to `count` items that last for `'a`.
pub(super) unsafe fn slice<'a, T>(
    items: *const T,
    count: usize,
    parameter: &str,
) -> Result<&'a [T], Failure> {
    match count {
        0 => Ok(&[]),
        _ if items.is_null() => Err(Failure::null(parameter)),
        // SAFETY: as the caller promises.
        _ => Ok(unsafe { std::slice::from_raw_parts(items, count) }),
    }
}

/// Makes a number. Making a value never loads Node.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_value_number(
    number: f64,
    value: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    giving(value, |_| Ok(number.into()))
}

/// Makes a string from `length` bytes of UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_value_string(
    text: *const c_char,
    length: usize,
    value: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    // SAFETY: the caller lends this many bytes.
    giving(value, |_| Ok((*String::from_utf8_lossy(unsafe { slice(text.cast(), length, "text") }?)).into()))
}

/// Makes a `Buffer` with a copy of the bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_value_bytes(
    bytes: *const c_void,
    length: usize,
    value: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    // SAFETY: the caller lends this many bytes.
    giving(value, |_| Ok(unsafe { slice(bytes.cast::<u8>(), length, "bytes") }?.into()))
}

/// Makes the value that JSON text spells, such as "{}", "[1, 2]", "true" or "null".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_value_json(
    json: *const c_char,
    value: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    giving(value, |_| {
        // SAFETY: the text is null or a C string.
        let json = unsafe { text(json, "json") }?;
        serde_json::from_str::<serde::de::IgnoredAny>(&json)
            .map_err(|error| Failure::invalid(format!("the text is not JSON: {error}")))?;
        Ok(Value::from_json(&json))
    })
}

/// Gives a second handle to the same value, as for an argument that must outlast its callback.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_value_keep(
    value: procstate_value,
    kept: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    giving(kept, |_| find(value))
}

/// Ends a handle.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_value_release(value: procstate_value) -> procstate_status {
    entry(|_| take(value).map(drop))
}

/// Gives a value's kind.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_value_kind(
    value: procstate_value,
    kind: Option<&mut MaybeUninit<procstate_kind>>,
) -> procstate_status {
    entry(|_| {
        kind.ok_or_else(|| Failure::null("kind"))?.write(find(value)?.kind().into());
        Ok(())
    })
}

/// Gives a number, or a boolean as 0 or 1. Any other value is an invalid argument.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_value_to_number(
    value: procstate_value,
    number: Option<&mut MaybeUninit<f64>>,
) -> procstate_status {
    entry(|_| {
        let value = find(value)?;
        let found = value.as_f64().or(value.as_bool().map(f64::from));
        let found = found.ok_or_else(|| Failure::invalid(format!("{value:?} is not a number")))?;
        number.ok_or_else(|| Failure::null("number"))?.write(found);
        Ok(())
    })
}

/// A copy of `bytes` from `malloc`, with a null byte after it.
fn allocated<T>(bytes: &[u8], length: Option<&mut MaybeUninit<usize>>) -> Result<*mut T, Failure> {
    // SAFETY: any size may be asked for.
    let copy = unsafe { libc::malloc(bytes.len() + 1) }.cast::<u8>();
    if copy.is_null() {
        return Err(crate::Error::os("copy a value", std::io::Error::last_os_error()).into());
    }
    // SAFETY: it has room for the bytes and one more.
    unsafe {
        copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        copy.add(bytes.len()).write(0);
    }
    offer(length, bytes.len());
    Ok(copy.cast())
}

/// Gives `String(value)` as UTF-8 that ends in a null byte, to be freed with `free`. `length` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_value_to_string(
    value: procstate_value,
    text: Option<&mut MaybeUninit<*mut c_char>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> procstate_status {
    entry(|_| {
        let text = text.ok_or_else(|| Failure::null("text"))?;
        text.write(allocated(find(value)?.to_text()?.as_bytes(), length)?);
        Ok(())
    })
}

/// Gives a copy of the bytes of a `Buffer`, a typed array or an `ArrayBuffer`, to be freed with `free`.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_value_to_bytes(
    value: procstate_value,
    bytes: Option<&mut MaybeUninit<*mut u8>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> procstate_status {
    entry(|_| {
        let bytes = bytes.ok_or_else(|| Failure::null("bytes"))?;
        bytes.write(allocated(&find(value)?.to_bytes()?, length)?);
        Ok(())
    })
}
