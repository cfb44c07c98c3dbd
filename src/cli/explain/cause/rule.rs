//! What each rule is given, and what it gives.

use serde::Serialize;

use crate::cli::explain::timeline::{Step, Timeline, events};
use crate::observe::trace::record::Kind;
use crate::observe::trace::wording::optional;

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

pub fn cause(kind: &'static str, sentence: String) -> Option<Cause> {
    Some(Cause { kind, sentence })
}

/// One timeline, at the step where it parts from the other.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub name: &'a str,
    pub timeline: &'a Timeline,
    pub at: usize,
}

/// The latest emit before the parting.
pub struct Emit<'a> {
    pub event: &'a str,
    /// The list as it began.
    pub snapshot: Vec<u64>,
    /// The steps between its start and the parting.
    pub since: &'a [Step],
}

impl<'a> Side<'a> {
    pub fn step(self) -> &'a Step {
        &self.timeline.steps[self.at]
    }

    pub fn event(self) -> Option<&'a Kind> {
        events(std::slice::from_ref(self.step())).next()
    }

    pub fn before(self) -> impl DoubleEndedIterator<Item = &'a Kind> + Clone {
        events(&self.timeline.steps[..self.at])
    }

    pub fn all(self) -> impl DoubleEndedIterator<Item = &'a Kind> + Clone {
        events(&self.timeline.steps)
    }

    pub fn list(self, event: &str) -> Vec<u64> {
        self.timeline.lists_after(self.at).remove(event).unwrap_or_default()
    }

    pub fn last_emit(self) -> Option<Emit<'a>> {
        let steps = &self.timeline.steps[..self.at];
        steps.iter().enumerate().rev().find_map(|(at, step)| {
            let Step::Event(Kind::Emit { event, .. }) = step else { return None };
            let snapshot = Self { at, ..self }.list(event);
            (!snapshot.is_empty()).then(|| Emit { event, snapshot, since: &steps[at + 1..] })
        })
    }

    /// Such as `the once registration #3 (stop, app.ts:6:9)`.
    pub fn name_of(self, event: &str, number: u64) -> String {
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
    pub fn calls(&self) -> impl Iterator<Item = u64> {
        events(self.since).filter_map(|step| match step {
            Kind::Call { event, id } if event == self.event => Some(*id),
            _ => None,
        })
    }

    pub fn removals(&self) -> impl Iterator<Item = (u64, &str, &Option<String>)> {
        events(self.since).filter_map(|step| match step {
            Kind::Remove { event, id, reason, site } if event == self.event => Some((*id, &**reason, site)),
            _ => None,
        })
    }

    /// Only Node's observer records this.
    pub fn is_over(&self) -> bool {
        events(self.since).any(|step| matches!(step, Kind::Emitted { event } if event == self.event))
    }
}

pub fn at(site: &Option<String>) -> String {
    optional(" at ", site.as_ref())
}
