//! The handle that other threads hold, and the thread that the library starts for it.

use std::cell::Cell;
use std::pin::pin;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use super::reply::{self, Reply, Sender, lock};
use super::watchdog;
use crate::process::requests::{self, Ticket};
use crate::process::thrown::attempt;
use crate::process::{exit, mailbox, owner};
use crate::{Error, Process, Resolver, Result};

/// As much as a main thread has.
const STACK_SIZE: usize = 8 << 20;

/// The process's state, from any thread.
///
/// Each method sends a request to the thread that owns the state, and returns its [`Reply`]. One
/// thread's requests begin in the order in which it made them.
///
/// ```no_run
/// use procstate::{Remote, Signal};
///
/// let remote = Remote::start()?;
/// let mut stops = remote.listen(Signal::TERM).wait()?;
/// stops.recv().wait()?;
/// remote.shutdown().wait()?;
/// # Ok::<(), procstate::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Remote {
    time_limit: Option<Duration>,
}

/// The owner's end of a request.
struct Request<T> {
    ticket: Ticket,
    sender: Sender<T>,
}

impl<T> Request<T> {
    fn answer(&self, answer: Result<T>) {
        self.sender.send(self.ticket.finish().map_or(answer, |failure| Err(watchdog::error_of(failure)())));
    }
}

thread_local! {
    /// Ends the loop of the thread that `start` made.
    static STOP: Cell<Option<Resolver<()>>> = const { Cell::new(None) };
}

/// Whether the owner is the thread that `start` made, and whether it has been asked to shut down.
static OWNS_THREAD: AtomicBool = AtomicBool::new(false);
static IS_SHUTTING_DOWN: AtomicBool = AtomicBool::new(false);
static AWAITING_SHUTDOWN: Mutex<Vec<Sender<i32>>> = Mutex::new(Vec::new());

impl Process {
    /// A handle for other threads. Their requests are served while this thread runs the loop.
    #[must_use]
    pub fn remote(self) -> Remote {
        Remote { time_limit: None }
    }
}

fn serve(claimed: &mpsc::Sender<Result<()>>) {
    let process = match Process::current() {
        Ok(process) => process,
        Err(error) => return drop(claimed.send(Err(error))),
    };
    OWNS_THREAD.store(true, Ordering::SeqCst);
    let (stopped, stop) = process.promise();
    STOP.set(Some(stop));
    _ = process.block_on(async {
        _ = claimed.send(Ok(()));
        stopped.await
    });
    exit::shut_down(None, |code| lock(&AWAITING_SHUTDOWN).drain(..).for_each(|sender| sender.send(Ok(code))));
}

impl Remote {
    /// Starts a thread that owns the state and runs its loop, unless some thread owns it already.
    /// So every call gives a handle to the same state, and tests that run side by side share one Node.
    ///
    /// # Errors
    /// As for [`Process::current`], and [`Error::ShutDown`].
    pub fn start() -> Result<Self> {
        static STARTING: Mutex<()> = Mutex::new(());
        let _one_at_a_time = lock(&STARTING);
        let (claimed, outcome) = mpsc::channel();
        let thread = std::thread::Builder::new().name("procstate".to_owned()).stack_size(STACK_SIZE);
        thread
            .spawn(move || serve(&claimed))
            .map_err(|error| Error::os("start procstate's thread", error))?;
        match outcome.recv().unwrap_or(Err(Error::ShutDown)) {
            _ if IS_SHUTTING_DOWN.load(Ordering::SeqCst) || mailbox::is_closed() => Err(Error::ShutDown),
            Ok(()) | Err(Error::WrongThread) => Ok(Self { time_limit: None }),
            Err(error) => Err(error),
        }
    }

    /// A handle whose requests fail with [`Error::TimedOut`] if they have no answer this long after
    /// they were made. One that has not begun by then never does, and JavaScript that goes on running
    /// for one is stopped. The time that Node takes to load does not count.
    #[must_use]
    pub fn with_time_limit(&self, limit: Duration) -> Self {
        watchdog::start();
        Self { time_limit: Some(limit) }
    }

    /// Stops the JavaScript that is running, if any is. Its request fails with [`Error::Interrupted`],
    /// and Node goes on with the next.
    pub fn interrupt(&self) {
        watchdog::start();
        requests::interrupt();
    }

    /// Runs `work` on the owner, which is the way to all of [`Process`]. Its error or panic comes
    /// back in the reply.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(Process) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        self.request(|process, request| {
            let (ticket, work) = (&request.ticket, || attempt(|| work(process)));
            // What it starts outlives its answer, so only a limit can make that the request's to stop.
            let answer = if ticket.is_limited() { ticket.run_in_context(work) } else { ticket.run(work) };
            request.answer(answer.unwrap_or_else(|panic| Err(panic.into())));
        })
    }

    /// As [`Remote::run`], for work that awaits. Its future stays on the owner, so it may hold values.
    pub fn run_async<T, F>(&self, work: impl FnOnce(Process) -> F + Send + 'static) -> Reply<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + 'static,
    {
        self.request(|process, request| {
            let (hold, request) = (process.hold(), Rc::new(request));
            let in_task = Rc::clone(&request);
            let task = async move {
                let (_until_answered, mut work) = (hold, pin!(async { work(process).await }));
                let answer = std::future::poll_fn(|context| {
                    in_task.ticket.enter_context();
                    let polled = in_task.ticket.run(|| attempt(|| work.as_mut().poll(context)));
                    polled.unwrap_or_else(|panic| Err(panic.into()).into())
                });
                in_task.answer(answer.await);
                Ok(())
            };
            request.ticket.run_in_context(|| drop(process.start_task(task)));
        })
    }

    fn request<T: Send + 'static>(
        &self,
        serve: impl FnOnce(Process, Request<T>) + Send + 'static,
    ) -> Reply<T> {
        let (sender, channel) = reply::channel();
        let request = Request { ticket: Ticket::new(sender.id, self.time_limit), sender };
        post(move |process| match request.ticket.begin() {
            true => serve(process, request),
            false => request.answer(Err(Error::TimedOut)),
        });
        channel.next()
    }

    /// Calls a function that a module or package exports, and awaits its result. `arguments` is a
    /// tuple or an array, or `()` for none. They and the result are copied, in serde_json's shapes.
    ///
    /// Specifiers resolve as for [`Island::call`](crate::Island::call).
    #[cfg(feature = "node")]
    pub fn call<T>(&self, specifier: &str, name: &str, arguments: impl serde::Serialize) -> Reply<T>
    where
        T: serde::de::DeserializeOwned + Send + 'static,
    {
        use serde_json::Value as Json;

        use crate::value::json_calls::JsonCall;
        use crate::value::operations::parse;
        use crate::{Thrown, Value};

        let unfit = |what: &str, error: String| {
            Thrown::new(format!("the call's {what} do not fit: {error}")).with_name("TypeError")
        };
        let arguments = match serde_json::to_value(arguments) {
            Ok(arguments @ Json::Array(_)) => Ok(arguments.to_string()),
            Ok(Json::Null) => Ok("[]".to_owned()),
            Ok(_) => Err(unfit("arguments", "give a tuple, such as (one,)".to_owned())),
            Err(error) => Err(unfit("arguments", error.to_string())),
        };
        let (specifier, name) = (specifier.to_owned(), name.to_owned());
        self.request(move |process, request| {
            let island = process.island();
            // Node loads outside the request, where nothing can stop it half-way.
            let arguments = match arguments.and_then(|arguments| island.connection().map(|_| arguments)) {
                Ok(arguments) => Value::from_json(&arguments),
                Err(thrown) => return request.answer(Err(thrown.into())),
            };
            let (hold, request) = (process.hold(), Rc::new(request));
            let settled = Rc::clone(&request);
            let settle = move |json: Result<String, Thrown>| {
                let _until_answered = hold;
                let read = |json: String| {
                    serde_json::from_value(parse(&json)?)
                        .map_err(|error| unfit("result and its type", error.to_string()))
                };
                let answer = attempt(|| json.and_then(read)).flatten();
                settled.answer(answer.map_err(Error::from));
            };
            let call = JsonCall { specifier: &specifier, name: &name, arguments };
            request.ticket.run_in_context(|| call.then(island, settle));
        })
    }

    /// Runs the `exit` listeners, flushes the output, stops Node and gives the signals back, and
    /// answers with the exit code. The process goes on. Requests that are still open, and all later
    /// ones, fail with [`Error::ShutDown`].
    ///
    /// If the owner is a thread of the program's own, this is [`Process::exit`] instead.
    pub fn shutdown(&self) -> Reply<i32> {
        IS_SHUTTING_DOWN.fetch_or(OWNS_THREAD.load(Ordering::SeqCst), Ordering::SeqCst);
        let (sender, channel) = reply::channel();
        post(move |process| {
            let mut awaiting = lock(&AWAITING_SHUTDOWN);
            match STOP.take() {
                Some(stop) => stop.resolve(()),
                None if awaiting.is_empty() => {
                    drop(awaiting);
                    return sender.send(process.exit(None).map(|()| 0).map_err(Error::from));
                }
                None => {}
            }
            awaiting.push(sender);
        });
        channel.next()
    }
}

/// Runs `work` on the owner, or drops it if that has shut down.
pub(super) fn post(work: impl FnOnce(Process) + Send + 'static) {
    mailbox::post(move || work(owner::owned().expect("only the owner reads its mailbox")));
}
