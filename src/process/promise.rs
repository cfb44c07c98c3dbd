//! Native promises, with JavaScript's timing.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::job::Job;
use super::owner::Process;
use super::rejections::Rejection;
use super::thrown::{Outcome, Thrown, guarded};
use super::{contexts, jobs, tasks};

/// A value that arrives later. Await it in a task, or react with [`Promise::then`].
///
/// Reactions are microtasks, in the order in which they were added, and even a settled promise
/// takes one to await. A rejection with no reaction by the end of the checkpoint is unhandled.
#[derive(Clone)]
pub struct Promise<T>(Form<T>);

#[derive(Clone)]
enum Form<T> {
    /// Fulfilled from the start, so there is nothing to share and nothing to allocate.
    Fulfilled(T),
    Shared(Rc<Shared<T>>),
}

/// Settles one [`Promise`]. Dropping it leaves the promise pending.
pub struct Resolver<T>(Rc<Shared<T>>);

struct Shared<T> {
    result: OnceCell<Result<T, Thrown>>,
    /// `None` once the resolver is gone, as nothing would run or free a reaction then.
    reactions: RefCell<Option<Vec<Reaction>>>,
    unhandled: Cell<Option<Rc<Rejection>>>,
}

enum Reaction {
    Wake(Waker),
    Run(Job),
}

fn pending<T>() -> (Promise<T>, Resolver<T>) {
    let reactions = RefCell::new(Some(Vec::new()));
    let shared = Rc::new(Shared { result: OnceCell::new(), reactions, unhandled: Cell::new(None) });
    (Promise(Form::Shared(Rc::clone(&shared))), Resolver(shared))
}

impl Process {
    /// A pending promise and the means to settle it.
    #[must_use]
    pub fn promise<T>(self) -> (Promise<T>, Resolver<T>) {
        pending()
    }

    /// `Promise.resolve(value)`.
    pub fn resolved<T>(self, value: T) -> Promise<T> {
        Promise(Form::Fulfilled(value))
    }

    /// `Promise.reject(reason)`.
    pub fn rejected<T>(self, reason: impl Into<Thrown>) -> Promise<T> {
        let (promise, resolver) = self.promise();
        resolver.reject(reason);
        promise
    }

    /// Starts a future as JavaScript starts an async function: it runs at once, up to its first
    /// `await`, and goes on as promise jobs. An error or a panic rejects the promise.
    ///
    /// Any future may be awaited, and woken from any thread. A waiting task does not keep the
    /// process alive; [`Process::hold`] does. One that nothing can wake any more is dropped.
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
        tasks::start(Box::pin(settling));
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
        let reactions = shared.reactions.take().unwrap_or_default();
        if let Err(reason) = shared.result.get_or_init(|| result)
            && reactions.is_empty()
        {
            shared.unhandled.set(Some(Rejection::track(reason.clone())));
        }
        for reaction in reactions {
            match reaction {
                Reaction::Wake(waker) => waker.wake(),
                Reaction::Run(job) => jobs::queue_microtask(job),
            }
        }
    }
}

impl<T> Form<T> {
    #[inline]
    fn result(&self) -> Option<Result<&T, &Thrown>> {
        match self {
            Self::Fulfilled(value) => Some(Ok(value)),
            Self::Shared(shared) => shared.result.get().map(Result::as_ref),
        }
    }

    /// Notes that the promise has a handler, and returns its reactions if it is still pending.
    #[inline]
    fn subscribe(&self) -> Option<&RefCell<Option<Vec<Reaction>>>> {
        let Self::Shared(shared) = self else { return None };
        if let Some(rejection) = shared.unhandled.take() {
            rejection.mark_handled();
        }
        shared.result.get().is_none().then_some(&shared.reactions)
    }
}

impl<T: Clone + 'static> Promise<T> {
    /// Calls `reaction` with the result. Its throw rejects the promise that this returns.
    pub fn then<O: Outcome>(&self, reaction: impl FnOnce(Result<T, Thrown>) -> O + 'static) -> Promise<()> {
        let (next, resolver) = pending();
        let (context, form) = (contexts::capture(), self.0.clone());
        let react = Job::new(move || {
            if let Some(result) = form.result() {
                resolver.settle(guarded(|| reaction(result.cloned().map_err(Thrown::clone)).into_result()));
            }
        });
        let job = Job::new(move || contexts::run_in(&context, react));
        match self.0.subscribe() {
            Some(reactions) => {
                if let Some(reactions) = reactions.borrow_mut().as_mut() {
                    reactions.push(Reaction::Run(job));
                }
            }
            None => jobs::queue_microtask(job),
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
            None => tasks::wake(waker),
            Some(reactions) => {
                let is_ours = |reaction: &Reaction| match reaction {
                    Reaction::Wake(known) => known.will_wake(waker),
                    Reaction::Run(_) => false,
                };
                if let Some(reactions) = reactions.borrow_mut().as_mut()
                    && (first || !reactions.iter().any(is_ours))
                {
                    reactions.push(Reaction::Wake(waker.clone()));
                }
            }
        }
        Poll::Pending
    }
}
