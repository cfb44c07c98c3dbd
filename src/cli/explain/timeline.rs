//! One run as a list of steps that can be compared with another run's.

use std::collections::{BTreeMap, HashMap};

use super::observe::Observation;
use crate::cases::runner::End;
use crate::observe::trace::record::{Kind, Registration};

/// In a timeline, each event's registrations and the children are numbered from 1, in order.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Event(Kind),
    Line { text: Vec<u8>, site: Option<String> },
    End(End),
}

#[derive(Debug)]
pub struct Timeline {
    /// The last one is the end.
    pub steps: Vec<Step>,
    registrations: HashMap<String, Vec<Registration>>,
}

/// Each event's registrations, by number, in the order of its list.
pub type Lists<'a> = BTreeMap<&'a str, Vec<u64>>;

impl Observation {
    /// Children and direct writes reach stdout past the trace, and then no line can be placed.
    pub fn accounts_for_output(&self) -> bool {
        let written = self.events.iter().map(|event| match event {
            Kind::Output { bytes, .. } => *bytes,
            _ => 0,
        });
        self.cut_short || written.sum::<usize>() >= self.outcome.stdout.len()
    }
}

impl Timeline {
    /// Without `place_lines`, all of stdout comes just before the end. `locate` rewrites or drops each site.
    pub fn new(run: &Observation, place_lines: bool, locate: impl Fn(&str) -> Option<String>) -> Self {
        let mut timeline = Self { steps: Vec::new(), registrations: HashMap::new() };
        let mut lines = run.outcome.stdout.split_inclusive(|&byte| byte == b'\n').peekable();
        let (mut numbers, mut children, mut unplaced) = (HashMap::new(), Vec::new(), 0);
        for mut event in run.events.iter().cloned() {
            if let Some(site) = event.site_mut() {
                *site = site.as_deref().and_then(&locate);
            }
            match &mut event {
                Kind::Add(added) => {
                    let earlier = timeline.registrations.entry(added.event.clone()).or_default();
                    numbers.insert(added.id, earlier.len() as u64 + 1);
                    added.id = numbers[&added.id];
                    added.same_as = added.same_as.and_then(|id| numbers.get(&id).copied());
                    earlier.push(added.clone());
                }
                Kind::Remove { id, .. } | Kind::Call { id, .. } => {
                    *id = numbers.get(id).copied().unwrap_or(0)
                }
                Kind::Spawn { pid, .. } => {
                    children.push(*pid);
                    *pid = children.len() as u32;
                }
                Kind::Reap { pid, .. } => {
                    *pid =
                        children.iter().rposition(|child| child == pid).map_or(0, |index| index as u32 + 1);
                }
                Kind::Output { bytes, site } => {
                    unplaced += *bytes;
                    while let Some(line) = lines.next_if(|line| place_lines && line.len() <= unplaced) {
                        unplaced -= line.len();
                        timeline.steps.push(Step::Line { text: line.into(), site: site.clone() });
                    }
                    continue;
                }
                Kind::Exit { .. } | Kind::Unknown => continue,
                _ => {}
            }
            timeline.steps.push(Step::Event(event));
        }
        if !run.cut_short {
            timeline.steps.extend(lines.map(|line| Step::Line { text: line.into(), site: None }));
        }
        timeline.steps.push(Step::End(run.outcome.end));
        timeline
    }

    pub fn registration(&self, event: &str, number: u64) -> Option<&Registration> {
        self.registrations.get(event)?.get((number as usize).checked_sub(1)?)
    }

    /// Takes what the other run knows of a registration and this one does not: a compiled binary has no
    /// columns or function names. Both made the same registrations until they part.
    pub fn learn_from(&mut self, other: &Self) {
        for (event, own) in &mut self.registrations {
            let pairs = own.iter_mut().zip(other.registrations.get(event).into_iter().flatten());
            for (own, theirs) in pairs.take_while(|(own, theirs)| own.once == theirs.once) {
                // A compiled site has no column.
                if own.site.is_none() || (own.side.as_deref() == Some("native") && theirs.site.is_some()) {
                    own.site.clone_from(&theirs.site);
                }
                if own.function.is_none() || own.side.as_deref() == Some("native") {
                    own.function.clone_from(&theirs.function);
                }
                own.side = own.side.take().or_else(|| theirs.side.clone());
                own.same_as = own.same_as.or(theirs.same_as);
            }
        }
    }

    pub fn registrations_mut(&mut self) -> impl Iterator<Item = &mut Registration> {
        self.registrations.values_mut().flatten()
    }

    /// Whether Node was loaded into a native program.
    pub fn has_two_sides(&self) -> bool {
        events(&self.steps).any(|event| matches!(event, Kind::Switch(_)))
    }

    /// A number that all registrations of one function share.
    pub fn function(&self, event: &str, number: u64) -> u64 {
        self.registration(event, number).and_then(|entry| entry.same_as).unwrap_or(number)
    }

    /// The lists that are not empty after the first `count` steps.
    pub fn lists_after(&self, count: usize) -> Lists<'_> {
        let mut lists = Lists::new();
        for event in events(&self.steps[..count]) {
            match event {
                Kind::Add(Registration { event, id, position, .. }) => {
                    let list = lists.entry(event).or_default();
                    list.insert(list.len().min(*position), *id);
                }
                Kind::Remove { event, id, .. } => lists.entry(event).or_default().retain(|other| other != id),
                _ => {}
            }
        }
        lists.retain(|_, list| !list.is_empty());
        lists
    }
}

pub fn events(steps: &[Step]) -> impl DoubleEndedIterator<Item = &Kind> + Clone {
    steps.iter().filter_map(|step| match step {
        Step::Event(event) => Some(event),
        _ => None,
    })
}
