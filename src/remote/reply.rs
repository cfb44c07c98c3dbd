//! Answers on their way from the owner to another thread.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use crate::process::{event_loop, mailbox, owner};
use crate::{Error, Result, Thrown};

/// The answer to a request that is already on its way. Await it on any executor, or [`wait`](Self::wait).
///
/// Dropping it does not take the request back.
#[must_use = "the request goes ahead, but its error would be lost"]
pub struct Reply<T> {
    channel: Arc<Channel<T>>,
    _guard: Option<Box<dyn Send + Sync>>,
}

/// Holds one answer, or a stream of them.
pub(super) struct Channel<T>(Mutex<Contents<T>>);

struct Contents<T> {
    answers: VecDeque<Result<T>>,
    /// Why no more will come.
    end: Option<fn() -> Error>,
    wakers: Vec<Waker>,
}

/// The owner's end. Dropping it ends the channel.
pub(super) struct Sender<T> {
    pub id: u64,
    channel: Arc<Channel<T>>,
}

trait End: Send + Sync {
    fn end(&self, why: fn() -> Error);
}

/// The owner's state is never dropped, so a shutdown must find the senders here.
static OPEN: Mutex<BTreeMap<u64, Arc<dyn End>>> = Mutex::new(BTreeMap::new());

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn channel<T: Send + 'static>() -> (Sender<T>, Arc<Channel<T>>) {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    mailbox::WHEN_CLOSED.get_or_init(|| {
        || {
            let open = std::mem::take(&mut *lock(&OPEN));
            open.values().for_each(|channel| channel.end(|| Error::ShutDown));
        }
    });
    let channel =
        Arc::new(Channel(Mutex::new(Contents { answers: VecDeque::new(), end: None, wakers: Vec::new() })));
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    lock(&OPEN).insert(id, channel.clone());
    (Sender { id, channel: Arc::clone(&channel) }, channel)
}

/// Ends a channel with this error. Returns false if it had ended.
pub(super) fn end(id: u64, why: fn() -> Error) -> bool {
    let channel = lock(&OPEN).remove(&id);
    channel.inspect(|channel| channel.end(why)).is_some()
}

impl<T> Channel<T> {
    fn change(&self, change: impl FnOnce(&mut Contents<T>)) {
        let mut contents = lock(&self.0);
        if contents.end.is_none() {
            change(&mut contents);
        }
        let wakers = std::mem::take(&mut contents.wakers);
        drop(contents);
        wakers.into_iter().for_each(Waker::wake);
    }

    pub fn next(self: &Arc<Self>) -> Reply<T> {
        Reply { channel: Arc::clone(self), _guard: None }
    }
}

impl<T: Send> End for Channel<T> {
    fn end(&self, why: fn() -> Error) {
        self.change(|contents| contents.end = Some(why));
    }
}

impl<T> Sender<T> {
    pub fn send(&self, answer: Result<T>) {
        self.channel.change(|contents| contents.answers.push_back(answer));
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        end(self.id, || match mailbox::is_closed() {
            true => Error::ShutDown,
            false => Thrown::new("nothing is left that could answer this request").into(),
        });
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

impl<T> Reply<T> {
    /// `guard` is dropped with the reply.
    pub(super) fn guarding(self, guard: impl Send + Sync + 'static) -> Self {
        Self { _guard: Some(Box::new(guard)), ..self }
    }

    /// Blocks this thread until the answer is there. On the owner, it runs the loop meanwhile.
    ///
    /// # Errors
    /// The request's own, or [`Error::ShutDown`]. Inside a callback that procstate runs, waiting
    /// could never end, so that is an error too.
    pub fn wait(mut self) -> Result<T> {
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        loop {
            if let Poll::Ready(answer) = Pin::new(&mut self).poll(&mut Context::from_waker(&waker)) {
                return answer;
            }
            match owner::owned() {
                None => thread::park(),
                Some(_) if event_loop::is_busy() => {
                    return Err(
                        Thrown::new("a callback cannot wait for its own loop; await the reply").into()
                    );
                }
                Some(process) => return process.block_on(self),
            }
        }
    }
}

impl<T> Future for Reply<T> {
    type Output = Result<T>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let mut contents = lock(&self.channel.0);
        if let Some(answer) = contents.answers.pop_front() {
            return Poll::Ready(answer);
        }
        if let Some(why) = contents.end {
            drop(contents);
            return Poll::Ready(Err(why()));
        }
        if !contents.wakers.iter().any(|known| known.will_wake(context.waker())) {
            contents.wakers.push(context.waker().clone());
        }
        Poll::Pending
    }
}

impl<T> fmt::Debug for Reply<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Reply").finish_non_exhaustive()
    }
}
