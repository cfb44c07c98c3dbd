//! The places of compiled code, and the things behind the runtime's sources, for `procstate why`.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::mem::ManuallyDrop;
use std::net::TcpStream;
use std::os::fd::FromRawFd;

use crate::Signal;
use crate::process::holders::{self, Thing};
use crate::process::{signals, sites, trace};

#[derive(Default)]
struct State {
    site: Cell<Option<extern "C" fn() -> *const c_char>>,
    list: Cell<Option<extern "C" fn()>>,
    /// By the adapter's key, which a later thing may take over.
    made: RefCell<BTreeMap<usize, Thing>>,
    listed: RefCell<Vec<Thing>>,
}

/// It is never dropped, as exit listeners run after the thread's destructors.
fn state() -> &'static State {
    thread_local! {
        static STATE: &'static State = Box::leak(Box::default());
    }
    STATE.with(|state| *state)
}

/// `text` must be null or a C string.
unsafe fn copied(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

fn current_site() -> Option<String> {
    // SAFETY: the compiler stores only null and string constants.
    unsafe { copied(state().site.get()?()) }
}

/// `site` gives the line of the compiled call in progress, or null. `list` calls `scriptc_core_add_holder`.
/// Returns whether `procstate why` is watching.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_observe(
    site: extern "C" fn() -> *const c_char,
    list: extern "C" fn(),
) -> bool {
    if trace::is_on() {
        state().site.set(Some(site));
        state().list.set(Some(list));
        _ = sites::COMPILED.set(current_site);
        holders::list_sources_with(|| {
            state().list.get().into_iter().for_each(|list| list());
            state().listed.take()
        });
    }
    trace::is_detailed()
}

/// Remembers that the call in progress has made a thing. `detail` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_note_made(key: usize, detail: *const c_char) {
    // SAFETY: the detail is null or a C string.
    state().made.borrow_mut().insert(key, Thing::new("", unsafe { copied(detail) }));
}

/// Lists a thing that holds the loop. `kind` is a constant, and `socket` a descriptor or -1.
/// With `is_closing`, something has begun to close it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_add_holder(
    kind: *const c_char,
    key: usize,
    socket: i32,
    is_closing: bool,
) {
    // SAFETY: the kind is a string constant.
    let kind = unsafe { CStr::from_ptr(kind) }.to_str().unwrap_or_default();
    // SAFETY: the descriptor is open, and is not closed here.
    let socket = (socket >= 0).then(|| ManuallyDrop::new(unsafe { TcpStream::from_raw_fd(socket) }));
    let address = socket.and_then(|socket| socket.peer_addr().or_else(|_| socket.local_addr()).ok());
    let unknown = Thing { kind, detail: None, site: None, is_late: false };
    let Thing { detail, site, is_late, .. } = state().made.borrow().get(&key).cloned().unwrap_or(unknown);
    let detail = address.map(|address| address.to_string()).or(detail);
    state().listed.borrow_mut().push(Thing { kind, detail, site, is_late: is_late || is_closing });
}

/// Compiled code is about to send a signal to its own process.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_note_raise(number: i32) {
    Signal::from_number(number).into_iter().for_each(|signal| signals::record_raise(signal, current_site()));
}
