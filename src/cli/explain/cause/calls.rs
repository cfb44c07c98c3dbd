//! Causes in which listeners one emit called.

use super::rule::{Cause, Side, at, cause};
use crate::cli::explain::parting::Both;
use crate::cli::explain::timeline::{Step, events};
use crate::observe::trace::record::Kind;
use crate::observe::trace::wording::quoted;

fn call(side: Side<'_>) -> Option<(&str, u64)> {
    match side.event()? {
        Kind::Call { event, id } => Some((event, *id)),
        _ => None,
    }
}

/// Why Node still calls an entry, if the reason is that an emit works from a snapshot.
fn removed_meanwhile(node: Side, number: u64) -> Option<String> {
    let emit = node.last_emit()?;
    let (_, _, site) = emit.removals().find(|&(id, reason, _)| id == number && reason != "expired")?;
    Some(format!(
        "; its removal{} does not count, as an emit runs the list as it stood when it began",
        at(site)
    ))
}

pub fn wrong_call(Both { subject, node }: Both<Side>) -> Option<Cause> {
    let ((ours, wrong), (event, right)) = (call(subject)?, call(node)?);
    cause(
        "wrong-listener-called",
        format!(
            "In this emit of {event} {} called {}, where Node calls {}{}.",
            subject.name,
            subject.name_of(ours, wrong),
            node.name_of(event, right),
            removed_meanwhile(node, right).unwrap_or_default()
        ),
    )
}

pub fn missed_call(Both { subject, node }: Both<Side>) -> Option<Cause> {
    let (event, number) = call(node)?;
    let mut rest =
        events(&subject.timeline.steps[subject.at..]).take_while(|step| !matches!(step, Kind::Emit { .. }));
    if rest.any(|step| matches!(step, Kind::Call { id, .. } if *id == number)) {
        return None;
    }
    cause(
        "listener-skipped",
        format!(
            "In this emit of {event} {} skipped {}, which Node calls{}.",
            subject.name,
            node.name_of(event, number),
            removed_meanwhile(node, number).unwrap_or_default()
        ),
    )
}

pub fn extra_call(Both { subject, node }: Both<Side>) -> Option<Cause> {
    let (event, number) = call(subject)?;
    let emit = node.last_emit().filter(|emit| emit.event == event)?;
    let was_called =
        |step: &Kind| matches!(step, Kind::Call { event: name, id } if name == event && *id == number);
    let once = subject.timeline.registration(event, number)?.once;
    let why = if once && subject.before().any(was_called) {
        "it has already had its one call"
    } else if !emit.snapshot.contains(&number) {
        "it was not in the list when the emit began"
    } else if emit.calls().any(|id| id == number) {
        "this emit has already called it"
    } else if events(emit.since).any(|step| matches!(step, Kind::Uncaught { .. })) {
        "an earlier listener threw"
    } else {
        return None;
    };
    cause(
        "listener-called-wrongly",
        format!(
            "In this emit of {event} {} called {}, which Node does not, as {why}.",
            subject.name,
            subject.name_of(event, number)
        ),
    )
}

pub fn job_between_listeners(Both { subject, node }: Both<Side>) -> Option<Cause> {
    let ((event, number), Step::Line { text, .. }) = (call(node)?, subject.step()) else { return None };
    let mut later = node.timeline.steps[node.at..]
        .iter()
        .skip_while(|step| !matches!(step, Step::Event(Kind::Emitted { .. })));
    let site = later.find_map(|step| match step {
        Step::Line { text: same, site } if same == text => Some(site),
        _ => None,
    })?;
    cause(
        "job-between-listeners",
        format!(
            "Node runs no job between two listeners of {event}, but {} ran the one that prints {}{} before it called {}.",
            subject.name,
            quoted(text),
            at(site),
            node.name_of(event, number)
        ),
    )
}
