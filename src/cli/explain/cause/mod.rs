//! Turns the events around a parting into one sentence. A rule speaks only when the events bear it out.

mod calls;
mod edits;
mod endings;
mod signals;

use serde::Serialize;

use super::parting::{Both, Parting};
use super::timeline::{Step, Timeline, events};
use super::words::quoted;
use crate::trace::record::Kind;
use crate::trace::wording::optional;

pub const UNKNOWN: &str = "unknown";

#[derive(Debug, Serialize)]
pub struct Cause {
    /// Which rule spoke, or [`UNKNOWN`].
    pub kind: &'static str,
    pub sentence: String,
}

impl Cause {
    /// Shortens each site in `file` but the first to its line.
    pub fn naming_once(self, file: &str) -> Self {
        let marker = format!("{file}:");
        let mut parts = self.sentence.split(&marker);
        let mut sentence = parts.by_ref().take(2).collect::<Vec<_>>().join(&marker);
        for part in parts {
            match part.split_once(':').filter(|(line, _)| line.parse::<u32>().is_ok()) {
                Some((line, rest)) if sentence.ends_with([' ', '(']) => {
                    sentence +=
                        &format!("line {line}{}", rest.trim_start_matches(|c: char| c.is_ascii_digit()));
                }
                _ => sentence += &format!("{marker}{part}"),
            }
        }
        Self { sentence, ..self }
    }
}

fn cause(kind: &'static str, sentence: String) -> Option<Cause> {
    Some(Cause { kind, sentence })
}

/// One timeline, at the step where it parts from the other.
#[derive(Clone, Copy)]
struct Side<'a> {
    name: &'a str,
    timeline: &'a Timeline,
    at: usize,
}

/// The latest emit before the parting.
struct Emit<'a> {
    event: &'a str,
    /// The list as it began.
    snapshot: Vec<u64>,
    /// The steps between its start and the parting.
    since: &'a [Step],
}

impl<'a> Side<'a> {
    fn step(self) -> &'a Step {
        &self.timeline.steps[self.at]
    }

    fn event(self) -> Option<&'a Kind> {
        events(std::slice::from_ref(self.step())).next()
    }

    fn before(self) -> impl DoubleEndedIterator<Item = &'a Kind> + Clone {
        events(&self.timeline.steps[..self.at])
    }

    fn all(self) -> impl DoubleEndedIterator<Item = &'a Kind> + Clone {
        events(&self.timeline.steps)
    }

    fn list(self, event: &str) -> Vec<u64> {
        self.timeline.lists_after(self.at).remove(event).unwrap_or_default()
    }

    fn last_emit(self) -> Option<Emit<'a>> {
        let steps = &self.timeline.steps[..self.at];
        steps.iter().enumerate().rev().find_map(|(at, step)| {
            let Step::Event(Kind::Emit { event, .. }) = step else { return None };
            let snapshot = Self { at, ..self }.list(event);
            (!snapshot.is_empty()).then(|| Emit { event, snapshot, since: &steps[at + 1..] })
        })
    }

    /// Such as `the once registration #3 (stop, app.ts:6:9)`.
    fn name_of(self, event: &str, number: u64) -> String {
        let Some(entry) = self.timeline.registration(event, number) else {
            return "an unknown registration".to_owned();
        };
        let details = [&entry.function, &entry.site].into_iter().flatten().filter(|text| !text.is_empty());
        let details = details.map(String::as_str).collect::<Vec<_>>().join(", ");
        let details = if details.is_empty() { details } else { format!(" ({details})") };
        format!("the {} registration #{number}{details}", entry.method())
    }
}

impl Emit<'_> {
    fn calls(&self) -> impl Iterator<Item = u64> {
        events(self.since).filter_map(|step| match step {
            Kind::Call { event, id } if event == self.event => Some(*id),
            _ => None,
        })
    }

    fn removals(&self) -> impl Iterator<Item = (u64, &str, &Option<String>)> {
        events(self.since).filter_map(|step| match step {
            Kind::Remove { event, id, reason, site } if event == self.event => Some((*id, &**reason, site)),
            _ => None,
        })
    }

    /// Only Node's observer records this.
    fn is_over(&self) -> bool {
        events(self.since).any(|step| matches!(step, Kind::Emitted { event } if event == self.event))
    }
}

fn at(site: &Option<String>) -> String {
    optional(" at ", site.as_ref())
}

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
