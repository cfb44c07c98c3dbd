//! A detailed trace, boiled down as it is read to what a report may need.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::run::Sender;
use crate::cli::trace::place::Place;
use crate::cli::trace::reader::Reader;
use crate::cli::trace::record::{Census, Kind, Registration};
use crate::cli::trace::wording::signal_name;

/// Signals that are news, and ask nothing of a process.
const NOTICES: [&str; 5] = ["SIGCHLD", "SIGCONT", "SIGPIPE", "SIGURG", "SIGWINCH"];

#[derive(Debug, PartialEq, Serialize)]
pub struct Listener {
    pub event: String,
    pub function: Option<String>,
    pub side: Option<String>,
    pub place: Option<Place>,
}

/// All the calls of one listener for a signal.
#[derive(Clone, Serialize)]
pub struct Turn {
    #[serde(flatten)]
    pub listener: Rc<Listener>,
    pub counted_listeners: bool,
    pub raised_again: bool,
}

/// All the times that one signal came to a process that had listeners for it.
#[derive(Clone, Serialize)]
pub struct Heard {
    pub signal: String,
    /// The first one.
    pub sender: Option<Sender>,
    pub times: u64,
    pub listeners: Vec<Turn>,
}

/// Who began the exit sequence.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Ender {
    ExitCall { function: String, place: Option<Place>, via: Option<Place> },
    Uncaught { origin: String, message: String, place: Option<Place> },
    EmptyLoop,
}

#[derive(Clone, Serialize)]
pub struct CodeWrite {
    pub value: Option<i64>,
    pub place: Option<Place>,
}

#[derive(Default)]
pub struct Story {
    pub pid: u32,
    /// In the order of their first coming.
    pub heard: Vec<Heard>,
    /// The signals that have come, or that the program has raised, and that no listener has had yet.
    pub waiting: BTreeMap<String, Sender>,
    pub raised: HashMap<String, Option<Place>>,
    pub ender: Option<Ender>,
    pub has_emitted_exit: bool,
    pub code: Option<CodeWrite>,
    /// For each event, the listeners that its last emit has not called.
    pub uncalled: BTreeMap<String, Vec<u64>>,
    pub last_called: Option<Rc<Listener>>,
    /// Each side's latest.
    pub censuses: BTreeMap<String, Census>,
    /// Whether it has said what holds its loop. What it did after that does not count.
    pub has_answered: bool,
    listeners: HashMap<u64, Rc<Listener>>,
    lists: HashMap<String, Vec<u64>>,
}

impl Story {
    /// `None` if the program has written no trace.
    pub fn read(trace: &Path) -> Result<Option<Self>> {
        if !trace.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(None);
        }
        let mut reader = Reader::open(trace)?;
        let mut story = Self { pid: reader.header.pid, ..Self::default() };
        while let Some(record) = reader.read()? {
            if story.has_answered && !matches!(record.kind, Kind::Census(Census { ending: false, .. })) {
                continue;
            }
            story.note(record.kind);
        }
        Ok(Some(story))
    }

    pub fn listeners<'a>(&'a self, ids: &'a [u64]) -> impl Iterator<Item = Rc<Listener>> {
        ids.iter().filter_map(|id| self.listeners.get(id).cloned())
    }

    pub fn list(&self, event: &str) -> &[u64] {
        self.lists.get(event).map_or(&[], Vec::as_slice)
    }

    fn note(&mut self, kind: Kind) {
        let place = kind.site().map(Place::of);
        match kind {
            Kind::Add(Registration { event, id, side, position, function, .. }) => {
                let list = self.lists.entry(event.clone()).or_default();
                list.insert(position.min(list.len()), id);
                self.listeners.insert(id, Rc::new(Listener { event, function, side, place }));
            }
            Kind::Remove { event, id, .. } => {
                self.lists.entry(event).or_default().retain(|&other| other != id)
            }
            Kind::Arrival { number, pid, program } => {
                let sender = match pid {
                    None => Sender::Kernel,
                    Some(pid) if pid == self.pid => Sender::Itself,
                    Some(pid) => Sender::Process { pid, program },
                };
                let signal = Some(signal_name(number)).filter(|signal| !NOTICES.contains(&signal.as_str()));
                self.waiting.extend(signal.map(|signal| (signal, sender)));
            }
            Kind::Delivery { event } if !NOTICES.contains(&event.as_str()) => self.note_delivery(event),
            Kind::Drop { event, reason } if reason == "disarmed" => {
                self.waiting.remove(&event);
                self.raised.remove(&event);
            }
            Kind::Emit { event, .. } => self.note_emit(event),
            Kind::Call { event, id } => self.note_call(&event, id),
            Kind::Count { event, .. } => {
                self.turn_at(&event, place.as_ref())
                    .into_iter()
                    .for_each(|turn| turn.counted_listeners = true);
            }
            Kind::Raise { signal, .. } => {
                self.turn_at(&signal, place.as_ref()).into_iter().for_each(|turn| turn.raised_again = true);
                self.raised.insert(signal, place);
            }
            // Node writes again, with no place, what native code gave to `process.exit`.
            Kind::ExitCode { value, .. } => {
                let value = value.map(|value| value as i64);
                if place.is_some() || self.code.as_ref().is_none_or(|code| code.value != value) {
                    self.code = Some(CodeWrite { value, place });
                }
            }
            Kind::ExitCall { function, via, .. } if function == "abort" || !self.has_emitted_exit => {
                self.ender = Some(Ender::ExitCall { function, place, via: via.as_deref().map(Place::of) });
            }
            Kind::Uncaught { origin, message, .. } if !self.has_emitted_exit => {
                self.ender = Some(Ender::Uncaught { origin, message, place });
            }
            Kind::Census(census) => {
                self.has_answered |= !census.ending;
                self.censuses.insert(census.side.clone(), census);
            }
            _ => {}
        }
    }

    fn note_delivery(&mut self, signal: String) {
        let sender = self.waiting.remove(&signal);
        self.raised.remove(&signal);
        match self.heard.iter_mut().find(|heard| heard.signal == signal) {
            Some(heard) => heard.times += 1,
            None => self.heard.push(Heard { signal, sender, times: 1, listeners: Vec::new() }),
        }
    }

    fn note_emit(&mut self, event: String) {
        match event.as_str() {
            "exit" => self.has_emitted_exit = true,
            "beforeExit" => (self.ender, self.has_emitted_exit) = (Some(Ender::EmptyLoop), false),
            _ => {}
        }
        self.uncalled.insert(event.clone(), self.list(&event).to_vec());
    }

    fn note_call(&mut self, event: &str, id: u64) {
        self.uncalled.get_mut(event).into_iter().for_each(|uncalled| uncalled.retain(|&other| other != id));
        self.last_called = self.listeners.get(&id).cloned();
        if let Some(heard) = self.heard.iter_mut().find(|heard| heard.signal == event)
            && let Some(listener) = self.last_called.clone()
            && !heard.listeners.iter().any(|turn| turn.listener == listener)
        {
            heard.listeners.push(Turn { listener, counted_listeners: false, raised_again: false });
        }
    }

    /// The listener that code at `place` acts for, though maybe some time after its call: the last one
    /// that ran from the same package, or from the program's own files.
    fn turn_at(&mut self, signal: &str, place: Option<&Place>) -> Option<&mut Turn> {
        let package = |place: Option<&Place>| place.map(|place| place.package.clone());
        let turns = &mut self.heard.iter_mut().find(|heard| heard.signal == signal)?.listeners;
        let is_related = |turn: &Turn| package(turn.listener.place.as_ref()) == package(place);
        let running = turns
            .iter()
            .position(|turn| Some(&turn.listener) == self.last_called.as_ref() && is_related(turn));
        running.or(turns.iter().rposition(is_related)).map(|index| &mut turns[index])
    }
}
