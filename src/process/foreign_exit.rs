//! A call of the C library's `exit`, or a return from `main`, on a thread that is not the owner.
//!
//! That thread waits while the owner runs the exit sequence and shuts Node down, and then goes on
//! with its exit. `state/hand_over.rs` has the rules.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

use super::mailbox;
use super::meeting::Meeting;
use crate::state::hand_over::{GRACE, HandOver, Step, Waiter};
use crate::sys::{exit_handlers, lifetime};

static MEETING: LazyLock<Meeting> = LazyLock::new(Meeting::default);
static IS_ASKED: AtomicBool = AtomicBool::new(false);
pub(super) static LOOP_IS_RUNNING: AtomicBool = AtomicBool::new(false);
/// Stops the JavaScript that is running. It is set once Node is loaded.
pub(crate) static INTERRUPT: OnceLock<fn()> = OnceLock::new();

fn is_looping() -> bool {
    LOOP_IS_RUNNING.load(Ordering::Relaxed)
}

/// Returns only on the thread that is to run the exit handlers, with the status.
fn await_turn(waiter: Waiter) -> i32 {
    let arrived = Instant::now();
    loop {
        match MEETING.wait(waiter, arrived, is_looping) {
            Step::GoOn(status) => {
                exit_handlers::allow_on_this_thread();
                return status;
            }
            Step::Quit(status) => lifetime::exit_without_hooks(status, GRACE),
            Step::Interrupt | Step::Wait => INTERRUPT.get().into_iter().for_each(|stop| stop()),
        }
    }
}

/// Runs on the other thread. Returns the status to go on with.
pub(super) fn ask(status: i32) -> i32 {
    let owner_matters = !mailbox::is_closed() && (is_looping() || INTERRUPT.get().is_some());
    let waiter = MEETING.change(|state| state.ask(status, owner_matters));
    IS_ASKED.store(true, Ordering::Release);
    mailbox::post(|| ());
    await_turn(waiter)
}

/// The status that another thread has asked for. The owner must then call `answer`.
#[inline]
pub(super) fn take_request() -> Option<i32> {
    IS_ASKED.load(Ordering::Acquire).then(|| MEETING.change(HandOver::take_request))?
}

/// Whether another thread is waiting for the owner to begin the sequence.
pub(crate) fn is_unserved() -> bool {
    MEETING.change(|state| state.request().is_some())
}

/// The owner has shut down. Any thread that exits, now or later, can go on.
pub(super) fn answer(status: i32) {
    MEETING.change(|state| state.shut_down(status));
}

/// The owner has run the sequence for an ending of its own.
pub(super) fn begin_ending(status: i32) {
    MEETING.change(|state| state.begin_ending(status));
}

/// The owner is about to call `exit`. If another thread already has, that ends the process instead.
pub(super) fn leave(status: i32) {
    if !exit_handlers::are_allowed() {
        await_turn(MEETING.change(|state| state.leave(status)));
    }
}
