//! Listeners for signals and for the events of the process's life.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::rc::{Rc, Weak};

use super::callback::{Data, catching, procstate_job};
use super::status::{Failure, entry, procstate_status};
use super::text::{LentThrown, c_string, procstate_thrown, text};
use crate::process::listener::Site;
use crate::{Emitted, Event, Listener, Origin, Placement, Process};

/// The registration leaves the list just before its first call.
pub const PROCSTATE_ONCE: u32 = 1;
/// The registration goes before those already there.
pub const PROCSTATE_PREPEND: u32 = 2;

/// What a listener is told. It lasts until the listener returns.
#[repr(C)]
pub struct procstate_event {
    /// The name that was listened to.
    pub name: *const c_char,
    /// For "uncaughtException" and "unhandledRejection", the error or reason. Otherwise null.
    pub thrown: *const procstate_thrown,
    /// For a signal that arrived, its number. Otherwise 0.
    pub signal: i32,
    /// For "exit" and "beforeExit", the exit code. Otherwise 0.
    pub code: i32,
    /// Whether `thrown` is the reason of a rejection.
    pub from_promise: bool,
}

pub type procstate_listener = Option<unsafe extern "C" fn(data: *mut c_void, event: *const procstate_event)>;

/// A function and its data, which together are what a JavaScript function is. Each event has its own,
/// as the listener must know the name of the event.
type Pair = (Event, usize, usize);

/// The number by which the core knows a pair, for as long as the pair is registered.
struct Identity(Pair, u64);

thread_local! {
    static IDENTITIES: ManuallyDrop<RefCell<BTreeMap<Pair, Weak<Identity>>>> =
        const { ManuallyDrop::new(RefCell::new(BTreeMap::new())) };
}

impl Identity {
    fn of(pair: Pair) -> Rc<Self> {
        IDENTITIES.with(|known| {
            let mut known = known.borrow_mut();
            known.get(&pair).and_then(Weak::upgrade).unwrap_or_else(|| {
                let identity = Rc::new(Self(pair, Listener::new(|_| ()).identity));
                known.insert(pair, Rc::downgrade(&identity));
                identity
            })
        })
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        IDENTITIES.with(|known| known.borrow_mut().remove(&self.0));
    }
}

/// An event with the Rust value behind it, which the scriptc adapter looks at.
#[repr(C)]
pub(crate) struct Delivery<'a> {
    event: procstate_event,
    pub emitted: &'a Emitted,
}

/// # Safety
/// `function` may be called with `data` until that is released.
pub(crate) unsafe fn listener(
    event: Event,
    function: procstate_listener,
    data: Data,
) -> Result<Listener, Failure> {
    let function = function.ok_or_else(|| Failure::null("listener"))?;
    let identity = Identity::of((event, function as usize, data.pointer as usize));
    let number = identity.1;
    let name = c_string(&event.to_string());
    let mut listener = Listener::new(move |emitted| {
        let (_, data) = (&identity, &data);
        let (thrown, from_promise) = match emitted {
            Emitted::Exception(thrown, origin) => (Some(thrown), *origin == Origin::UnhandledRejection),
            Emitted::Rejection(reason) => (Some(reason), true),
            _ => (None, false),
        };
        let thrown = thrown.map(LentThrown::new);
        let event = procstate_event {
            name: name.as_ptr(),
            thrown: thrown.as_ref().map_or(std::ptr::null(), |lent| &raw const lent.view),
            signal: if let Emitted::Signal(signal) = emitted { signal.number() } else { 0 },
            code: if let Emitted::Code(code) = emitted { *code } else { 0 },
            from_promise,
        };
        let delivery = Delivery { event, emitted };
        // SAFETY: as the caller promises. The event is the delivery's first field.
        catching(|| unsafe { function(data.pointer, (&raw const delivery).cast()) })
    });
    listener.identity = number;
    Ok(listener)
}

/// # Safety
/// `name` is null or a C string.
pub(crate) unsafe fn event_named(name: *const c_char) -> Result<Event, Failure> {
    // SAFETY: as the caller promises.
    Ok(unsafe { text(name, "event") }?.parse::<Event>()?)
}

/// Registers `listener` with `data`, once more if that pair is registered already.
///
/// `event` is a signal's name, "exit", "beforeExit", "uncaughtException" or "unhandledRejection".
/// `flags` is 0, or `PROCSTATE_ONCE` and `PROCSTATE_PREPEND` or-ed together. `release`, if not null,
/// gets `data` once for each call of this function, at the latest some time after the pair's last
/// registration has gone. That holds for a call that fails too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_on(
    event: *const c_char,
    flags: u32,
    listener: procstate_listener,
    release: procstate_job,
    data: *mut c_void,
) -> procstate_status {
    let (data, site) = (Data { pointer: data, release }, listener.map_or(0, |function| function as usize));
    // SAFETY: the name is null or a C string, and the function goes with the data.
    entry(|process| unsafe { add(process, event, flags, listener, data, site) })
}

/// `site` is the address by which the trace names the listener.
///
/// # Safety
/// As for `procstate_on`.
pub(crate) unsafe fn add(
    process: Process,
    event: *const c_char,
    flags: u32,
    function: procstate_listener,
    data: Data,
    site: usize,
) -> Result<(), Failure> {
    if flags & !(PROCSTATE_ONCE | PROCSTATE_PREPEND) != 0 {
        return Err(Failure::invalid(format!("{flags:#x} has an unknown flag")));
    }
    let placement = Placement { once: flags & PROCSTATE_ONCE != 0, prepend: flags & PROCSTATE_PREPEND != 0 };
    // SAFETY: as for `procstate_on`.
    let (event, mut listener) = unsafe {
        let event = event_named(event)?;
        (event, listener(event, function, data)?)
    };
    listener.site = Site::Code(site);
    Ok(process.add_listener(event, &listener, placement)?)
}

/// Removes the rightmost registration of `listener` with `data`, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_off(
    event: *const c_char,
    listener: procstate_listener,
    data: *mut c_void,
) -> procstate_status {
    entry(|process| {
        // SAFETY: the name is null or a C string, and this listener is only compared.
        let (event, listener) = unsafe {
            let event = event_named(event)?;
            (event, self::listener(event, listener, Data { pointer: data, release: None })?)
        };
        Ok(process.off(event, &listener)?)
    })
}

/// Removes every registration of both sides for `event`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_remove_all(event: *const c_char) -> procstate_status {
    // SAFETY: the name is null or a C string.
    entry(|process| Ok(process.remove_all(unsafe { event_named(event) }?)?))
}

/// Counts the registrations of both sides for `event`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_listener_count(
    event: *const c_char,
    count: Option<&mut MaybeUninit<usize>>,
) -> procstate_status {
    entry(|process| {
        // SAFETY: the name is null or a C string.
        let event = unsafe { event_named(event) }?;
        count.ok_or_else(|| Failure::null("count"))?.write(process.listener_count(event));
        Ok(())
    })
}
