//! Native promises, with JavaScript's timing.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::jobs::Job;
use super::rejections::Rejection;
use super::thrown::guarded;
use super::{Core, Process};
use crate::{Outcome, Thrown};

/// A value that arrives later. Await it in a task, or react with [`Promise::then`].
///
/// Reactions are microtasks, in the order in which they were added, and even a settled promise
/// takes one to await. A rejection with no reaction by the end of the checkpoint is unhandled.
#[derive(Clone)]
pub struct Promise<T>(Form<T>);

#[derive(Clone)]
enum Form<T> {
    /// Fulfilled from the start, so there is nothing to share and nothing to allocate.
    Fulfilled(&'static Core, T),
    Shared(Rc<Shared<T>>),
}

/// Settles one [`Promise`]. Dropping it leaves the promise pending.
pub struct Resolver<T>(Rc<Shared<T>>);

struct Shared<T> {
    core: &'static Core,
    result: OnceCell<Result<T, Thrown>>,
    reactions: RefCell<Vec<Reaction>>,
    unhandled: Cell<Option<Rc<Rejection>>>,
}

enum Reaction {
    Wake(Waker),
    Run(Job),
}

impl Process {
    /// A pending promise and the means to settle it.
    #[must_use]
    pub fn promise<T>(self) -> (Promise<T>, Resolver<T>) {
        let shared = Rc::new(Shared {
            core: self.0,
            result: OnceCell::new(),
            reactions: RefCell::default(),
            unhandled: Cell::new(None),
        });
        (Promise(Form::Shared(Rc::clone(&shared))), Resolver(shared))
    }

    /// `Promise.resolve(value)`.
    pub fn resolved<T>(self, value: T) -> Promise<T> {
        Promise(Form::Fulfilled(self.0, value))
    }

    /// `Promise.reject(reason)`.
    pub fn rejected<T>(self, reason: impl Into<Thrown>) -> Promise<T> {
        let (promise, resolver) = self.promise();
        resolver.reject(reason);
        promise
    }
}

impl<T> Resolver<T> {
    /// Fulfils the promise.
    pub fn resolve(self, value: T) {
        self.settle(Ok(value));
    }

    /// Rejects the promise.
    pub fn reject(self, reason: impl Into<Thrown>) {
        self.settle(Err(reason.into()));
    }

    pub(crate) fn settle(self, result: Result<T, Thrown>) {
        let shared = &self.0;
        let reactions = shared.reactions.take();
        if let Err(reason) = shared.result.get_or_init(|| result)
            && reactions.is_empty()
        {
            let rejection = shared.core.track_rejection(reason.clone());
            shared.unhandled.set(Some(rejection));
        }
        for reaction in reactions {
            match reaction {
                Reaction::Wake(waker) => waker.wake(),
                Reaction::Run(job) => shared.core.queue_microtask(job),
            }
        }
    }
}

impl<T> Form<T> {
    #[inline]
    fn core(&self) -> &'static Core {
        match self {
            Self::Fulfilled(core, _) => core,
            Self::Shared(shared) => shared.core,
        }
    }

    #[inline]
    fn result(&self) -> Option<Result<&T, &Thrown>> {
        match self {
            Self::Fulfilled(_, value) => Some(Ok(value)),
            Self::Shared(shared) => shared.result.get().map(Result::as_ref),
        }
    }

    /// Notes that the promise has a handler, and returns its reactions if it is still pending.
    #[inline]
    fn subscribe(&self) -> Option<&RefCell<Vec<Reaction>>> {
        let Self::Shared(shared) = self else { return None };
        if let Some(rejection) = shared.unhandled.take() {
            shared.core.rejection_handled(&rejection);
        }
        shared.result.get().is_none().then_some(&shared.reactions)
    }
}

impl<T: Clone + 'static> Promise<T> {
    /// Calls `reaction` with the result. Its throw rejects the promise that this returns.
    pub fn then<O: Outcome>(&self, reaction: impl FnOnce(Result<T, Thrown>) -> O + 'static) -> Promise<()> {
        let core = self.0.core();
        let (next, resolver) = Process(core).promise();
        let context = core.capture_context();
        let form = self.0.clone();
        let react = Job::new(move || {
            if let Some(result) = form.result() {
                resolver.settle(guarded(|| reaction(result.cloned().map_err(Thrown::clone)).into_result()));
            }
        });
        let job = Job::new(move || core.in_context(&context, react));
        match self.0.subscribe() {
            Some(reactions) => reactions.borrow_mut().push(Reaction::Run(job)),
            None => core.queue_microtask(job),
        }
        next
    }
}

impl<T> Drop for Resolver<T> {
    /// Reactions refer to the promise, so they would keep one that can never settle alive.
    fn drop(&mut self) {
        drop(self.0.reactions.take());
    }
}

impl<T> fmt::Debug for Promise<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self.0.result() {
            None => "Promise(pending)",
            Some(Ok(_)) => "Promise(fulfilled)",
            Some(Err(_)) => "Promise(rejected)",
        })
    }
}

/// One `await` of a [`Promise`].
#[must_use = "futures do nothing unless awaited"]
pub struct PromiseFuture<T> {
    form: Form<T>,
    subscribed: bool,
}

// The value is never pinned.
impl<T> Unpin for PromiseFuture<T> {}

impl<T: Clone> IntoFuture for Promise<T> {
    type Output = Result<T, Thrown>;
    type IntoFuture = PromiseFuture<T>;

    fn into_future(self) -> PromiseFuture<T> {
        PromiseFuture { form: self.0, subscribed: false }
    }
}

impl<T: Clone> Future for PromiseFuture<T> {
    type Output = Result<T, Thrown>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let first = !std::mem::replace(&mut self.subscribed, true);
        let (form, waker) = (&self.form, context.waker());
        if !first && let Some(result) = form.result() {
            return Poll::Ready(result.cloned().map_err(Thrown::clone));
        }
        match form.subscribe() {
            None => form.core().wake(waker),
            Some(reactions) => {
                let mut reactions = reactions.borrow_mut();
                let is_ours = |reaction: &Reaction| match reaction {
                    Reaction::Wake(known) => known.will_wake(waker),
                    Reaction::Run(_) => false,
                };
                if first || !reactions.iter().any(is_ours) {
                    reactions.push(Reaction::Wake(waker.clone()));
                }
            }
        }
        Poll::Pending
    }
}
