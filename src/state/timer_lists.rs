//! Timer order, as Node keeps it: one list per delay, and the lists by their next expiry.
//!
//! A due list runs to its end before the next one starts, so overdue timers of mixed delays do
//! not fire in deadline order. Times are whole milliseconds.

use std::collections::BTreeMap;

/// One list's identity. A list that is dropped and made again with the same delay is another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ListId {
    delay: u32,
    born: u64,
}

/// A timer taken out for another loop, in the order in which that loop must insert it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moved {
    pub timer: u64,
    pub start: i64,
    /// Earlier than `start` if the list was made for a timer that is gone.
    pub list_start: i64,
}

#[cfg_attr(test, derive(Clone))]
struct List {
    born: u64,
    /// Expiry, then the moment it was set, which breaks ties.
    due: (i64, u64),
    /// Timer and start time, by order of insertion.
    members: BTreeMap<u64, (u64, i64)>,
}

#[derive(Default)]
#[cfg_attr(test, derive(Clone))]
pub(crate) struct TimerLists {
    by_delay: BTreeMap<u32, List>,
    by_expiry: BTreeMap<(i64, u64), u32>,
    place_of_timer: BTreeMap<u64, (u32, u64)>,
    sequence: u64,
}

impl TimerLists {
    /// Puts a timer at the end of its delay's list, moving it if it is there already.
    pub fn insert(&mut self, timer: u64, delay: u32, start: i64) {
        self.unlink(timer);
        self.sequence += 1;
        let sequence = self.sequence;
        let list = self.by_delay.entry(delay).or_insert_with(|| {
            let due = (start + i64::from(delay), sequence);
            self.by_expiry.insert(due, delay);
            List { born: sequence, due, members: BTreeMap::new() }
        });
        list.members.insert(sequence, (timer, start));
        self.place_of_timer.insert(timer, (delay, sequence));
    }

    /// Takes a timer out and leaves its list, even an empty one, in place.
    pub fn unlink(&mut self, timer: u64) {
        if let Some((delay, sequence)) = self.place_of_timer.remove(&timer)
            && let Some(list) = self.by_delay.get_mut(&delay)
        {
            list.members.remove(&sequence);
        }
    }

    pub fn drop_list_if_empty(&mut self, delay: u32) {
        if let Some(list) = self.by_delay.get(&delay)
            && list.members.is_empty()
        {
            self.by_expiry.remove(&list.due);
            self.by_delay.remove(&delay);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_expiry.is_empty()
    }

    pub fn next_expiry(&self) -> Option<i64> {
        self.by_expiry.first_key_value().map(|(due, _)| due.0)
    }

    pub fn due_list(&self, now: i64) -> Option<ListId> {
        let (due, &delay) = self.by_expiry.first_key_value()?;
        let born = self.by_delay[&delay].born;
        (due.0 <= now).then_some(ListId { delay, born })
    }

    /// The list's first timer if it is due. Otherwise the list is done for this pass.
    pub fn due_timer(&mut self, id: ListId, now: i64) -> Option<u64> {
        let list = self.by_delay.get_mut(&id.delay)?;
        if list.born != id.born {
            return None;
        }
        let Some((_, &(timer, start))) = list.members.first_key_value() else {
            self.drop_list_if_empty(id.delay);
            return None;
        };
        let deadline = start + i64::from(id.delay);
        if deadline <= now {
            return Some(timer);
        }
        self.sequence += 1;
        self.by_expiry.remove(&list.due);
        list.due = (deadline, self.sequence);
        self.by_expiry.insert(list.due, id.delay);
        None
    }

    /// Every timer, except those that a pass begun at `pass_began` has yet to run.
    #[cfg_attr(not(feature = "node"), allow(dead_code))]
    pub fn waiting(&self, pass_began: Option<i64>) -> Vec<Moved> {
        let in_pass = |deadline: i64| pass_began.is_some_and(|now| deadline <= now);
        let mut moved = Vec::new();
        for (due, &delay) in &self.by_expiry {
            let span = i64::from(delay);
            for &(timer, start) in self.by_delay[&delay].members.values() {
                if !in_pass(start + span) {
                    let list_start = if in_pass(due.0) { start } else { due.0 - span };
                    moved.push(Moved { timer, start, list_start });
                }
            }
        }
        moved
    }
}

#[cfg(test)]
mod tests;
