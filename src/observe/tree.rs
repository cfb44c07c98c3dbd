//! The facts about a tree of processes, as plain data.

use std::collections::BTreeMap;

use super::findings::{Course, Findings};
use super::kernel::Live;
use super::signals::{Arrival, End, Id, Sender, asks_to_stop};

#[derive(Clone, Default)]
pub struct Member {
    pub pid: u32,
    /// Its pid in a namespace below ours.
    pub inner_pid: Option<u32>,
    /// The one that started it.
    pub parent: Option<Id>,
    /// Its command line, made short.
    pub command: String,
    pub is_node: bool,
    pub is_stopped: bool,
    pub end: Option<End>,
    /// How many members ended before it.
    pub end_order: u64,
    pub arrivals: Vec<Arrival>,
    /// `None` if it has ended.
    pub live: Option<Live>,
    /// What the observer says of its main thread.
    pub findings: Option<Findings>,
    /// And of its workers, by thread.
    pub workers: BTreeMap<u32, Findings>,
    /// Why a Node has no findings.
    pub unobserved: Option<String>,
    /// For each pipe that it waits to read, the members that could write to it.
    pub writers: BTreeMap<i32, Vec<Id>>,
}

impl Member {
    /// Its pid as it knows it.
    pub fn own_pid(&self) -> u32 {
        self.inner_pid.unwrap_or(self.pid)
    }

    pub fn course(&self) -> Course<'_> {
        Course { end: self.end, arrivals: &self.arrivals }
    }

    /// The first signal that asked it to stop.
    pub fn stop(&self) -> Option<&Arrival> {
        self.arrivals.iter().find(|arrival| asks_to_stop(&arrival.signal))
    }

    pub fn arrival(&self, signal: &str) -> Option<&Arrival> {
        self.arrivals.iter().find(|arrival| arrival.signal == signal)
    }

    /// Adds a signal that the tracer has not seen come.
    pub fn assume(&mut self, signal: &str, sender: Option<Sender>) {
        if self.arrival(signal).is_none() {
            let disposition = self.live.as_ref().map(|live| live.disposition(signal));
            self.arrivals.push(Arrival { signal: signal.to_owned(), sender, times: 1, disposition });
        }
    }

    pub fn is_shell(&self) -> bool {
        let program = self.command.split(' ').next().unwrap_or_default();
        matches!(program, "sh" | "ash" | "bash" | "dash" | "ksh" | "zsh") || program.ends_with(".sh")
    }
}

#[derive(Default)]
pub struct Tree {
    /// What the user calls the root.
    pub name: String,
    /// Such as `is still running after 5 s`.
    pub running: String,
    pub members: BTreeMap<Id, Member>,
    /// What could not be seen, and why.
    pub notes: Vec<String>,
    /// Whether all signals and ends are known, or only the present.
    pub is_traced: bool,
}

impl std::ops::Index<Id> for Tree {
    type Output = Member;

    fn index(&self, id: Id) -> &Member {
        &self.members[&id]
    }
}

impl Tree {
    pub fn name_of(&self, id: Id) -> String {
        let Member { command, pid, parent, .. } = &self[id];
        match parent {
            None => self.name.clone(),
            // A cluster's workers have their primary's command line.
            Some(parent) if self[*parent].command == *command => format!("`{command}` (process {pid})"),
            Some(_) => format!("`{command}`"),
        }
    }

    pub fn alive(&self) -> impl Iterator<Item = Id> {
        self.members.iter().filter(|(_, member)| member.live.is_some()).map(|(&id, _)| id)
    }

    pub fn children(&self, parent: Id) -> impl Iterator<Item = Id> {
        let later = self.members.range(parent..);
        later.filter(move |(_, member)| member.parent == Some(parent)).map(|(&id, _)| id)
    }

    /// Its parent first.
    pub fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self[id].parent, |&id| self[id].parent)
    }

    pub fn is_orphan(&self, id: Id) -> bool {
        self[id].parent.is_some_and(|parent| self[parent].live.is_none())
    }
}
