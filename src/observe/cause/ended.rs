//! Why a command ended. The blame goes down from a launcher to the child whose end it only repeats.

use super::words::{Cause, from, from_place, route, some_of};
use crate::observe::findings::{EndedBy, Findings};
use crate::observe::signals::{End, Id, ROOT, Sender, asks_to_stop};
use crate::observe::story::Ender;
use crate::observe::trace::place::Place;
use crate::observe::trace::wording::{optional, quoted};
use crate::observe::tree::{Member, Tree};

const UNSETTLED_AWAIT: End = End::Exited(13);
/// What errors say when code uses a thing too early.
const NOT_MADE_YET: [&str; 4] = ["undefined", "null", "before initialization", "Server is not running"];

/// `survivor` says why a part of the tree still runs.
pub fn blame(tree: &Tree, survivor: Option<Cause>) -> Cause {
    let id = culprit(tree, ROOT);
    let cause = describe(tree, id);
    // An ending of the program's own making comes before what it left behind, unless only a signal was lost by it.
    let comes_first = |survivor: &Cause| match (&tree[id].findings, cause.kind) {
        (_, "uncaught") => true,
        (Some(findings), "exit-call") => {
            let has_cut_off =
                cause.cure.is_some() || !findings.holders.is_empty() || !findings.unfinished.is_empty();
            findings.has_own_lines && (has_cut_off || survivor.kind != "signal-not-passed-on")
        }
        _ => false,
    };
    match survivor {
        Some(survivor) if comes_first(&survivor) => cause,
        Some(survivor) if matches!(survivor.kind, "held" | "unobserved") => {
            Cause { kind: "left-running", ..survivor }.with([cause.sentence])
        }
        Some(survivor) => survivor,
        None => {
            let passed = tree[id].stop().filter(|_| id != ROOT).map(|stop| route(tree, id, &stop.signal));
            let outcome =
                tree[ROOT].end.filter(|_| id != ROOT).map(|end| format!("Then {} {end}.", tree.name));
            cause.with(passed.into_iter().flatten()).with(outcome)
        }
    }
}

fn culprit(tree: &Tree, id: Id) -> Id {
    let member = &tree[id];
    let is_launcher = member.findings.as_ref().is_none_or(|findings| {
        !findings.has_own_lines
            && !matches!(findings.ended_by, Some(EndedBy::Program(Ender::Uncaught { .. })))
    });
    let status = member.end.map_or(0, End::status);
    let repeats = |child: &Member| {
        // One that died of another's signal did not wait for its child.
        let was_killed = matches!(member.end, Some(End::Signaled(_))) && child.end != member.end;
        child.end.is_some_and(|end| (end.status() == 0) == (status == 0))
            && child.end_order < member.end_order
            && !was_killed
    };
    let child = tree
        .children(id)
        .filter(|&child| tree[child].end.is_some())
        .max_by_key(|&child| tree[child].end_order);
    let found = child.filter(|&child| is_launcher && repeats(&tree[child])).map(|child| culprit(tree, child));
    // Of a success, only the program's own code has more to tell.
    let tells_more = |found: &Id| {
        tree[*found].findings.as_ref().map_or(status != 0, |findings| {
            status != 0
                || findings.has_own_lines
                || tree[*found].stop().is_some()
                || member.findings.is_none()
        })
    };
    found.filter(tells_more).unwrap_or(id)
}

fn describe(tree: &Tree, id: Id) -> Cause {
    let member = &tree[id];
    let state =
        format!("{} {}", tree.name_of(id), member.end.map_or("ended".to_owned(), |end| end.to_string()));
    let say = |kind, rest: String| Cause::new(tree, id, kind, format!("{state}{rest}."));
    let of_kernel = Findings::of_kernel(member.course());
    let findings = member.findings.as_ref().unwrap_or(&of_kernel);
    let heard = findings.signals.last().map(|heard| &heard.signal);
    let after = optional(" after ", heard);
    match &findings.ended_by {
        Some(EndedBy::Program(Ender::ExitCall { function, place, via })) => {
            let who = place.as_ref().map_or("the program".to_owned(), Place::to_string);
            let via = optional(", used at ", via.as_ref().map(|via| format!("{via},")));
            let requests = findings
                .connections
                .iter()
                .filter(|connection| connection.method.is_some() || connection.state == "partial-request");
            let requests = some_of(requests.map(|request| request.words()), 3);
            let is_clean = findings.unfinished.is_empty() && findings.holders.is_empty();
            let cut = if is_clean { "" } else { ", before the clean-up was done" };
            let cause = say("exit-call", format!(": {who}{via} called process.{function}{after}{cut}"));
            if requests.is_empty() {
                return cause;
            }
            let cure =
                "exit only in the callback of `server.close`, which waits for the requests in progress";
            cause.with([format!("That cut off {requests}.")]).cured_by(cure)
        }
        Some(EndedBy::Program(Ender::Uncaught { origin, message, place })) => {
            let what =
                if origin == "unhandledRejection" { "handled the rejection" } else { "caught the error" };
            let cause = say(
                "uncaught",
                format!(
                    ": nothing {what} {}{}{after}",
                    quoted(message.as_bytes()),
                    from_place(place.as_ref())
                ),
            );
            match heard.filter(|signal| asks_to_stop(signal)) {
                Some(signal) if NOT_MADE_YET.iter().any(|words| message.contains(words)) => cause.cured_by(format_args!(
                    "have the {signal} listener use only what start-up has made so far, or add it once all is made"
                )),
                Some(signal) => cause.cured_by(format_args!("catch errors in the {signal} listener and in what it begins")),
                None => cause,
            }
        }
        Some(EndedBy::Program(Ender::EmptyLoop)) => {
            let is_set = findings.exit_code.as_ref().is_some_and(|code| code.place.is_some());
            let unsettled = member.end == Some(UNSETTLED_AWAIT) && !is_set;
            let meanwhile = if unsettled { ", though a top-level await had not settled" } else { "" };
            say("empty-loop", format!(": nothing held the event loop any more{after}{meanwhile}"))
        }
        Some(EndedBy::Signal { place: Some(place), signal, .. })
            if findings.misspelt.iter().all(|listener| listener.meant != signal) =>
        {
            say("signal", format!(", which {place} raised"))
        }
        Some(EndedBy::Signal { signal, sender, .. }) => {
            let origin = sender
                .as_ref()
                .map_or(". Its sender is not known".to_owned(), |sender| from(signal, Some(sender)));
            if let Some(listener) = findings.misspelt.iter().find(|listener| listener.meant == signal) {
                let cause = say(
                    "misspelt-listener",
                    format!("{}: {}", from(signal, sender.as_ref()), listener.words()),
                );
                return cause.cured_by(format_args!("write \"{signal}\""));
            }
            let cause = say("signal", origin);
            let is_service = member.findings.is_none() || findings.has_listened;
            if !is_service || !asks_to_stop(signal) || heard.is_some() || *sender == Some(Sender::Itself) {
                return cause;
            }
            let cause = cause.with([format!("It had no listener for {signal}, so it ended at once.")]);
            cause.cured_by(format_args!(
                "listen for {signal}, stop taking work, and end once the work in progress is done"
            ))
        }
        None if member.findings.is_some() => {
            say("unknown", ", and went around the exit sequence, as process.execve or _exit does".to_owned())
        }
        None if member.is_node => say("unobserved", String::new()),
        None => say(
            "unobserved",
            ". It is not Node and has no procstate in it, so no more can be said".to_owned(),
        ),
    }
}
