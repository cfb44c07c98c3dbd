//! The process's state, and the public API on it.
//!
//! Each module is one part. It keeps its state to itself, adds its own methods to [`Process`], and
//! asks of Node only through a trait of its own, named `Node…`. Imports point one way.
//!
//! No `RefCell` here stays borrowed while a callback runs or a user's value is dropped, so every
//! callback may re-enter the API.
#![cfg_attr(not(feature = "capi"), allow(dead_code, reason = "Node and the C ABI use the rest"))]

pub(crate) mod audit;
mod block_on;
pub(crate) mod callbacks;
mod child_output;
pub(crate) mod children;
mod claim;
mod command;
pub(crate) mod contexts;
mod deliveries;
mod descriptors;
pub(crate) mod event_loop;
pub(crate) mod exit;
pub(crate) mod foreign_exit;
pub(crate) mod held;
pub(crate) mod holders;
pub(crate) mod immediates;
pub(crate) mod job;
pub(crate) mod jobs;
pub(crate) mod listener;
pub(crate) mod listeners;
pub(crate) mod liveness;
pub(crate) mod mailbox;
mod meeting;
pub(crate) mod orphans;
pub(crate) mod output;
pub(crate) mod owner;
pub(crate) mod poll_phase;
mod promise;
mod question;
pub(crate) mod rejections;
pub(crate) mod requests;
pub(crate) mod signals;
pub(crate) mod sites;
pub(crate) mod sources;
mod tasks;
pub(crate) mod thrown;
pub(crate) mod timers;
pub(crate) mod trace;
pub(crate) mod uncaught;
pub(crate) mod watches;

/// `meeting` takes its locks from here, so that the loom test can supply its own.
use std::sync;

pub use child_output::ChildOutput;
pub use children::Child;
pub use command::{Command, Stdio};
pub use immediates::Immediate;
pub use listener::{Emitted, Listener};
pub use liveness::Hold;
pub use output::Output;
pub use owner::Process;
pub use promise::{Promise, PromiseFuture, Resolver};
pub use sources::{Source, SourceDescriptor, SourceState};
pub use thrown::{Outcome, Thrown};
pub use timers::Timer;
pub use watches::{Interest, Watch};

pub use crate::state::audit::{Finding, Problem};
pub use crate::state::exit::Origin;
pub use crate::state::phases::Phase;
