//! Where the threads that want to end the process wait for each other.

use std::sync::PoisonError;
use std::time::Instant;

use super::sync::{Condvar, Mutex};
use crate::state::hand_over::{GRACE, HandOver, Silence, Step, Waiter};

#[derive(Default)]
pub(super) struct Meeting {
    state: Mutex<HandOver>,
    changed: Condvar,
}

impl Meeting {
    pub fn change<T>(&self, change: impl FnOnce(&mut HandOver) -> T) -> T {
        let result = change(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner));
        self.changed.notify_all();
        result
    }

    /// Returns the next step that is not to wait.
    pub fn wait(&self, waiter: Waiter, arrived: Instant, owner_is_looping: fn() -> bool) -> Step {
        let (mut state, mut silence) = (self.state.lock().unwrap_or_else(PoisonError::into_inner), None);
        loop {
            match state.step(waiter, silence) {
                Step::Wait => {}
                step => return step,
            }
            let (woken, wait) =
                self.changed.wait_timeout(state, GRACE).unwrap_or_else(PoisonError::into_inner);
            state = woken;
            silence = wait
                .timed_out()
                .then(|| Silence { waited: arrived.elapsed(), owner_is_looping: owner_is_looping() });
        }
    }
}
