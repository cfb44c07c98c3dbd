//! A running process that may be to blame: what it waits for, and what else holds it.

use super::words::Cause;
use crate::observe::findings::{Activity, Findings, Holding};
use crate::observe::signals::{Id, ROOT};
use crate::observe::tree::{Member, Tree};

/// How good an answer is, the best last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Waits,
    Package,
    /// No more is known than what the kernel says.
    Unobserved,
    HoldsPipe,
    OwnLine,
    Signal,
    Stuck,
}

pub struct Blame {
    pub rank: Rank,
    pub cause: Cause,
}

/// A running member, and the start of a sentence about it.
pub struct Suspect<'a> {
    pub tree: &'a Tree,
    pub id: Id,
    pub member: &'a Member,
    pub state: String,
    /// The running members that it waits for.
    pub awaited: Vec<Id>,
}

impl<'a> Suspect<'a> {
    pub fn new(tree: &'a Tree, id: Id) -> Self {
        let member = &tree[id];
        let state = match tree[ROOT].live {
            Some(_) => format!("{} {}", tree.name_of(id), tree.running),
            None => format!("{} ended, but {} is still running", tree.name, tree.name_of(id)),
        };
        let answer =
            member.findings.as_ref().filter(|findings| findings.main_thread == Some(Activity::Answering));
        // A native child has no id, and a child that is unreferenced no holder.
        let holds = |child: &Member| {
            answer.is_none_or(|findings| {
                let mut holders =
                    member.workers.values().chain([findings]).flat_map(|thread| &thread.holders);
                holders.any(|holder| {
                    holder.kind == "child" && (holder.ids.is_empty() || holder.ids.contains(&child.own_pid()))
                })
            })
        };
        let children = tree.children(id).filter(|&child| tree[child].live.is_some() && holds(&tree[child]));
        let writers = member
            .writers
            .values()
            .flatten()
            .copied()
            .filter(|&writer| !tree.ancestors(id).any(|ancestor| ancestor == writer));
        Self { tree, id, member, state, awaited: children.chain(writers).collect() }
    }

    pub fn blame(&self, rank: Rank, kind: &'static str, rest: impl std::fmt::Display) -> Blame {
        Blame { rank, cause: Cause::new(self.tree, self.id, kind, format!("{}{rest}.", self.state)) }
    }

    pub fn findings(&self) -> Option<&'a Findings> {
        self.member.findings.as_ref()
    }

    /// What holds it other than processes that it waits for, the best first, each in words and with whether it is the program's own.
    pub fn holders(&self) -> Vec<(String, bool)> {
        let is_written_to = |fd: &u32| {
            self.member
                .writers
                .get(&fd.cast_signed())
                .is_some_and(|writers| writers.iter().any(|id| self.awaited.contains(id)))
        };
        let only_waits = |holder: &Holding| match holder.kind.as_str() {
            "child" => !self.awaited.is_empty(),
            "pipe" => holder.ids.iter().any(is_written_to),
            "worker" => holder.ids.iter().any(|thread| {
                self.member.workers.get(thread).is_some_and(|worker| !worker.holders.is_empty())
            }),
            _ => false,
        };
        let threads = self
            .findings()
            .into_iter()
            .map(|main| (main, ""))
            .chain(self.member.workers.values().map(|worker| (worker, ", in a worker thread")));
        let holders =
            threads.flat_map(|(thread, suffix)| thread.holders.iter().map(move |holder| (holder, suffix)));
        let mut holders: Vec<_> = holders.filter(|(holder, _)| !only_waits(holder)).collect();
        holders.sort_by_key(|(holder, _)| (!holder.is_own(), holder.kind == "channel"));
        holders
            .into_iter()
            .map(|(holder, suffix)| (format!("{}{suffix}", holder.words), holder.is_own()))
            .collect()
    }
}
