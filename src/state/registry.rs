//! One event's ordered list of registrations. Every edit is logarithmic in its length.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Where a new registration goes, and whether it expires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// Leave the list just before the first call.
    pub once: bool,
    /// Go before the registrations already there.
    pub prepend: bool,
}

/// One entry. A function registered twice has two, each with its own id and once flag.
#[derive(Debug)]
pub(crate) struct Registration<T> {
    pub id: u64,
    pub once: bool,
    pub target: T,
    /// The identity that `off` matches.
    function: u64,
    /// Shared by all snapshots, so that a nested emit cannot call a once entry again.
    spent: Cell<bool>,
}

/// What an emit does with the next entry of its snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    Call,
    /// The entry has just left the list; call it this last time.
    ExpireAndCall,
    Skip,
}

pub(crate) struct Registry<T> {
    by_rank: BTreeMap<i64, Rc<Registration<T>>>,
    rank_of_id: BTreeMap<u64, i64>,
    ranks_of_function: BTreeSet<(u64, i64)>,
}

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self { by_rank: BTreeMap::new(), rank_of_id: BTreeMap::new(), ranks_of_function: BTreeSet::new() }
    }
}

impl<T> Registry<T> {
    pub fn len(&self) -> usize {
        self.by_rank.len()
    }

    /// Returns the new entry's position.
    pub fn add(&mut self, id: u64, function: u64, target: T, placement: Placement) -> usize {
        let (rank, position) = if placement.prepend {
            (self.by_rank.first_key_value().map(|(rank, _)| rank - 1), 0)
        } else {
            let rank = self.by_rank.last_key_value().map(|(rank, _)| rank + 1);
            (rank, self.len())
        };
        let rank = rank.unwrap_or(0);
        let registration =
            Registration { id, once: placement.once, target, function, spent: Cell::new(false) };
        self.by_rank.insert(rank, Rc::new(registration));
        self.rank_of_id.insert(id, rank);
        self.ranks_of_function.insert((function, rank));
        position
    }

    pub fn remove(&mut self, id: u64) -> Option<Rc<Registration<T>>> {
        let rank = self.rank_of_id.remove(&id)?;
        let registration = self.by_rank.remove(&rank)?;
        self.ranks_of_function.remove(&(registration.function, rank));
        Some(registration)
    }

    /// Removes a once entry that an emit elsewhere is calling, so that no snapshot calls it again.
    pub fn expire(&mut self, id: u64) -> Option<Rc<Registration<T>>> {
        self.remove(id).inspect(|registration| registration.spent.set(true))
    }

    /// The registration that `off` takes: the rightmost one of this function, not the newest.
    pub fn rightmost(&self, function: u64) -> Option<u64> {
        let mut ranks = self.ranks_of_function.range((function, i64::MIN)..=(function, i64::MAX));
        ranks.next_back().map(|(_, rank)| self.by_rank[rank].id)
    }

    /// The entries that an emit starting now will visit, whatever is edited meanwhile.
    pub fn snapshot(&self) -> Vec<Rc<Registration<T>>> {
        self.by_rank.values().cloned().collect()
    }

    pub fn take_turn(&mut self, registration: &Registration<T>) -> Turn {
        if !registration.once {
            Turn::Call
        } else if registration.spent.replace(true) {
            Turn::Skip
        } else if self.remove(registration.id).is_some() {
            Turn::ExpireAndCall
        } else {
            Turn::Call
        }
    }
}

#[cfg(test)]
mod tests;
