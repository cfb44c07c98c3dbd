//! Why a process runs on though it, or the one that started it, was asked to stop.

use super::suspect::{Blame, Rank, Suspect};
use super::words::{Cause, route, some_of};
use crate::observe::signals::{Arrival, Disposition, End, Id, ROOT};
use crate::observe::story::{Heard, Turn};
use crate::observe::tree::Tree;

const USE_EXEC: &str = "start the script with `exec`, or run node directly";

/// `None` if no signal is to blame, or if the suspect has done its part. `below` is the blame of those that it waits for.
pub fn blame(suspect: &Suspect<'_>, below: Option<&Blame>) -> Option<Blame> {
    let Some(stop) = suspect.member.stop() else { return left_behind(suspect) };
    let tree = suspect.tree;
    if suspect.awaited.iter().any(|&id| tree[id].stop().is_some() || dropper(tree, id).is_some()) {
        return None;
    }
    let heard = suspect
        .findings()
        .and_then(|findings| findings.signals.iter().find(|heard| heard.signal == stop.signal));
    let cause = match heard {
        Some(heard) => after_listeners(suspect, heard, below),
        None => unheard(suspect, stop)?,
    };
    Some(Blame { rank: Rank::Signal, cause: cause.with(route(tree, suspect.id, &stop.signal)) })
}

/// The nearest ancestor that was asked to stop and has ended, if all in between have ended too.
fn dropper(tree: &Tree, id: Id) -> Option<(Id, &Arrival)> {
    let mut ended = tree.ancestors(id).take_while(|&ancestor| tree[ancestor].live.is_none());
    ended.find_map(|ancestor| Some((ancestor, tree[ancestor].stop()?)))
}

fn left_behind(suspect: &Suspect<'_>) -> Option<Blame> {
    let tree = suspect.tree;
    // The one to name is at the bottom of those that were left behind.
    let top = [suspect.id]
        .into_iter()
        .chain(tree.ancestors(suspect.id))
        .take_while(|&id| tree[id].live.is_some() && tree[id].stop().is_none())
        .last()?;
    let (dropper, Arrival { signal, .. }) = dropper(tree, top)?;
    if !suspect.awaited.is_empty() && !suspect.holders().iter().any(|&(_, is_own)| is_own) {
        return None;
    }
    let cause = suspect
        .blame(Rank::Signal, "signal-not-passed-on", format_args!(": {signal} never reached it"))
        .cause;
    let cause = cause.with(route(tree, dropper, signal));
    let is_unknown = !tree.is_traced && dropper == ROOT;
    let cause = match tree[dropper].end {
        _ if tree[dropper].is_shell() || is_unknown => cause.cured_by(USE_EXEC),
        Some(End::Signaled(_)) => {
            cause.cured_by(format_args!("have {} listen for {signal}, and pass it on", tree.name_of(dropper)))
        }
        _ => cause.cured_by(format_args!("have {} pass {signal} on before it ends", tree.name_of(dropper))),
    };
    Some(Blame { rank: Rank::Signal, cause })
}

/// No listener of Node's has run for it.
fn unheard(suspect: &Suspect<'_>, Arrival { signal, disposition, .. }: &Arrival) -> Option<Cause> {
    let (member, live) = (suspect.member, suspect.member.live.as_ref()?);
    let say = |kind, rest: String| suspect.blame(Rank::Signal, kind, rest).cause;
    let children = some_of(suspect.awaited.iter().map(|&id| suspect.tree.name_of(id)), 2);
    // Node's own handler gives way to the default action, so the present counts.
    let disposition = if live.pending.contains(signal) {
        Disposition::Blocked
    } else {
        disposition.filter(|_| !member.is_node).unwrap_or(live.disposition(signal))
    };
    let disposition =
        if suspect.findings().is_some() && disposition == Disposition::Caught && member.own_pid() == 1 {
            Disposition::Default
        } else {
            disposition
        };
    let (kind, deed, cure) = match disposition {
        Disposition::Default if member.own_pid() == 1 => {
            let cause = say(
                "pid1-no-listener",
                format!(": it is PID 1 and has no listener for {signal}, so the kernel drops the signal"),
            );
            return Some(match suspect.awaited[..] {
                [_, ..] if member.is_shell() => {
                    cause.with([format!("So it never reached {children}.")]).cured_by(USE_EXEC)
                }
                _ => cause.cured_by(format_args!(
                    "listen for {signal}, or start it under an init such as `tini` or `docker run --init`"
                )),
            });
        }
        Disposition::Default => return None,
        Disposition::Ignored => (
            "signal-ignored",
            "ignores",
            format!("stop ignoring {signal}, or send the signal that it stops on"),
        ),
        Disposition::Blocked if live.pending.contains(signal) => {
            ("signal-blocked", "blocks", format!("unblock {signal}, or take it with `sigwait`"))
        }
        Disposition::Blocked | Disposition::Caught => (
            "signal-caught",
            "caught",
            format!("end the process once its handler for {signal} has done its work"),
        ),
    };
    if children.is_empty() {
        return Some(say(kind, format!(": it {deed} {signal}; it {}", live.words())).cured_by(cure));
    }
    let cause = say("signal-not-passed-on", format!(": it {deed} {signal}, which never reached {children}"));
    Some(if member.is_shell() {
        cause.cured_by(USE_EXEC)
    } else {
        cause.cured_by(format_args!("have it pass {signal} on"))
    })
}

fn after_listeners(
    suspect: &Suspect<'_>,
    Heard { signal, listeners, .. }: &Heard,
    below: Option<&Blame>,
) -> Cause {
    let say = |kind, rest: String| suspect.blame(Rank::Signal, kind, rest).cause;
    let origins = |turns: &[&Turn]| some_of(turns.iter().map(|turn| turn.listener.origin()), 3);
    // One that counts would have ended the process had it been alone, so any other is the reason.
    let (polite, mut others): (Vec<_>, Vec<_>) =
        listeners.iter().partition(|turn| turn.counted_listeners || turn.raised_again);
    others.sort_by_key(|turn| turn.listener.place.as_ref().is_none_or(|place| place.package.is_some()));
    let culprits = match (&polite[..], &others[..]) {
        ([], []) => {
            return say("signal-swallowed", format!(": {signal} was caught, though it had no listener"));
        }
        ([_, _, ..], []) => {
            let rest = format!(
                ": at {signal}, {} each saw another listener, and left the ending to it",
                origins(&polite)
            );
            return say("signal-left-to-others", rest)
                .cured_by(format_args!("end the process from a {signal} listener of your own"));
        }
        (culprits, []) | (_, culprits) => culprits,
    };
    let went = format!(
        "{signal} went to {} from {}",
        if culprits.len() > 1 { "listeners" } else { "a listener" },
        origins(culprits)
    );
    let holders = suspect.holders();
    let has_closed = suspect.findings().is_some_and(|findings| findings.closed_at.is_some());
    match (holders.first(), below) {
        // It may have told its child by other means, so both are named.
        (first, Some(Blame { cause, .. })) if first.is_none_or(|&(_, is_own)| !is_own) && !has_closed => {
            let sentence = format!(
                "{}; in {}, {went}, which did not pass it on.",
                cause.sentence.trim_end_matches('.'),
                suspect.tree.name_of(suspect.id)
            );
            let cause = Cause { kind: "signal-not-passed-on", sentence, ..cause.clone() };
            cause.cured_by(format_args!("pass {signal} on to the child, or have it release what holds it"))
        }
        (Some((holder, _)), _) if has_closed => {
            let cause = say("held", format!(", held by {holder}, after {went}"));
            cause.cured_by("clear or close that in the listener too, or `unref` it")
        }
        (None, Some(Blame { cause, .. })) => {
            cause.clone().cured_by(format_args!("pass {signal} on to that process"))
        }
        (first, _) => {
            let in_worker = first.filter(|(holder, _)| holder.ends_with("worker thread"));
            let held = in_worker.map_or(String::new(), |(holder, _)| format!(", and it is held by {holder}"));
            let cause = say("signal-swallowed", format!(": {went}, which did not end it{held}"));
            let holder = first.map_or("what holds the loop", |(holder, _)| holder);
            cause.cured_by(format_args!("have the listener end the process, or release {holder}"))
        }
    }
}
