//! Strings and thrown values, to and from C.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr, c_char};
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;

use super::failure::Failure;
use crate::Thrown;

/// An error, or any other value that was thrown. In one that procstate gives you, `name` and
/// `message` are never null. In one that you give, any field may be. An island error that you give
/// back unchanged, while it lasts, is the very same object to the island.
#[repr(C)]
pub struct procstate_thrown {
    /// Such as "TypeError". It is empty for a value that is not an error.
    pub name: *const c_char,
    pub message: *const c_char,
    /// Such as "ENOENT", or null.
    pub code: *const c_char,
    /// The JavaScript stack of an error that the island made, or null.
    pub stack: *const c_char,
    /// The JSON text of a value that is not an error, or null.
    pub json: *const c_char,
}

thread_local! {
    /// The island errors that C can read now, by the address of their `stack`.
    static LENT: ManuallyDrop<RefCell<BTreeMap<usize, Thrown>>> = const { ManuallyDrop::new(RefCell::new(BTreeMap::new())) };
}

impl procstate_thrown {
    /// # Safety
    /// Each field is null or a C string.
    pub(crate) unsafe fn read(&self) -> Thrown {
        // SAFETY: as the caller promises.
        let field = |pointer| unsafe { text(pointer, "") }.ok();
        if let Some(json) = field(self.json) {
            return Thrown::from_json(json);
        }
        let thrown = Thrown::new(field(self.message).unwrap_or_default());
        let thrown = field(self.name).into_iter().fold(thrown, Thrown::with_name);
        let copy = field(self.code).into_iter().fold(thrown, Thrown::with_code);
        let original = LENT.with(|lent| lent.borrow().get(&self.stack.addr()).cloned());
        let is_unchanged = |original: &Thrown| {
            (original.name(), original.message(), original.code())
                == (copy.name(), copy.message(), copy.code())
        };
        original.filter(is_unchanged).unwrap_or(copy)
    }
}

/// A thrown value that C can read for as long as this lives.
pub(crate) struct LentThrown {
    pub view: procstate_thrown,
    _strings: [Option<CString>; 5],
}

impl LentThrown {
    pub fn new(thrown: &Thrown) -> Self {
        let fields =
            [Some(thrown.name()), Some(thrown.message()), thrown.code(), thrown.stack(), thrown.json()];
        let strings = fields.map(|field| field.map(c_string));
        let [name, message, code, stack, json] =
            strings.each_ref().map(|string| string.as_deref().map_or(std::ptr::null(), CStr::as_ptr));
        if !stack.is_null() {
            LENT.with(|lent| lent.borrow_mut().insert(stack.addr(), thrown.clone()));
        }
        Self { view: procstate_thrown { name, message, code, stack, json }, _strings: strings }
    }
}

impl Drop for LentThrown {
    fn drop(&mut self) {
        // Outside the borrow, as letting the error go calls the island.
        let _original = LENT.with(|lent| lent.borrow_mut().remove(&self.view.stack.addr()));
    }
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// # Safety
/// `pointer` is null, or a C string that lasts for `'a`.
pub(crate) unsafe fn bytes<'a>(pointer: *const c_char, parameter: &str) -> Result<&'a OsStr, Failure> {
    if pointer.is_null() {
        return Err(Failure::null(parameter));
    }
    // SAFETY: as the caller promises.
    Ok(OsStr::from_bytes(unsafe { CStr::from_ptr(pointer) }.to_bytes()))
}

/// # Safety
/// As for [`bytes`].
pub(crate) unsafe fn text<'a>(pointer: *const c_char, parameter: &str) -> Result<Cow<'a, str>, Failure> {
    // SAFETY: as the caller promises.
    unsafe { bytes(pointer, parameter) }.map(OsStr::to_string_lossy)
}
