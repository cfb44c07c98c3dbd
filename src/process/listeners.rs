//! The listener lists, which hold both sides' registrations.
//!
//! After the switch a native edit goes through `process`'s own method, so that `newListener` hooks
//! see it, and comes back here as island edits do.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::Location;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fmt, vec};

use super::engine::Engine;
use super::thrown::guarded;
use super::trace::{Record, Removal, Side};
use super::{Core, Process};
use crate::state::registry::{Registration, Registry, Turn};
use crate::{Error, Event, Outcome, Placement, Result, Signal, Thrown};

/// The arguments of an emit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Emitted {
    /// None that native code can use, as when a signal's event is emitted by hand.
    Nothing,
    /// The signal, by the name that was listened to.
    Signal(Signal),
    /// The exit code, for `exit` and `beforeExit`.
    Code(i32),
    /// The error, for `uncaughtException`.
    Exception(Thrown, Origin),
    /// The reason, for `unhandledRejection`.
    Rejection(Thrown),
}

/// How an error came to be uncaught.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// It was thrown.
    UncaughtException,
    /// It was a rejection with no handler and no `unhandledRejection` listener.
    UnhandledRejection,
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UncaughtException => Event::UncaughtException.fmt(formatter),
            Self::UnhandledRejection => Event::UnhandledRejection.fmt(formatter),
        }
    }
}

type Callback = dyn Fn(&Emitted) -> Result<(), Thrown>;

/// A native listener function. Clones are the same function to [`Process::off`] and to the island.
///
/// It is `Fn` because an emit inside a listener can call that listener again.
#[derive(Clone)]
pub struct Listener {
    pub(crate) identity: u64,
    callback: Rc<Callback>,
    pub(crate) site: Site,
}

#[derive(Clone)]
pub(crate) enum Site {
    Caller(&'static Location<'static>),
    Given(Rc<str>),
    /// The address of a compiled function.
    #[cfg_attr(not(feature = "capi"), allow(dead_code))]
    Code(usize),
}

/// Above every address, which foreign runtimes use as identities, and exact as a JavaScript number.
pub(crate) fn new_identity() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1 << 52);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Listener {
    /// A new function, distinct from all others.
    #[track_caller]
    pub fn new<O: Outcome>(callback: impl Fn(&Emitted) -> O + 'static) -> Self {
        Self {
            identity: new_identity(),
            callback: Rc::new(move |emitted| callback(emitted).into_result()),
            site: Site::Caller(Location::caller()),
        }
    }

    /// Sets the source location that the trace shows, in place of the Rust caller's.
    #[must_use]
    pub fn located(mut self, site: impl Into<String>) -> Self {
        self.site = Site::Given(site.into().into());
        self
    }

    pub(crate) fn site(&self) -> String {
        match &self.site {
            Site::Caller(location) => location.to_string(),
            Site::Given(site) => site.to_string(),
            Site::Code(address) => crate::sys::loader::describe(*address),
        }
    }

    pub(crate) fn call(&self, emitted: &Emitted) -> Result<(), Thrown> {
        guarded(|| (self.callback)(emitted))
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Listener({})", self.site())
    }
}

/// A native function, or `None` for one that the island holds.
pub(crate) type Entry = Rc<Registration<Option<Listener>>>;

/// What the trace says of a function that the island holds.
#[derive(Default)]
pub(crate) struct Provenance<'a> {
    pub function: Option<&'a str>,
    pub site: Option<&'a str>,
}

/// One emit in progress.
pub(crate) struct Pass {
    event: Event,
    entries: vec::IntoIter<Entry>,
}

impl Pass {
    pub fn is_over(&self) -> bool {
        self.entries.len() == 0
    }
}

#[derive(Default)]
pub(crate) struct Lists(RefCell<BTreeMap<u8, Registry<Option<Listener>>>>);

impl Lists {
    fn with<T>(&self, event: Event, visit: impl FnOnce(&mut Registry<Option<Listener>>) -> T) -> T {
        visit(self.0.borrow_mut().entry(event.key()).or_default())
    }

    pub fn len(&self, event: Event) -> usize {
        self.0.borrow().get(&event.key()).map_or(0, Registry::len)
    }

    pub fn snapshot(&self, event: Event) -> Vec<Entry> {
        let lists = self.0.borrow();
        lists.get(&event.key()).map_or_else(Vec::new, Registry::snapshot)
    }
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
        let (core, event) = (self.0, event.into());
        if let Event::Signal(signal) = event
            && !signal.is_catchable()
        {
            return Err(Error::Uncatchable(signal));
        }
        if let Some(engine) = core.view_of(event) {
            return Ok(engine.add_listener(event, listener, placement)?);
        }
        match event {
            Event::Signal(signal) => core.arm(signal)?,
            _ => core.hook_exit(),
        }
        core.register(event, Some(listener.clone()), placement, &Provenance::default());
        Ok(())
    }

    /// Removes this function's rightmost registration, if it has one.
    ///
    /// # Errors
    /// [`Error::Thrown`] from an island `removeListener` hook.
    pub fn off(self, event: impl Into<Event>, listener: &Listener) -> Result<()> {
        let (core, event) = (self.0, event.into());
        if let Some(engine) = core.view_of(event) {
            return Ok(engine.remove_listener(event, listener)?);
        }
        let found = core.listeners.with(event, |list| list.rightmost(listener.identity));
        if let Some(id) = found {
            core.unregister(event, id, Removal::Off);
            core.disarm_if_unheard(event);
        }
        Ok(())
    }

    /// Removes every registration of both sides, from right to left.
    ///
    /// # Errors
    /// [`Error::Thrown`] from an island `removeListener` hook.
    pub fn remove_all(self, event: impl Into<Event>) -> Result<()> {
        let (core, event) = (self.0, event.into());
        if let Some(engine) = core.view_of(event) {
            return Ok(engine.remove_all(event)?);
        }
        for entry in core.listeners.snapshot(event).iter().rev() {
            core.unregister(event, entry.id, Removal::All);
        }
        core.disarm_if_unheard(event);
        Ok(())
    }

    /// How many registrations the event has, on both sides.
    pub fn listener_count(self, event: impl Into<Event>) -> usize {
        let event = event.into();
        if let Some(engine) = self.0.view_of(event) {
            engine.reconcile(event);
        }
        self.0.listeners.len(event)
    }

    /// Calls the listeners by hand, and says whether there were any. Nothing else happens: no
    /// signal is sent and no exit begins.
    ///
    /// # Errors
    /// A listener's throw, which skips the rest.
    pub fn emit(self, event: impl Into<Event>, emitted: &Emitted) -> Result<bool, Thrown> {
        self.0.emit(event.into(), emitted)
    }
}

impl Core {
    /// Node, if it is loaded and shows this event's list.
    pub(super) fn view_of(&self, event: Event) -> Option<&'static dyn Engine> {
        self.engine().filter(|_| event.exists_in_node())
    }

    pub fn register(
        &self,
        event: Event,
        native: Option<Listener>,
        placement: Placement,
        provenance: &Provenance<'_>,
    ) -> u64 {
        let id = self.new_id();
        let identity = native.as_ref().map_or(0, |listener| listener.identity);
        let side = if native.is_some() { Side::Native } else { Side::Island };
        let native_site = self.trace().and(native.as_ref()).map(Listener::site);
        let position = self.listeners.with(event, |list| list.add(id, identity, native, placement));
        self.record(|| Record::Add {
            event,
            id,
            side,
            position,
            once: placement.once,
            function: provenance.function,
            site: native_site.as_deref().or(provenance.site),
        });
        id
    }

    pub fn unregister(&self, event: Event, id: u64, reason: Removal) {
        if self.listeners.with(event, |list| list.remove(id)).is_some() {
            self.record(|| Record::Remove { event, id, reason });
        }
    }

    fn disarm_if_unheard(&self, event: Event) {
        if let Event::Signal(signal) = event
            && self.listeners.len(event) == 0
        {
            self.disarm(signal);
        }
    }

    pub fn begin_pass(&self, event: Event, code: Option<i32>) -> Pass {
        let entries = self.listeners.snapshot(event).into_iter();
        self.record_lazily(entries.len() > 0, || Record::Emit { event, code });
        Pass { event, entries }
    }

    /// The next registration to call, and whether it has just expired.
    pub fn advance(&self, pass: &mut Pass) -> Option<(Entry, bool)> {
        let event = pass.event;
        pass.entries.find_map(|entry| {
            let (id, reason) = (entry.id, Removal::Expired);
            let turn = self.listeners.with(event, |list| list.take_turn(&entry));
            if turn == Turn::ExpireAndCall {
                self.record_lazily(true, || Record::Remove { event, id, reason });
            }
            (turn != Turn::Skip).then(|| {
                self.record(|| Record::Call { event, id });
                (entry, turn == Turn::ExpireAndCall)
            })
        })
    }

    pub(super) fn emit(&self, event: Event, emitted: &Emitted) -> Result<bool, Thrown> {
        if let Some(engine) = self.view_of(event) {
            return engine.emit(event, emitted);
        }
        let code = if let Emitted::Code(code) = emitted { Some(*code) } else { None };
        let mut pass = self.begin_pass(event, code);
        let heard = !pass.is_over();
        while let Some((entry, expired)) = self.advance(&mut pass) {
            // An earlier listener of this very pass may have loaded Node.
            match self.view_of(event) {
                Some(engine) if expired => engine.hide_registration(event, entry.id)?,
                None if expired => self.disarm_if_unheard(event),
                _ => {}
            }
            if let Some(listener) = &entry.target {
                listener.call(emitted)?;
            }
        }
        Ok(heard)
    }
}
