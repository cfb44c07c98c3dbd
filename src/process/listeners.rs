//! The listener lists, which hold both sides' registrations.
//!
//! Once Node is loaded, its `process` object makes every edit and emit, so that hooks and patches
//! see them, and tells this module of each edit.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::listener::{Emitted, Listener};
use super::owner::{self, Link, Process, owned_state};
use super::thrown::{Outcome, Thrown};
use super::trace::{self, Record, Removal, Side};
use super::{signals, sites};
use crate::state::registry::{Registration, Registry, Turn};
use crate::{Error, Event, Placement, Result, Signal};

pub(crate) trait NodeListeners {
    fn add(&self, event: Event, listener: &Listener, placement: Placement) -> Result<(), Thrown>;
    fn remove(&self, event: Event, listener: &Listener) -> Result<(), Thrown>;
    fn remove_all(&self, event: Event) -> Result<(), Thrown>;
    /// Gives `process` a registration that was made before Node loaded.
    fn adopt(&self, event: Event, id: u64, once: bool, listener: &Listener);
    /// Takes out a once registration that an emit from before Node loaded has reached.
    fn expire(&self, event: Event, id: u64) -> Result<(), Thrown>;
    /// Whether Node has called such a registration meanwhile, in an emit of its own.
    fn has_fired(&self, id: u64) -> bool;
    /// Reports the edits that went around `process`'s methods, and says whether there were any.
    fn reconcile(&self, event: Event) -> bool;
    fn emit(&self, event: Event, emitted: &Emitted) -> Result<bool, Thrown>;
    /// Emits one delivery as a callback of Node's loop.
    fn deliver(&self, signal: Signal);
}

/// An entry's target is `None` for a function that the island holds.
type List = Registry<Option<Listener>>;

#[derive(Default)]
struct State {
    node: Link<dyn NodeListeners>,
    lists: RefCell<BTreeMap<u8, List>>,
}
owned_state!();

/// What the trace says of a function that the island holds.
#[derive(Default)]
pub(crate) struct Provenance<'a> {
    pub function: Option<&'a str>,
    pub site: Option<&'a str>,
}

impl Process {
    /// Adds a listener at the end of the list, and returns it for [`Process::off`].
    ///
    /// A signal is caught while it has a listener. That does not keep the process alive.
    ///
    /// # Errors
    /// As for [`Process::add_listener`].
    #[track_caller]
    pub fn on<O: Outcome>(
        self,
        event: impl Into<Event>,
        callback: impl Fn(&Emitted) -> O + 'static,
    ) -> Result<Listener> {
        let listener = Listener::new(callback);
        self.add_listener(event, &listener, Placement::default())?;
        Ok(listener)
    }

    /// Like [`Process::on`], but the registration leaves the list just before its first call.
    ///
    /// # Errors
    /// As for [`Process::add_listener`].
    #[track_caller]
    pub fn once<O: Outcome>(
        self,
        event: impl Into<Event>,
        callback: impl Fn(&Emitted) -> O + 'static,
    ) -> Result<Listener> {
        let (listener, once, prepend) = (Listener::new(callback), true, false);
        self.add_listener(event, &listener, Placement { once, prepend })?;
        Ok(listener)
    }

    /// Registers a function, once more if it is registered already.
    ///
    /// # Errors
    /// [`Error::Uncatchable`] for SIGKILL and SIGSTOP, and [`Error::Thrown`] from an island hook.
    pub fn add_listener(
        self,
        event: impl Into<Event>,
        listener: &Listener,
        placement: Placement,
    ) -> Result<()> {
        let event = event.into();
        if let Event::Signal(signal) = event
            && !signal.is_catchable()
        {
            return Err(Error::Uncatchable(signal));
        }
        if let Some(node) = node_with(event) {
            return Ok(node.add(event, listener, placement)?);
        }
        if let Event::Signal(signal) = event {
            signals::arm(signal)?;
        }
        register(event, Some(listener.clone()), placement, &Provenance::default());
        Ok(())
    }

    /// Removes this function's rightmost registration, if it has one.
    ///
    /// # Errors
    /// [`Error::Thrown`] from an island `removeListener` hook.
    pub fn off(self, event: impl Into<Event>, listener: &Listener) -> Result<()> {
        let event = event.into();
        if let Some(node) = node_with(event) {
            return Ok(node.remove(event, listener)?);
        }
        if let Some(id) = with_list(event, |list| list.rightmost(listener.identity)) {
            unregister(event, id, Removal::Off);
            disarm_if_unheard(event);
        }
        Ok(())
    }

    /// Removes every registration of both sides, from right to left.
    ///
    /// # Errors
    /// [`Error::Thrown`] from an island `removeListener` hook.
    pub fn remove_all(self, event: impl Into<Event>) -> Result<()> {
        let event = event.into();
        if let Some(node) = node_with(event) {
            return Ok(node.remove_all(event)?);
        }
        for entry in snapshot(event).iter().rev() {
            unregister(event, entry.id, Removal::All);
        }
        disarm_if_unheard(event);
        Ok(())
    }

    /// How many registrations the event has, on both sides.
    #[track_caller]
    pub fn listener_count(self, event: impl Into<Event>) -> usize {
        let (event, caller) = (event.into(), std::panic::Location::caller());
        trace::record_detail(|| Record::Count { event, site: sites::of(caller) });
        reconcile(event);
        count(event)
    }

    /// Calls the listeners by hand, and says whether there were any. Nothing else happens: no
    /// signal is sent and no exit begins.
    ///
    /// # Errors
    /// A listener's throw, which skips the rest.
    pub fn emit(self, event: impl Into<Event>, emitted: &Emitted) -> Result<bool, Thrown> {
        emit(event.into(), emitted)
    }
}

/// Node, if it is loaded and knows this event.
pub(super) fn node_with(event: Event) -> Option<&'static dyn NodeListeners> {
    state().node.get().filter(|_| event.exists_in_node())
}

fn with_list<T>(event: Event, visit: impl FnOnce(&mut List) -> T) -> T {
    visit(state().lists.borrow_mut().entry(event.key()).or_default())
}

fn snapshot(event: Event) -> Vec<Rc<Registration<Option<Listener>>>> {
    state().lists.borrow().get(&event.key()).map_or_else(Vec::new, List::snapshot)
}

pub(crate) fn count(event: Event) -> usize {
    state().lists.borrow().get(&event.key()).map_or(0, List::len)
}

pub(super) fn reconcile(event: Event) -> bool {
    node_with(event).is_some_and(|node| node.reconcile(event))
}

pub(crate) fn connect(node: &'static dyn NodeListeners) {
    state().node.connect(node);
    for event in Event::all().filter(|event| event.exists_in_node()) {
        for entry in snapshot(event) {
            entry.target.iter().for_each(|listener| node.adopt(event, entry.id, entry.once, listener));
        }
    }
}

pub(crate) fn register(event: Event, native: Option<Listener>, at: Placement, from: &Provenance<'_>) -> u64 {
    let id = owner::new_id();
    let identity = native.as_ref().map_or(0, |listener| listener.identity);
    let side = if native.is_some() { Side::Native } else { Side::Island };
    let native_site = native.as_ref().filter(|_| trace::is_on()).map(Listener::site);
    let position = with_list(event, |list| list.add(id, identity, native, at));
    let (function, site) = (from.function, native_site.as_deref().or(from.site));
    trace::record(|| Record::Add { event, id, side, position, once: at.once, function, site });
    id
}

pub(crate) fn unregister(event: Event, id: u64, reason: Removal) {
    let take_out = if matches!(reason, Removal::Expired) { List::expire } else { List::remove };
    if with_list(event, |list| take_out(list, id)).is_some() {
        trace::record(|| Record::Remove { event, id, reason });
    }
}

fn disarm_if_unheard(event: Event) {
    if let Event::Signal(signal) = event
        && count(event) == 0
    {
        signals::disarm(signal);
    }
}

pub(super) fn emit(event: Event, emitted: &Emitted) -> Result<bool, Thrown> {
    if let Some(node) = node_with(event) {
        return node.emit(event, emitted);
    }
    let code = if let Emitted::Code(code) = emitted { Some(*code) } else { None };
    let entries = snapshot(event);
    trace::record_lazily(!entries.is_empty(), || Record::Emit { event, code });
    for entry in &entries {
        let (id, turn) = (entry.id, with_list(event, |list| list.take_turn(entry)));
        match turn {
            Turn::Skip => continue,
            Turn::Call if entry.once && node_with(event).is_some_and(|node| node.has_fired(id)) => continue,
            Turn::Call => trace::record(|| Record::Call { event, id }),
            Turn::ExpireAndCall => {
                trace::record_lazily(true, || Record::Remove { event, id, reason: Removal::Expired });
                trace::record(|| Record::Call { event, id });
                // An earlier listener of this very emit may have loaded Node.
                match node_with(event) {
                    Some(node) => node.expire(event, id)?,
                    None => disarm_if_unheard(event),
                }
            }
        }
        entry.target.iter().try_for_each(|listener| listener.call(emitted))?;
    }
    Ok(!entries.is_empty())
}
