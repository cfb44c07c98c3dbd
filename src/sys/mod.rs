//! System calls: sigaction and the handler, the delivery queue, epoll, spawn and reaping.
#![allow(unsafe_code)]

pub(crate) mod child;
pub(crate) mod dispositions;
pub(crate) mod exit_handlers;
pub(crate) mod handler;
pub(crate) mod lifetime;
pub(crate) mod loader;
pub(crate) mod poller;
pub(crate) mod queue;
pub(crate) mod saved_stdio;
pub(crate) mod send;
pub(crate) mod spawn;
pub(crate) mod startup;
pub(crate) mod writing;
pub(crate) mod zombies;

/// `queue` takes its atomics from here, so that the loom test can supply its own.
use std::sync::atomic;
