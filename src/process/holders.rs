//! Names the things that hold the loop, for `procstate why`. Without it, nothing is kept.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::panic::Location;

use super::owner::{self, Link, owned_state};
use super::sites;
use super::trace::{self, Holder, Record, Side};
use crate::sys::handler;

/// How many different details a group of alike things keeps.
const DETAILS: usize = 3;

pub(crate) trait NodeHolders {
    /// Has the island write a census of its own.
    fn take_census(&self, is_ending: bool);
}

/// A thing that can hold the loop.
#[derive(Clone)]
pub(crate) struct Thing {
    pub kind: &'static str,
    pub detail: Option<String>,
    pub site: Option<String>,
    /// Made after the process was asked to end, so likely a part of its clean-up.
    pub is_late: bool,
}

type List = fn() -> Vec<Thing>;

#[derive(Default)]
struct State {
    node: Link<dyn NodeHolders>,
    /// Each with whether it holds the loop now.
    labelled: RefCell<BTreeMap<NonZeroU64, (Thing, bool)>>,
    foreign: Cell<Option<List>>,
}
owned_state!();

impl Thing {
    /// Something that the caller is making now.
    #[track_caller]
    pub fn new(kind: &'static str, detail: Option<String>) -> Self {
        Self::made_at(Location::caller(), kind, detail)
    }

    fn made_at(caller: &Location<'_>, kind: &'static str, detail: Option<String>) -> Self {
        Self { kind, detail, site: sites::of(caller), is_late: handler::was_asked_to_end() }
    }
}

/// Lists a thing in each census that finds it holding the loop, until this is dropped.
#[derive(Debug, Default)]
pub(super) struct Label(Option<NonZeroU64>);

impl Label {
    #[inline]
    #[track_caller]
    pub fn new(kind: &'static str, detail: impl FnOnce() -> Option<String>) -> Self {
        if trace::is_detailed() {
            Self::keep(Thing::made_at(Location::caller(), kind, detail()))
        } else {
            Self(None)
        }
    }

    #[cold]
    fn keep(thing: Thing) -> Self {
        let id = NonZeroU64::new(owner::new_id());
        state().labelled.borrow_mut().extend(id.map(|id| (id, (thing, false))));
        Self(id)
    }

    #[inline]
    pub fn set(&self, holds: bool) {
        if let Some(id) = self.0 {
            state().labelled.borrow_mut().entry(id).and_modify(|entry| entry.1 = holds);
        }
    }
}

impl Drop for Label {
    #[inline]
    fn drop(&mut self) {
        if let Some(id) = self.0 {
            state().labelled.borrow_mut().remove(&id);
        }
    }
}

pub(crate) fn connect(node: &'static dyn NodeHolders) {
    state().node.connect(node);
}

/// For a runtime that knows what is behind its sources, which then get no labels of their own.
pub(crate) fn list_sources_with(list: List) {
    state().foreign.set(Some(list));
}

#[track_caller]
pub(super) fn label_source() -> Label {
    if state().foreign.get().is_some() { Label::default() } else { Label::new("source", || None) }
}

/// Records the clean-up that would be lost if the process ended now.
pub(crate) fn record_ending() {
    if trace::is_detailed() {
        take_census(true, Vec::new());
    }
}

/// Records what holds the loop on both sides. `unlabelled` is more of it.
pub(super) fn take_census(is_ending: bool, mut unlabelled: Vec<Thing>) {
    unlabelled.extend(state().foreign.get().into_iter().flat_map(|list| list()));
    let labelled = state().labelled.borrow();
    let holding = labelled.values().filter(|(_, holds)| *holds).map(|(thing, _)| thing);
    let holders = fold(holding.chain(&unlabelled).filter(|thing| thing.is_late || !is_ending));
    trace::record(|| Record::Census { side: Side::Native, ending: is_ending, holders });
    drop(labelled);
    state().node.get().into_iter().for_each(|node| node.take_census(is_ending));
}

fn fold<'a>(things: impl Iterator<Item = &'a Thing>) -> Vec<Holder<'a>> {
    let mut groups = BTreeMap::new();
    for thing in things {
        let (kind, site) = (thing.kind, thing.site.as_deref());
        let group =
            groups.entry((site, kind)).or_insert(Holder { kind, count: 0, details: Vec::new(), site });
        group.count += 1;
        let is_new = |detail: &&str| group.details.len() < DETAILS && !group.details.contains(detail);
        let detail = thing.detail.as_deref().filter(is_new);
        group.details.extend(detail);
    }
    groups.into_values().collect()
}
