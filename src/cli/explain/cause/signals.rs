//! Causes in how signals were delivered, or killed.

use procstate::Signal;

use super::rule::{Cause, Side, at, cause};
use crate::cases::runner::End;
use crate::cli::explain::parting::Both;
use crate::cli::explain::timeline::Step;
use crate::observe::trace::record::Kind;

const FAULTS: [Signal; 6] = [Signal::SEGV, Signal::BUS, Signal::ABRT, Signal::ILL, Signal::FPE, Signal::TRAP];

fn killed_by(side: Side) -> Option<Signal> {
    match side.step() {
        Step::End(End::Signaled(number)) => Signal::from_number(*number).ok(),
        _ => None,
    }
}

fn emitted_signal(side: Side<'_>) -> Option<&str> {
    match side.event()? {
        Kind::Emit { event, .. } if event.starts_with("SIG") => Some(event),
        _ => None,
    }
}

/// The site of each time that the program sent itself this signal.
fn raises<'a>(steps: impl Iterator<Item = &'a Kind>, name: &str) -> Vec<&'a Option<String>> {
    let sites = steps.filter_map(|step| match step {
        Kind::Raise { signal, site } if signal == name => Some(site),
        _ => None,
    });
    sites.collect()
}

fn emits<'a>(steps: impl Iterator<Item = &'a Kind>, name: &str) -> usize {
    steps.filter(|step| matches!(step, Kind::Emit { event, .. } if event == name)).count()
}

/// Such as `the SIGTERM raised at app.ts:4:9`, for the next one that `side` has yet to emit.
fn next_raised(name: &str, side: Side, node: Side) -> String {
    match raises(node.all(), name).get(emits(side.before(), name)) {
        Some(site @ Some(_)) => format!("the {name} raised{}", at(site)),
        _ => name.to_owned(),
    }
}

pub fn crash(Both { subject, node }: Both<Side>) -> Option<Cause> {
    let signal = killed_by(subject).filter(|signal| FAULTS.contains(signal))?;
    if !raises(node.before(), &signal.to_string()).is_empty() {
        return None;
    }
    let crashed = format!("{} crashed with {signal}", subject.name);
    let Some(emit) = subject.last_emit() else {
        return cause("crash", format!("Before any listener ran, {crashed}; the events do not show why."));
    };
    let (event, caller) = (emit.event, subject.name_of(emit.event, emit.calls().last()?));
    let removed: Vec<_> =
        emit.removals().filter(|removal| removal.1 != "expired").map(|(id, ..)| format!("#{id}")).collect();
    if removed.is_empty() {
        return cause(
            "crash",
            format!("After it called {caller} of {event}, {crashed}; the events do not show why."),
        );
    }
    let site = node.last_emit().and_then(|emit| emit.removals().filter_map(|(.., site)| site.clone()).last());
    let emptied = if subject.list(event).is_empty() { ", which emptied it" } else { "" };
    cause(
        "crash-after-edit-during-emit",
        format!(
            "While {event} was being emitted, {caller} removed {} from the list{}{emptied}, and {crashed}; \
             Node goes on with the list as it stood when the emit began.",
            removed.join(" and "),
            at(&site)
        ),
    )
}

pub fn death(sides: Both<Side>) -> Option<Cause> {
    let (dead, other, signal) = match sides.map(killed_by) {
        Both { subject: Some(signal), .. } => (sides.subject, sides.node, signal),
        Both { node: Some(signal), .. } => (sides.node, sides.subject, signal),
        _ => return None,
    };
    let name = signal.to_string();
    let disposition = other.before().rev().find_map(|step| match step {
        Kind::Disposition { signal, to } if *signal == name => Some(&**to),
        _ => None,
    });
    let ignored_at_start = other.name == sides.node.name && [Signal::PIPE, Signal::XFSZ].contains(&signal);
    let why = match (other.list(&name).first(), disposition) {
        (Some(&first), _) => format!("catches it for {}", other.name_of(&name, first)),
        (None, Some("caught")) => "still catches it, with no listener".to_owned(),
        (None, Some("ignored")) => "ignores it".to_owned(),
        (None, None) if ignored_at_start => "ignores it from the start".to_owned(),
        _ => return None,
    };
    let site = raises(sides.node.before(), &name).pop().map(at).filter(|site| !site.is_empty());
    let raised = site.map(|site| format!(", raised{site},")).unwrap_or_default();
    cause("signal-killed", format!("{name}{raised} killed {}, whereas {} {why}.", dead.name, other.name))
}

pub fn order(Both { subject, node }: Both<Side>) -> Option<Cause> {
    let (ours, theirs) = (emitted_signal(subject)?, emitted_signal(node)?);
    let delivered_later = emits(subject.all(), theirs) > emits(subject.before(), theirs);
    (ours != theirs && delivered_later).then_some(())?;
    cause(
        "signals-out-of-order",
        format!(
            "Node delivers signals in the order they arrived, but {} delivered {} before {}.",
            subject.name,
            next_raised(ours, subject, node),
            next_raised(theirs, node, node)
        ),
    )
}

pub fn missed_delivery(sides: Both<Side>) -> Option<Cause> {
    let Both { subject, node } = sides;
    let name = emitted_signal(node).or(emitted_signal(subject))?;
    let counts = sides.map(|side| emits(side.all(), name));
    let deliveries = subject.all().filter(|step| matches!(step, Kind::Delivery { event } if event == name));
    if deliveries.count() > counts.subject {
        return None; // It was delivered, through a patched `emit` that the trace cannot follow.
    }
    let which = next_raised(name, node, node);
    let runtime = subject.name;
    if counts.subject > counts.node && emitted_signal(subject) == Some(name) {
        let disarmed = |step: &Kind| matches!(step, Kind::Disposition { signal, to } if signal == name && to == "default");
        let why = if node.before().any(disarmed) {
            "drops a waiting signal once its list has been empty"
        } else if raises(node.before(), name).len() > counts.node {
            "ends without it, as a waiting signal does not keep the loop alive"
        } else {
            "does not"
        };
        return cause("extra-delivery", format!("Here {runtime} delivered {which}, but Node {why}."));
    }
    if emitted_signal(node) != Some(name) {
        return cause(
            "delivery-early",
            format!("Here {runtime} delivered {which}, which Node delivers only later."),
        );
    }
    if counts.subject > emits(subject.before(), name) && counts.subject >= counts.node {
        return cause(
            "delivery-late",
            format!("Here Node delivers {which}, which {runtime} delivered only later."),
        );
    }
    let loss = subject.all().find_map(|step| match step {
        Kind::Drop { event, reason } if event == name => Some(format!("dropped it ({reason})")),
        Kind::Overflow { count } => Some(format!("lost {count} signals to a full queue")),
        _ => None,
    });
    let back_to_back = node
        .all()
        .zip(node.all().skip(1))
        .any(|(first, second)| raises([first, second].into_iter(), name).len() == 2);
    let merged =
        (back_to_back && counts.subject > 0).then(|| "merged those that were waiting together".to_owned());
    cause(
        "delivery-lost",
        format!(
            "Node delivers {which}, but {runtime} {}: it emitted {} of Node's {}.",
            loss.or(merged).unwrap_or("never did".to_owned()),
            counts.subject,
            counts.node
        ),
    )
}
