//! A compiled program's rejected promises, from when they have no handler until they get one.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;

use crate::Emitted;
use crate::capi::callback::{Data, procstate_job};
use crate::capi::listeners::{Delivery, procstate_event};
use crate::capi::status::entry;
use crate::capi::text::procstate_thrown;
use crate::process::owner;
use crate::process::rejections::Rejection;

/// A reference to a promise, which travels with its reason to the listeners.
struct Promise {
    address: usize,
    release: procstate_job,
}

impl Drop for Promise {
    fn drop(&mut self) {
        // The runtime's counts are not atomic, so on another thread the reference is given up.
        if owner::owned().is_some() {
            drop(Data { pointer: self.address as *mut c_void, release: self.release });
        }
    }
}

struct Tracked {
    rejection: Rc<Rejection>,
    reported: bool,
}

const FIRST_SWEEP: usize = 64;

thread_local! {
    static TRACKED: ManuallyDrop<RefCell<BTreeMap<usize, Tracked>>> =
        const { ManuallyDrop::new(RefCell::new(BTreeMap::new())) };
    /// The size at which promises that can get no handler any more are next looked for.
    static SWEEP_AT: Cell<usize> = const { Cell::new(FIRST_SWEEP) };
}

/// Has `promise` reported after the next checkpoint, unless it gets a handler first. Takes over one
/// reference. `is_abandoned` says whether that is the only one left.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_track_rejection(
    reason: &procstate_thrown,
    is_abandoned: unsafe extern "C" fn(promise: *mut c_void) -> bool,
    release: procstate_job,
    promise: *mut c_void,
) {
    entry(|_| {
        // SAFETY: the fields are null or C strings.
        let mut reason = unsafe { reason.read() };
        let address = promise as usize;
        Arc::make_mut(&mut reason.0).payload = Some(Arc::new(Promise { address, release }));
        let rejection = Rejection::track(reason);
        let _swept: Vec<_> = TRACKED.with(|tracked| {
            let mut tracked = tracked.borrow_mut();
            tracked.insert(address, Tracked { rejection, reported: false });
            if tracked.len() < SWEEP_AT.get() {
                return Vec::new();
            }
            // SAFETY: each entry's reason holds a reference to its promise.
            let abandoned =
                |&address: &usize, _: &mut Tracked| unsafe { is_abandoned(address as *mut c_void) };
            let swept = tracked.extract_if(.., abandoned).collect();
            SWEEP_AT.set(FIRST_SWEEP + 2 * tracked.len());
            swept
        });
        Ok(())
    });
}

/// `promise` has got a handler. Returns whether the program had heard of it as unhandled.
#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_rejection_handled(promise: *mut c_void) -> bool {
    let mut reported = false;
    entry(|_| {
        if let Some(known) = TRACKED.with(|tracked| tracked.borrow_mut().remove(&(promise as usize))) {
            known.rejection.mark_handled();
            reported = known.reported;
        }
        Ok(())
    });
    reported
}

/// The promise that an "unhandledRejection" listener is being told of, or null for the island's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_reported_promise(event: *const procstate_event) -> *mut c_void {
    // SAFETY: every event that a listener gets is the first field of a delivery.
    let delivery = unsafe { &*event.cast::<Delivery<'_>>() };
    let (Emitted::Rejection(reason) | Emitted::Exception(reason, _)) = delivery.emitted else {
        return std::ptr::null_mut();
    };
    let payload = reason.0.payload.as_ref().and_then(|payload| payload.downcast_ref::<Promise>());
    let address = payload.map_or(0, |promise| promise.address);
    TRACKED.with(|tracked| tracked.borrow_mut().get_mut(&address).map(|known| known.reported = true));
    address as *mut c_void
}
