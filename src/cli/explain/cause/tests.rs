//! The faults that no runtime at hand has, as made-up events. `tests/explain.rs` has the real ones.

use serde_json::json;

use super::super::observe::Observation;
use super::super::parting;
use super::*;
use crate::cases::runner::{End, Outcome};

/// Steps with `;` between them. Listeners are for the event last named by `emit` or `for`, at first SIGHUP.
fn timeline(script: &str) -> Timeline {
    let (mut events, mut stdout, mut end) = (Vec::new(), String::new(), End::Exited(0));
    let (mut event, mut ids, mut length) = ("SIGHUP", 0, 0);
    for (step, line) in script.split(';').map(str::trim).zip(1..) {
        let (verb, word) = step.split_once(' ').unwrap_or((step, ""));
        let number = word.parse::<i32>().ok();
        if matches!(verb, "emit" | "for") && !word.is_empty() {
            event = word;
        }
        let mut record = match verb {
            "on" | "once" | "prepend" => {
                (ids, length) = (ids + 1, length + 1);
                let position = if verb == "prepend" { 0 } else { length - 1 };
                json!({"type": "add", "id": ids, "position": position, "once": verb == "once", "same_as": number})
            }
            "off" | "expired" => {
                length -= 1;
                json!({"type": "remove", "id": number, "reason": verb})
            }
            "print" => {
                stdout += &format!("{word}\n");
                json!({"type": "output", "bytes": word.len() + 1})
            }
            "caught" | "default" => json!({"type": "disposition", "signal": event, "to": verb}),
            "throw" => json!({"type": "uncaught", "origin": "uncaughtException", "message": word}),
            "exited" | "killed" => {
                end = if verb == "exited" { End::Exited(number.unwrap()) } else { End::Signaled(1) };
                continue;
            }
            _ => {
                json!({"type": verb, "id": number, "value": number, "pid": 7, "code": number, "reason": word})
            }
        };
        record["event"] = event.into();
        record["site"] = format!("app.js:{line}").into();
        events.push(serde_json::from_value(record).unwrap());
    }
    let outcome = Outcome { end, stdout: stdout.into(), ..Outcome::default() };
    let run = Observation { outcome, events, faithful: true, cut_short: false };
    Timeline::new(&run, true, |site| Some(site.to_owned()))
}

/// After the steps of `shared`, Node and the subject each take their own.
#[track_caller]
fn derives(shared: &str, node: &str, subject: &str, kind: &str, words: &str) {
    let timelines = Both { subject, node }.map(|own| timeline(&format!("{shared}; {own}")));
    let cause = derive("procstate", timelines.as_ref(), parting::find(timelines.as_ref()).unwrap());
    assert!(cause.kind == kind && cause.sentence.contains(words), "{cause:?}");
}

#[test]
fn a_once_entry_left_behind_is_blamed_rather_than_the_signal_that_it_swallows() {
    derives(
        "once; on; emit",
        "expired 1; call 1; call 2; off 2; killed",
        "call 1; call 2; off 2; emit; print swallowed",
        "registration-left-behind",
        "once registration #1 (app.js:1) of SIGHUP expired here",
    );
}

#[test]
fn edits_that_differ_are_named() {
    let (both, first) = ("emit; call 1; call 2", "emit; call 1");
    derives("on", &format!("prepend; {first}"), "on; emit; call 2", "registration-misplaced", "at place 1");
    derives("on; on", both, &format!("off 2; {first}"), "registration-lost", "#2 (app.js:2)");
    derives("on", &format!("on; {both}"), first, "registration-not-stored", "#2 (app.js:2)");
    derives("on", first, &format!("on; {both}"), "registration-added", "#2");
}

#[test]
fn an_edit_that_changes_nothing_is_no_parting() {
    let timelines = Both { subject: "off 1; emit; call 2", node: "off 2; emit; call 1" };
    let timelines = timelines.map(|own| timeline(&format!("on; on 1; {own}")));
    assert_eq!(parting::find(timelines.as_ref()), None);
}

#[test]
fn calls_that_differ_are_named() {
    let removed = "on; on; on; emit; call 1; off 2";
    derives(removed, "call 2; call 3", "call 3", "wrong-listener-called", "its removal at app.js:6");
    derives("on; on; emit; call 1", "call 2", "print next", "listener-skipped", "#2 (app.js:2)");
    derives("on; emit; call 1; on", "emitted", "call 2", "listener-called-wrongly", "not in the list when");
    let spent = "on; once; emit; call 1; expired 2; call 2; emit; call 1";
    derives(spent, "emitted", "call 2", "listener-called-wrongly", "already had its one call");
}

#[test]
fn a_checkpoint_between_listeners_is_named() {
    let (node, subject) = ("call 2; emitted; print tick", "print tick; call 2");
    derives("on; on; emit; call 1", node, subject, "job-between-listeners", "\"tick\" at app.js:7");
}

#[test]
fn deliveries_that_differ_are_named() {
    derives("on", "emit; call 1", "drop disarmed", "delivery-lost", "dropped it (disarmed)");
    derives("on", "emit; call 1; print a", "print a; emit; call 1", "delivery-late", "only later");
    derives("on", "print a; emit; call 1", "emit; call 1; print a", "delivery-early", "only later");
    derives(
        "caught; on; off 1",
        "default; killed",
        "print alive",
        "signal-killed",
        "still catches it, with no",
    );
}

#[test]
fn endings_that_differ_are_named() {
    derives("print a", "exit-code 5; exited 5", "exited 0", "exit-code-lost", "5 at app.js:2");
    derives("print a", "exited 13", "exited 0", "unsettled-await", "top-level await");
    derives("print a", "throw boom; exited 1", "print b", "throw-passed-over", "\"boom\" at app.js:2");
    derives("print a", "print b", "throw boom; exited 1", "extra-throw", "\"boom\"");
    derives("spawn", "reap 3; print 3", "reap 0; print 0", "child-status", "on Node code 3");
}

#[test]
fn a_cause_that_the_events_do_not_show_is_not_invented() {
    derives("on", "print a; print b", "print b; print a", "unknown", "jobs ran in another order");
    derives("on; exit-code 2", "print a; exited 2", "print b; exited 2", "unknown", "cannot be derived");
}
