//! What keeps the process alive on the native side.
//!
//! Each such thing owns a [`Keepalive`], so Node's loop hears of a change without anyone having to
//! remember to tell it.

use std::cell::Cell;

use super::holders::Label;
use super::owner::{Link, Process, owned_state};
use crate::state::liveness::Holders;

pub(crate) trait NodeLiveness {
    /// Whether native work keeps Node's loop alive.
    fn set_held(&self, held: bool);
}

#[derive(Default)]
struct State {
    node: Link<dyn NodeLiveness>,
    holders: Cell<Holders>,
}
owned_state!();

/// Keeps the process alive while it is set, until it is dropped.
#[derive(Debug, Default)]
pub(super) struct Keepalive(Cell<bool>, Label);

/// Keeps the process alive until it is dropped.
#[derive(Debug)]
#[must_use = "the process is held only until this is dropped"]
pub struct Hold {
    _keepalive: Keepalive,
    _thread: Process,
}

impl Process {
    /// Keeps the process alive, for example while it waits only for a signal or another thread.
    #[track_caller]
    pub fn hold(self) -> Hold {
        Hold { _keepalive: Keepalive::holding().labelled(Label::new("hold", || None)), _thread: self }
    }
}

impl Keepalive {
    pub fn holding() -> Self {
        let keepalive = Self::default();
        keepalive.set(true);
        keepalive
    }

    pub fn labelled(mut self, label: Label) -> Self {
        label.set(self.0.get());
        self.1 = label;
        self
    }

    #[inline]
    pub fn set(&self, holds: bool) {
        if self.0.replace(holds) == holds {
            return;
        }
        self.1.set(holds);
        let mut holders = state().holders.get();
        let changed = holders.count(holds);
        state().holders.set(holders);
        if changed && let Some(node) = state().node.get() {
            node.set_held(holds);
        }
    }
}

impl Drop for Keepalive {
    fn drop(&mut self) {
        self.set(false);
    }
}

pub(crate) fn connect(node: &'static dyn NodeLiveness) {
    state().node.connect(node);
    node.set_held(is_held());
}

#[inline]
pub(super) fn is_held() -> bool {
    state().holders.get().any()
}
