//! Async contexts: a native callback runs with the `AsyncLocalStorage` stores under which it was made.

use std::rc::Rc;

use super::held::Held;
use super::job::Job;
use super::owner::{Link, owned_state};
use super::thrown::Thrown;

/// `None` is the plain context, which has no store.
pub(crate) type Context = Option<Rc<Held>>;

pub(crate) trait NodeContexts {
    /// Whether there is neither a store nor an async hook just now.
    fn is_plain(&self) -> bool;
    fn capture(&self) -> Context;
    fn run_in(&self, context: &Context, job: Job) -> Result<(), Thrown>;
    /// As a callback of Node's loop: a throw is reported, or a checkpoint follows.
    fn run_as_callback(&self, context: &Context, job: Job);
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeContexts>,
}
owned_state!();

pub(crate) fn connect(node: &'static dyn NodeContexts) {
    state().node.connect(node);
}

#[inline]
pub(super) fn is_plain() -> bool {
    state().node.get().is_none_or(NodeContexts::is_plain)
}

/// The context that a callback made now must run in.
#[inline]
pub(crate) fn capture() -> Context {
    state().node.get().filter(|node| !node.is_plain())?.capture()
}

/// Node, if it takes JavaScript to enter this context.
#[inline]
pub(super) fn way_into(context: &Context) -> Option<&'static dyn NodeContexts> {
    state().node.get().filter(|node| context.is_some() || !node.is_plain())
}

/// Runs a job now, in the context that was captured for it.
#[inline]
pub(crate) fn run_in(context: &Context, job: Job) -> Result<(), Thrown> {
    match way_into(context) {
        Some(node) => node.run_in(context, job),
        None => job.run(),
    }
}
