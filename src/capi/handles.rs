//! The objects that C holds by handle.

use std::cell::RefCell;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::rc::Rc;

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use super::callback::Data;
use super::status::{Failure, entry, procstate_status};
use crate::{Child, Immediate, Timer};

/// Names a timer, an immediate or a child until it has ended. 0 is never a handle.
pub type procstate_handle = u64;

pub(crate) enum Object {
    /// Keeps the place of one whose callback must know its handle.
    Unborn,
    Timer {
        timer: Timer,
        /// False once it is cleared, or has fired and was not refreshed since.
        waiting: bool,
    },
    Immediate(Immediate, unsafe extern "C" fn(*mut std::ffi::c_void), Data),
    /// With whether it holds the loop.
    Child(Rc<Child>, bool),
}

thread_local! {
    // No destructor, as exit listeners run after the thread's destructors.
    static OBJECTS: ManuallyDrop<RefCell<SlotMap<DefaultKey, Object>>> = ManuallyDrop::default();
}

/// `visit` must not call or drop anything of the program's.
#[inline]
pub(crate) fn with_objects<T>(visit: impl FnOnce(&mut SlotMap<DefaultKey, Object>) -> T) -> T {
    OBJECTS.with(|objects| visit(&mut objects.borrow_mut()))
}

#[inline]
pub(crate) fn key(handle: procstate_handle) -> DefaultKey {
    KeyData::from_ffi(handle).into()
}

/// Stores the object that `make` builds for its own handle.
pub(crate) fn create(
    make: impl FnOnce(procstate_handle) -> Result<Object, Failure>,
) -> Result<procstate_handle, Failure> {
    let handle = with_objects(|objects| objects.insert(Object::Unborn)).data().as_ffi();
    let object = make(handle).inspect_err(|_| drop(remove(handle)))?;
    with_objects(|objects| objects[key(handle)] = object);
    Ok(handle)
}

#[inline]
pub(crate) fn remove(handle: procstate_handle) -> Option<Object> {
    with_objects(|objects| objects.remove(key(handle)))
}

/// An object that can be used while the table is not borrowed.
pub(crate) enum Found {
    Timer(Timer),
    Immediate(Immediate),
    Child(Rc<Child>, bool),
}

pub(crate) fn find(handle: procstate_handle) -> Result<Found, Failure> {
    // A key's version is always odd, so the table would take an even one for its neighbour.
    let exact = key(handle).data().as_ffi() == handle;
    let found = with_objects(|objects| match objects.get(key(handle)).filter(|_| exact)? {
        Object::Unborn => None,
        Object::Timer { timer, .. } => Some(Found::Timer(timer.clone())),
        Object::Immediate(immediate, ..) => Some(Found::Immediate(*immediate)),
        Object::Child(child, holds) => Some(Found::Child(Rc::clone(child), *holds)),
    });
    found.ok_or_else(|| Failure::stale(handle))
}

/// `ref` or `unref`: sets whether a timer, an immediate or a child keeps the process alive.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_set_ref(handle: procstate_handle, holds: bool) -> procstate_status {
    entry(|_| {
        match find(handle)? {
            Found::Timer(timer) => timer.set_ref(holds),
            Found::Immediate(immediate) => immediate.set_ref(holds),
            Found::Child(child, _) => {
                child.set_ref(holds);
                with_objects(|objects| objects[key(handle)] = Object::Child(child, holds));
            }
        }
        Ok(())
    })
}

/// `hasRef`.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_has_ref(
    handle: procstate_handle,
    holds: Option<&mut MaybeUninit<bool>>,
) -> procstate_status {
    entry(|_| {
        let holds = holds.ok_or_else(|| Failure::null("holds"))?;
        let value = match find(handle)? {
            Found::Timer(timer) => timer.has_ref(),
            Found::Immediate(immediate) => immediate.has_ref(),
            Found::Child(_, holds) => holds,
        };
        holds.write(value);
        Ok(())
    })
}
