//! Running the loop for as long as one future takes.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use super::owner::Process;
use super::{callbacks, event_loop, mailbox};

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        if !self.0.swap(true, Ordering::AcqRel) {
            // So that the next poll does not block.
            mailbox::post(|| ());
        }
    }
}

impl Process {
    /// Runs the loop until `future` is done, and returns its output. Work that is left waits for the
    /// next `block_on` or [`Process::run`].
    ///
    /// The future may borrow, and may be woken from any thread.
    ///
    /// # Panics
    /// If it is called from a callback that procstate runs.
    pub fn block_on<F: IntoFuture>(self, future: F) -> F::Output {
        let (mut future, woken) = (pin!(future.into_future()), Arc::new(Woken(AtomicBool::new(true))));
        let (waker, _hold) = (Waker::from(Arc::clone(&woken)), self.hold());
        event_loop::run_until(|| {
            if !woken.0.swap(false, Ordering::AcqRel) {
                return Poll::Pending;
            }
            let polled = future.as_mut().poll(&mut Context::from_waker(&waker));
            _ = callbacks::checkpoint();
            polled
        })
    }
}
