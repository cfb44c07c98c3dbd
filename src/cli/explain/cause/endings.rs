//! Causes in how a process or a child ended.

use super::rule::{Cause, Side, at, cause};
use crate::cases::runner::End;
use crate::cli::explain::parting::Both;
use crate::cli::explain::timeline::{Step, events};
use crate::observe::trace::record::Kind;
use crate::observe::trace::wording::quoted;
use crate::observe::trace::wording::{child_ending, optional};

const UNSETTLED_AWAIT: i32 = 13;

/// The status that the side ends with here, or the code that it gives to exit listeners.
fn code(side: Side) -> Option<i32> {
    match side.step() {
        Step::End(End::Exited(status)) => Some(*status),
        Step::Event(Kind::Emit { event, code }) if event == "exit" || event == "beforeExit" => {
            code.map(|code| code as i32)
        }
        _ => None,
    }
}

fn ends(side: Side) -> Option<String> {
    match side.step() {
        Step::End(end) => Some(end.to_string()),
        Step::Event(Kind::Emit { event, .. }) => {
            Some(format!("gave {} to the {event} listeners", code(side)?))
        }
        _ => None,
    }
}

fn writes<'a>(
    steps: impl Iterator<Item = &'a Kind>,
) -> impl Iterator<Item = (Option<f64>, &'a Option<String>)> {
    steps.filter_map(|step| match step {
        Kind::ExitCode { value, site, .. } => Some((*value, site)),
        _ => None,
    })
}

/// Such as `"boom" at app.ts:3:9`, for each error that nothing caught.
fn throws<'a>(steps: impl Iterator<Item = &'a Kind>) -> impl Iterator<Item = String> {
    steps.filter_map(|step| match step {
        Kind::Uncaught { message, site, .. } if message.is_empty() => Some(format!("an error{}", at(site))),
        Kind::Uncaught { message, site, .. } => {
            Some(format!("the error {}{}", quoted(message.as_bytes()), at(site)))
        }
        _ => None,
    })
}

pub fn refused_code(sides: Both<Side>) -> Option<Cause> {
    let site = sides.node.before().rev().find_map(|step| match step {
        Kind::ExitRefused { site } => Some(site),
        _ => None,
    })?;
    let counts = sides.map(|side| writes(side.before()).count());
    let value = writes(sides.subject.before()).last().filter(|_| counts.subject > counts.node)?.0?;
    cause(
        "exit-code-not-refused",
        format!(
            "On Node process.exit({value}){} throws, as that is no valid code, and the program goes on, \
             but {} took the code and exited.",
            at(site),
            sides.subject.name
        ),
    )
}

pub fn throw_in_exit_listener(Both { subject, node }: Both<Side>) -> Option<Cause> {
    let emit = node.last_emit().filter(|emit| emit.event == "exit" && !emit.is_over())?;
    let error = throws(events(emit.since)).next()?;
    cause(
        "throw-in-exit-listener",
        format!(
            "During the exit event {} threw {error}; Node then ends with the code that was set, or else 1, \
             so with {}, but {} {}.",
            node.name_of("exit", emit.calls().last()?),
            code(node)?,
            subject.name,
            ends(subject)?
        ),
    )
}

pub fn unsettled_await(Both { subject, node }: Both<Side>) -> Option<Cause> {
    (code(node)? == UNSETTLED_AWAIT
        && writes(node.before()).all(|(value, _)| value != Some(UNSETTLED_AWAIT.into())))
    .then_some(())?;
    cause(
        "unsettled-await",
        format!(
            "The program never set 13: that is Node's code for a top-level await that cannot settle, but {} {}.",
            subject.name,
            ends(subject)?
        ),
    )
}

pub fn lost_code(Both { subject, node }: Both<Side>) -> Option<Cause> {
    let (value, site) = writes(node.before()).last()?;
    let kept = |code: i32| code as u8 == value.unwrap_or(0.0) as i32 as u8;
    let by_crash = site.is_none() && throws(node.before()).next().is_some();
    (kept(code(node)?) && code(subject)? != code(node)? && !by_crash).then_some(())?;
    let write = value.map_or("unset".to_owned(), |value| format!("set to {value}"));
    let in_listener =
        node.last_emit().filter(|emit| emit.event == "exit" && writes(events(emit.since)).count() > 0);
    let writer = in_listener.map(|_| ", during the exit event").unwrap_or_default();
    let fate =
        if writes(subject.before()).any(|(seen, _)| seen == value) { "ignored" } else { "has no record of" };
    cause(
        "exit-code-lost",
        format!(
            "The exit code was last {write}{}{writer}, and Node goes by that, but {} {fate} the write and {}.",
            at(site),
            subject.name,
            ends(subject)?
        ),
    )
}

pub fn stray_code(Both { subject, node }: Both<Side>) -> Option<Cause> {
    let (value, site) = writes(subject.before()).last()?;
    let (value, ours, theirs) = (value? as i32, code(subject)?, code(node)?);
    let on_node_too = writes(node.before()).any(|(seen, _)| seen == Some(value.into()));
    (ours as u8 == value as u8 && ours != theirs && site.is_some() && !on_node_too).then_some(())?;
    cause(
        "exit-code-stray",
        format!(
            "On {} the exit code was set to {value}{}, a write that Node never makes, and Node {}.",
            subject.name,
            at(site),
            ends(node)?
        ),
    )
}

pub fn no_exit_event(Both { subject, node }: Both<Side>) -> Option<Cause> {
    let (Some(Kind::Emit { event, .. }), Step::End(end @ End::Exited(_))) = (node.event(), subject.step())
    else {
        return None;
    };
    code(node)?;
    let after = throws(node.before())
        .last()
        .map_or("At the end".to_owned(), |error| format!("When nothing handles {error}"));
    cause(
        "no-exit-event",
        format!(
            "{after}, Node emits {event} and calls {}, but {} {end} without calling any {event} listener.",
            node.name_of(event, *node.list(event).first()?),
            subject.name
        ),
    )
}

pub fn unlike_throws(sides: Both<Side>) -> Option<Cause> {
    let Both { subject, node } = sides;
    let first_did = |side: Side| match side.step() {
        Step::Line { text, .. } => format!("first ran the code that prints {}", quoted(text)),
        _ => "first ran more of the program".to_owned(),
    };
    let thrown = sides.map(|side| throws(side.before()).collect::<Vec<_>>());
    if let Some(error) = thrown.node.get(thrown.subject.len()) {
        let later = throws(subject.all()).count() > thrown.subject.len();
        let did = match subject.timeline.steps.last() {
            _ if later => first_did(subject),
            Some(Step::End(end @ (End::TimedOut | End::TooMuchOutput))) => format!("went on until it {end}"),
            _ => "never reported it".to_owned(),
        };
        let sentence =
            format!("Nothing catches {error}, and Node deals with that here, but {} {did}.", subject.name);
        return cause("throw-passed-over", sentence);
    }
    let error = thrown.subject.get(thrown.node.len())?;
    if let Some(error) = throws(node.all()).nth(thrown.node.len()) {
        let sentence = format!(
            "Nothing catches {error}, and {} dealt with that here, but Node {}.",
            subject.name,
            first_did(node)
        );
        return cause("throw-reported-early", sentence);
    }
    cause(
        "extra-throw",
        format!("On {} nothing caught {error}, which Node does not raise here.", subject.name),
    )
}

pub fn jobs_after_exit(sides: Both<Side>) -> Option<Cause> {
    let Both { subject, node } = sides;
    node.last_emit().filter(|emit| emit.event == "exit" && emit.is_over())?;
    let sentence = match sides.map(Side::step) {
        Both { node: Step::Line { text, site }, subject: Step::End(_) } => format!(
            "After the last exit listener Node still runs promise jobs, and one prints {}{}, but {} ended without running it.",
            quoted(text),
            at(site),
            subject.name
        ),
        Both { node: Step::End(_), subject: Step::Line { text, .. } } => {
            format!(
                "Node ends after its exit listeners, but {} went on to print {}.",
                subject.name,
                quoted(text)
            )
        }
        _ => return None,
    };
    cause("jobs-after-exit", sentence)
}

pub fn child_status(sides: Both<Side>) -> Option<Cause> {
    let ending = |side: Side, child: u32| {
        side.all().find_map(|step| match step {
            Kind::Reap { pid, code, signal } if *pid == child => Some(child_ending(*code, signal.as_deref())),
            _ => None,
        })
    };
    sides.node.before().find_map(|step| {
        let Kind::Spawn { pid, site, .. } = step else { return None };
        let (ours, theirs) = (ending(sides.subject, *pid)?, ending(sides.node, *pid)?);
        let sentence = format!(
            "Child {pid}, spawned{}, ended otherwise: on Node {theirs}, on {} {ours}.",
            if site.is_some() { at(site) } else { " earlier".to_owned() },
            sides.subject.name
        );
        (ours != theirs).then(|| cause("child-status", sentence))?
    })
}

pub fn child_order(sides: Both<Side>) -> Option<Cause> {
    let reaped = |step: &Kind| match step {
        Kind::Reap { pid, .. } => Some(*pid),
        _ => None,
    };
    let mut pairs = sides.subject.before().filter_map(reaped).zip(sides.node.before().filter_map(reaped));
    let (ours, theirs) = pairs.find(|(ours, theirs)| ours != theirs)?;
    let site = sides.node.before().find_map(|step| match step {
        Kind::Spawn { pid, site, .. } if *pid == theirs => Some(site),
        _ => None,
    })?;
    let rule = if theirs < ours { "; children that have ended together go oldest first" } else { "" };
    cause(
        "child-order",
        format!(
            "Node reports the end of child {theirs}{} next, but {} reported child {ours}{rule}.",
            optional(" (spawned at ", site.as_ref().map(|site| format!("{site})"))),
            sides.subject.name
        ),
    )
}
