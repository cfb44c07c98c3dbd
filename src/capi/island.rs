//! Calls into Node.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use super::callback::catching;
use super::status::{Failure, entry, procstate_status};
use super::text::{LentThrown, bytes, c_string, procstate_thrown, text};
use crate::value::json_calls::JsonCall;
use crate::{Error, Island, Process, Thrown, Value};

/// Gets either the JSON text of a call's awaited result, or what it threw. The other is null, and
/// neither lasts after the return.
pub type procstate_settled =
    Option<unsafe extern "C" fn(data: *mut c_void, result: *const c_char, thrown: *const procstate_thrown)>;

/// A call as C gives it: the specifier, the name and the arguments.
pub(crate) struct Call(pub [*const c_char; 3]);

impl Call {
    /// # Safety
    /// Each part is null or a C string.
    unsafe fn with<T>(&self, make: impl FnOnce(&JsonCall<'_>) -> Result<T, Failure>) -> Result<T, Failure> {
        let [specifier, name, arguments] = self.0;
        // SAFETY: as the caller promises.
        let (specifier, name, json) = unsafe {
            (text(specifier, "specifier")?, text(name, "name")?, text(arguments, "").unwrap_or("[]".into()))
        };
        make(&JsonCall { specifier: &specifier, name: &name, arguments: Value::from_json(&json) })
    }

    /// # Safety
    /// As for `with`.
    unsafe fn checked(self) -> Result<Self, Failure> {
        // SAFETY: as the caller promises.
        let json = unsafe { text(self.0[2], "") }.unwrap_or("[]".into());
        serde_json::from_str::<Vec<serde::de::IgnoredAny>>(&json)
            .map_err(|error| Failure::invalid(format!("the arguments are not a JSON array: {error}")))?;
        Ok(self)
    }

    /// # Safety
    /// As for `with`.
    pub unsafe fn now(
        self,
        island: Island,
        result: Option<&mut MaybeUninit<*mut c_char>>,
    ) -> Result<(), Failure> {
        let result = result.ok_or_else(|| Failure::null("result"))?;
        let explain = |thrown: Thrown| match thrown.code() {
            Some("ERR_NODE_UNAVAILABLE") => Failure::from(Error::Node(thrown.message().to_owned())),
            _ => thrown.into(),
        };
        // SAFETY: as the caller promises.
        let json = unsafe { self.with(|call| call.now(island).map_err(explain)) }?;
        result.write(c_string(&json).into_raw());
        Ok(())
    }

    /// # Safety
    /// As for `with`, and `settled` may be called with `data`.
    pub unsafe fn then(
        self,
        (process, island): (Process, Island),
        settled: procstate_settled,
        data: *mut c_void,
    ) -> Result<(), Failure> {
        let settled = settled.ok_or_else(|| Failure::null("settled"))?;
        let settle = move |outcome: Result<String, Thrown>| {
            let outcome = outcome.map(|json| c_string(&json)).map_err(|thrown| LentThrown::new(&thrown));
            let (result, thrown) = match &outcome {
                Ok(json) => (json.as_ptr(), ptr::null()),
                Err(lent) => (ptr::null(), &raw const lent.view),
            };
            // SAFETY: as the caller promises.
            if let Err(thrown) = catching(|| unsafe { settled(data, result, thrown) }) {
                process.queue_microtask(|| Err(thrown));
            }
        };
        // SAFETY: as the caller promises.
        unsafe {
            self.with(|call| {
                call.then(island, settle);
                Ok(())
            })
        }
    }
}

/// Calls the export `name` of a module or package, and gives its result as JSON text, to be freed
/// with `procstate_string_free`. `arguments` is a JSON array, or null for none.
///
/// The first call loads Node, installing it if need be. A call drains no queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_call_sync(
    specifier: *const c_char,
    name: *const c_char,
    arguments: *const c_char,
    result: Option<&mut MaybeUninit<*mut c_char>>,
) -> procstate_status {
    // SAFETY: the strings are null or C strings.
    entry(|process| unsafe { Call([specifier, name, arguments]).checked()?.now(process.island(), result) })
}

/// Makes the same call at once. `settled` runs where a promise of the awaited result would settle,
/// which is before this returns if the call throws at once. It also hears if Node cannot be loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_call(
    specifier: *const c_char,
    name: *const c_char,
    arguments: *const c_char,
    settled: procstate_settled,
    data: *mut c_void,
) -> procstate_status {
    // SAFETY: the strings are null or C strings, and the function goes with the data.
    entry(|process| unsafe {
        Call([specifier, name, arguments]).checked()?.then((process, process.island()), settled, data)
    })
}

/// Frees a result of `procstate_call_sync`, on any thread. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_string_free(string: *mut c_char) {
    if !string.is_null() {
        // SAFETY: it came from `CString::into_raw`.
        drop(unsafe { CString::from_raw(string) });
    }
}

/// Sets the folder from which specifiers resolve. The default is the working directory at load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_set_base(directory: *const c_char) -> procstate_status {
    // SAFETY: the path is null or a C string.
    entry(|process| Ok(process.island().set_base(unsafe { bytes(directory, "directory") }?)?))
}

/// Says whether Node is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_node_is_loaded(loaded: Option<&mut MaybeUninit<bool>>) -> procstate_status {
    entry(|process| {
        loaded.ok_or_else(|| Failure::null("loaded"))?.write(process.island().is_loaded());
        Ok(())
    })
}

/// Has Node loaded from a folder that `procstate runtime` wrote, so that nothing is installed or
/// compiled. A relative path starts at the executable's folder. It counts until Node has loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_use_runtime(folder: *const c_char) -> procstate_status {
    // SAFETY: the path is null or a C string.
    entry(|_| Ok(crate::use_runtime(unsafe { bytes(folder, "folder") }?)?))
}
