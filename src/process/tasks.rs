//! Rust futures as async functions: each resumption is a promise job.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::task::{self, Poll, Wake, Waker};

use super::contexts::{self, Context};
use super::job::{Job, Resume};
use super::owner::{self, Process, owned_state};
use super::thrown::Thrown;
use super::{jobs, mailbox};

#[derive(Default)]
struct State {
    unfinished: RefCell<HashMap<u64, Rc<Task>>>,
    running: Cell<Option<Rc<Task>>>,
}
owned_state!();

struct Task {
    id: u64,
    /// `None` while it is polled, and once it is done.
    future: Cell<Option<Pin<Box<dyn Future<Output = ()>>>>>,
    /// A task keeps its own waker only while it is queued, so the waker goes when no one can wake it.
    waker: Cell<Option<Waker>>,
    alarm: Weak<Alarm>,
    /// `Waker::data` of its wakers.
    waker_data: *const (),
    /// The async context at its last `await`.
    context: Cell<Context>,
    queued: Cell<bool>,
}

/// What a task's wakers share.
struct Alarm {
    task: u64,
    is_done: AtomicBool,
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        if owner::owned().is_none() {
            return mailbox::post(|| self.wake());
        }
        if let Some(task) = state().unfinished.borrow().get(&self.task) {
            task.waker.set(Some(self.into()));
            task.queue();
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        if !*self.is_done.get_mut() {
            // Whoever drops a waker may hold a lock that the future needs, so that is dropped later.
            let id = self.task;
            mailbox::post(move || {
                let _dropped_last = state().unfinished.borrow_mut().remove(&id);
            });
        }
    }
}

impl Process {
    /// `await null`: lets the promise jobs that are already queued run first.
    pub fn yield_now(self) -> impl Future<Output = ()> {
        let mut yielded = false;
        std::future::poll_fn(move |context| {
            let _owner_only = &self;
            if std::mem::replace(&mut yielded, true) {
                return Poll::Ready(());
            }
            wake(context.waker());
            Poll::Pending
        })
    }
}

/// Runs a future at once, up to its first `await`.
pub(super) fn start(future: Pin<Box<dyn Future<Output = ()>>>) {
    let id = owner::new_id();
    let alarm = Arc::new(Alarm { task: id, is_done: AtomicBool::new(false) });
    let (alarm, waker) = (Arc::downgrade(&alarm), Waker::from(alarm));
    let task = Rc::new(Task {
        id,
        future: Cell::new(Some(future)),
        alarm,
        waker_data: waker.data(),
        waker: Cell::new(Some(waker)),
        context: Cell::new(None),
        queued: Cell::new(false),
    });
    state().unfinished.borrow_mut().insert(id, Rc::clone(&task));
    task.poll();
}

impl Resume for Task {
    fn resume(self: Rc<Self>) -> Result<(), Thrown> {
        self.queued.set(false);
        let context = self.context.take();
        match contexts::way_into(&context) {
            Some(node) => return node.run_in(&context, Job::new(move || self.poll())),
            None => self.poll(),
        }
        Ok(())
    }
}

impl Task {
    #[inline(always)]
    fn poll(self: Rc<Self>) {
        let (Some(mut future), Some(waker)) = (self.future.take(), self.waker.take()) else { return };
        let outer = state().running.replace(Some(Rc::clone(&self)));
        let polled = future.as_mut().poll(&mut task::Context::from_waker(&waker));
        state().running.set(outer);
        if polled.is_pending() {
            self.future.set(Some(future));
            self.context.set(contexts::capture());
            self.waker.set(self.queued.get().then_some(waker));
        } else {
            self.alarm.upgrade().inspect(|alarm| alarm.is_done.store(true, Ordering::Relaxed));
            state().unfinished.borrow_mut().remove(&self.id);
        }
    }

    #[inline(always)]
    fn queue(self: &Rc<Self>) {
        if !self.queued.replace(true) {
            jobs::queue_microtask(Job::Shared(Rc::<Self>::clone(self)));
        }
    }
}

/// `wake_by_ref`, without the look-up when a task wakes itself.
#[inline]
pub(super) fn wake(waker: &Waker) {
    let running = state().running.take();
    match &running {
        Some(task) if task.waker_data == waker.data() => task.queue(),
        _ => waker.wake_by_ref(),
    }
    state().running.set(running);
}
