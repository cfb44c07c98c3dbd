//! Rust futures as async functions: each resumption is a promise job.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{self, Poll, Wake, Waker};

use super::engine::Context;
use super::jobs::Job;
use super::thrown::guarded;
use super::{Core, Process};
use crate::sys::handler::Inbox;
use crate::{Promise, Thrown};

pub(crate) struct Task {
    core: &'static Core,
    id: u64,
    /// `None` while it is polled, and once it is done.
    future: Cell<Option<Pin<Box<dyn Future<Output = ()>>>>>,
    waker: Waker,
    /// The async context at its last `await`.
    context: Cell<Context>,
    queued: Cell<bool>,
}

#[derive(Default)]
pub(crate) struct Tasks {
    suspended: RefCell<HashMap<u64, Rc<Task>>>,
    running: Cell<Option<Rc<Task>>>,
}

/// Tasks that other threads have woken. The poll phase picks them up.
static WOKEN_REMOTELY: Mutex<Vec<u64>> = Mutex::new(Vec::new());
static ANY_WOKEN_REMOTELY: AtomicBool = AtomicBool::new(false);

struct TaskWaker(u64);

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if let Some(core) = Core::owned() {
            core.wake_task(self.0);
        } else if let Some(inbox) = Inbox::get() {
            let lock = WOKEN_REMOTELY.lock();
            lock.unwrap_or_else(PoisonError::into_inner).push(self.0);
            ANY_WOKEN_REMOTELY.store(true, Ordering::Release);
            inbox.wake();
        }
    }
}

impl Process {
    /// Starts a future as JavaScript starts an async function: it runs at once, up to its first
    /// `await`, and goes on as promise jobs. An error or a panic rejects the promise.
    ///
    /// Any future may be awaited, and woken from any thread. A waiting task does not keep the
    /// process alive; [`Process::hold`] does.
    pub fn start_task<T: 'static>(
        self,
        future: impl Future<Output = Result<T, Thrown>> + 'static,
    ) -> Promise<T> {
        let (promise, resolver) = self.promise();
        let settling = async move {
            let mut future = pin!(future);
            let result = std::future::poll_fn(|context| {
                guarded(|| Ok(future.as_mut().poll(context))).unwrap_or_else(|panic| Poll::Ready(Err(panic)))
            });
            resolver.settle(result.await);
        };
        let id = self.0.new_id();
        let task = Rc::new(Task {
            core: self.0,
            id,
            future: Cell::new(Some(Box::pin(settling))),
            waker: Arc::new(TaskWaker(id)).into(),
            context: Cell::new(None),
            queued: Cell::new(false),
        });
        let suspended = &self.0.tasks.suspended;
        suspended.borrow_mut().insert(id, Rc::clone(&task));
        task.poll();
        promise
    }

    /// `await null`: lets the promise jobs that are already queued run first.
    pub fn yield_now(self) -> impl Future<Output = ()> {
        let mut yielded = false;
        std::future::poll_fn(move |context| {
            if std::mem::replace(&mut yielded, true) {
                return Poll::Ready(());
            }
            self.0.wake(context.waker());
            Poll::Pending
        })
    }
}

impl Task {
    #[inline]
    pub(super) fn resume(self: Rc<Self>) -> Result<(), Thrown> {
        self.queued.set(false);
        let (core, context) = (self.core, self.context.take());
        if core.is_in_context(&context) {
            self.poll();
            return Ok(());
        }
        self.resume_in(&context)
    }

    #[inline(never)]
    fn resume_in(self: Rc<Self>, context: &Context) -> Result<(), Thrown> {
        self.core.in_context(context, Job::new(move || self.poll()))
    }

    #[inline(always)]
    fn poll(self: Rc<Self>) {
        let Some(mut future) = self.future.take() else {
            return;
        };
        let tasks = &self.core.tasks;
        let outer = tasks.running.replace(Some(Rc::clone(&self)));
        let polled = future.as_mut().poll(&mut task::Context::from_waker(&self.waker));
        tasks.running.set(outer);
        if polled.is_pending() {
            self.future.set(Some(future));
            self.context.set(self.core.capture_context());
        } else {
            tasks.suspended.borrow_mut().remove(&self.id);
        }
    }

    #[inline(always)]
    fn queue(self: &Rc<Self>) {
        if !self.queued.replace(true) {
            self.core.queue_microtask(Job::Task(Rc::clone(self)));
        }
    }
}

impl Core {
    /// `wake_by_ref`, without the look-up when a task wakes itself.
    #[inline]
    pub(super) fn wake(&self, waker: &Waker) {
        let running = self.tasks.running.take();
        match &running {
            Some(task) if task.waker.will_wake(waker) => task.queue(),
            _ => waker.wake_by_ref(),
        }
        self.tasks.running.set(running);
    }

    fn wake_task(&self, id: u64) {
        if let Some(task) = self.tasks.suspended.borrow().get(&id) {
            task.queue();
        }
    }

    #[inline]
    pub(super) fn has_remote_wakes(&self) -> bool {
        ANY_WOKEN_REMOTELY.load(Ordering::Acquire)
    }

    pub(super) fn run_remote_wakes(&'static self) {
        ANY_WOKEN_REMOTELY.store(false, Ordering::SeqCst);
        let lock = WOKEN_REMOTELY.lock();
        let woken = std::mem::take(&mut *lock.unwrap_or_else(PoisonError::into_inner));
        for id in woken {
            self.run_callback(&None, Job::new(move || self.wake_task(id)));
        }
    }
}
