//! Using JavaScript values from C: modules, properties, calls in both directions, and promises.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use super::callback::{Data, catching, procstate_job};
use super::status::{Failure, entry, procstate_status};
use super::text::{LentThrown, procstate_thrown, text};
use super::values::{find, giving, hold, procstate_value, slice, take};
use crate::value::tape::Operation;
use crate::{Island, Process, Thrown, Value};

/// A function that JavaScript calls. The arguments' handles end when it returns, and so does the one
/// that it returns, which may be an argument's. It throws with `procstate_throw`.
pub type procstate_function = Option<
    unsafe extern "C" fn(
        data: *mut c_void,
        count: usize,
        arguments: *const procstate_value,
    ) -> procstate_value,
>;

/// Gets an awaited value, or else a `thrown` that is not null. Neither lasts after the return.
pub type procstate_awaited =
    Option<unsafe extern "C" fn(data: *mut c_void, value: procstate_value, thrown: *const procstate_thrown)>;

/// Loads Node first, so that a failure to do so has its own status.
fn loaded(process: Process) -> Result<Island, Failure> {
    process.island().load()?;
    Ok(process.island())
}

/// Gives the exports of a CommonJS module, an ES module or a package. It loads Node, as does every
/// function that runs JavaScript.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_require(
    specifier: *const c_char,
    exports: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    // SAFETY: the specifier is null or a C string.
    giving(exports, |process| Ok(loaded(process)?.require(&unsafe { text(specifier, "specifier") }?)?))
}

/// `import(specifier)`: gives a promise of the module, which may await at its top level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_import(
    specifier: *const c_char,
    promise: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    // SAFETY: the specifier is null or a C string.
    giving(promise, |process| Ok(loaded(process)?.start_import(&unsafe { text(specifier, "specifier") }?)?))
}

/// Gives `globalThis`.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_global(global: Option<&mut MaybeUninit<procstate_value>>) -> procstate_status {
    giving(global, |process| Ok(loaded(process)?.global()?))
}

/// `object[key]`. An array's first element has the key "0".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_value_get(
    object: procstate_value,
    key: *const c_char,
    value: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    // SAFETY: the key is null or a C string.
    giving(value, |process| Ok(loaded(process).and(find(object))?.get(&*unsafe { text(key, "key") }?)?))
}

/// `object[key] = value`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_value_set(
    object: procstate_value,
    key: *const c_char,
    value: procstate_value,
) -> procstate_status {
    entry(|process| {
        // SAFETY: the key is null or a C string.
        let key = unsafe { text(key, "key") }?;
        Ok(loaded(process).and(find(object))?.set(&*key, find(value)?)?)
    })
}

/// # Safety
/// `arguments` is null, or points to `count` handles.
unsafe fn invoke(
    process: Process,
    (operation, leading): (Operation, &[procstate_value]),
    count: usize,
    arguments: *const procstate_value,
) -> Result<Value, Failure> {
    // SAFETY: as the caller promises.
    let handles = leading.iter().chain(unsafe { slice(arguments, count, "arguments") }?);
    let values = handles.copied().map(find).collect::<Result<Vec<_>, _>>()?;
    Ok(loaded(process)?.connection()?.perform(operation, values.iter().map(Value::operand))?)
}

/// Calls `function` with `receiver` as its `this`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_value_call(
    function: procstate_value,
    receiver: procstate_value,
    count: usize,
    arguments: *const procstate_value,
    result: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    // SAFETY: the caller lends this many handles.
    giving(result, |process| unsafe {
        invoke(process, (Operation::Call, &[function, receiver]), count, arguments)
    })
}

/// `new constructor(...arguments)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_value_construct(
    constructor: procstate_value,
    count: usize,
    arguments: *const procstate_value,
    result: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    // SAFETY: the caller lends this many handles.
    giving(result, |process| unsafe {
        invoke(process, (Operation::Construct, &[constructor]), count, arguments)
    })
}

/// Makes a function that JavaScript can call, at once or later. `release` runs once neither side can
/// reach it, which takes a garbage collection.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_value_function(
    function: procstate_function,
    release: procstate_job,
    data: *mut c_void,
    value: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    let data = Data { pointer: data, release };
    giving(value, |_| {
        let function = function.ok_or_else(|| Failure::null("function"))?;
        Ok(Value::function(move |arguments| {
            let (data, mut returned) = (&data, 0);
            let handles: Vec<_> = arguments.iter().cloned().map(hold).collect();
            // SAFETY: the caller gave this function for this pointer.
            let call = || unsafe { function(data.pointer, handles.len(), handles.as_ptr()) };
            let outcome = catching(|| returned = call());
            let result = take(returned).map_err(|failure| failure.1);
            handles.into_iter().for_each(|handle| drop(take(handle)));
            outcome.and(result)
        }))
    })
}

/// Runs `awaited` where `await value` would go on. The wait does not keep the process alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_value_await(
    value: procstate_value,
    awaited: procstate_awaited,
    data: *mut c_void,
) -> procstate_status {
    entry(|process| {
        let awaited = awaited.ok_or_else(|| Failure::null("awaited"))?;
        let (island, value) = (loaded(process)?, find(value)?);
        island.when_settled(Ok(value), move |outcome: Result<Value, Thrown>| {
            let thrown = outcome.as_ref().err().map(LentThrown::new);
            let view = thrown.as_ref().map_or(ptr::null(), |lent| &raw const lent.view);
            let handle = outcome.map_or(0, hold);
            // SAFETY: the caller gave this function for this pointer.
            if let Err(thrown) = catching(|| unsafe { awaited(data, handle, view) }) {
                process.queue_microtask(|| Err(thrown));
            }
            drop(take(handle));
        });
        Ok(())
    })
}

/// Makes a pending promise, for a function that answers later. To settle it, call `settle` with two
/// values: a true one and the result, or a false one and the reason.
#[unsafe(no_mangle)]
pub extern "C" fn procstate_value_promise(
    promise: Option<&mut MaybeUninit<procstate_value>>,
    settle: Option<&mut MaybeUninit<procstate_value>>,
) -> procstate_status {
    giving(promise, |_| {
        let (promise, function) = Value::pending_promise();
        settle.ok_or_else(|| Failure::null("settle"))?.write(hold(function));
        Ok(promise)
    })
}
