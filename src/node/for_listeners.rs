//! Node's side of the listener lists: `process`'s emitter, and native functions in it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;

use super::gate::Node;
use super::protocol::{Entry, encode_emitted, values};
use crate::process::listeners::NodeListeners;
use crate::process::signals::NodeSignals;
use crate::{Emitted, Event, Listener, Placement, Signal, Thrown};

thread_local! {
    /// The native functions that the island can call, by identity.
    static LENT: ManuallyDrop<RefCell<BTreeMap<u64, Listener>>> = const { ManuallyDrop::new(RefCell::new(BTreeMap::new())) };
}

fn lend(listener: &Listener) -> u64 {
    LENT.with(|lent| lent.borrow_mut().entry(listener.identity).or_insert_with(|| listener.clone()).identity)
}

pub(super) fn lent(identity: u64) -> Listener {
    LENT.with(|lent| lent.borrow().get(&identity).cloned()).expect("the island names only what it was lent")
}

pub(super) fn take_back(identity: u64) {
    let _dropped_last = LENT.with(|lent| lent.borrow_mut().remove(&identity));
}

impl NodeListeners for Node {
    fn add(&self, event: Event, listener: &Listener, at: Placement) -> Result<(), Thrown> {
        self.call(Entry::AddListener, values![event, lend(listener), at.once, at.prepend]).map(drop)
    }

    fn remove(&self, event: Event, listener: &Listener) -> Result<(), Thrown> {
        self.call(Entry::RemoveListener, values![event, listener.identity]).map(drop)
    }

    fn remove_all(&self, event: Event) -> Result<(), Thrown> {
        self.call(Entry::RemoveAll, values![event]).map(drop)
    }

    fn adopt(&self, event: Event, id: u64, once: bool, listener: &Listener) {
        self.tell(Entry::AdoptRegistration, values![event, id, lend(listener), once]);
    }

    fn expire(&self, event: Event, id: u64) -> Result<(), Thrown> {
        self.call(Entry::ExpireRegistration, values![event, id]).map(drop)
    }

    fn has_fired(&self, id: u64) -> bool {
        self.tell(Entry::HasFired, values![id]).is_true()
    }

    fn reconcile(&self, event: Event) -> bool {
        self.tell(Entry::Reconcile, values![event]).is_true()
    }

    fn emit(&self, event: Event, emitted: &Emitted) -> Result<bool, Thrown> {
        let (kind, first, second) = encode_emitted(emitted);
        Ok(self.call(Entry::Emit, values![event, kind, first, second])?.is_true())
    }

    fn deliver(&self, signal: Signal) {
        self.callback(Entry::Deliver, values![Event::Signal(signal).key()]);
    }
}

impl NodeSignals for Node {
    fn pin_libuv_sigchld(&self, pinned: bool) {
        (self.table().pin_sigchld)(pinned);
    }
}
