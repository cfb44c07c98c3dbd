//! The hand-over at exit under loom, which tries every interleaving of the threads that end a process.

#![allow(dead_code)]

use std::time::Instant;

use loom::cell::UnsafeCell;
use loom::sync::Arc;
use loom::thread;

#[path = "../src/state/hand_over.rs"]
pub mod hand_over;
#[path = "../src/process/meeting.rs"]
mod meeting;

mod state {
    pub use crate::hand_over;
}

mod sync {
    pub use loom::sync::{Condvar, Mutex};
}

use hand_over::{HandOver, Step, Waiter};
use meeting::Meeting;

const OWNERS_STATUS: i32 = 4;

#[derive(Default)]
struct Process {
    meeting: Meeting,
    /// Loom fails the test if two threads use this with no order between them.
    node: UnsafeCell<()>,
    statuses: loom::sync::Mutex<Vec<i32>>,
}

impl Process {
    fn use_node(&self) {
        assert!(self.statuses.lock().unwrap().is_empty(), "Node is used after the exit handlers have run");
        self.node.with_mut(|_| ());
    }

    /// A thread that is not first waits for the process to end, which loom would take for a deadlock.
    fn end(&self, waiter: Waiter) {
        let step = match waiter {
            Waiter::First => self.meeting.wait(waiter, Instant::now(), || true),
            Waiter::Later => self.meeting.change(|state| state.step(waiter, None)),
        };
        if let Step::GoOn(status) = step {
            self.node.with_mut(|_| ());
            self.statuses.lock().unwrap().push(status);
        }
    }

    fn end_by_itself(&self) {
        self.meeting.change(|state| state.begin_ending(OWNERS_STATUS));
        self.use_node();
        self.end(self.meeting.change(|state| state.leave(OWNERS_STATUS)));
    }

    fn shut_down(&self) {
        self.use_node();
        self.meeting.change(|state| state.shut_down(OWNERS_STATUS));
    }
}

/// Two threads call `exit`, with 1 and 2, while the owner does this.
fn model(owner: fn(&Process), allowed: &'static [i32]) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(move || {
        let process = Arc::new(Process::default());
        let others = [1, 2].map(|status| {
            let process = Arc::clone(&process);
            thread::spawn(move || process.end(process.meeting.change(|state| state.ask(status, true))))
        });
        owner(&process);
        others.into_iter().for_each(|other| other.join().unwrap());
        let statuses = process.statuses.lock().unwrap();
        assert!(matches!(statuses[..], [status] if allowed.contains(&status)), "{statuses:?}");
    });
}

#[test]
fn the_loop_ends_as_other_threads_exit() {
    let owner = |process: &Process| match process.meeting.change(HandOver::take_request) {
        Some(_) => process.shut_down(),
        None => process.end_by_itself(),
    };
    model(owner, &[OWNERS_STATUS]);
}

#[test]
fn an_exit_listener_exits_while_another_thread_waits() {
    let owner = |process: &Process| {
        process.meeting.change(HandOver::take_request);
        process.end_by_itself();
    };
    model(owner, &[OWNERS_STATUS]);
}

#[test]
fn a_shutdown_meets_an_exit() {
    model(Process::shut_down, &[1, 2]);
}
