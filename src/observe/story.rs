//! A detailed trace, boiled down as it is read to what a report may need.

use std::collections::{BTreeMap, HashMap};
use std::io::BufRead;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::signals::Sender;
use super::trace::place::{Place, package_of};
use super::trace::reader::Reader;
use super::trace::record::{Census, Frame, Holder, Kind, Record, Registration};
use super::trace::wording::optional;

/// Signals that are news, and ask nothing of a process.
pub const NOTICES: [&str; 5] = ["SIGCHLD", "SIGCONT", "SIGPIPE", "SIGURG", "SIGWINCH"];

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
    pub listener: Arc<Listener>,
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
    /// Why the observer could not start.
    pub unobserved: Option<String>,
    /// Whether the core has loaded Node.
    pub has_switched: bool,
    pub has_listened: bool,
    pub has_own_lines: bool,
    pub waits_at: Option<Place>,
    /// The first listener on each name that may be meant for a signal.
    pub other_listeners: BTreeMap<String, Option<Place>>,
    /// In the order of their first coming.
    pub heard: Vec<Heard>,
    /// The signals that the program has raised, and that no listener has had yet.
    pub raised: HashMap<String, Option<Place>>,
    pub ender: Option<Ender>,
    pub has_emitted_exit: bool,
    pub code: Option<CodeWrite>,
    /// For each event, the listeners that its last emit has not called.
    pub uncalled: BTreeMap<String, Vec<u64>>,
    pub last_called: Option<Arc<Listener>>,
    /// Each side's latest.
    pub censuses: BTreeMap<String, Census>,
    /// Whether it has said what holds its loop.
    pub has_answered: bool,
    listeners: HashMap<u64, Arc<Listener>>,
    lists: BTreeMap<String, Vec<u64>>,
}

impl Listener {
    pub fn origin(&self) -> String {
        match (&self.place, self.side.as_deref()) {
            (Some(place), _) => place.to_string(),
            (None, Some("island")) => "Node itself".to_owned(),
            (None, _) => "native code".to_owned(),
        }
    }

    /// Such as `SIGINT listener stop from app.js:3`.
    pub fn words(&self) -> String {
        format!("{} listener{} from {}", self.event, optional(" ", self.function.as_ref()), self.origin())
    }
}

impl Turn {
    pub fn words(&self) -> String {
        let deeds = match (self.counted_listeners, self.raised_again) {
            (false, false) => "",
            (true, false) => ", which counted the listeners and did not raise the signal again",
            (false, true) => ", which raised the signal again",
            (true, true) => ", which counted the listeners and raised the signal again",
        };
        let function = self.listener.function.as_deref().unwrap_or("a listener");
        format!("{function} from {}{deeds}", self.listener.origin())
    }
}

impl Story {
    /// `None` if the thread has written no trace. Of one that `is_running`, what it did after its answer does not count.
    pub fn read(trace: &Path, is_running: bool) -> Result<Option<Self>> {
        if !trace.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(None);
        }
        Self::of(|| Reader::open(trace), is_running).map(Some)
    }

    /// The trace is read twice, as a site's source map is written long after the site.
    pub fn of<R: BufRead>(open: impl Fn() -> Result<Reader<R>>, is_running: bool) -> Result<Self> {
        let (mut originals, mut reader) = (HashMap::new(), open()?);
        while let Some(record) = reader.read()? {
            if let Kind::SourceMap { sites } = record.kind {
                originals.extend(sites);
            }
        }
        let (mut story, mut reader) = (Self::default(), open()?);
        while let Some(Record { mut kind, .. }) = reader.read()? {
            match kind {
                Kind::Census(Census { ending: false, .. }) if !is_running => continue,
                Kind::Census(Census { ending: false, .. }) => {}
                _ if story.has_answered => continue,
                _ => {}
            }
            for site in kind.sites_mut() {
                originals.get(site).into_iter().for_each(|original| site.clone_from(original));
                story.has_own_lines |= package_of(site).is_none();
            }
            story.note(kind);
        }
        Ok(story)
    }

    pub fn holders(&self) -> impl Iterator<Item = &Holder> {
        self.censuses.values().filter(|census| !census.ending).flat_map(|census| &census.holders)
    }

    /// `None` unless it answered from the middle of its work.
    pub fn stack(&self) -> Option<&[Frame]> {
        self.censuses.values().find_map(|census| census.stack.as_deref())
    }

    pub fn signal_listeners(&self) -> impl Iterator<Item = Arc<Listener>> {
        self.lists
            .iter()
            .filter(|(event, _)| event.starts_with("SIG"))
            .flat_map(|(_, ids)| self.listeners(ids))
    }

    pub fn listeners<'a>(&'a self, ids: &'a [u64]) -> impl Iterator<Item = Arc<Listener>> {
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
                let function = function.filter(|name| !name.is_empty());
                self.listeners.insert(id, Arc::new(Listener { event, function, side, place }));
            }
            Kind::Remove { event, id, .. } => {
                self.lists.entry(event).or_default().retain(|&other| other != id)
            }
            Kind::Delivery { event } if !NOTICES.contains(&event.as_str()) => self.note_delivery(event),
            Kind::Drop { event, reason } if reason == "disarmed" => _ = self.raised.remove(&event),
            Kind::Unobserved { reason } => self.unobserved = Some(reason),
            Kind::Switch(_) => self.has_switched = true,
            Kind::Listen { .. } => self.has_listened = true,
            Kind::Wait { .. } => self.waits_at = place,
            Kind::OtherListener { name, .. } => _ = self.other_listeners.entry(name).or_insert(place),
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
        self.raised.remove(&signal);
        match self.heard.iter_mut().find(|heard| heard.signal == signal) {
            Some(heard) => heard.times += 1,
            None => self.heard.push(Heard { signal, sender: None, times: 1, listeners: Vec::new() }),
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
