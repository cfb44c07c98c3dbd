//! One owner for a process's signals, listeners, exit code, children and event loop, shared with a
//! Node that runs in the same process.
//!
//! A program behaves as it would if all of it ran in stock Node 24. Start with [`Remote`] in a
//! program that has threads or an executor, and otherwise with [`Process`]:
//!
//! ```no_run
//! use std::time::Duration;
//!
//! use procstate::{Event, Process, Signal};
//!
//! let process = Process::current()?;
//! let work = process.set_interval(Duration::from_secs(1), || println!("working"));
//! process.once(Signal::TERM, move |_| {
//!     process.set_exit_code(Some(3));
//!     work.clear();
//! })?;
//! process.on(Event::Exit, |code| println!("leaving with {code:?}"))?;
//! process.run();
//! # Ok::<(), procstate::Error>(())
//! ```
//!
//! # Features
//!
//! | Feature | Adds | Needs |
//! | --- | --- | --- |
//! | none | signals, listeners, exit, children, the native loop, the trace | Linux with glibc |
//! | `node` | `Process::island`, for calls into Node | a C++ compiler and Python 3 at first use |
//! | `capi` | the C ABI | |
//! | `cli` (default) | the `procstate` command | |

mod error;
mod process;
mod remote;
mod state;
mod sys;

#[cfg(feature = "capi")]
mod capi;
#[cfg(feature = "node")]
#[doc(hidden)]
pub mod internal;
#[cfg(feature = "node")]
mod node;
#[cfg(feature = "capi")]
mod scriptc;
#[cfg(feature = "node")]
mod value;

pub use error::{Error, Result};
#[cfg(feature = "node")]
pub use node::setup::use_runtime;
pub use process::{
    Child, ChildOutput, Command, Emitted, Finding, Hold, Immediate, Interest, Listener, Origin, Outcome,
    Output, Phase, Problem, Process, Promise, PromiseFuture, Resolver, Source, SourceDescriptor, SourceState,
    Stdio, Thrown, Timer, Watch,
};
pub use remote::{Remote, RemoteChild, Reply, Signals};
pub use state::event::Event;
pub use state::registry::Placement;
pub use state::signal::Signal;
pub use sys::child::ChildStatus;
#[cfg(feature = "node")]
pub use value::{Arg, Function, Island, Kind, Value};
