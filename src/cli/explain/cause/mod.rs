//! Turns the events around a parting into one sentence. A rule speaks only when the events bear it out.

mod calls;
mod edits;
mod endings;
mod rule;
mod signals;

pub use self::rule::Cause;
use self::rule::{Side, at};
use super::parting::{Both, Parting};
use super::timeline::{Step, Timeline};
use crate::observe::trace::record::Kind;
use crate::observe::trace::wording::optional;
use crate::observe::trace::wording::quoted;

pub const UNKNOWN: &str = "unknown";

type Rule = fn(Both<Side>) -> Option<Cause>;

/// The more particular a rule, the earlier it is asked.
const RULES: &[Rule] = &[
    edits::unlike_edit,
    endings::refused_code,
    signals::crash,
    signals::death,
    signals::order,
    signals::missed_delivery,
    endings::throw_in_exit_listener,
    endings::unsettled_await,
    endings::lost_code,
    endings::stray_code,
    endings::no_exit_event,
    endings::unlike_throws,
    calls::wrong_call,
    calls::missed_call,
    calls::extra_call,
    calls::job_between_listeners,
    endings::jobs_after_exit,
    endings::child_status,
    endings::child_order,
];

pub fn derive(subject_name: &str, timelines: Both<&Timeline>, parting: Parting) -> Cause {
    let names = Both { subject: subject_name, node: "Node" };
    let sides_at =
        |point| names.zip(timelines).zip(point).map(|((name, timeline), at)| Side { name, timeline, at });
    let ask = |point| RULES.iter().find_map(|rule| rule(sides_at(point)));
    ask(parting.point).or_else(|| ask(parting.symptom)).unwrap_or_else(|| unknown(sides_at(parting.symptom)))
}

/// Says what happened, and that the events do not say why.
fn unknown(Both { subject, node }: Both<Side>) -> Cause {
    let did = |side: Side| match side.step() {
        Step::Line { text, site } => format!("printed {}{}", quoted(text), at(site)),
        Step::End(end) => end.to_string(),
        Step::Event(Kind::Call { event, id }) => format!("called {}", side.name_of(event, *id)),
        Step::Event(Kind::Emit { event, code }) => {
            format!("emitted {event}{}", optional(" with code ", code.map(|code| code.to_string())))
        }
        Step::Event(_) => "went on".to_owned(),
    };
    let comes_later = |line: Side, other: Side| {
        matches!(line.step(), Step::Line { text, .. } if other.timeline.steps[other.at..].iter().any(
            |step| matches!(step, Step::Line { text: later, .. } if later == text)
        ))
    };
    let why = if comes_later(node, subject) && comes_later(subject, node) {
        "both print both lines, so jobs ran in another order, and a trace does not record timers, ticks or promise jobs"
    } else {
        "no listener, signal, exit code or child accounts for it"
    };
    let sentence = format!(
        "The cause cannot be derived from the events: Node {} where {} {}; {why}.",
        did(node),
        subject.name,
        did(subject)
    );
    Cause { kind: UNKNOWN, sentence }
}

#[cfg(test)]
mod tests;
