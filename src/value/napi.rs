//! The few functions of Node-API that we call. They are looked up in the libnode that was loaded.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::ptr::{self, null_mut};

pub(super) use crate::node::api::Local;

/// A `napi_ref`.
pub(super) type Reference = *mut c_void;
pub(super) type RawEnv = *mut c_void;
pub(super) type CallInfo = *mut c_void;
pub(super) type Callback = unsafe extern "C" fn(RawEnv, CallInfo) -> Local;

macro_rules! node_api {
    ($($name:ident($($parameter:ty),*);)*) => {
        /// A `napi_env`, and the functions that take it.
        pub(super) struct Env {
            raw: RawEnv,
            $($name: unsafe extern "C" fn(RawEnv, $($parameter),*) -> i32,)*
        }

        impl Env {
            /// # Safety
            /// `raw` is the `napi_env` of a libnode whose symbols are global. The methods may be called
            /// only inside a handle scope, with values and references that are alive.
            pub unsafe fn new(raw: RawEnv) -> Option<Self> {
                let node = libloading::os::unix::Library::this();
                // SAFETY: these are the signatures of Node-API, which never change.
                Some(unsafe { Self { raw, $($name: *node.get(stringify!($name).as_bytes()).ok()?,)* } })
            }
        }
    };
}

node_api! {
    napi_call_function(Local, Local, usize, *const Local, *mut Local);
    napi_create_function(*const u8, usize, Callback, *mut c_void, *mut Local);
    napi_create_reference(Local, u32, *mut Reference);
    napi_create_string_utf8(*const u8, usize, *mut Local);
    napi_delete_reference(Reference);
    napi_get_cb_info(CallInfo, *mut usize, *mut Local, *mut Local, *mut *mut c_void);
    napi_get_named_property(Local, *const std::ffi::c_char, *mut Local);
    napi_get_reference_value(Reference, *mut Local);
    napi_get_typedarray_info(Local, *mut i32, *mut usize, *mut *mut u8, *mut Local, *mut usize);
    napi_get_value_string_utf8(Local, *mut u8, usize, *mut usize);
}

/// Calls a function, and gives its status.
macro_rules! napi {
    ($env:ident.$name:ident($($argument:expr),*)) => {
        // SAFETY: see `Env::new`. Every other pointer is to a local, or comes with its length.
        unsafe { ($env.$name)($env.raw, $($argument),*) }
    };
}

/// Calls a function whose last parameter takes a handle, and gives that. It is null after a failure.
macro_rules! handle {
    ($env:ident.$name:ident($($argument:expr),*)) => {{
        let mut result = null_mut();
        napi!($env.$name($($argument,)* &raw mut result));
        result
    }};
}

impl Env {
    pub fn call(&self, function: Local, arguments: &[Local]) {
        _ = handle!(self.napi_call_function(function, function, arguments.len(), arguments.as_ptr()));
    }

    pub fn function(&self, callback: Callback) -> Local {
        handle!(self.napi_create_function(ptr::null(), 0, callback, null_mut()))
    }

    pub fn first_argument(&self, info: CallInfo) -> Local {
        let (mut count, mut first) = (1, null_mut());
        napi!(self.napi_get_cb_info(info, &raw mut count, &raw mut first, null_mut(), null_mut()));
        first
    }

    pub fn property(&self, object: Local, name: &CStr) -> Local {
        handle!(self.napi_get_named_property(object, name.as_ptr()))
    }

    pub fn weak_reference(&self, value: Local) -> Reference {
        handle!(self.napi_create_reference(value, 0))
    }

    /// Null if the reference is weak and its value has been collected.
    #[inline]
    pub fn referent(&self, reference: Reference) -> Local {
        handle!(self.napi_get_reference_value(reference))
    }

    pub fn delete_reference(&self, reference: Reference) {
        napi!(self.napi_delete_reference(reference));
    }

    #[inline]
    pub fn string(&self, text: &str) -> Local {
        handle!(self.napi_create_string_utf8(text.as_ptr(), text.len()))
    }

    pub fn read_string(&self, string: Local) -> String {
        let mut length = 0;
        napi!(self.napi_get_value_string_utf8(string, null_mut(), 0, &raw mut length));
        let mut bytes = Vec::<u8>::with_capacity(length + 1);
        napi!(self.napi_get_value_string_utf8(string, bytes.as_mut_ptr(), length + 1, &raw mut length));
        // SAFETY: Node wrote this many bytes of UTF-8, with U+FFFD for each lone surrogate.
        unsafe {
            bytes.set_len(length);
            String::from_utf8_unchecked(bytes)
        }
    }

    fn elements<T>(&self, array: Local) -> *const [T] {
        let (mut length, mut data) = (0, null_mut());
        let (kind, buffer, offset) = (null_mut(), null_mut(), null_mut());
        napi!(self.napi_get_typedarray_info(array, kind, &raw mut length, &raw mut data, buffer, offset));
        ptr::slice_from_raw_parts(if length == 0 { ptr::dangling() } else { data.cast() }, length)
    }

    /// Copies a `Uint8Array`.
    pub fn read_bytes(&self, array: Local) -> Vec<u8> {
        // SAFETY: no JavaScript runs while they are copied.
        unsafe { &*self.elements(array) }.to_vec()
    }

    /// The memory of a `Float64Array` that JavaScript keeps for good.
    pub fn share_words(&self, array: Local) -> &'static [Cell<f64>] {
        // SAFETY: it does not move once Node-API has given its address, and only this thread uses it.
        unsafe { &*self.elements(array) }
    }
}
