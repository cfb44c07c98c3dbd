//! Why a tree is still running. The blame goes down from each process to those that it only waits for.

use std::collections::BTreeSet;

use super::signalled;
use super::suspect::{Blame, Rank, Suspect};
use super::words::{Cause, from_place, route, some_of};
use crate::observe::findings::{Activity, Call};
use crate::observe::kernel::Doing;
use crate::observe::signals::{Id, ROOT};
use crate::observe::trace::wording::optional;
use crate::observe::tree::Tree;

/// `None` if nothing runs.
pub fn blame_tree(tree: &Tree) -> Option<Cause> {
    let is_top = |&id: &Id| id == ROOT || (tree[ROOT].live.is_none() && tree.is_orphan(id));
    let mut seen = BTreeSet::new();
    best(tree.alive().filter(is_top).filter_map(|id| blame(tree, id, &mut seen))).map(|blame| blame.cause)
}

/// The first of the best.
fn best(blames: impl Iterator<Item = Blame>) -> Option<Blame> {
    blames.reduce(|best, next| if next.rank > best.rank { next } else { best })
}

fn blame(tree: &Tree, id: Id, seen: &mut BTreeSet<Id>) -> Option<Blame> {
    if !seen.insert(id) {
        return None;
    }
    let suspect = Suspect::new(tree, id);
    let below = best(suspect.awaited.iter().filter_map(|&other| {
        let blame = blame(tree, other, seen)?;
        Some(if tree.is_orphan(other) { suspect.waits_for_orphan(other, blame) } else { blame })
    }));
    let own = suspect
        .stuck()
        .or_else(|| suspect.closing())
        .or_else(|| signalled::blame(&suspect, below.as_ref()))
        .unwrap_or_else(|| suspect.held());
    let Some(mut below) = below else { return Some(own) };
    // Of a child that is not Node, the line that started it says most.
    let has_line = suspect.member.findings.as_ref().is_some_and(|findings| {
        findings.waits_at.is_some()
            || findings.holders.iter().any(|holder| holder.kind == "child" && holder.is_own())
    });
    if own.rank > below.rank
        || (own.rank == below.rank && own.rank >= Rank::OwnLine)
        || (below.rank == Rank::Unobserved && has_line)
    {
        return Some(own);
    }
    if id == ROOT && below.cause.kind != "signal-not-passed-on" {
        below.cause.details.push(format!("{} waits for it.", tree.name));
    }
    Some(below)
}

impl Suspect<'_> {
    fn stuck(&self) -> Option<Blame> {
        let findings = self.findings();
        let stuck = |what: String| {
            Some(self.blame(
                Rank::Stuck,
                "loop-stuck",
                format_args!(", and does not get back to its event loop: {what}"),
            ))
        };
        match findings.and_then(|findings| findings.main_thread) {
            None if self.member.live.as_ref()?.doing == Doing::Stopped => {
                Some(self.blame(Rank::Stuck, "loop-stuck", ": a signal has stopped it"))
            }
            Some(Activity::Stopped) => stuck("a signal has stopped it".to_owned()),
            Some(Activity::Computing) => stuck(format!("it is busy computing{}", position(&findings?.stack))),
            Some(Activity::Blocked) if self.awaited.is_empty() || !findings?.undelivered.is_empty() => {
                stuck(self.synchronous_wait())
            }
            _ => {
                let worker = self
                    .member
                    .workers
                    .values()
                    .find(|worker| worker.main_thread == Some(Activity::Computing))?;
                let rest = format_args!(
                    ": a worker thread does not get back to its event loop{}",
                    position(&worker.stack)
                );
                Some(self.blame(Rank::Stuck, "loop-stuck", rest))
            }
        }
    }

    fn synchronous_wait(&self) -> String {
        let findings = self.findings();
        let place = optional(
            " at ",
            findings.and_then(|findings| findings.waits_at.as_ref()).map(ToString::to_string),
        );
        let awaited =
            optional(", for ", Some(some_of(self.awaited.iter().map(|&id| self.tree.name_of(id)), 2)));
        format!(
            "it waits in a synchronous call{place}{}{awaited}",
            position(findings.map_or(&[], |findings| &findings.stack))
        )
    }

    fn closing(&self) -> Option<Blame> {
        let connections: Vec<_> =
            self.findings()?.connections.iter().filter(|connection| connection.closing).collect();
        let server = from_place(connections.first()?.server.as_ref());
        let mut awaited: Vec<_> =
            connections.iter().map(|connection| (connection.method.is_none(), connection.words())).collect();
        awaited.sort_by_key(|&(is_no_request, _)| is_no_request);
        let awaited = some_of(awaited.into_iter().map(|(_, words)| words), 3);
        let rank = if self.member.stop().is_some() { Rank::Signal } else { Rank::OwnLine };
        let mut blame = self.blame(
            rank,
            "closing-server",
            format_args!(": the server{server} is closing, and waits for {awaited}"),
        );
        blame.cause = blame.cause.cured_by(
            match connections.iter().map(|connection| connection.state.as_str()).collect::<BTreeSet<_>>() {
                states if states.contains("open") => {
                    "keep track of the sockets, and end each one when the server closes"
                }
                states if states.contains("request") => {
                    "answer each request, or call `server.closeAllConnections()` at a deadline"
                }
                _ => "call `server.closeAllConnections()` once the last request has its answer",
            },
        );
        Some(blame)
    }

    fn held(&self) -> Blame {
        let Some(findings) = self.findings() else {
            let doing = self.member.live.as_ref().map_or(String::new(), |live| live.words());
            let rank = if self.awaited.is_empty() { Rank::Unobserved } else { Rank::Waits };
            return self.blame(rank, "unobserved", format_args!(": it {doing}"));
        };
        if findings.main_thread == Some(Activity::Blocked) {
            return self.blame(
                Rank::Waits,
                "loop-stuck",
                format_args!(", and does not get back to its event loop: {}", self.synchronous_wait()),
            );
        }
        let holders = self.holders();
        let (rank, first) = match (holders.first(), findings.holders.first()) {
            (Some((words, true)), _) => (Rank::OwnLine, words),
            (_, Some(first)) if first.is_own() => (Rank::Waits, &first.words),
            (Some((words, false)), _) => (Rank::Package, words),
            (None, Some(first)) => (Rank::Waits, &first.words),
            (None, None) => {
                return self.blame(
                    Rank::Package,
                    "held",
                    ", held by something that Node does not list, such as an addon's handle",
                );
            }
        };
        let others = if holders.len().max(findings.holders.len()) > 1 { ", among others" } else { "" };
        self.blame(rank, "held", format_args!(", held by {first}{others}"))
    }

    /// The orphan holds a pipe that this reads. `blame` says why it runs on.
    fn waits_for_orphan(&self, orphan: Id, blame: Blame) -> Blame {
        if blame.rank >= Rank::Signal {
            return blame;
        }
        let holds = |fd: &u32| {
            self.member.writers.get(&fd.cast_signed()).is_some_and(|writers| writers.contains(&orphan))
        };
        let findings = self.findings();
        let pipe = findings.and_then(|findings| {
            findings.holders.iter().find(|holder| holder.kind == "pipe" && holder.ids.iter().any(holds))
        });
        let place = pipe
            .and_then(|pipe| pipe.place.as_ref())
            .or(findings.and_then(|findings| findings.waits_at.as_ref()));
        let outcome = if pipe.is_some() { "`close` never comes" } else { "its reader goes on waiting" };
        let rest = format_args!(", and holds the other end of a pipe{}, so {outcome}", from_place(place));
        let cause = Suspect::new(self.tree, orphan).blame(Rank::HoldsPipe, "pipe-held", rest).cause;
        let parent = self.tree[orphan].parent.filter(|_| self.tree.is_traced);
        let parent = parent.map(|parent| format!("{} started it, and has ended.", self.tree.name_of(parent)));
        let passed = self.tree[orphan].stop().map(|stop| route(self.tree, orphan, &stop.signal));
        let cause = cause.with(parent).with(passed.into_iter().flatten());
        Blame {
            rank: blame.rank.max(Rank::HoldsPipe),
            cause: cause
                .cured_by("end that process, or send its output elsewhere, as with `>/dev/null 2>&1`"),
        }
    }
}

/// Such as ` in step at a.js:1, called from drain at a.js:3`. The loop itself may be in either.
fn position(stack: &[Call]) -> String {
    let own: Vec<_> = stack.iter().skip(1).filter(|call| call.place.package.is_none()).take(1).collect();
    let words = |call: &Call| {
        call.function.as_ref().map_or(call.place.to_string(), |name| format!("{name} at {}", call.place))
    };
    let Some(innermost) = stack.first() else { return String::new() };
    let link = if innermost.function.is_some() { "in" } else { "at" };
    format!(" {link} {}{}", words(innermost), optional(", called from ", own.first().map(|call| words(call))))
}
