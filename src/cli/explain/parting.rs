//! Finds the first point where two timelines part.
//!
//! The two sides keep their books differently, so only what a program can notice is compared: emits,
//! calls, printed lines and the end. If the lists differ where those part, the point is moved back to
//! the edit that made them differ.

use std::collections::{BTreeSet, HashMap};

use super::timeline::{Step, Timeline, events};
use crate::cases::runner::End;
use crate::observe::trace::record::{Kind, Registration};

/// Something of the runtime under test, and the same of Node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Both<T> {
    pub subject: T,
    pub node: T,
}

impl<T> Both<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Both<U> {
        Both { subject: change(self.subject), node: change(self.node) }
    }

    pub fn zip<U>(self, other: Both<U>) -> Both<(T, U)> {
        Both { subject: (self.subject, other.subject), node: (self.node, other.node) }
    }

    pub fn as_ref(&self) -> Both<&T> {
        Both { subject: &self.subject, node: &self.node }
    }
}

/// Indexes into each timeline's steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parting {
    /// The first steps that differ.
    pub point: Both<usize>,
    /// The first steps whose difference a program can notice: `point`, or later.
    pub symptom: Both<usize>,
}

#[derive(PartialEq)]
enum Noticed<'a> {
    Emit(&'a str, Option<f64>),
    Call(&'a str, u64),
    Line(&'a [u8]),
    End(End),
}

fn noticed(timeline: &Timeline) -> Vec<(usize, Noticed<'_>)> {
    let mut listeners = HashMap::<&str, i64>::new();
    let steps = timeline.steps.iter().enumerate().filter_map(|(index, step)| {
        let noticed = match step {
            Step::Line { text, .. } => Noticed::Line(text),
            Step::End(end) => Noticed::End(*end),
            Step::Event(Kind::Call { event, id }) => Noticed::Call(event, timeline.function(event, *id)),
            Step::Event(Kind::Emit { event, code })
                if listeners.get(&**event).is_some_and(|count| *count > 0) =>
            {
                Noticed::Emit(event, *code)
            }
            _ => {
                let (event, edit) = edit(step)?;
                *listeners.entry(event).or_default() += if matches!(edit, Edit::Add { .. }) { 1 } else { -1 };
                return None;
            }
        };
        Some((index, noticed))
    });
    steps.collect()
}

#[derive(Debug, PartialEq)]
enum Edit {
    Add { position: usize, once: bool },
    Remove(u64),
}

fn edit(step: &Step) -> Option<(&str, Edit)> {
    match step {
        Step::Event(Kind::Add(Registration { event, position, once, .. })) => {
            Some((event, Edit::Add { position: *position, once: *once }))
        }
        Step::Event(Kind::Remove { event, id, .. }) => Some((event, Edit::Remove(*id))),
        _ => None,
    }
}

/// Whether some event's listeners were called in another order, however the events interleave.
///
/// The core does not see an emit that goes through a patched `EventEmitter.prototype`. So unless
/// `sees_every_emit`, an event counts only if both sides recorded as many emits of it.
pub fn calls_differ(timelines: Both<&Timeline>, sees_every_emit: bool) -> bool {
    let by_event = timelines.map(|timeline| {
        let mut by_event = HashMap::<_, (usize, Vec<_>)>::new();
        for (_, step) in noticed(timeline) {
            match step {
                Noticed::Emit(event, _) => by_event.entry(event).or_default().0 += 1,
                Noticed::Call(event, function) => by_event.entry(event).or_default().1.push(function),
                _ => {}
            }
        }
        by_event
    });
    // After a direct edit of a list, each side guesses in its own way which entries are the old ones.
    let guessed = |name: &str| {
        events(&timelines.subject.steps).any(|step| match step {
            Kind::Audit { event, problem, .. } => event == name && problem == "lists-differed",
            Kind::Remove { event, reason, .. } => event == name && reason == "unseen",
            _ => false,
        })
    };
    by_event.subject.keys().chain(by_event.node.keys()).filter(|event| !guessed(event)).any(|event| {
        let Both { subject, node } = by_event.as_ref().map(|all| all.get(event).cloned().unwrap_or_default());
        subject.1 != node.1 && (sees_every_emit || subject.0 == node.0)
    })
}

pub fn find(timelines: Both<&Timeline>) -> Option<Parting> {
    let steps = timelines.map(noticed);
    let agreed = steps.subject.iter().zip(&steps.node).position(|(ours, theirs)| ours.1 != theirs.1)?;
    let symptom = steps.as_ref().map(|steps| steps[agreed].0);
    let lists = timelines.zip(symptom).map(|(timeline, at)| timeline.lists_after(at));
    let behaviour = |timeline: &Timeline, event, list: Option<&Vec<u64>>| -> Vec<_> {
        let once = |id| timeline.registration(event, id).is_some_and(|entry| entry.once);
        list.into_iter().flatten().map(|&id| (timeline.function(event, id), once(id))).collect()
    };
    let events: BTreeSet<_> = lists.subject.keys().chain(lists.node.keys()).copied().collect();
    let roots = events.into_iter().filter_map(|event| {
        let list = timelines
            .zip(lists.as_ref())
            .map(|(timeline, lists)| behaviour(timeline, event, lists.get(event)));
        (list.subject != list.node).then(|| first_unlike_edit(timelines, event, &steps, agreed))?
    });
    Some(Parting { point: roots.min_by_key(|point| point.node).unwrap_or(symptom), symptom })
}

/// An edit that one side lacks is set against the other side's next noticed step. If that is the
/// symptom itself, the edit may only follow from it, and counts just if the symptom is an emit of that list.
fn first_unlike_edit(
    timelines: Both<&Timeline>,
    event: &str,
    noticed: &Both<Vec<(usize, Noticed)>>,
    agreed: usize,
) -> Option<Both<usize>> {
    let edits = timelines.zip(noticed.as_ref()).map(|(timeline, noticed)| {
        let steps = timeline.steps[..noticed[agreed].0].iter().enumerate();
        let edits =
            steps.filter_map(|(index, step)| Some((index, edit(step).filter(|(name, _)| *name == event)?.1)));
        edits.collect::<Vec<_>>()
    });
    let alike = edits.subject.iter().zip(&edits.node).take_while(|(ours, theirs)| ours.1 == theirs.1).count();
    // Each side's next edit, and how many noticed steps come before it.
    let next = edits.as_ref().zip(noticed.as_ref()).map(|(edits, noticed)| {
        edits.get(alike).map(|&(index, _)| (index, noticed.partition_point(|(other, _)| *other < index)))
    });
    let turn = next.subject.into_iter().chain(next.node).map(|(_, turn)| turn).min()?;
    let own = next.map(|next| next.filter(|&(_, own)| own == turn).map(|(index, _)| index));
    let point = own.zip(noticed.as_ref()).map(|(own, noticed)| own.unwrap_or(noticed[turn].0));
    let emits_unedited = own.zip(noticed.as_ref()).map(|(own, noticed)| {
        own.is_none() && matches!(noticed[agreed].1, Noticed::Emit(name, _) if name == event)
    });
    let both_edit = own.subject.and(own.node).is_some();
    (turn < agreed || both_edit || emits_unedited.subject || emits_unedited.node).then_some(point)
}
