//! The thread that fails requests whose time is up, however busy the owner is.

use std::sync::Once;

use super::reply;
use crate::process::requests;
use crate::state::time_limits::Failure;
use crate::{Error, Thrown};

pub(super) fn error_of(failure: Failure) -> fn() -> Error {
    match failure {
        Failure::TimedOut => || Error::TimedOut,
        Failure::Interrupted => || Error::Interrupted,
        Failure::JobsLost => || {
            Thrown::new("another request's JavaScript was stopped, and this one's promise jobs may have been dropped with it").into()
        },
    }
}

/// It starts when the first limit or interrupt is asked for.
pub(super) fn start() {
    static START: Once = Once::new();
    let watch = || {
        loop {
            for (request, failure) in requests::await_failures() {
                reply::end(request, error_of(failure));
            }
        }
    };
    START.call_once(|| {
        let thread = std::thread::Builder::new().name("procstate-watch".to_owned());
        thread.spawn(watch).expect("a thread can be started");
    });
}
